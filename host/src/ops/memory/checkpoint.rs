//! Checkpoints of a project's memories. A rollback saves new versions, and erases nothing.

use std::collections::BTreeMap;

use serde::Serialize;

use super::conditions::other_arguments;
use super::version::Version;
use super::{Conditions, Value, existing, log, named, valid_reason};
use crate::model::error::{Code, Error, Result};
use crate::model::limit::REASON;
use crate::model::{Operation, ProjectId, RecordId, Ref};
use crate::ops::Context;
use crate::store::{Checkpoint, LogEntry, Record, Replay};

#[derive(Serialize)]
pub struct Checkpoints {
    pub checkpoints: Vec<Checkpoint>,
}

/// A memory by name. Neither a difference nor a rollback shows a value.
#[derive(Clone, Hash, Serialize)]
pub struct Named {
    #[serde(rename = "ref")]
    pub id: RecordId,
    pub key: Option<String>,
}

#[derive(Default, Hash, Serialize)]
pub struct Difference {
    pub added: Vec<Named>,
    pub revised: Vec<Named>,
    pub retired: Vec<Named>,
    /// How many of the checkpoint's memories were erased.
    pub erased: u32,
}

#[derive(Serialize)]
pub struct Rollback {
    pub id: u32,
    pub dry_run: bool,
    /// How many memories were brought back.
    pub restored: usize,
    /// How many could not be, because they were erased.
    pub not_restored: u32,
    /// How many were saved after the checkpoint. They stay.
    pub newer: usize,
    pub memories: Vec<Named>,
    pub replayed: bool,
    /// The newest version of each of `memories` beforehand, and whether it was retired.
    #[serde(skip)]
    replaced: Vec<(RecordId, bool)>,
}

/// Equal for two rollbacks that would do the same.
#[derive(PartialEq)]
pub struct Effect {
    checkpoint: u32,
    replaced: Vec<(RecordId, bool)>,
    not_restored: u32,
}

impl Rollback {
    pub fn effect(&self) -> Effect {
        let replaced = self.replaced.clone();
        Effect { checkpoint: self.id, replaced, not_restored: self.not_restored }
    }
}

pub fn create(
    context: &Context,
    label: Option<&str>,
    conditions: &Conditions,
) -> Result<Checkpoint> {
    context.may_write()?;
    let store = &context.store;
    let label = label.filter(|label| !label.trim().is_empty()).map(valid_reason).transpose();
    let label = label.map_err(|_| {
        Error::input(format!("the label is over {REASON}, or all private"), "Give a short one.")
    })?;
    store.write(|| {
        let project = store.ensure_project(&context.project)?;
        if let Some(first) = conditions.earlier_call(store, project, Operation::Checkpoint)? {
            return Some(find(context, first.subject)?)
                .filter(|first| was_given(first.label.as_deref(), label.as_deref()))
                .ok_or_else(other_arguments);
        }
        let versions = store.current_versions(project)?;
        let id = store.add_checkpoint(project, label.as_deref(), &versions)?;
        let entry = LogEntry::new(context.via, Operation::Checkpoint, Some(project), &[]);
        let (log, _) = store.log(&LogEntry {
            counts: &[("checkpoint", id as usize), ("records", versions.len())],
            ..entry
        })?;
        conditions.note_call(
            store,
            project,
            Replay { operation: Operation::Checkpoint, subject: id, log },
        )?;
        find(context, id)
    })
}

pub fn list(context: &Context) -> Result<Checkpoints> {
    Ok(Checkpoints { checkpoints: context.store.checkpoints(context.scope()?, None)? })
}

/// From a checkpoint to a later one, or to now.
pub fn diff(context: &Context, from: u32, to: Option<u32>) -> Result<Difference> {
    context.store.read(|| {
        let from = find(context, from)?;
        if to
            .map(|to| find(context, to))
            .transpose()?
            .is_some_and(|to| to.project_id != from.project_id)
        {
            let hint = "A list of the checkpoints shows each one's project.";
            return Err(Error::usage("those checkpoints are of two projects", hint));
        }
        difference(context, &from, to)
    })
}

pub fn rollback(
    context: &Context,
    id: u32,
    reason: &str,
    dry_run: bool,
    conditions: &Conditions,
) -> Result<Rollback> {
    plan_and_restore(context, id, reason, dry_run, conditions, |_| Ok(()))
}

/// `approve` sees the plan under the write lock, and can stop it. A replay does not ask it.
pub fn rollback_if(
    context: &Context,
    id: u32,
    reason: &str,
    conditions: &Conditions,
    approve: impl FnOnce(&Rollback) -> Result<()>,
) -> Result<Rollback> {
    plan_and_restore(context, id, reason, false, conditions, approve)
}

fn plan_and_restore(
    context: &Context,
    id: u32,
    reason: &str,
    dry_run: bool,
    conditions: &Conditions,
    approve: impl FnOnce(&Rollback) -> Result<()>,
) -> Result<Rollback> {
    if !dry_run {
        context.may_write()?;
    }
    let (store, reason) = (&context.store, valid_reason(reason)?);
    store.write(|| {
        let checkpoint = find(context, id)?;
        let project = checkpoint.project_id;
        let Difference { added, revised, retired, erased } =
            difference(context, &checkpoint, None)?;
        let memories = [revised, retired].concat();
        let newest = memories.iter().map(|memory| named(context, &memory.id.to_string()));
        let replaced =
            newest.map(|now| now.map(|now| (now.id, now.retired))).collect::<Result<_>>()?;
        let mut done = Rollback {
            id,
            dry_run,
            restored: memories.len(),
            not_restored: erased,
            newer: added.len(),
            memories,
            replayed: false,
            replaced,
        };
        if dry_run {
            return Ok(done);
        }
        if let Some(first) = conditions.earlier_call(store, project, Operation::Rollback)? {
            let row = store.log_row(first.log)?.filter(|row| {
                first.subject == id && was_given(row.reason.as_deref(), Some(&reason))
            });
            (done.restored, done.memories) =
                (row.ok_or_else(other_arguments)?.refs.len(), Vec::new());
            return Ok(Rollback { replayed: true, ..done });
        }
        approve(&done)?;
        for memory in &mut done.memories {
            memory.id = restore(context, project, &existing(context, memory.id)?, &reason)?;
        }
        let refs: Vec<Ref> = done.memories.iter().map(|memory| Ref::Record(memory.id)).collect();
        let counts = [
            ("checkpoint", id as usize),
            ("restored", done.restored),
            ("not_restored", erased as usize),
        ];
        let entry = LogEntry::new(context.via, Operation::Rollback, Some(project), &refs);
        let (log, _) = store.log(&LogEntry { counts: &counts, reason: Some(&reason), ..entry })?;
        conditions.note_call(
            store,
            project,
            Replay { operation: Operation::Rollback, subject: id, log },
        )?;
        Ok(done)
    })
}

/// Makes the memory say again what `then` said, and returns its newest version.
fn restore(context: &Context, project: ProjectId, then: &Record, reason: &str) -> Result<RecordId> {
    let now = named(context, &then.id.to_string())?;
    if now.retired {
        context.store.set_retired(now.id, false)?;
        log(context, Operation::Unretire, &now, Some(reason))?;
    }
    if says_the_same(&now, then) {
        return Ok(now.id);
    }
    let value = Value {
        text: then.text.clone(),
        is_json: then.is_json,
        labels: context.store.all_labels(then.id)?,
    };
    let version = Version {
        project,
        kind: then.kind,
        value: &value,
        pinned: then.pinned,
        reason: Some(reason),
    };
    Ok(version.follow(context, &now)?.0.id)
}

/// `revised` and `retired` name the checkpoint's own versions.
fn difference(context: &Context, from: &Checkpoint, to: Option<u32>) -> Result<Difference> {
    let store = &context.store;
    let by_memory = |ids: Vec<RecordId>| -> Result<BTreeMap<Option<RecordId>, Record>> {
        ids.into_iter()
            .map(|id| existing(context, id).map(|record| (record.memory, record)))
            .collect()
    };
    let then = by_memory(store.checkpoint_versions(from.id)?)?;
    let mut now = by_memory(match to {
        Some(to) => store.checkpoint_versions(to)?,
        None => store.current_versions(from.project_id)?,
    })?;
    let name = |record: Record| Named { id: record.id, key: record.key };
    let mut found = Difference {
        erased: from.memories.saturating_sub(then.len() as u32),
        ..Difference::default()
    };
    for (memory, then) in then {
        match now.remove(&memory) {
            None => found.retired.push(name(then)),
            Some(now) if !says_the_same(&now, &then) => found.revised.push(name(then)),
            Some(_) => {}
        }
    }
    found.added = now.into_values().map(name).collect();
    Ok(found)
}

/// A label or a reason that a purge took out can no longer be compared.
fn was_given(stored: Option<&str>, given: Option<&str>) -> bool {
    stored == given || stored == Some(crate::model::CUT_MARKER)
}

fn says_the_same(one: &Record, other: &Record) -> bool {
    (&one.text, one.is_json) == (&other.text, other.is_json)
}

fn find(context: &Context, id: u32) -> Result<Checkpoint> {
    let found = context.store.checkpoints(context.scope()?, Some(id))?.pop();
    found.ok_or_else(|| {
        Error::new(
            Code::NotFound,
            format!("there is no checkpoint {id}"),
            "A list of the checkpoints shows the ids.",
        )
    })
}
