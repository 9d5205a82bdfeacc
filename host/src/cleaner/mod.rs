//! Removing whole sessions, or blanking single turns, in the agents' own files.
//!
//! A sweep looks for words. The cleaner goes by identity: a session's id, a working folder, or the
//! origins of turns, whose words it takes from the transcript itself.

mod blanker;
mod bounded;
mod cuts;
mod draft;
mod entries;
mod inventory;
mod job;
mod lock;
mod mentions;
mod owners;
mod phrases;
mod repeats;
mod said;
mod sessions;
mod source;
mod stretch;
#[cfg(test)]
mod tests;
mod turns;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use self::inventory::Inventory;
use self::job::{Job, Stage};
use crate::fail_point;
use crate::model::{Origin, Time};
use crate::sweep::{self, FileScan, Options, Places, Scan, Target};
use crate::transcript::Message;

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
}

#[derive(Clone, Default)]
pub struct Turns {
    pub chosen: HashMap<Origin, Extent>,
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
    /// The sessions that still run, by name.
    pub running: Vec<String>,
    /// The chosen turns that some transcript holds.
    pub found: HashSet<Origin>,
    jobs: BTreeMap<PathBuf, (Target, Job)>,
    /// To be removed once they are empty.
    folders: Vec<Target>,
}

pub fn survey(places: &Places, selection: &Selection, options: Options) -> Survey {
    let inventory = Inventory::of(places);
    let mut survey = Survey::default();
    survey.scan.unreadable.clone_from(&inventory.unreadable);
    let mut surveyor = Surveyor { places, inventory: &inventory, options, survey };
    match selection {
        Selection::Session(id) => sessions::survey(&mut surveyor, Some(id), None),
        Selection::Folders(test) => sessions::survey(&mut surveyor, None, Some(test)),
        Selection::Turns(chosen) => turns::survey(&mut surveyor, chosen),
    }
    let mut survey = surveyor.survey;
    survey.scan.files.sort_by(|a, b| a.path.cmp(&b.path));
    survey.scan.unreadable.sort();
    survey.scan.unreadable.dedup();
    survey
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
    own.filter_map(|file| said::messages(file).ok()).collect()
}

impl Survey {
    pub fn removes(&self, path: &Path) -> bool {
        matches!(self.jobs.get(path), Some((_, Job::Remove)))
    }

    /// Changes the files that were surveyed, and no others. Returns the failures.
    pub fn carry_out(&self, options: Options) -> Vec<(PathBuf, String)> {
        let mut jobs: Vec<_> = self.jobs.iter().collect();
        jobs.sort_by_key(|(_, (_, job))| job.stage());
        let (mut failures, mut first_failure) = (Vec::new(), None);
        for (path, (target, job)) in jobs {
            if job.stage() == Stage::Turns && first_failure.is_some_and(|at| at < Stage::Turns) {
                failures.push((path.clone(), HELD_BACK.to_owned()));
                continue;
            }
            fail_point::reach("clean-file");
            match job.carry_out(target, options) {
                Err(cause) if cause.kind() != ErrorKind::NotFound => {
                    first_failure.get_or_insert(job.stage());
                    failures.push((path.clone(), sweep::unchangeable(&cause)));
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
struct Surveyor<'a> {
    places: &'a Places,
    inventory: &'a Inventory,
    options: Options,
    survey: Survey,
}

impl Surveyor<'_> {
    /// Rehearses the job, and plans it if it would change the file.
    fn consider(&mut self, target: &Target, job: Job) {
        let mut file = FileScan::of(target);
        if self.survey.jobs.contains_key(&file.path) {
            return;
        }
        let tally = match job.rehearse(target, self.options) {
            Ok(tally) => tally,
            Err(cause) => return self.fail(target, &cause),
        };
        self.survey.scan.bytes += target.metadata().map_or(0, |file| file.len());
        tally.notes.iter().for_each(|note| self.note(target, note));
        (file.matches, file.drops_reasoning) = (tally.changes, tally.drops_reasoning);
        file.obstacles.extend(tally.obstacles.into_iter().map(str::to_owned));
        file.cleanable = tally.changes > 0 || tally.drops_reasoning;
        if file.cleanable && self.places.skips(&file.path) {
            (file.cleanable, file.obstacles) = (false, vec![sweep::SKIPPED.to_owned()]);
        }
        if file.cleanable {
            self.survey.jobs.insert(file.path.clone(), (target.clone(), job));
        }
        if file.cleanable || !file.obstacles.is_empty() {
            self.survey.scan.files.push(file);
        }
    }

    fn fail(&mut self, target: &Target, cause: &std::io::Error) {
        self.survey.scan.unreadable.extend(unreadable(target, cause));
    }

    fn obstruct(&mut self, target: &Target, why: String) {
        let mut file = FileScan::of(target);
        file.obstacles.push(why);
        self.survey.scan.files.push(file);
    }

    fn note(&mut self, target: &Target, why: &str) {
        self.survey.notes.push((target.path(), why.to_owned()));
    }

    fn note_running<'t>(&mut self, files: impl Iterator<Item = &'t Target>) {
        let files: Vec<FileScan> = files.map(FileScan::of).collect();
        let running = sweep::running(self.places, &files.iter().collect::<Vec<_>>(), &[]);
        self.survey.running = running.into_values().collect();
    }

    /// An agent words its memories freely, so only their dates can point at them.
    fn note_memories(&mut self, transcripts: &[&Target], since: Option<Time>) {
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
fn unreadable(target: &Target, cause: &std::io::Error) -> Option<(PathBuf, String)> {
    (cause.kind() != ErrorKind::NotFound).then(|| (target.path(), sweep::unreadable(cause)))
}
