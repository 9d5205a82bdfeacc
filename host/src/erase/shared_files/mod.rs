//! The entries of histories, indexes, logs, desktop state and databases that a cleaning reaches.

mod blanking;
mod logged;
mod removing;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use self::logged::Replies;
use super::Target;
use super::by_turn::conversation::{Said, escaped};
use super::edit::bounded;
use super::edit::json::Draft;
use super::edit::source::{Source, children};
use super::inventory::{self, Shared};
use super::job::{Job, Tally};
use super::plan::{FolderTest, Surveyor};
use super::rows::{Row, Verdict};
use crate::model::Origin;
use crate::text::json::Object;

const SHARED_PASTE: &str = "a prompt that stays has the same paste: forgetting by text reaches it";
const DAMAGED: &str = "it holds some of what is forgotten, but is not valid JSON: repair it and \
                       run this again, or delete it";
const TOO_LARGE: &str = "a cell with millions of JSON values holds some of what is forgotten: \
                         change it with the program that owns it";

/// What to look for in the files that sessions share.
#[derive(Default)]
pub struct Entries {
    /// The sessions whose entries go whole.
    pub removed: BTreeSet<String>,
    pub folders: Option<FolderTest>,
    /// The transcripts that have chosen turns, by session.
    pub said: BTreeMap<String, Vec<Rc<Said>>>,
    pub calls: HashSet<String>,
    /// The files of the paste cache, by their stems.
    pub pastes: HashMap<String, Target>,
    pub replies: Replies,
}

impl Entries {
    /// What gives a copy away where it has no structure, as in a database's free pages.
    pub fn traces(&self) -> Vec<String> {
        if !self.removed.is_empty() {
            return self.removed.iter().cloned().collect();
        }
        let telling = self.said.values().flatten().flat_map(|said| &said.telling);
        let starts = telling.map(|words| &words[..words.floor_char_boundary(64)]);
        starts.flat_map(|start| [start.to_owned(), escaped(start)]).collect()
    }

    fn paste(&self, hash: &str) -> Option<String> {
        String::from_utf8(self.pastes.get(hash)?.open().and_then(bounded::whole).ok()?).ok()
    }

    /// Plans the shared files, and the pastes that only the changed prompts use.
    pub fn survey(mut self, surveyor: &mut Surveyor) -> Rc<Self> {
        let inventory = surveyor.inventory;
        let cached = inventory.files().filter(|file| inventory::is_under(file, &["paste-cache"]));
        let stem = |file: &Target| Some(file.relative.file_stem()?.to_str()?.to_owned());
        self.pastes = cached.filter_map(|file| Some((stem(file)?, file.clone()))).collect();
        self.replies = Replies::of(&self, &inventory.transcripts);
        let entries = Rc::new(self);
        let mut used: BTreeMap<String, Vec<Option<Vec<String>>>> = BTreeMap::new();
        for target in inventory.files() {
            let Some(shared) = Shared::of(target) else { continue };
            let job = Job::Entries(shared, Rc::clone(&entries));
            if inventory::is_history(target) {
                let tally = job.rehearse(target, surveyor.options).unwrap_or_default();
                for (hash, cut) in tally.pastes {
                    used.entry(hash).or_default().push(cut);
                }
            }
            surveyor.consider(target, job);
        }
        let mut users: HashMap<String, usize> = HashMap::new();
        inventory.each_prompt(|entry| {
            paste_hashes(entry).for_each(|hash| *users.entry(hash).or_default() += 1);
        });
        for (hash, uses) in used {
            let Some(target) = entries.pastes.get(&hash) else { continue };
            if users.get(&hash).is_some_and(|users| *users > uses.len()) {
                surveyor.obstruct(target, SHARED_PASTE.to_owned());
                continue;
            }
            let cut: Option<Vec<Vec<String>>> = uses.into_iter().collect();
            surveyor.consider(target, cut.map_or(Job::Remove, |cut| cutting(cut.concat())));
        }
        entries
    }
}

fn cutting(words: Vec<String>) -> Job {
    Job::Edit(Box::new(move |bytes| {
        let source = Source::new(bytes);
        let (mut draft, text) = (Draft::of(&source), source.plain());
        for (at, found) in words.iter().flat_map(|words| text.words.match_indices(words)) {
            draft.fill_part(&text, at..at + found.len());
        }
        Ok(draft.finish())
    }))
}

fn paste_hashes(entry: &Object) -> impl Iterator<Item = String> {
    let pastes = entry.get("pastedContents").map(children).unwrap_or_default().into_iter();
    pastes.filter_map(|(_, paste)| Some(paste.object()?.string("contentHash")?.into_owned()))
}

/// One pass over one shared file.
pub struct Editor<'a> {
    entries: &'a Entries,
    /// How many copies with a turn's words each column or file has shown, by the first such turn.
    met: HashMap<(String, Origin), usize>,
    tested_folders: HashMap<String, bool>,
    pub tally: Tally,
}

impl<'a> Editor<'a> {
    pub fn new(entries: &'a Entries) -> Self {
        Self {
            entries,
            met: HashMap::new(),
            tested_folders: HashMap::new(),
            tally: Tally::default(),
        }
    }

    fn removes(&self) -> bool {
        !self.entries.removed.is_empty() || self.entries.folders.is_some()
    }

    pub fn line(&mut self, bytes: &[u8]) -> Option<Vec<u8>> {
        let source = Source::new(bytes);
        let mut draft = Draft::of(&source);
        match self.removes() {
            true => self.remove_line(&source, &mut draft),
            false => self.blank_line(&source, &mut draft),
        }
        draft.finish().inspect(|_| self.tally.changes += 1)
    }

    pub fn document(&mut self, bytes: &[u8]) -> Option<Vec<u8>> {
        let source = Source::new(bytes);
        let Some(document) = source.json() else {
            self.note_if_traced(&source, DAMAGED);
            return None;
        };
        let mut draft = Draft::of(&source);
        let changes = match self.removes() {
            true => self.prune(&mut draft, document),
            false => self.blank_document(&mut draft, document),
        };
        draft.finish().inspect(|_| self.tally.changes += changes.max(1))
    }

    pub fn row(&mut self, row: &Row) -> Verdict {
        if self.is_logged_about(row) {
            return Verdict::Delete;
        }
        if self.removes() { self.remove_row(row) } else { self.blank_row(row) }
    }

    /// New bytes for some of a row's cells.
    fn edit_cells(
        &mut self,
        row: &Row,
        mut edit: impl FnMut(&mut Self, &str, &Source) -> Option<Vec<u8>>,
    ) -> Verdict {
        let mut edited = Vec::new();
        for (at, (name, bytes)) in row.cells.iter().enumerate() {
            let source = Source::new(bytes);
            if source.has_too_many_values() {
                self.note_if_traced(&source, TOO_LARGE);
            } else if !bytes.is_empty() {
                edited.extend(edit(self, name, &source).map(|bytes| (at, bytes)));
            }
        }
        Verdict::Set(edited)
    }

    /// For what cannot be edited, and so stays as it is.
    fn note_if_traced(&mut self, source: &Source, obstacle: &'static str) {
        let text = source.text();
        let is_traced = self.entries.traces().iter().any(|trace| text.contains(trace))
            || text.split('"').any(|quoted| self.is_removed_folder(quoted));
        self.tally.obstacles.extend(is_traced.then_some(obstacle));
    }
}
