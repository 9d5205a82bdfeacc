//! What importing an export did.

use crate::ops::restore::{Clash, Restored, Tally, Why};
use crate::text::page::{Page, counted, say};

/// Clashes past this many are in the JSON alone.
const MOST_CLASHES: usize = 50;

pub(super) fn show(page: &mut Page, restored: &Restored) {
    let Restored { file, records, clashes, .. } = restored;
    let tombstones = counted(restored.tombstones, "tombstone");
    if restored.whole {
        let records = counted(records.added, "record");
        say!(
            page,
            "The store was empty, so {file} keeps its refs and its log: {records}, {tombstones}."
        );
        return;
    }
    let Tally { added, unchanged, forgotten, .. } = records;
    say!(
        page,
        "Records of {file}: {added} added, {unchanged} unchanged, {forgotten} kept out as forgotten. Also {tombstones}."
    );
    if restored.log_left_out > 0 {
        let rows = counted(restored.log_left_out, "row");
        say!(page, "Its log ({rows}) cannot join this store's, and is left out.");
    }
    if !clashes.is_empty() {
        let sources = counted(restored.sources.clashed, "source");
        let records = counted(records.clashed, "record");
        say!(
            page,
            "Where the two clash, the store stays as it is. Left out: {sources}, {records}."
        );
    }
    for Clash { line, with, why } in clashes.iter().take(MOST_CLASHES) {
        let why = match why {
            Why::ForgottenThere => "was forgotten there, wholly or in part",
            Why::KeyTaken => "has that key here",
            Why::Diverged => "is another next version of that memory",
            Why::Differs => "differs there",
        };
        say!(page, "  line {line}: {with} {why}");
    }
    if clashes.len() > MOST_CLASHES {
        say!(page, "  and {} more, which --json lists", clashes.len() - MOST_CLASHES);
    }
    if let Some(command) = &restored.next {
        say!(page, "To forget here what was forgotten there:");
        page.line(format!("  {command}"));
    }
}
