//! What refuses a write: a private window, or an excluded project.

use super::{Context, exclude, private};
use crate::model::error::Result;

impl Context {
    /// Stands at the start of every write to the caller's project.
    pub fn may_write(&self) -> Result<()> {
        private::guard(self)?;
        exclude::guard(self)
    }
}
