//! What refuses a write: a private window, or an excluded project.

use super::{Context, exclude, private};
use crate::model::error::Result;

impl Context {
    /// Stands at the start of every write to the caller's project.
    pub fn may_write(&self) -> Result<()> {
        private::guard(self)?;
        exclude::guard(self)
    }

    /// For a write of text to the global memories, which the caller's project must allow too.
    pub fn global_for_writing(&self) -> Result<Self> {
        self.may_write().map(|()| self.global())
    }
}
