//! Where a reading stopped, in a form that is safe to keep: no text, and no hash of any.

use serde::{Deserialize, Serialize};

use super::window_state::WindowState;
use crate::agents::transcripts::{Counters, Place};

/// The default is the start of a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor {
    /// The lines that showed the format and the first working folder.
    pub(super) context: Vec<Place>,
    /// The lines to read again, in order, to rebuild the reader. Reading goes on after the last.
    pub(super) landmarks: Vec<Place>,
    /// The last message's origin, which that second reading must arrive at too.
    pub(super) origin: Option<[u8; 32]>,
    #[serde(default, rename = "stretch")]
    pub(super) windows: WindowState,
    pub(super) counters: Counters,
}
