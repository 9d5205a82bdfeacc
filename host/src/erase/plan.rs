//! Removing whole sessions, or blanking single turns, in the agents' own files.
//!
//! A sweep looks for words. The cleaner goes by identity: a session's id, a working folder, or the
//! origins of turns, whose words it takes from the transcript itself.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::by_turn::{self, conversation};
use super::inventory::Inventory;
use super::job::{Job, Stage, Tally};
use super::own_copies::{self, OwnCopies};
use super::{FileScan, Options, Places, Scan, Target, by_session};
use crate::erase;
pub use crate::erase::own_copies::{Items, Sought};
use crate::ingest::transcript::Message;
use crate::model::{Origin, Time};
use crate::os::fail_point;

const HELD_BACK: &str =
    "it was left as it is, since the copies that failed are found by it: run this again";

/// Tests a working folder, as an agent recorded it.
pub type FolderTest = Rc<dyn Fn(&str) -> bool>;

pub enum Selection {
    /// One session, by its whole id.
    Session(String),
    /// Every session that began in such a folder, and all else that the agents keep for the folder.
    Folders(FolderTest),
    /// Any number of turns. Each transcript is read once to find them.
    Turns(Turns),
    /// No session or turn, which leaves efface's own copies.
    Nothing,
}

#[derive(Clone, Default)]
pub struct Turns {
    pub chosen: HashMap<Origin, Extent>,
    /// Each alias that the store has, with the chosen origin that it stands for.
    pub aliases: Vec<(Origin, Origin)>,
    /// For one transcript: those that it reads its start from, and that have chosen turns.
    pub bases: Vec<Rc<conversation::Said>>,
    /// The session whose other lines go by their own dates, even if none of its turns is chosen.
    pub session: Option<String>,
    /// The times at which such a line is private.
    pub windows: Vec<Range<Time>>,
}

/// How much of a turn goes.
#[derive(Clone, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Also the tool calls and results that follow it.
    Private,
    /// Likewise, but only as far as the conversation's own phrases make it private.
    OffTheRecord,
    /// What the cut markers stand for in this text, which is the turn as the store keeps it.
    Cut(String),
}

/// What a cleaning would do. Making one changes nothing.
#[derive(Default)]
pub struct Survey {
    /// A match is a line, an entry or a row that changes, or a file that goes.
    pub scan: Scan,
    /// Places that may repeat the words in another form, and that are left to the owner.
    pub notes: Vec<(PathBuf, String)>,
    pub running: Vec<erase::Running>,
    /// The chosen turns that some transcript holds.
    pub found: HashSet<Origin>,
    /// The words of the chosen turns, which the store may no longer have.
    pub(super) words: Vec<String>,
    /// The selected sessions' transcripts, which go last, since other copies are found by them.
    pub(super) transcripts: HashSet<PathBuf>,
    own: Option<OwnCopies>,
    jobs: BTreeMap<PathBuf, (Target, Job)>,
    /// To be removed once they are empty.
    pub(super) folders: Vec<Target>,
}

/// `shown` is what efface's own copies are looked through for.
pub fn survey(places: &Places, selection: &Selection, shown: Sought, options: Options) -> Survey {
    let is_by_text = matches!(shown, Sought::Words(_));
    let inventory = if is_by_text { Inventory::listed(places) } else { Inventory::of(places) };
    let mut survey = Survey::default();
    survey.scan.unreadable.clone_from(&inventory.unreadable);
    let mut surveyor = Surveyor { places, inventory: &inventory, options, survey };
    match selection {
        Selection::Session(id) => by_session::survey(&mut surveyor, Some(id), None),
        Selection::Folders(test) => by_session::survey(&mut surveyor, None, Some(test)),
        Selection::Turns(chosen) => by_turn::survey(&mut surveyor, chosen),
        Selection::Nothing => {}
    }
    let own = Some(own_copies::survey(&mut surveyor, shown));
    let mut survey = Survey { own, ..surveyor.survey };
    survey.scan.files.sort_by(|a, b| a.path.cmp(&b.path));
    survey.scan.files.dedup_by(|file, kept| file.path == kept.path && absorb(kept, file));
    survey.scan.unreadable.sort();
    survey.scan.unreadable.dedup();
    survey
}

/// A file that holds a turn and a copy of efface's own is still one file to the owner.
fn absorb(kept: &mut FileScan, other: &mut FileScan) -> bool {
    kept.matches += other.matches;
    kept.cleanable |= other.cleanable;
    kept.drops_reasoning |= other.drops_reasoning;
    other.obstacles.retain(|why| !kept.obstacles.contains(why));
    kept.obstacles.append(&mut other.obstacles);
    true
}

/// The sessions whose ids start like this, among the agents' transcripts, histories and databases.
pub fn sessions_starting(places: &Places, start: &str) -> BTreeSet<String> {
    let inventory = Inventory::of(places);
    let in_histories = inventory.history().into_iter().map(|(session, _)| session);
    let ids = inventory.transcripts.iter().map(|file| file.session.clone()).chain(in_histories);
    let starts = |id: &str| id.get(..start.len()).is_some_and(|id| id.eq_ignore_ascii_case(start));
    let ids: BTreeSet<String> = ids.filter(|id| starts(id)).collect();
    if !ids.is_empty() {
        return ids;
    }
    inventory.threads().into_iter().map(|(id, _)| id).filter(|id| starts(id)).collect()
}

/// The messages of each transcript of a session and of its subagents. A survey reports those that
/// cannot be read.
pub fn conversations(places: &Places, session: &str) -> Vec<Vec<Message>> {
    let inventory = Inventory::of(places);
    let files = inventory.transcripts.iter();
    let own =
        files.filter(|file| file.session == session || file.parent.as_deref() == Some(session));
    own.filter_map(|file| conversation::messages(file).ok()).collect()
}

impl Survey {
    pub fn removes(&self, path: &Path) -> bool {
        matches!(self.jobs.get(path), Some((_, Job::Remove)))
    }

    /// Surveys anew, with all that this survey learnt from the files that it then changed.
    pub fn again(&self, places: &Places, selection: &Selection, options: Options) -> Self {
        let nothing = || Sought::Items(Items::default());
        let shown = self.own.as_ref().map_or_else(nothing, |own| own.sought.clone());
        survey(places, selection, shown, options)
    }

    /// Changes the files that were surveyed, and no others. Returns the failures.
    pub fn carry_out(&self, options: Options) -> Vec<(PathBuf, String)> {
        let mut jobs: Vec<_> = self.jobs.iter().collect();
        let stage = |path: &PathBuf, job: &Job| {
            if self.transcripts.contains(path) { Stage::Turns } else { job.stage() }
        };
        jobs.sort_by_key(|(path, (_, job))| stage(path, job));
        let (mut failures, mut first_failure) = (Vec::new(), None);
        // These go first, since a second run would find some of them by a turn's words.
        for (path, cause) in self.own.iter().flat_map(|own| own.carry_out(options)) {
            if cause.kind() != ErrorKind::NotFound {
                first_failure = Some(Stage::Files);
                failures.push((path, erase::unchangeable(&cause)));
            }
        }
        for (path, (target, job)) in jobs {
            if failures.iter().any(|(failed, _)| failed == path) {
                continue;
            }
            if stage(path, job) == Stage::Turns && first_failure.is_some_and(|at| at < Stage::Turns)
            {
                failures.push((path.clone(), HELD_BACK.to_owned()));
                continue;
            }
            fail_point::reach("clean-file");
            match job.carry_out(target, options) {
                Err(cause) if cause.kind() != ErrorKind::NotFound => {
                    first_failure.get_or_insert(stage(path, job));
                    failures.push((path.clone(), erase::unchangeable(&cause)));
                }
                _ => {}
            }
        }
        // One that is not empty holds a file that the receipt names.
        for Target { folder, relative } in self.folders.iter().rev() {
            let _ = folder.dir.remove_dir(relative);
        }
        failures
    }
}

/// A survey in the making.
pub struct Surveyor<'a> {
    pub(super) places: &'a Places,
    pub(super) inventory: &'a Inventory,
    pub(super) options: Options,
    pub(super) survey: Survey,
}

impl Surveyor<'_> {
    /// Rehearses the job, and plans it if it would change the file.
    pub(super) fn consider(&mut self, target: &Target, job: Job) {
        if self.survey.jobs.contains_key(&target.path()) {
            return;
        }
        let tally = match job.rehearse(target, self.options) {
            Ok(tally) => tally,
            Err(cause) => return self.fail(target, &cause),
        };
        self.survey.scan.bytes += target.metadata().map_or(0, |file| file.len());
        tally.notes.iter().for_each(|note| self.note(target, note));
        if self.list(target, tally) {
            self.survey.jobs.insert(target.path(), (target.clone(), job));
        }
    }

    /// Adds a rehearsal to the scan. Says whether the file changes.
    pub(super) fn list(&mut self, target: &Target, tally: Tally) -> bool {
        let mut file = FileScan::of(target);
        (file.matches, file.drops_reasoning) = (tally.changes, tally.drops_reasoning);
        file.obstacles.extend(tally.obstacles.into_iter().map(str::to_owned));
        file.cleanable = tally.changes > 0 || tally.drops_reasoning;
        if file.cleanable && self.places.skips(&file.path) {
            (file.cleanable, file.obstacles) = (false, vec![erase::SKIPPED.to_owned()]);
        }
        let changes = file.cleanable;
        self.survey.scan.files.extend((changes || !file.obstacles.is_empty()).then_some(file));
        changes
    }

    pub(super) fn fail(&mut self, target: &Target, cause: &std::io::Error) {
        self.survey.scan.unreadable.extend(unreadable(target, cause));
    }

    pub(super) fn obstruct(&mut self, target: &Target, why: String) {
        let mut file = FileScan::of(target);
        file.obstacles.push(why);
        self.survey.scan.files.push(file);
    }

    pub(super) fn note(&mut self, target: &Target, why: &str) {
        self.survey.notes.push((target.path(), why.to_owned()));
    }

    pub(super) fn note_running<'t>(&mut self, files: impl Iterator<Item = &'t Target>) {
        let files: Vec<FileScan> = files.map(FileScan::of).collect();
        let running = erase::running(self.places, &files.iter().collect::<Vec<_>>(), &[]);
        let new = running.into_values().filter(|one| !self.survey.running.contains(one));
        self.survey.running.extend(new.collect::<Vec<_>>());
    }

    /// An agent words its memories freely, so only their dates can point at them.
    pub(super) fn note_memories(&mut self, transcripts: &[&Target], since: Option<Time>) {
        let Some(since) = since else { return };
        for target in self.inventory.memories(transcripts, since) {
            if !self.survey.jobs.contains_key(&target.path()) {
                let why = "the agent has changed this memory since then, and it may repeat the \
                           words: read it";
                self.note(target, why);
            }
        }
    }
}

/// A file that has vanished holds nothing.
pub(super) fn unreadable(target: &Target, cause: &std::io::Error) -> Option<(PathBuf, String)> {
    (cause.kind() != ErrorKind::NotFound).then(|| (target.path(), erase::unreadable(cause)))
}
