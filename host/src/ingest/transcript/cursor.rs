//! Where a reading stopped, in a form that is safe to keep: no text, and no hash of any.

use serde::{Deserialize, Serialize};

use super::Stretch;

/// A line's number and its bytes, without the line feed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Place {
    pub line: u64,
    /// The blank lines so far. Origins leave them out, so that re-saving a file changes none.
    pub blanks: u64,
    pub start: u64,
    pub end: u64,
}

impl Place {
    /// The line's number among those that are not blank.
    pub fn number(self) -> u64 {
        self.line.saturating_sub(self.blanks)
    }
}

/// The default is the start of a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor {
    /// The lines that showed the format and the first working folder.
    pub(super) context: Vec<Place>,
    /// The lines to read again, in order, to rebuild the reader. Reading goes on after the last.
    pub(super) landmarks: Vec<Place>,
    /// The last message's origin, which that second reading must arrive at too.
    pub(super) origin: Option<[u8; 32]>,
    #[serde(default)]
    pub(super) stretch: Stretch,
    pub(super) counters: Counters,
}

/// What a dialect has counted, which reading a few lines again cannot rebuild.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Counters {
    /// The assistant's messages and the owner's.
    pub in_turn: [u64; 2],
    pub in_thread: [u64; 2],
    /// The positions of the prompts that still stand.
    pub prompts: Vec<u32>,
}
