//! The part of a forget that lies outside the store: the files in the places that were granted.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::preview::{ADD_DROP_REASONING, FileEffect, Place, Preview};
use super::receipt::Report;
use super::redact::Guard;
use super::withheld::Withheld;
use super::{Request, tool_files};
use crate::agents::files::Running;
use crate::erase::{self, Erasure, FileScan, Group, Items, Obstacle, Options, Scan, Selection};
use crate::model::error::Result;
use crate::ops::places::Grants;
use crate::ops::topic::Topic;
use crate::store::{Store, SweepReach};
use crate::text::finder::Finder;
use crate::text::page::some_of;

type Names = BTreeMap<PathBuf, String>;

/// The files as the owner is shown them. No other file is touched.
pub(super) struct Files {
    pub erasure: Erasure,
    grants: Grants,
    /// The words, when forgetting by text.
    finder: Option<Rc<Finder>>,
    /// An earlier sweep was marked as unfinished.
    was_unfinished: bool,
}

impl Files {
    pub fn plan(
        store: &Store,
        request: &Request,
        selection: Selection,
        items: Items,
    ) -> Result<Self> {
        let places = request.grants.open_for_writing(store.home())?;
        let finder =
            if let Selection::Words(finder) = &selection { Some(finder.clone()) } else { None };
        let options = Options::new(request.drop_reasoning);
        Ok(Self {
            erasure: Erasure::plan(places, selection, items, options),
            grants: request.grants.clone(),
            finder,
            was_unfinished: store.is_sweep_unfinished()?,
        })
    }

    pub fn describe(&self, guard: &Guard, preview: &mut Preview) {
        let plan = &self.erasure.plan;
        let names = self.names(guard, &BTreeSet::new());
        preview.files = self.effects(&names, &BTreeMap::new());
        preview.count += preview.files.len();
        preview.remaining.extend(places(guard, &names, plan.scan.obstacles()));
        let notes =
            plan.notes.iter().map(|(path, note)| Place::new(&names[path], note.to_string()));
        preview.remaining.extend(notes);
        preview.warnings.extend(self.dialog_warnings(guard));
        if let Some(finder) = &self.finder {
            preview.warnings.extend(may_be_running(&plan.scan));
            let named = tool_files::named_with(&plan.scan, finder).into_iter();
            let outside = named.filter(|path| !self.grants.covers(path));
            preview.read_or_written = outside.map(|path| guard.file(&path)).collect();
        }
    }

    /// What the owner is shown for each path in the plan and in `more`.
    fn names(&self, guard: &Guard, more: &BTreeSet<(PathBuf, Obstacle)>) -> Names {
        let plan = &self.erasure.plan;
        let stuck = plan.scan.unreadable.iter().chain(more).map(|(path, _)| path);
        let noted = plan.notes.iter().map(|(path, _)| path);
        guard.files(plan.scan.files.keys().chain(stuck).chain(noted).map(PathBuf::as_path))
    }

    /// Those that matter only while the owner can still answer no.
    fn dialog_warnings(&self, guard: &Guard) -> Vec<String> {
        let plan = &self.erasure.plan;
        if self.finder.is_some() {
            let has_reasoning = plan.scan.obstacles().any(|(_, why)| why.is_reasoning());
            return Vec::from_iter(has_reasoning.then(|| ADD_DROP_REASONING.to_owned()));
        }
        let warning = |session: &Running| {
            format!(
                "{} is still running, and can write the words again.",
                guard.path(&session.name)
            )
        };
        plan.running.iter().map(warning).collect()
    }

    /// Call in the erasure's transaction, so that a kill among the files leaves a mark.
    pub fn mark_unfinished(&self, store: &Store) -> Result<()> {
        match (self.erasure.plan.scan.cleanable().next(), &self.finder) {
            (None, _) => Ok(()),
            (_, Some(_)) => store.mark_sweep_unfinished(self.reach()),
            (_, None) => store.set_clean_unfinished(true),
        }
    }

    /// The changed files that still have a word of the topic: in a title, in reasoning, in their name.
    pub fn mentioning(&self, topic: &Topic, guard: &Guard) -> Vec<Place> {
        const WHY: &str = "it still has a word of the topic; `efface forget --text --agents` \
            reaches a word wherever it stands, except in a file's name";
        let mentions = |(path, file): &(&PathBuf, &FileScan)| {
            let read = || topic.is_in_file(erase::contents(&file.target.open()?)?);
            path.file_name().is_some_and(|name| topic.is_repeated_in(&name.to_string_lossy()))
                || read().unwrap_or(true)
        };
        let files = self.erasure.plan.scan.files.iter().filter(mentions);
        files.map(|(path, _)| Place::new(guard.file(path), WHY)).collect()
    }

    fn reach(&self) -> SweepReach {
        if self.grants.agents { SweepReach::Agents } else { SweepReach::Folders }
    }

    /// Changes the confirmed files, looks again, and reports what that look found.
    pub fn carry_out(
        &self,
        store: &Store,
        guard: &Guard,
        now: Option<Selection>,
        report: &mut Report,
    ) -> Result<()> {
        let Erasure { plan, places: granted, .. } = &self.erasure;
        let foreseen = places(guard, &self.names(guard, &BTreeSet::new()), plan.scan.obstacles());
        let withheld = Withheld::before_sweep(store, &plan.scan, self.finder.as_deref());
        let outcome = self.erasure.carry_out(withheld.failures.clone(), now);

        let (preview, stale) = (&mut report.preview, self.dialog_warnings(guard));
        preview.warnings.retain(|warning| !stale.contains(warning));
        preview.warnings.extend(withheld.after_sweep(store, guard));
        let names = self.names(guard, &outcome.remaining);
        preview.remaining.retain(|place| !foreseen.contains(place));
        preview.remaining.splice(..0, places(guard, &names, outcome.remaining.iter().cloned()));
        preview.files = self.effects(&names, &outcome.failures);
        report.copies_remain |= !outcome.remaining.is_empty();

        if self.finder.is_none() {
            report.running = plan.running.iter().map(|session| guard.session(session)).collect();
            let is_done = !outcome.is_unfinished && store.is_clean_unfinished()?;
            return if is_done {
                store.write(|| store.set_clean_unfinished(false))
            } else {
                Ok(())
            };
        }
        report.rescanned_bytes = Some(outcome.bytes);
        let holders: Vec<_> = plan.scan.files.values().map(|file| &file.target).collect();
        let running = erase::running(granted, &holders, &store.unswept_sessions()?);
        report.running = running.values().map(|session| guard.session(session)).collect();
        if !running.is_empty() {
            store.write(|| {
                running.keys().try_for_each(|&session| store.mark_session_unswept(session))?;
                store.mark_sweep_unfinished(self.reach())
            })
        } else if outcome.is_unfinished || (self.was_unfinished && outcome.has_matches) {
            // A copy that the owner chose to leave sets no mark, but keeps an earlier one.
            Ok(())
        } else {
            store.write(|| store.mark_sweep_finished(self.reach()))
        }
    }

    /// The removed files come first, and those whose change can break something last.
    fn effects(&self, names: &Names, failures: &BTreeMap<PathBuf, Obstacle>) -> Vec<FileEffect> {
        let plan = &self.erasure.plan;
        let effect = |(path, FileScan { target, found }): (&PathBuf, &FileScan)| {
            let (removed, path) = (plan.removed.contains(path), names[path].clone());
            let (group, risk) = if removed { ("removed", None) } else { group(target.group()) };
            FileEffect {
                matches: found.matches,
                pieces: found.pieces,
                removed,
                drops_reasoning: found.drops_reasoning,
                group,
                program: target.program.map(|row| row.title),
                risk,
                agent: target.agent.map(|agent| agent.title()),
                session: erase::session_in(Path::new(&path)).map(str::to_owned),
                path,
            }
        };
        let changed = plan.scan.cleanable().filter(|(path, _)| !failures.contains_key(*path));
        let mut effects: Vec<_> = changed.map(effect).collect();
        effects.sort_by_key(|file| (!file.removed, file.risk.is_some(), file.program, file.group));
        // Only a sweep overwrites the values of settings.
        effects.iter_mut().for_each(|file| file.risk = file.risk.filter(|_| self.finder.is_some()));
        effects
    }
}

/// Of a program that is only swept, efface cannot tell whether it runs.
fn may_be_running(scan: &Scan) -> impl Iterator<Item = String> {
    let rows = scan.files.values().filter_map(|file| file.target.program);
    let (shells, programs): (Vec<_>, Vec<_>) = rows.partition(|row| row.kind.is_shell());
    let titles: BTreeSet<_> = programs.iter().map(|row| row.title).collect();
    let programs = (!titles.is_empty()).then(|| {
        let titles = some_of(titles, 4);
        format!("a running program can write the words again. Quit {titles}, then verify.")
    });
    let shells = (!shells.is_empty()).then(|| {
        "a running shell can write the words again. Close the open ones, then verify.".to_owned()
    });
    programs.into_iter().chain(shells)
}

fn places(
    guard: &Guard,
    names: &Names,
    obstacles: impl Iterator<Item = (PathBuf, Obstacle)>,
) -> Vec<Place> {
    let place = |(path, why): (PathBuf, Obstacle)| Place {
        is_reasoning: why.is_reasoning(),
        ..Place::new(&names[&path], guard.obstacle(&why))
    };
    obstacles.map(place).collect()
}

/// A group's name, and what overwriting its files can break.
fn group(group: Group) -> (&'static str, Option<&'static str>) {
    const LOGIN_BREAKS: &str =
        "A login or a server that uses the value stops working until it gets a new one.";
    match group {
        Group::Transcripts => ("transcripts", None),
        Group::Logs => ("logs", None),
        Group::Other => ("other_files", None),
        Group::Settings | Group::Login => ("settings", Some(LOGIN_BREAKS)),
        Group::Snapshots => {
            ("undo_snapshots", Some("A rewind then restores filler into your file."))
        }
    }
}
