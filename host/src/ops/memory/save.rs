//! `remember` and `revise`: whether a call begins a memory, adds a version or changes nothing.

use super::once::once;
use super::version::Version;
use super::{Conditions, Done, Value, Written, existing, is_named, log, named, valid_reason};
use crate::model::error::{Code, Error, Result};
use crate::model::{Operation, RecordKind};
use crate::ops::Context;
use crate::ops::record::valid_key;
use crate::store::Record;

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

pub fn remember(context: &Context, request: &Remember) -> Result<Written> {
    context.may_write()?;
    let (store, value) = (&context.store, request.value.cleaned()?);
    let key = request.key.as_deref().map(valid_key).transpose()?;
    let kind = if request.lesson { RecordKind::Lesson } else { RecordKind::Fact };
    request.conditions.check_key(&request.value.text)?;
    let is_repeat = |record: &Record, _: Option<&str>| {
        // A later version has its memory's kind, whichever was asked for.
        let inherits = key.is_some() && record.memory != Some(record.id);
        value.is_text_of(record)
            && (key.is_none() || record.key == key)
            && (inherits || record.kind == kind)
            && value.labels_are_on(context, record)
            && (record.pinned || !request.pin)
    };
    once(context, &request.conditions, Operation::Save, &is_repeat, |project| {
        let found = match &key {
            Some(key) => store.keyed(project, key)?,
            None => store.memory_saying(project, kind, &value.text, value.is_json)?,
        };
        let old = found.map(|id| existing(context, id)).transpose()?;
        request.conditions.check_version(old.as_ref())?;
        let version = Version { project, kind, value: &value, pinned: request.pin, reason: None };
        match old {
            None => version.begin(context, key.clone()),
            Some(old) => remember_again(context, request, &version, &old),
        }
    })
}

/// `old` has the key that was given, or with none the same text.
fn remember_again(
    context: &Context,
    request: &Remember,
    version: &Version<'_>,
    old: &Record,
) -> Result<(Written, u32)> {
    let expects_version = request.conditions.expected_version.is_some();
    if old.retired && expects_version {
        let message = format!("{} is retired, so no version of it is current", old.id);
        let hint = "Nothing was changed. Unretire it first.";
        return Err(Error::new(Code::VersionConflict, message, hint));
    }
    let (is_memory, value) = (old.memory.is_some(), version.value);
    let adds_nothing = old.kind == version.kind && value.is_text_of(old) && value.labels.is_empty();
    if is_memory && !old.retired && adds_nothing {
        if old.pinned || !request.pin {
            return Ok((Written::of(Done::Unchanged, old), 0));
        }
        context.store.pin(old.id)?;
        let written = Written { pinned: true, ..Written::of(Done::Pinned, old) };
        return Ok((written, log(context, Operation::Pin, old, None)?));
    }
    if is_memory && (request.replace || expects_version || request.key.is_none()) {
        old.retired.then(|| log(context, Operation::Unretire, old, None)).transpose()?;
        return version.follow(context, old);
    }
    let retired = if old.retired { ", which is retired" } else { "" };
    Err(Error::new(
        Code::Conflict,
        format!("the key is taken by {}{retired}", old.id),
        "Nothing was saved. Revise that one (after unretiring it, if need be), or pick another key.",
    ))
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
    let (value, reason) =
        (value.cleaned()?, reason.filter(|r| !r.trim().is_empty()).map(valid_reason).transpose()?);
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
