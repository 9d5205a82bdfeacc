//! SQLite's own check of the file.

use super::Store;
use crate::model::error::Result;

impl Store {
    /// Reads every page. The findings are not passed on, since they can quote rows.
    pub fn is_sound(&self) -> Result<bool> {
        Ok(self.value::<String>("PRAGMA quick_check(1)", [])?.as_deref() == Some("ok"))
    }
}
