//! The part of a forget that lies outside the store: the files in the places that were granted.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::preview::{ADD_DROP_REASONING, FileEffect, Place, Preview};
use super::redact::Guard;
use super::withheld::Withheld;
use super::{Report, Request, tool_files};
use crate::agents;
use crate::erase::{self, FileScan, Group, Options, Places, Scan};
use crate::model::error::Result;
use crate::model::is_uuid;
use crate::ops::places::Grants;
use crate::ops::texts::Sought;
use crate::os::fail_point;
use crate::os::folders::absolute;
use crate::os::folders::known::{self, Copies};
use crate::store::{Store, SweepDebt};

/// The files as the owner is shown them. No other file is touched.
pub(super) struct Sweep {
    grants: Grants,
    places: Places,
    sought: Rc<Sought>,
    options: Options,
    reach: SweepDebt,
    /// An earlier sweep did not finish the job.
    was_owed: bool,
    scan: Scan,
}

impl Sweep {
    pub fn survey(store: &Store, request: &Request, sought: &Rc<Sought>) -> Result<Self> {
        let places = request.grants.open_for_writing(store.home())?;
        let options = Options { drop_reasoning: request.drop_reasoning };
        let scan = erase::scan(&places, &sought.finder, options);
        let reach = if request.grants.agents { SweepDebt::Agents } else { SweepDebt::Folders };
        Ok(Self {
            grants: request.grants.clone(),
            places,
            sought: Rc::clone(sought),
            options,
            reach,
            was_owed: store.is_sweep_owed()?,
            scan,
        })
    }

    fn planned(&self) -> Vec<&FileScan> {
        self.scan.files.iter().filter(|file| file.cleanable).collect()
    }

    /// Whether any file holds the words, cleanable or not.
    pub fn found_any(&self) -> bool {
        !self.scan.files.is_empty()
    }

    pub fn describe(&self, guard: &Guard, preview: &mut Preview) {
        preview.files = effects(self.planned(), guard, true);
        preview.count += preview.files.len();
        preview.remaining.extend(obstacles(&self.scan, guard));
        if preview.files_with_reasoning() > 0 {
            preview.warnings.push(ADD_DROP_REASONING.to_owned());
        }
        let named = tool_files::named_with(&self.scan, &self.sought.finder).into_iter();
        let outside = named.filter(|path| !self.grants.covers(path));
        preview.read_or_written = outside.map(|path| guard.path(&path.to_string_lossy())).collect();
    }

    /// Call in the erasure's transaction, so that a kill in mid-sweep leaves a mark.
    pub fn owe(&self, store: &Store) -> Result<()> {
        if self.planned().is_empty() { Ok(()) } else { store.owe_sweep(self.reach) }
    }

    /// Returns the files that it could not change, with their remedies.
    fn overwrite(
        &self,
        store: &Store,
        guard: &Guard,
        warnings: &mut Vec<String>,
    ) -> Vec<(PathBuf, String)> {
        let (mut files, finder) = (self.planned(), &self.sought.finder);
        let withheld: Vec<_> =
            files.iter().filter_map(|file| Withheld::before_sweep(file, finder)).collect();
        let mut failures = Vec::new();
        if let Err(error) = withheld.iter().try_for_each(|turns| turns.bury_whole_turns(store)) {
            let why =
                format!("its private turns could not be noted first ({error}); run this again");
            failures.extend(withheld.iter().map(|turns| (turns.file.path.clone(), why.clone())));
            files.retain(|file| failures.iter().all(|(path, _)| *path != file.path));
        }
        failures.extend(erase::sweep(&self.places, finder, &files, self.options));
        for turns in &withheld {
            let path = guard.path(&turns.file.path.to_string_lossy());
            warnings.extend(turns.after_sweep(store).map(|warning| format!("{path}: {warning}")));
        }
        failures
    }

    /// Overwrites the confirmed files, scans again, and reports what that scan found.
    pub fn carry_out(&self, store: &Store, guard: &Guard, report: &mut Report) -> Result<()> {
        let planned = self.planned();
        let failures = self.overwrite(store, guard, &mut report.preview.warnings);
        fail_point::reach("sweep-done");
        let rescan = (!planned.is_empty())
            .then(|| erase::scan(&self.places, &self.sought.finder, self.options));
        let after = rescan.as_ref().unwrap_or(&self.scan);
        let confirmed: HashSet<&Path> = planned.iter().map(|file| file.path.as_path()).collect();
        let mut remaining: Vec<Place> =
            failures.iter().map(|(path, why)| place(guard, path, why)).collect();
        let left = after.files.iter().filter(|file| file.cleanable);
        for file in left.filter(|file| failures.iter().all(|(path, _)| *path != file.path)) {
            let why = match confirmed.contains(file.path.as_path()) {
                true => "the words were written here again; run this again",
                false => {
                    "it began to match after the preview, so it was not touched; run this again"
                }
            };
            remaining.push(place(guard, &file.path, why));
        }
        let unfinished = !remaining.is_empty();
        remaining.extend(obstacles(after, guard));
        // Some obstacles are known only by the words beside them, which are now gone.
        for file in &planned {
            remaining.extend(file.obstacles.iter().map(|why| place(guard, &file.path, why)));
        }
        let mut seen = HashSet::new();
        remaining.retain(|Place { place, why }| seen.insert((place.clone(), why.clone())));
        report.copies_remain |= !remaining.is_empty();
        report.rescanned_bytes = Some(after.bytes);
        let foreseen: Vec<Place> = obstacles(&self.scan, guard).collect();
        report.preview.remaining.retain(|place| !foreseen.contains(place));
        report.preview.remaining.extend(remaining);
        report.preview.warnings.retain(|warning| warning != ADD_DROP_REASONING);
        let has_failed = |file: &FileScan| failures.iter().any(|(path, _)| *path == file.path);
        let changed = planned.into_iter().filter(|file| !has_failed(file)).collect();
        report.preview.files = effects(changed, guard, false);

        let holders: Vec<&FileScan> = self.scan.files.iter().collect();
        let running = erase::running(&self.places, &holders, &store.sessions_owed_a_sweep()?);
        report.running = running.values().map(|session| guard.session(session)).collect();
        // What the owner was shown and left starts no debt, but cannot settle one either.
        let keeps_debt = self.was_owed && after.files.iter().any(|file| file.matches > 0);
        if !running.is_empty() {
            store.write(|| {
                running.keys().try_for_each(|&session| store.owe_sweep_to(session))?;
                store.owe_sweep(self.reach)
            })
        } else if unfinished || keeps_debt {
            Ok(())
        } else {
            store.write(|| store.settle_sweep(self.reach))
        }
    }
}

/// The risky groups come last. Their risk is told only while the owner `can_skip` them.
pub(super) fn effects(files: Vec<&FileScan>, guard: &Guard, can_skip: bool) -> Vec<FileEffect> {
    let agents = agent_places();
    let effect = |file: &FileScan| {
        let path = guard.path(&file.path.to_string_lossy());
        FileEffect {
            matches: file.matches,
            removed: false,
            drops_reasoning: file.drops_reasoning,
            group: group(file.group).0,
            risk: group(file.group).1,
            agent: agents.iter().find(|(_, at)| holds(at, &file.path)).map(|(name, _)| *name),
            session: session_in(&path),
            path,
        }
    };
    let mut effects: Vec<_> = files.into_iter().map(effect).collect();
    effects.sort_by_key(|file| (file.risk.is_some(), file.group));
    effects.iter_mut().for_each(|file| file.risk = file.risk.filter(|_| can_skip));
    effects
}

/// Where the agents keep copies unless their settings move them, which are not read here.
fn agent_places() -> Vec<(&'static str, Copies)> {
    let claude = known::claude_copies(|_| None).into_iter().flatten();
    let codex = known::codex_copies(|_| None).into_iter().flatten();
    let [first, second] = agents::ALL.map(|agent| agent.title());
    let places = claude.map(|at| (first, at)).chain(codex.map(|at| (second, at)));
    let resolved = |at| match at {
        Copies::At(path) => Copies::At(absolute(&path)),
        Copies::Among(path, names) => Copies::Among(absolute(&path), names),
    };
    places.map(|(name, at)| (name, resolved(at))).collect()
}

fn holds(place: &Copies, path: &Path) -> bool {
    match place {
        Copies::At(folder) => path.starts_with(folder),
        Copies::Among(folder, names) => path
            .strip_prefix(folder)
            .is_ok_and(|rest| rest.iter().next().is_some_and(|top| names(&top.to_string_lossy()))),
    }
}

/// The first UUID in a name on the path. A project's folder, which spells a path, names no session.
fn session_in(path: &str) -> Option<String> {
    let names = path.split('/').filter(|name| !name.starts_with('-'));
    let mut windows = names.flat_map(|name| (0..name.len()).filter_map(|at| name.get(at..at + 36)));
    windows.find(|id| is_uuid(id)).map(str::to_owned)
}

pub(super) fn place(guard: &Guard, path: &Path, why: &str) -> Place {
    Place::new(guard.path(&path.to_string_lossy()), guard.path(why))
}

/// What cannot be cleaned, and what could not be read.
pub(super) fn obstacles(scan: &Scan, guard: &Guard) -> impl Iterator<Item = Place> {
    let stuck =
        scan.files.iter().flat_map(|file| file.obstacles.iter().map(|why| (&file.path, why)));
    let unreadable = scan.unreadable.iter().map(|(path, why)| (path, why));
    stuck.chain(unreadable).map(|(path, why)| place(guard, path, why))
}

/// A group's name, and what overwriting its files can break.
fn group(group: Group) -> (&'static str, Option<&'static str>) {
    match group {
        Group::Transcripts => ("transcripts", None),
        Group::Logs => ("logs", None),
        Group::Other => ("other_files", None),
        Group::Settings | Group::Login => (
            "settings",
            Some("A login or a server that uses the value stops working until it gets a new one."),
        ),
        Group::Snapshots => {
            ("undo_snapshots", Some("A rewind then restores filler into your file."))
        }
    }
}
