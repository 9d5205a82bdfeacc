//! Keeping each citation on its words when the mask changes the source's text.

use std::collections::HashMap;

use super::bad_line;
use super::lines::Entry;
use crate::model::error::Result;
use crate::model::{SourceId, Span};
use crate::store::Store;
use crate::store::transfer::Row;
use crate::text::mask;

#[derive(Default)]
pub struct Spans {
    /// The texts that the mask changed, by their numbers in the export.
    unmasked: HashMap<u32, String>,
}

impl Spans {
    pub fn follow(&mut self, source: &Entry) {
        self.unmasked.extend(source.unmasked.clone().map(|text| (source.row.id(), text)));
    }

    /// The citation, with its span checked against the source that is stored `here`.
    pub fn fit(&self, store: &Store, citation: &Entry, here: SourceId) -> Result<Row> {
        let mut row = citation.row.clone();
        let stored = store.source_text(here)?;
        let given = self.unmasked.get(&row.number("source")).unwrap_or(&stored);
        let mut span = Span { start: row.number("start"), end: row.number("end") }.range();
        if given.get(span.clone()).is_none_or(str::is_empty) {
            return match row.flag("lost") {
                true if span.is_empty() && stored.is_char_boundary(span.start) => Ok(row),
                true => Ok(lost(row)),
                false => {
                    Err(bad_line(citation.line, "its span is not a part of its source's text"))
                }
            };
        }
        if *given != stored {
            let moved = |at| mask::clean_part(given, 0..at).text.len();
            span = moved(span.start)..moved(span.end);
            if stored.get(span.clone()).is_none_or(str::is_empty) {
                return Ok(lost(row));
            }
        }
        let Span { start, end } = span.into();
        row.set("start", Some(start));
        row.set("end", Some(end));
        Ok(row)
    }
}

pub fn lost(mut citation: Row) -> Row {
    for (name, number) in [("lost", 1), ("start", 0), ("end", 0)] {
        citation.set(name, Some(number));
    }
    citation
}
