//! Saving records and amendments, all or nothing.

mod amend;
mod cite;
mod input;
mod loosely;
mod turn;

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use self::cite::Citer;
pub use self::cite::says_something;
pub use self::input::Document;
use self::input::RecordInput;
pub use self::turn::save_with_running_turn;
use super::Context;
use super::judging::judge_again;
use crate::model::error::{Code, Error, Result};
use crate::model::limit;
use crate::model::plan::Effect;
use crate::model::*;
use crate::store::{LogEntry, NewRecord, Record, RecordOption};
use crate::text::mask;

#[derive(Default, Serialize)]
pub struct Saved {
    /// Those that were saved or amended.
    pub records: Vec<SavedRecord>,
    /// Earlier records whose state changed.
    pub changed: Vec<Changed>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct SavedRecord {
    #[serde(rename = "ref")]
    pub id: RecordId,
    pub key: Option<String>,
    pub state: State,
    pub ground: Ground,
    pub quarantined: bool,
}

#[derive(Serialize)]
pub struct Changed {
    #[serde(rename = "ref")]
    pub id: RecordId,
    pub key: Option<String>,
    pub before: State,
    pub after: State,
}

pub fn save(context: &Context, document: &Document) -> Result<Saved> {
    context.may_write()?;
    let store = &context.store;
    store.write(|| {
        let project = store.ensure_project(&context.project)?;
        let mut saving = Saving { context, project, warnings: Vec::new(), changes: Vec::new() };
        let mut touched = Vec::new();
        for (index, input) in document.records.iter().enumerate() {
            touched.push(saving.add(input).map_err(|e| e.at(format!("records[{index}]")))?);
        }
        let new: HashSet<RecordId> = touched.iter().copied().collect();
        saving.judge(&touched, &new, Operation::Save, Cause::Saved)?;
        saving.check_work(&document.amend)?;
        for (index, input) in document.amend.iter().enumerate() {
            let id = saving.amend(input).map_err(|e| e.at(format!("amend[{index}]")))?;
            saving.judge(&[id], &HashSet::new(), Operation::Amend, Cause::Amended)?;
            touched.push(id);
        }
        saving.report(touched, &new)
    })
}

struct Saving<'a> {
    context: &'a Context,
    project: ProjectId,
    warnings: Vec<String>,
    changes: Vec<Effect>,
}

impl Saving<'_> {
    fn add(&mut self, input: &RecordInput) -> Result<RecordId> {
        let store = &self.context.store;
        let key = valid_key(&input.key)?;
        if let Some(id) = store.keyed(self.project, &key)? {
            return Err(Error::new(
                Code::Conflict,
                format!("its key is taken by {id}"),
                "Nothing was saved. A correction is a new record with its own key and `supersedes`.",
            ));
        }
        if !input.kind.binds() && (input.stance.is_some() || !input.adoption.is_empty()) {
            return Err(Error::input(
                format!("a {} has no stance or adoption", input.kind),
                "Leave those out, or make it a decision or a constraint.",
            ));
        }
        let mut citer = Citer::new(self.context, self.project);
        citer.evidence("evidence", &input.evidence, None)?;
        citer.adoptions(&input.adoption)?;
        let mut options = Vec::new();
        for (index, option) in input.options.iter().enumerate() {
            citer.evidence(
                &format!("options[{index}].evidence"),
                &option.evidence,
                Some(index as u32),
            )?;
            let text = required_text("an option's text", &option.text)?;
            options.push(RecordOption {
                text,
                outcome: option.outcome,
                why: optional_text(&option.why),
            });
        }
        let mut faults = citer.missing;
        faults.extend(input.evidence.is_empty().then(|| "it has no evidence".to_owned()));
        let id = store.add_record(&NewRecord {
            project: self.project,
            key: Some(key),
            kind: input.kind,
            stance: input.stance,
            text: required_text("text", &input.text)?,
            why: optional_text(&input.why),
            quarantined: !faults.is_empty(),
            supersedes: self.predecessor(input)?,
            options,
            labels: input.paths.iter().map(|path| (LabelKind::Path, cleaned(path))).collect(),
        })?;
        citer.found.iter().try_for_each(|citation| store.add_citation(id, citation))?;
        self.warnings.extend(citer.dropped.iter().map(|why| format!("{id}: {why}")));
        if !faults.is_empty() {
            self.warnings
                .push(format!("{id} is quarantined, a candidate for good: {}", faults.join("; ")));
        }
        Ok(id)
    }

    fn predecessor(&self, input: &RecordInput) -> Result<Option<RecordId>> {
        let Some(name) = input.supersedes.as_deref().filter(|name| !name.trim().is_empty()) else {
            return Ok(None);
        };
        let old = self.existing(name).map_err(|error| error.at("supersedes"))?;
        if old.kind != input.kind && !(old.kind.binds() && input.kind.binds()) {
            return Err(Error::input(
                format!("a {} cannot supersede {}, which is a {}", input.kind, old.id, old.kind),
                "Nothing was saved. Give both the same kind.",
            ));
        }
        Ok(Some(old.id))
    }

    /// The record of this project with that key or ref. Memories change by other commands.
    fn existing(&self, name: &str) -> Result<Record> {
        let id = match Ref::parse(name) {
            Some(Ref::Record(id)) => Some(id),
            _ => self.context.keyed(name)?,
        };
        let found = id.map(|id| self.context.store.record(Scope::Only(self.project), id));
        match found.transpose()?.flatten() {
            Some(record) if record.memory.is_none() => Ok(record),
            Some(record) => Err(Error::input(
                format!("{} is a version of a memory", record.id),
                "Nothing was saved. Revise or retire a memory instead.",
            )),
            None => Err(Error::input(
                "this project has no record with that key or ref",
                "Nothing was saved. A search or a list shows the keys.",
            )),
        }
    }

    fn judge(
        &mut self,
        ids: &[RecordId],
        new: &HashSet<RecordId>,
        operation: Operation,
        cause: Cause,
    ) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        let Context { store, via, .. } = self.context;
        let refs: Vec<Ref> = ids.iter().copied().map(Ref::Record).collect();
        let entry = LogEntry::new(*via, operation, Some(self.project), &refs);
        let (log, _) = store.log(&LogEntry { counts: &[("records", ids.len())], ..entry })?;
        self.changes.extend(judge_again(store, ids, new, cause, log)?);
        Ok(())
    }

    fn report(self, mut touched: Vec<RecordId>, new: &HashSet<RecordId>) -> Result<Saved> {
        let record = |id| self.context.store.record(Scope::All, id);
        let mut saved = Saved { warnings: self.warnings, ..Saved::default() };
        let mut seen = HashSet::new();
        touched.retain(|id| seen.insert(*id));
        for id in touched {
            saved.records.extend(record(id)?.map(
                |Record { key, state, ground, quarantined, .. }| SavedRecord {
                    id,
                    key,
                    state,
                    ground,
                    quarantined,
                },
            ));
        }
        let mut first_states = BTreeMap::new();
        for change in self.changes.iter().filter(|change| !new.contains(&change.record)) {
            first_states.entry(change.record).or_insert(change.before);
        }
        for (id, before) in first_states {
            let now = record(id)?.filter(|record| record.state != before);
            saved.changed.extend(now.map(|now| Changed {
                id,
                key: now.key,
                before,
                after: now.state,
            }));
        }
        Ok(saved)
    }
}

fn cleaned(text: &str) -> String {
    mask::clean(text).text.trim().to_owned()
}

fn optional_text(text: &Option<String>) -> Option<String> {
    text.as_deref().map(cleaned).filter(|text| !text.is_empty())
}

fn required_text(field: &str, text: &str) -> Result<String> {
    Some(cleaned(text)).filter(|text| !text.is_empty()).ok_or_else(|| {
        Error::input(
            format!("{field} is empty, or all private"),
            "Nothing was saved. Give it a text.",
        )
    })
}

/// The key as it is stored.
pub fn valid_key(key: &str) -> Result<String> {
    let key = cleaned(key);
    let fault = match () {
        () if key.is_empty() => "the key is blank",
        () if !limit::KEY.allows(&key) => &format!("the key is over {}", limit::KEY),
        () if key.contains(crate::text::page::is_hazard) => "the key holds a control character",
        () if Ref::parse(&key).is_some() => "the key is shaped like a ref",
        () => return Ok(key),
    };
    Err(Error::input(fault, "Nothing was saved. Use a short name such as invoice-day."))
}
