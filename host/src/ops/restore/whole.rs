//! Into an empty store: every row under its own number.

use std::collections::HashSet;

use super::lines::Rows;
use super::spans::Spans;
use super::{Restored, bad_line};
use crate::model::error::Result;
use crate::model::{Cause, Operation, RecordId, Ref, SourceId};
use crate::ops::Context;
use crate::ops::judging::judge_again;
use crate::store::LogEntry;

pub fn restore(context: &Context, rows: &mut Rows<'_>) -> Result<Restored> {
    let store = &context.store;
    store.clear_scaffolding()?;
    let mut done = Restored { whole: true, ..Restored::default() };
    let (mut spans, mut records) = (Spans::default(), Vec::new());
    while let Some(mut entry) = rows.next()? {
        match entry.row.table.noun {
            "tombstone" => done.tombstones += 1,
            "source" => {
                spans.follow(&entry);
                done.sources.added += 1;
            }
            "record" => records.push(RecordId(entry.row.id())),
            "citation" => {
                let source = SourceId(entry.row.number("source"));
                store.reserve_ref(Ref::Source(source))?;
                entry.row = spans.fit(store, &entry, source)?;
            }
            "forgotten" => {
                let gone = entry.row.text("ref").and_then(Ref::parse);
                gone.map(|gone| store.reserve_ref(gone)).transpose()?;
            }
            _ => {}
        }
        done.masked += entry.row.masked as u64;
        if !store.put_row(&entry.row)? {
            return Err(bad_line(entry.line, "it repeats an earlier line"));
        }
    }
    done.records.added = records.len() as u64;
    store.index_records(&records)?;

    // A state in the file is only a claim. Unless it was edited, the judge agrees and writes nothing.
    let log = store.next_log_id()?;
    let changed = judge_again(store, &records, &HashSet::new(), Cause::Imported, log)?;
    if !changed.is_empty() {
        let refs: Vec<Ref> = changed.iter().map(|effect| Ref::Record(effect.record)).collect();
        let entry = LogEntry::new(context.via, Operation::Import, None, &refs);
        store.log(&LogEntry { counts: &[("judged", refs.len())], ..entry })?;
    }
    done.log_broken_at = store.check_log()?.1.map(|broken| broken.row);
    crate::os::fail_point::reach("restore-written");
    Ok(done)
}
