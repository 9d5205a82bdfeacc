//! A plan in the making: the jobs that would change something, and what they found.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::findings::{Findings, Options, Scan};
use super::inventory::Inventory;
use super::job::{Job, Rehearse, Tally};
use super::obstacle::{Note, Obstacle};
use super::places::{Places, Target};
use super::running::running;
use crate::agents::files::Running;
use crate::model::{Origin, Time};

/// What an erasure would do to the files. Making one changes nothing.
#[derive(Default)]
pub struct Plan {
    pub scan: Scan,
    pub removed: HashSet<PathBuf>,
    pub notes: BTreeSet<(PathBuf, Note)>,
    pub running: Vec<Running>,
    /// The chosen turns that some transcript holds.
    pub found: HashSet<Origin>,
    pub(super) jobs: BTreeMap<PathBuf, Vec<Rc<dyn Job>>>,
    /// To be removed once they are empty.
    pub(super) folders: Vec<Target>,
}

impl Plan {
    /// The files that stay, and whose bytes change.
    pub(super) fn edited(&self) -> impl Iterator<Item = &Target> {
        let files = self.scan.cleanable().filter(|(path, _)| !self.removed.contains(*path));
        files.map(|(_, file)| &file.target)
    }

    /// Takes a file out of the plan, and lists it.
    pub(super) fn leave(&mut self, path: &Path, why: Obstacle) {
        self.jobs.remove(path);
        if let Some(file) = self.scan.files.get_mut(path) {
            file.found.block(why);
        }
    }
}

pub struct Planner<'a> {
    pub places: &'a Places,
    pub inventory: &'a Inventory,
    pub options: Options,
    pub plan: Plan,
    /// The words of the chosen turns, which the store may no longer have.
    pub words: Vec<String>,
}

impl Planner<'_> {
    /// Rehearses the job, and plans it if it would change a file that has no job yet.
    pub fn consider(&mut self, target: &Target, job: impl Rehearse + 'static) {
        if !self.plan.jobs.contains_key(&target.path()) {
            match job.rehearse(target, self.options) {
                Ok(tally) => self.add(target, tally, Rc::new(job)),
                Err(cause) => self.fail(target, &cause),
            }
        }
    }

    /// Makes room for a job that does more.
    pub fn withdraw(&mut self, target: &Target) {
        if self.plan.jobs.remove(&target.path()).is_some() {
            self.plan.scan.files.remove(&target.path());
        }
    }

    pub fn add(&mut self, target: &Target, tally: Tally, job: Rc<dyn Job>) {
        let Tally { changes: matches, drops_reasoning, obstacles, .. } = tally;
        let (path, cleanable) = (target.path(), matches > 0 || drops_reasoning);
        let mut found =
            Findings { matches, cleanable, drops_reasoning, obstacles, ..Findings::default() };
        if cleanable && self.places.skips(&path) {
            (found.cleanable, found.obstacles) = (false, [Obstacle::Skipped].into());
        }
        self.plan.notes.extend(tally.notes.into_iter().map(|note| (path.clone(), note)));
        if found.cleanable {
            self.plan.removed.extend(tally.removes.then(|| path.clone()));
            self.plan.jobs.entry(path).or_default().push(job);
        }
        self.plan.scan.add(target, found);
    }

    pub fn fail(&mut self, target: &Target, cause: &std::io::Error) {
        self.plan.scan.fail(target, cause);
    }

    pub fn obstruct(&mut self, target: &Target, why: Obstacle) {
        self.plan.scan.add(target, Findings { obstacles: [why].into(), ..Findings::default() });
    }

    pub fn note(&mut self, target: &Target, note: Note) {
        self.plan.notes.insert((target.path(), note));
    }

    pub fn note_running<'t>(&mut self, files: impl Iterator<Item = &'t Target>) {
        for session in running(self.places, &files.collect::<Vec<_>>(), &[]).into_values() {
            if !self.plan.running.contains(&session) {
                self.plan.running.push(session);
            }
        }
    }

    /// An agent words its memories freely, so only their dates can point at them.
    pub fn note_memories(&mut self, transcripts: &[&Target], since: Option<Time>) {
        let Some(since) = since else { return };
        for target in self.inventory.memories(transcripts, since) {
            if !self.plan.jobs.contains_key(&target.path()) {
                self.note(target, Note::Memory);
            }
        }
    }
}
