//! The one way through other programs' files: plan, change what was planned, and plan again to see
//! what is left.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;

use super::by_turn::conversation::Turns;
use super::findings::{Options, Scan};
use super::hard_links::linked_outside;
use super::inventory::Inventory;
use super::job::Stage;
use super::obstacle::Obstacle;
use super::own_copies::{self, Items, Sought};
use super::places::{Places, Target};
use super::planner::{Plan, Planner};
use super::shared_files::FolderTest;
use super::{by_session, by_text, by_turn};
use crate::os::fail_point;
use crate::text::finder::{Finder, Matcher};

#[derive(Clone)]
pub enum Selection {
    /// Every copy of these words.
    Words(Rc<Finder>),
    /// One session, by its whole id.
    Session(String),
    /// Every session that began in such a folder, and all else that the agents keep for the folder.
    Folders(FolderTest),
    /// Any number of turns. Each transcript is read once to find them.
    Turns(Turns),
}

pub struct Erasure {
    pub places: Places,
    pub plan: Plan,
    selection: Selection,
    options: Options,
    /// What efface's own replies are looked through for, with all that the files added to it.
    shown: Sought,
}

/// What a second look found, after the changes.
pub struct Outcome {
    /// The files that could not be changed.
    pub failures: BTreeMap<PathBuf, Obstacle>,
    /// Every place where something stays.
    pub remaining: BTreeSet<(PathBuf, Obstacle)>,
    /// Running the same command again could change more.
    pub is_unfinished: bool,
    pub has_matches: bool,
    pub bytes: u64,
}

impl Erasure {
    /// `items` are the sources and records that go. Words need none.
    pub fn plan(places: Places, selection: Selection, items: Items, options: Options) -> Self {
        let mut shown = match &selection {
            Selection::Words(finder) => Sought::Words(finder.words().to_vec()),
            _ => Sought::Items(items),
        };
        let plan = safe_plan(&places, &selection, &mut shown, options);
        Self { places, plan, selection, options, shown }
    }

    /// Finds what [`Self::plan`] would, without the cost of trying each change.
    pub fn search(places: &Places, finder: &Rc<Finder>, options: Options) -> Scan {
        let mut shown = Sought::Words(finder.words().to_vec());
        plan(places, &Selection::Words(Rc::clone(finder)), &mut shown, options).scan
    }

    /// Changes the planned files and no others, but for those in `failures`. `now` is the selection
    /// for the second look, if it has grown since the plan.
    pub fn carry_out(
        &self,
        mut failures: BTreeMap<PathBuf, Obstacle>,
        now: Option<Selection>,
    ) -> Outcome {
        let is_by_text = matches!(self.selection, Selection::Words(_));
        self.run_jobs(&mut failures);
        fail_point::reach(if is_by_text { "sweep-done" } else { "clean-done" });
        // The first search is still good for words where nothing was written.
        let again = (!is_by_text || !self.plan.jobs.is_empty()).then(|| {
            let selection = now.as_ref().unwrap_or(&self.selection);
            safe_plan(&self.places, selection, &mut self.shown.clone(), self.options).scan
        });
        let after: &Scan = again.as_ref().unwrap_or(&self.plan.scan);
        let mut undone = failures.clone();
        for (path, _) in after.cleanable() {
            undone.entry(path.clone()).or_insert(Obstacle::WrittenAfterPreview);
        }
        // Some obstacles are known only by what is now gone: the words beside them, or a transcript.
        let is_hidden = |path: &PathBuf| !is_by_text || self.plan.jobs.contains_key(path);
        let foreseen = self.plan.scan.obstacles().filter(|(path, _)| is_hidden(path));
        Outcome {
            failures,
            is_unfinished: !undone.is_empty(),
            remaining: undone.into_iter().chain(after.obstacles()).chain(foreseen).collect(),
            has_matches: after.files.values().any(|file| file.found.matches > 0),
            bytes: after.bytes,
        }
    }

    fn run_jobs(&self, failures: &mut BTreeMap<PathBuf, Obstacle>) {
        let Plan { jobs, scan, folders, .. } = &self.plan;
        // A link may have been made while the owner read the preview.
        for path in linked_outside(&self.places, self.plan.edited(), |_| false) {
            failures.insert(path, Obstacle::LinkedOutside);
        }
        let mut jobs: Vec<_> =
            jobs.iter().flat_map(|(path, jobs)| jobs.iter().map(move |job| (path, job))).collect();
        jobs.sort_by_key(|(_, job)| job.stage());
        let mut copies_failed = false;
        for (path, job) in jobs {
            let Some(file) = scan.files.get(path).filter(|_| !failures.contains_key(path)) else {
                continue;
            };
            let failure = match job.stage() {
                Stage::Turns if copies_failed => Some(Obstacle::HeldBack),
                stage => {
                    fail_point::reach(if stage == Stage::Words {
                        "sweep-file"
                    } else {
                        "clean-file"
                    });
                    let done = job.carry_out(&file.target, self.options);
                    let failure = done.err().as_ref().and_then(Obstacle::writing);
                    copies_failed |= failure.is_some() && stage < Stage::Turns;
                    failure
                }
            };
            failures.extend(failure.map(|why| (path.clone(), why)));
        }
        // One that is not empty holds a file that the receipt names.
        for Target { folder, relative, .. } in folders.iter().rev() {
            let _ = folder.dir.remove_dir(relative);
        }
    }
}

/// The plan without the changes that would harm something else.
fn safe_plan(places: &Places, selection: &Selection, shown: &mut Sought, options: Options) -> Plan {
    let mut plan = plan(places, selection, shown, options);
    let mut left = match selection {
        Selection::Words(finder) => {
            by_text::would_break(&plan.edited().collect::<Vec<_>>(), finder, options)
        }
        _ => BTreeMap::new(),
    };
    for path in linked_outside(places, plan.edited(), |path| left.contains_key(path)) {
        left.entry(path).or_insert(Obstacle::LinkedOutside);
    }
    left.into_iter().for_each(|(path, why)| plan.leave(&path, why));
    plan
}

fn plan(places: &Places, selection: &Selection, shown: &mut Sought, options: Options) -> Plan {
    let inventory = &match selection {
        Selection::Words(_) => Inventory::without_transcripts(&places.only_agents()),
        _ => Inventory::of(places),
    };
    let mut planner =
        Planner { places, inventory, options, plan: Plan::default(), words: Vec::new() };
    planner.plan.scan.unreadable.clone_from(&inventory.unreadable);
    match selection {
        Selection::Words(finder) => by_text::plan(&mut planner, finder),
        Selection::Session(id) => by_session::plan(&mut planner, Some(id), None),
        Selection::Folders(test) => by_session::plan(&mut planner, None, Some(test)),
        Selection::Turns(chosen) => by_turn::plan(&mut planner, chosen),
    }
    own_copies::plan(&mut planner, shown);
    planner.plan
}
