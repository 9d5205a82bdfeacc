//! A plan's sources and records as the rows of a preview, with no name that repeats the words.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::preview::{Place, RecordEffect, SourceEffect};
use super::redact::Guard;
use crate::model::error::{Error, Result};
use crate::model::plan::Plan;
use crate::model::{ProjectId, RecordId, Scope, SourceId, SourceKind, Span, State};
use crate::store::{Source, Store};
use crate::text::page::some_of;

pub(super) struct Describer<'a> {
    store: &'a Store,
    guard: &'a Guard,
    /// Each name or path that was met, as it may be shown.
    names: HashMap<String, String>,
    projects: BTreeSet<ProjectId>,
}

impl<'a> Describer<'a> {
    pub fn new(store: &'a Store, guard: &'a Guard) -> Self {
        Self { store, guard, names: HashMap::new(), projects: BTreeSet::new() }
    }

    /// Whether a name that was met repeats the words.
    pub fn hid_a_name(&self) -> bool {
        self.names.iter().any(|(name, shown)| name != shown)
    }

    /// The project of all that was met, if that is just one.
    pub fn only_project(&self) -> Option<ProjectId> {
        self.projects.first().copied().filter(|_| self.projects.len() == 1)
    }

    fn shown(&mut self, name: String) -> String {
        self.names.entry(name).or_insert_with_key(|name| self.guard.path(name)).clone()
    }

    pub fn sources(
        &mut self,
        plan: &Plan,
        pieces: &BTreeMap<SourceId, u64>,
    ) -> Result<Vec<SourceEffect>> {
        let mut cuts: BTreeMap<SourceId, Vec<Span>> =
            plan.sources.iter().map(|id| (*id, Vec::new())).collect();
        plan.cuts.iter().for_each(|cut| cuts.entry(cut.source).or_default().push(cut.span));
        let mut effects = Vec::with_capacity(cuts.len());
        for (id, cuts) in cuts {
            let source = self.store.source(Scope::All, id)?.ok_or_else(|| vanished(id))?;
            let Source { kind, author, at, bytes, .. } = source;
            self.projects.insert(source.project_id);
            let project = self.shown(source.project);
            let session = source.session.map(|name| self.shown(name));
            let file = source
                .name
                .filter(|_| kind == SourceKind::FileExcerpt)
                .map(|name| self.shown(name));
            effects.push(SourceEffect {
                id,
                kind,
                author,
                project,
                session,
                file,
                at,
                bytes,
                cuts,
                pieces: pieces.get(&id).copied().unwrap_or(0),
            });
        }
        Ok(effects)
    }

    pub fn records(&mut self, plan: &Plan, cut: BTreeSet<RecordId>) -> Result<Vec<RecordEffect>> {
        let erased = plan.records.iter().map(|id| (*id, None));
        let judged = plan.effects.iter().map(|effect| (effect.record, Some(effect.after)));
        let mut effects = Vec::new();
        let mut planned: Vec<(RecordId, Option<State>)> = erased.chain(judged).collect();
        let mut only_cut = cut.clone();
        planned.iter().for_each(|(id, _)| _ = only_cut.remove(id));
        for id in only_cut {
            planned
                .extend(self.store.record(Scope::All, id)?.map(|record| (id, Some(record.state))));
        }
        for (id, after) in planned {
            let cut = after.is_some() && cut.contains(&id);
            let record = self.store.record(Scope::All, id)?.ok_or_else(|| vanished(id))?;
            self.projects.insert(record.project_id);
            let key = self.guard.key(record.key);
            effects.push(RecordEffect {
                id,
                key,
                kind: record.kind,
                before: record.state,
                after,
                cut,
            });
        }
        let leaves_active =
            |r: &RecordEffect| r.before == State::Active && r.after != Some(State::Active);
        effects.sort_by_key(|record| !leaves_active(record));
        Ok(effects)
    }

    /// The files that the sources were read from.
    pub fn copies(&self, sources: &[SourceEffect]) -> Result<Vec<(String, Place)>> {
        let mut files: BTreeMap<String, Vec<SourceId>> = BTreeMap::new();
        for source in sources {
            for path in self.store.copies(source.id)? {
                files.entry(path).or_default().push(source.id);
            }
        }
        let place = |(path, ids): (String, Vec<SourceId>)| {
            let why = format!("{} came from here, and it was not changed", some_of(ids, 5));
            let place = Place::new(self.guard.path(&path), why);
            (path, place)
        };
        Ok(files.into_iter().map(place).collect())
    }
}

fn vanished(what: impl std::fmt::Display) -> Error {
    Error::internal(format!("{what} is in the plan but not in the store"))
}
