//! Excluded projects.

use super::Show;
use crate::ops::exclude::Excluded;
use crate::ops::project::doubts::argument;
use crate::store::Exclusion;
use crate::text::page::{Page, counted, say};

impl Show for Excluded {
    fn show(&self, page: &mut Page) {
        for exclusion in &self.removed {
            say!(page, "No longer excluded: {}", name(exclusion));
        }
        if !self.removed.is_empty() {
            say!(
                page,
                "Its sessions are captured from their start again, also those that ran meanwhile."
            );
        }
        if self.excluded.is_empty() {
            return say!(page, "No project is excluded.");
        }
        say!(page, "Excluded, with clones, worktrees and subfolders:");
        self.excluded.iter().for_each(|exclusion| say!(page, "  {}", name(exclusion)));
        for held in &self.stored {
            let (sources, records) =
                (counted(held.sources, "source"), counted(held.records.unwrap_or(0), "record"));
            page.gap();
            say!(
                page,
                "Already stored from {}: {sources} and {records}. To forget them:",
                held.project
            );
            page.line(format!("  efface forget --all --project {}", argument(&held.identity)));
        }
        if self.stored.is_empty() {
            say!(page, "The store holds nothing from a session that began there.");
        }
    }
}

pub(super) fn name(Exclusion { identity, folder, .. }: &Exclusion) -> String {
    match folder.as_ref().filter(|folder| *folder != identity) {
        Some(folder) => format!("{identity} ({folder})"),
        None => identity.clone(),
    }
}
