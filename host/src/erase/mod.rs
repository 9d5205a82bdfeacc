//! Erasing from other programs' files.
//!
//! `engine` is the way through. `by_text`, `by_session` and `by_turn` choose the edits, with
//! `shared_files` and `own_copies`, and `edit` makes them.

mod by_session;
mod by_text;
mod by_turn;
mod edit;
mod engine;
mod findings;
mod group;
mod hard_links;
mod installed;
mod inventory;
mod job;
mod mentions;
mod obstacle;
mod own_copies;
mod owners;
mod places;
mod planner;
mod running;
mod shared_files;
#[cfg(test)]
mod tests;

pub use self::by_session::{Beginning, beginnings, sessions_starting};
pub use self::by_text::{scan, scan_raw};
pub use self::by_turn::conversation::{Extent, Turns};
pub use self::by_turn::conversations;
pub use self::by_turn::memory_lines::memory_lines;
pub use self::edit::contents;
pub use self::engine::{Erasure, Selection};
pub use self::findings::{FileScan, Options, Scan};
pub use self::group::Group;
pub use self::obstacle::Obstacle;
pub use self::own_copies::Items;
pub use self::owners::session_in;
pub use self::places::Places;
pub use self::running::running;
pub use self::shared_files::FolderTest;
