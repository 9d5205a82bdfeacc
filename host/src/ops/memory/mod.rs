//! Memories: finding one, and what a write reports and logs. Erasing one is a forget like any other.

pub mod checkpoint;
mod conditions;
pub mod history;
pub mod json;
mod once;
pub mod recall;
mod retire;
mod save;
mod value;
mod version;

use serde::Serialize;

pub use self::conditions::{Conditions, other_arguments};
pub use self::retire::{retire, unretire};
pub use self::save::{Remember, remember, revise};
pub use self::value::Value;
use super::Context;
use crate::model::error::{Code, Error, Result};
use crate::model::limit::REASON;
use crate::model::{GLOBAL, Operation, RecordId, Ref, Scope};
use crate::store::{LogEntry, Record};
use crate::text::mask;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Done {
    Saved,
    Revised,
    Retired,
    Unretired,
    Pinned,
    /// It already was as asked.
    Unchanged,
    /// A repeated call, whose memory has been erased since.
    Forgotten,
}

/// It never holds the value.
#[derive(Serialize)]
pub struct Written {
    pub outcome: Done,
    #[serde(rename = "ref")]
    pub id: RecordId,
    pub key: Option<String>,
    /// It only ever rises, also across a purge, and says nothing about the value.
    pub version: u32,
    pub pinned: bool,
    /// It is in every project's brief and search.
    pub global: bool,
    /// This is the first call's result, and nothing was written now.
    pub replayed: bool,
}

impl Written {
    fn of(outcome: Done, record: &Record) -> Self {
        let (id, key) = (record.id, record.key.clone());
        Self {
            outcome,
            id,
            key,
            version: id.0,
            pinned: record.pinned,
            global: record.project == GLOBAL,
            replayed: false,
        }
    }
}

/// The record with this key or ref; of a memory, its newest version.
pub fn named(context: &Context, name: &str) -> Result<Record> {
    let id = match Ref::parse(name) {
        Some(Ref::Record(id)) => Some(id),
        _ => context.keyed(name)?,
    };
    let found = id.map(|id| context.store.record(context.scope()?, id)).transpose()?.flatten();
    let record = found.ok_or_else(not_found)?;
    let newest = record.memory.map(|first| context.store.versions_of(first)).transpose()?;
    newest.and_then(|ids| ids.last().copied()).map_or(Ok(record), |id| existing(context, id))
}

pub fn not_found() -> Error {
    Error::new(
        Code::MemoryNotFound,
        "no memory of this project has that key",
        "A search or a list shows the keys.",
    )
}

fn is_named(context: &Context, record: &Record, name: &str) -> bool {
    named(context, name)
        .is_ok_and(|named| named.memory.unwrap_or(named.id) == record.memory.unwrap_or(record.id))
}

fn existing(context: &Context, id: RecordId) -> Result<Record> {
    context.store.record(Scope::All, id)?.ok_or_else(not_found)
}

fn log(
    context: &Context,
    operation: Operation,
    record: &Record,
    reason: Option<&str>,
) -> Result<u32> {
    let refs = [Ref::Record(record.id)];
    let entry = LogEntry::new(context.via, operation, Some(record.project_id), &refs);
    let entry = LogEntry {
        counts: &[("records", 1)],
        record: Some(record.id),
        key: record.key.as_deref(),
        reason,
        ..entry
    };
    Ok(context.store.log(&entry)?.0)
}

/// The reason as the log keeps it.
pub fn valid_reason(reason: &str) -> Result<String> {
    let reason = mask::clean(reason).text.trim().to_owned();
    let fault = match () {
        () if reason.is_empty() => "the reason is blank",
        () if !REASON.allows(&reason) => &format!("the reason is over {REASON}"),
        () => return Ok(reason),
    };
    Err(Error::input(fault, "Nothing was changed. Say why in a few words."))
}
