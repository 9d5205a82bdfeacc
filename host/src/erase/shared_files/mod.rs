//! The entries of histories, indexes, logs, desktop state and databases that a cleaning reaches.

mod blanking;
mod logged;
mod message_files;
mod pastes;
mod removing;
mod replies;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io::{self, Read};
use std::rc::Rc;

use serde_json::value::RawValue;

use self::replies::Replies;
use super::by_turn::conversation::Said;
use super::by_turn::scattered::Verdicts;
use super::edit::json::{Draft, edited};
use super::edit::lock::Lock;
use super::edit::source::{Source, Text};
use super::edit::sqlite::rows::{self, Row, RowChange};
use super::edit::{self, Emit, bounded, escapes};
use super::findings::Options;
use super::inventory::Layout;
use super::job::{self, Job, Rehearse, Remove, Rewrite, Stage, Tally};
use super::obstacle::Obstacle;
use super::places::Target;
use super::planner::Planner;
use crate::agents::Lists;
use crate::agents::files::Role;
use crate::model::Origin;
use crate::text::json::Value;

/// Tests a working folder, as an agent recorded it.
pub type FolderTest = Rc<dyn Fn(&str) -> bool>;

/// What to look for in the files that sessions share.
#[derive(Default)]
pub struct Entries {
    /// The sessions whose entries go whole.
    pub removed: BTreeSet<String>,
    pub folders: Option<FolderTest>,
    /// The transcripts that have chosen turns, by session.
    pub said: BTreeMap<String, Vec<Rc<Said>>>,
    pub calls: HashSet<String>,
    pub asides: HashSet<String>,
    pub messages: Verdicts,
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
        let distinctive = self.said.values().flatten().flat_map(|said| &said.distinctive);
        distinctive.flat_map(|words| escapes::traces(words)).collect()
    }

    fn paste(&self, hash: &str) -> Option<String> {
        String::from_utf8(self.pastes.get(hash)?.open().and_then(bounded::whole).ok()?).ok()
    }

    /// Plans the shared files, and the pastes that only the changed prompts use.
    pub fn plan(mut self, planner: &mut Planner) {
        let inventory = planner.inventory;
        let cached = inventory.files().filter(|file| file.is(Role::Paste));
        let stem = |file: &Target| Some(file.relative.file_stem()?.to_str()?.to_owned());
        self.pastes = cached.filter_map(|file| Some((stem(file)?, file.clone()))).collect();
        self.replies = Replies::of(&self.said, &inventory.transcripts);
        let entries = Rc::new(self);
        entries.plan_message_files(planner);
        let mut used: BTreeMap<String, Vec<Option<Vec<String>>>> = BTreeMap::new();
        for target in inventory.files() {
            let Some(layout) = Layout::of_shared(target) else { continue };
            let job = EditEntries(layout, Rc::clone(&entries));
            if target.is(Role::History) {
                let tally = job.rehearse(target, planner.options).unwrap_or_default();
                for (hash, cut) in tally.pastes {
                    used.entry(hash).or_default().push(cut);
                }
            }
            planner.consider(target, job);
        }
        let mut users: HashMap<String, usize> = HashMap::new();
        inventory.each_prompt(|entry| {
            pastes::hashes(entry).into_iter().for_each(|hash| *users.entry(hash).or_default() += 1);
        });
        for (hash, uses) in used {
            let Some(target) = entries.pastes.get(&hash) else { continue };
            if users.get(&hash).is_some_and(|users| *users > uses.len()) {
                planner.obstruct(target, Obstacle::SharedPaste);
                continue;
            }
            match uses.into_iter().collect::<Option<Vec<_>>>().map(|cut| cut.concat()) {
                Some(words) => {
                    planner.consider(target, Rewrite(move |old: &[u8]| Ok(cut(old, &words))))
                }
                None => planner.consider(target, Remove(Stage::Files)),
            }
        }
    }
}

struct EditEntries(Layout, Rc<Entries>);

impl EditEntries {
    fn edit(&self, target: &Target, input: &mut dyn Read, emit: Emit) -> io::Result<Tally> {
        let mut editor = Editor::new(&self.1, target);
        match self.0 {
            Layout::Lines => edit::by_line(input, emit, |_, line, _| Ok(editor.line(line)))?,
            _ => _ = edit::whole(input, emit, |document| Ok(editor.document(document)))?,
        }
        Ok(editor.tally)
    }
}

impl Job for EditEntries {
    fn stage(&self) -> Stage {
        Stage::Entries
    }

    fn carry_out(&self, target: &Target, _: Options) -> io::Result<()> {
        let (entries, mut editor) = (&self.1, Editor::new(&self.1, target));
        if self.0 == Layout::Database {
            let pieces = &|log: &rows::Stream| entries.replies.pieces(log);
            return rows::change(target, &entries.traces(), &mut |row| editor.row(row), pieces);
        }
        let _lock = Lock::take(target)?;
        edit::patch(target, &|input, emit| self.edit(target, input, emit).map(drop))
    }
}

impl Rehearse for EditEntries {
    fn rehearse(&self, target: &Target, _: Options) -> io::Result<Tally> {
        if self.0 != Layout::Database {
            return job::dry_run(target, |input, emit| self.edit(target, input, emit));
        }
        let (entries, mut editor) = (&self.1, Editor::new(&self.1, target));
        let changes = rows::count(target, &entries.traces(), &mut |row| editor.row(row))?;
        let pieces = rows::count_pieces(target, &|log| entries.replies.pieces(log))?;
        Ok(Tally { changes: changes + pieces, ..editor.tally })
    }
}

fn cut(bytes: &[u8], words: &[String]) -> Option<Vec<u8>> {
    edited(bytes, |source, draft| {
        words.iter().for_each(|words| draft.fill_each(&source.plain(), words));
    })
}

/// One pass over one shared file.
pub struct Editor<'a> {
    entries: &'a Entries,
    lists: Lists,
    /// How many copies with a turn's words each column or file has shown, by the first such turn.
    met: HashMap<(String, Origin), usize>,
    tested_folders: HashMap<String, bool>,
    pub tally: Tally,
}

impl<'a> Editor<'a> {
    pub fn new(entries: &'a Entries, target: &Target) -> Self {
        Self {
            entries,
            lists: Lists::of(target.agent),
            met: HashMap::new(),
            tested_folders: HashMap::new(),
            tally: Tally::default(),
        }
    }

    fn removes(&self) -> bool {
        !self.entries.removed.is_empty() || self.entries.folders.is_some()
    }

    pub fn line(&mut self, bytes: &[u8]) -> Option<Vec<u8>> {
        let new = edited(bytes, |source, draft| {
            self.blank_commands(source, draft);
            match self.removes() {
                true => self.remove_line(source, draft),
                false => self.blank_line(source, draft),
            }
        });
        new.inspect(|_| self.tally.changes += 1)
    }

    /// Such a line of a log names no session.
    fn blank_commands(&self, source: &Source, draft: &mut Draft) {
        let marks = self.lists.names(|schema| schema.logged_commands);
        for (_, rest) in marks.filter_map(|mark| source.text().split_once(mark)) {
            let quoted = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>().next();
            let quoted = quoted.and_then(|raw| Text::of(Value::parse(raw.ok()?.get())?));
            let command =
                quoted.unwrap_or_else(|| Text::plain(rest.split(' ').next().unwrap_or(rest)));
            if self.entries.asides.iter().any(|whole| whole.contains(&*command.words)) {
                draft.fill(&command);
            }
        }
    }

    pub fn document(&mut self, bytes: &[u8]) -> Option<Vec<u8>> {
        let source = Source::new(bytes);
        let Some(document) = source.json() else {
            self.note_if_traced(&source, Obstacle::DamagedJson);
            return None;
        };
        let mut draft = Draft::of(&source);
        let changes = match self.removes() {
            true => self.prune(&mut draft, document),
            false => self.blank_document(&mut draft, document),
        };
        draft.finish().inspect(|_| self.tally.changes += changes.max(1))
    }

    pub fn row(&mut self, row: &Row) -> RowChange {
        if self.is_logged_about(row) {
            return RowChange::Delete;
        }
        if self.removes() { self.remove_row(row) } else { self.blank_row(row) }
    }

    /// New bytes for some of a row's cells.
    fn edit_cells(
        &mut self,
        row: &Row,
        mut edit: impl FnMut(&mut Self, &str, &Source, &mut Draft),
    ) -> RowChange {
        let mut cells = Vec::new();
        for (at, (name, bytes)) in row.cells.iter().enumerate() {
            let source = Source::new(bytes);
            if source.has_too_many_values() {
                self.note_if_traced(&source, Obstacle::CellTooLarge);
            } else if !bytes.is_empty() {
                let mut draft = Draft::of(&source);
                edit(self, name, &source, &mut draft);
                cells.extend(draft.finish().map(|bytes| (at, bytes)));
            }
        }
        RowChange::Set(cells)
    }

    /// For what cannot be edited, and so stays as it is.
    fn note_if_traced(&mut self, source: &Source, obstacle: Obstacle) {
        let text = source.text();
        let is_traced = self.entries.traces().iter().any(|trace| text.contains(trace))
            || text.split('"').any(|quoted| self.is_removed_folder(quoted));
        self.tally.obstacles.extend(is_traced.then_some(obstacle));
    }
}
