//! Saving one version of a memory: a note, and a record that cites all of it.

use std::collections::HashSet;
use std::rc::Rc;

use super::{Done, Value, Written, existing, log};
use crate::model::error::{Error, Result};
use crate::model::*;
use crate::ops::Context;
use crate::ops::intake::{Counts, Intake, Masked, Provenance};
use crate::ops::judging::judge_again;
use crate::store::{NewCitation, NewRecord, Record};

pub(super) struct Version<'a> {
    pub project: ProjectId,
    pub kind: RecordKind,
    /// As [`Value::cleaned`] gives it.
    pub value: &'a Value,
    pub pinned: bool,
    pub reason: Option<&'a str>,
}

impl Version<'_> {
    /// A key that was made from the text would outlive a purge in the log, so it is a number.
    pub fn begin(&self, context: &Context, key: Option<String>) -> Result<(Written, u32)> {
        let key = key.map_or_else(|| context.store.numbered_key(self.project, |_| false), Ok)?;
        self.save(context, Some(key), None)
    }

    /// The memory is no longer retired afterwards.
    pub fn follow(&self, context: &Context, old: &Record) -> Result<(Written, u32)> {
        context.store.set_retired(old.id, false)?;
        self.save(context, old.key.clone(), Some(old))
    }

    fn save(
        &self,
        context: &Context,
        key: Option<String>,
        old: Option<&Record>,
    ) -> Result<(Written, u32)> {
        let (store, text) = (&context.store, &self.value.text);
        let mut labels = self.value.labels.clone();
        if let Some(old) = old.filter(|_| labels.is_empty()) {
            labels = store.all_labels(old.id)?;
        }
        let note = self.note(context)?;
        let id = store.add_record(&NewRecord {
            project: self.project,
            key,
            kind: old.map_or(self.kind, |old| old.kind),
            stance: None,
            text: text.clone(),
            why: None,
            quarantined: false,
            supersedes: old.map(|old| old.id),
            options: Vec::new(),
            labels,
        })?;
        let (first, pinned) = (old.and_then(|old| old.memory), old.is_some_and(|old| old.pinned));
        store.make_version(
            id,
            first.unwrap_or(id),
            note,
            self.pinned || pinned,
            self.value.is_json,
        )?;
        let (span, role) = ((0..text.len()).into(), Some(Role::States));
        store.add_citation(
            id,
            &NewCitation { source: note, span, purpose: Purpose::Evidence, role, option: None },
        )?;
        let (operation, done) = if old.is_some() {
            (Operation::Revise, Done::Revised)
        } else {
            (Operation::Save, Done::Saved)
        };
        let record = existing(context, id)?;
        let row = log(context, operation, &record, self.reason)?;
        judge_again(store, &[id], &HashSet::from([id]), Cause::Saved, row)?;
        Ok((Written::of(done, &record), row))
    }

    /// What an agent saves is in the assistant's words, so that it cannot pass for the owner's adoption.
    fn note(&self, context: &Context) -> Result<SourceId> {
        let item = Item {
            origin: Origin::random()?,
            id: None,
            kind: SourceKind::Note,
            author: if context.via == Via::Mcp { Author::Assistant } else { Author::Owner },
            association: None,
            session: None,
            at: Some(Time::now()),
            text: self.value.text.clone(),
        };
        let project = Project::named(context.store.identity(self.project)?);
        let masked = Masked::new(item, Rc::new(Provenance { project, agent: None, file: None }))?;
        let note = Intake::new(&context.store, &mut Counts::default()).admit(&masked)?;
        note.ok_or_else(|| Error::internal("a new note was kept out of the store"))
    }
}
