//! What a harvest or an excerpt stored. Neither shows any of the text.

use super::Show;
use super::writes::counts;
use crate::ops::excerpt::Excerpted;
use crate::ops::harvest::{Gathered, Harvested};
use crate::text::page::{Page, say};

impl Show for Harvested {
    fn show(&self, page: &mut Page) {
        say!(page, "Harvested {}: {}.", self.pull_request, counts(&self.counts));
        let row = |Gathered { id, kind, author, association }: &Gathered| {
            let author = match association.as_deref() {
                None | Some("NONE") => author.to_string(),
                Some(association) => format!("{author} ({association})"),
            };
            vec![id.to_string(), kind.to_string(), author]
        };
        page.table("  ", &self.sources.iter().map(row).collect::<Vec<_>>());
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }
}

impl Show for Excerpted {
    fn show(&self, page: &mut Page) {
        let Self { source, id, counts } = self;
        match source {
            Some(source) if counts.added > 0 => say!(page, "Stored {id} as {source}."),
            Some(source) => say!(page, "{id} is already stored as {source}."),
            None if counts.forgotten > 0 => say!(page, "Not stored: {id} was forgotten."),
            None => say!(page, "Not stored: all of {id} comes after an opening <private> tag."),
        }
    }
}
