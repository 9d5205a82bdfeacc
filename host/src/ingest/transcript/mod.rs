//! Reading what was said out of transcripts and source lines. Opens no path.
//!
//! Each agent brings the dialect of its own transcripts.

mod actions;
mod cursor;
mod directive_filter;
mod line;
mod reader;
mod source_lines;
mod state;
mod stream;
mod summary;
#[cfg(test)]
mod tests;
mod unpack_limit;
mod window_state;

pub use crate::agents::words::{ADVICE_TAG, DATA_TAG};
pub use cursor::Cursor;
pub use line::{Format, Line, Message, Reading};
pub use reader::Reader;
pub use state::stem;
pub use window_state::WindowState;
