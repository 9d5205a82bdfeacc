//! Memories: saving, revising and retiring. Erasing one is a forget like any other.

pub mod checkpoint;
mod conditions;
pub mod history;
pub mod json;
pub mod recall;
mod version;

use serde::Serialize;

pub use self::conditions::{Conditions, other_arguments};
use self::version::Version;
use super::Context;
use super::record::valid_key;
use crate::error::{Code, Error, Result};
use crate::limit::REASON;
use crate::mask;
use crate::model::*;
use crate::store::{LogEntry, Record, Replay};

/// What a version says.
#[derive(Clone, Default)]
pub struct Value {
    pub text: String,
    /// The text is a JSON document, for a caller whose values are not all strings.
    pub is_json: bool,
    /// Tags, paths and metadata. With none given, a revision keeps the earlier ones.
    pub labels: Vec<(LabelKind, String)>,
}

impl Value {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    fn is_text_of(&self, record: &Record) -> bool {
        self.is_json == record.is_json
            && (self.text == record.text
                || self.is_json && json::is_equal(&self.text, &record.text))
    }

    fn labels_are_on(&self, context: &Context, record: &Record) -> bool {
        let stored = context.store.all_labels(record.id);
        let is_same = |a: &(LabelKind, String), b: &(LabelKind, String)| {
            a == b || [a.0, b.0] == [LabelKind::Metadata; 2] && json::is_equal(&a.1, &b.1)
        };
        stored.is_ok_and(|stored| self.labels.iter().all(|a| stored.iter().any(|b| is_same(a, b))))
    }
}

#[derive(Default)]
pub struct Remember {
    pub value: Value,
    pub key: Option<String>,
    pub lesson: bool,
    pub pin: bool,
    /// If the key is taken by a memory, retired or not, save this as its next version.
    pub replace: bool,
    pub conditions: Conditions,
}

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
    /// This is the first call's result, and nothing was written now.
    pub replayed: bool,
}

impl Written {
    fn of(outcome: Done, record: &Record) -> Self {
        let (id, key) = (record.id, record.key.clone());
        Self { outcome, id, key, version: id.0, pinned: record.pinned, replayed: false }
    }
}

pub fn remember(context: &Context, request: &Remember) -> Result<Written> {
    context.may_write()?;
    let (store, value) = (&context.store, version::cleaned(&request.value)?);
    let key = request.key.as_deref().map(valid_key).transpose()?;
    let kind = if request.lesson { RecordKind::Lesson } else { RecordKind::Fact };
    request.conditions.check_key(&request.value.text)?;
    let says = |record: &Record| value.is_text_of(record) && (key.is_none() || record.key == key);
    let same = |record: &Record| says(record) && record.kind == kind;
    once(
        context,
        &request.conditions,
        Operation::Save,
        &|record, _| {
            // A later version has its memory's kind, whichever was asked for.
            let inherits = key.is_some() && record.memory != Some(record.id);
            says(record)
                && (inherits || record.kind == kind)
                && value.labels_are_on(context, record)
                && (record.pinned || !request.pin)
        },
        |project| {
            let found = match &key {
                Some(key) => store.keyed(project, key)?,
                None => store.memory_saying(project, kind, &value.text, value.is_json)?,
            };
            let old = found
                .map(|id| existing(context, id))
                .transpose()?
                .filter(|old| key.is_some() || same(old));
            request.conditions.check_version(old.as_ref())?;
            if let Some(old) = old.as_ref().filter(|old| old.retired)
                && request.conditions.expected_version.is_some()
            {
                let message = format!("{} is retired, so no version of it is current", old.id);
                let hint = "Nothing was changed. Unretire it first.";
                return Err(Error::new(Code::VersionConflict, message, hint));
            }
            let may_replace = request.replace || request.conditions.expected_version.is_some();
            let version =
                Version { project, kind, value: &value, pinned: request.pin, reason: None };
            match old {
                None => version.begin(context, key.clone()),
                Some(old)
                    if old.memory.is_some()
                        && !old.retired
                        && same(&old)
                        && value.labels.is_empty() =>
                {
                    if old.pinned || !request.pin {
                        return Ok((Written::of(Done::Unchanged, &old), 0));
                    }
                    store.pin(old.id)?;
                    let written = Written { pinned: true, ..Written::of(Done::Pinned, &old) };
                    Ok((written, log(context, Operation::Pin, &old, None)?))
                }
                Some(old) if old.memory.is_some() && (may_replace || key.is_none()) => {
                    old.retired
                        .then(|| log(context, Operation::Unretire, &old, None))
                        .transpose()?;
                    version.follow(context, &old)
                }
                Some(old) => Err(Error::new(
                    Code::Conflict,
                    format!(
                        "the key is taken by {}{}",
                        old.id,
                        if old.retired { ", which is retired" } else { "" }
                    ),
                    "Nothing was saved. Revise that one (after unretiring it, if need be), or pick another key.",
                )),
            }
        },
    )
}

/// Saves the next version. It never creates.
pub fn revise(
    context: &Context,
    name: &str,
    value: &Value,
    reason: Option<&str>,
    conditions: &Conditions,
) -> Result<Written> {
    context.may_write()?;
    conditions.check_key(&value.text)?;
    let (value, reason) = (
        version::cleaned(value)?,
        reason.filter(|r| !r.trim().is_empty()).map(valid_reason).transpose()?,
    );
    let same = |record: &Record, logged: Option<&str>| {
        value.is_text_of(record)
            && value.labels_are_on(context, record)
            && logged == reason.as_deref()
            && is_named(context, record, name)
    };
    once(context, conditions, Operation::Revise, &same, |project| {
        let old = named(context, name)?;
        if old.memory.is_none() {
            let message = format!("{} is a record, not a memory", old.id);
            return Err(Error::new(
                Code::Conflict,
                message,
                "Save a new record that supersedes it.",
            ));
        }
        if old.project_id != project {
            let message =
                format!("{} belongs to another project, and its versions stay there", old.id);
            let hint = format!("Nothing was saved. Pass --project {}.", old.project);
            return Err(Error::new(Code::Conflict, message, hint));
        }
        if old.retired {
            return Err(Error::new(
                Code::MemoryNotFound,
                format!("{} is retired", old.id),
                "Unretire it first.",
            ));
        }
        conditions.check_version(Some(&old))?;
        Version { project, kind: old.kind, value: &value, pinned: false, reason: reason.as_deref() }
            .follow(context, &old)
    })
}

/// Takes a memory or a record out of every search and brief. Its text stays in the store.
pub fn retire(
    context: &Context,
    name: &str,
    reason: &str,
    conditions: &Conditions,
) -> Result<Written> {
    set_retired(context, name, Some(&valid_reason(reason)?), conditions)
}

pub fn unretire(context: &Context, name: &str, conditions: &Conditions) -> Result<Written> {
    set_retired(context, name, None, conditions)
}

/// Retires with a reason, and unretires without.
fn set_retired(
    context: &Context,
    name: &str,
    reason: Option<&str>,
    conditions: &Conditions,
) -> Result<Written> {
    let (operation, done) = match reason {
        Some(_) => (Operation::Retire, Done::Retired),
        None => (Operation::Unretire, Done::Unretired),
    };
    let same = |record: &Record, logged: Option<&str>| {
        logged.is_none_or(|r| Some(r) == reason) && is_named(context, record, name)
    };
    once(context, conditions, operation, &same, |_| {
        let record = named(context, name)?;
        conditions.check_version(Some(&record))?;
        if record.retired == reason.is_some() {
            return Ok((Written::of(Done::Unchanged, &record), 0));
        }
        context.store.set_retired(record.id, reason.is_some())?;
        let reason = reason.filter(|_| context.may_write().is_ok());
        Ok((Written::of(done, &record), log(context, operation, &record, reason)?))
    })
}

/// Runs `write`, which returns its result and its row in the log, unless an earlier call had the
/// same idempotency key. `same` then compares the arguments with that call's record and reason.
fn once(
    context: &Context,
    conditions: &Conditions,
    operation: Operation,
    same: &dyn Fn(&Record, Option<&str>) -> bool,
    write: impl FnOnce(ProjectId) -> Result<(Written, u32)>,
) -> Result<Written> {
    let store = &context.store;
    store.write(|| {
        let project = store.ensure_project(&context.project)?;
        let Some(first) = conditions.earlier_call(store, project, operation)? else {
            let (written, log) = write(project)?;
            conditions.check_key_against(store, &existing(context, written.id)?)?;
            conditions.note_call(
                store,
                project,
                Replay { operation, subject: written.id.0, log },
            )?;
            return Ok(written);
        };
        let (id, row) = (RecordId(first.subject), store.log_row(first.log)?);
        let Some(record) = store.record(Scope::All, id)? else {
            return Ok(Written {
                outcome: Done::Forgotten,
                id,
                key: None,
                version: id.0,
                pinned: false,
                replayed: true,
            });
        };
        if !same(&record, row.as_ref().and_then(|row| row.reason.as_deref())) {
            return Err(other_arguments());
        }
        let outcome = match row.map(|row| row.operation) {
            Some(Operation::Save) => Done::Saved,
            Some(Operation::Revise) => Done::Revised,
            Some(Operation::Retire) => Done::Retired,
            Some(Operation::Unretire) => Done::Unretired,
            Some(Operation::Pin) => Done::Pinned,
            _ => Done::Unchanged,
        };
        Ok(Written { replayed: true, ..Written::of(outcome, &record) })
    })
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
        () if !REASON.allows(&reason) => "the reason is over 512 characters",
        () => return Ok(reason),
    };
    Err(Error::input(fault, "Nothing was changed. Say why in a few words."))
}
