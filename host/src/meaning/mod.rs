//! Text as vectors, by a small model that the owner installs. `docs/search.md` has the method.

mod download;
mod encoder;
pub mod files;
mod passages;
mod vector;
mod word_pieces;

pub use self::download::{download, endpoint};
pub use self::encoder::{Encoder, Use, cores};
pub use self::passages::passages;
pub use self::vector::Vector;
