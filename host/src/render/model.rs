//! The model, and how much is indexed.

use super::Show;
use crate::ops::model::ModelStatus;
use crate::text::page::{Page, counted, say};

impl Show for ModelStatus {
    fn show(&self, page: &mut Page) {
        match (&self.fault, self.added) {
            (Some(fault), _) => say!(page, "Search goes by words alone, since {fault}."),
            (None, Some(added)) => say!(page, "Indexed {}.", counted(added, "source")),
            (None, None) if self.installed => {
                say!(page, "The model {} is installed in {}.", self.model, self.folder)
            }
            (None, None) => say!(page, "No model is installed, so search goes by words alone."),
        }
        match (self.installed, self.missing) {
            (false, _) => {
                say!(page, "`efface model install` downloads it (23 MB), for search by meaning.")
            }
            (true, 0) => {
                say!(page, "Every source is indexed, and `efface search` goes by meaning too.")
            }
            (true, missing) => say!(
                page,
                "{missing} of {} are not indexed yet. `efface index` does that now, and the MCP \
                 server when it is idle.",
                counted(missing + self.indexed, "source")
            ),
        }
    }
}
