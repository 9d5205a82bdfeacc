//! What the store should hold, and the same picture drawn from an export.

use std::collections::{BTreeMap, BTreeSet};

use super::judge::{self, Record, Records};
use crate::support::{CUT, Json, Value};

/// What a sweep leaves of a word in a transcript. It has the word's length.
const FILLER: &str = "[forgotten]____";

/// A text. Its first word is never cut, and so tells it from the others.
pub type Words = Vec<String>;

pub struct Source {
    /// Revisions share it.
    pub item: usize,
    pub author: &'static str,
    pub kind: &'static str,
    pub text: Words,
}

pub struct Message {
    pub item: usize,
    pub author: &'static str,
    /// As the transcript has it.
    pub text: Words,
    pub is_private: bool,
}

#[derive(Default)]
pub struct Session {
    pub id: String,
    pub messages: Vec<Message>,
    pub is_off_the_record: bool,
    /// The hook has a cursor in its transcript.
    pub is_followed: bool,
    pub is_removed: bool,
}

impl Session {
    fn has(&self, item: usize) -> bool {
        self.messages.iter().any(|message| message.item == item)
    }
}

pub struct Memory {
    pub versions: Vec<Words>,
    pub retired: bool,
}

#[derive(Default)]
pub struct Model {
    pub sources: BTreeMap<usize, Source>,
    /// Items that were erased or cut, and are never stored again.
    pub buried: BTreeSet<usize>,
    pub records: Records,
    pub memories: BTreeMap<usize, Memory>,
    /// The version that each memory was at.
    pub checkpoints: Vec<Vec<(usize, usize)>>,
    /// Those over the whole store.
    pub open_windows: usize,
    pub sessions: Vec<Session>,
}

pub fn key(number: usize) -> String {
    format!("key-{number}")
}

/// Whether it is a word still, and not what was put in the place of one.
pub fn is_word(word: &&String) -> bool {
    !word.starts_with(CUT)
}

impl Model {
    pub fn transcribed(&self) -> impl Iterator<Item = &Words> {
        self.sessions.iter().flat_map(|session| &session.messages).map(|message| &message.text)
    }

    /// Stores what is new in a transcript, and counts it. A message's source has its item's number.
    pub fn capture(&mut self, session: usize) -> usize {
        let before = self.sources.len();
        for Message { item, author, text, is_private } in &self.sessions[session].messages {
            if !is_private && self.open_windows == 0 && !self.buried.contains(item) {
                let source =
                    Source { item: *item, author, kind: "session_message", text: text.clone() };
                self.sources.entry(*item).or_insert(source);
            }
        }
        self.sources.len() - before
    }

    /// The session's stored messages.
    pub fn items_of(&self, session: usize) -> Vec<usize> {
        self.sources.keys().copied().filter(|item| self.sessions[session].has(*item)).collect()
    }

    pub fn sweep(&mut self, word: &str) {
        for message in self.sessions.iter_mut().flat_map(|session| &mut session.messages) {
            replace(&mut message.text, word, FILLER);
        }
    }

    /// Runs an erasure, and also erases the records that it takes a citation from and leaves bare.
    pub fn with_records(&mut self, erasure: impl FnOnce(&mut Self)) {
        let cited: BTreeMap<_, _> =
            self.records.iter().map(|(number, record)| (*number, record.citations.len())).collect();
        erasure(self);
        for (number, before) in cited {
            let is_bare = |record: &Record| {
                record.citations.len() < before && record.standing().all(|c| c.role.is_none())
            };
            if self.records.get(&number).is_some_and(is_bare) {
                judge::erase(&mut self.records, number);
            }
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &Words> {
        let sources = self.sources.values().map(|source| &source.text);
        let records = self.records.values().map(|record| &record.text);
        sources.chain(records).chain(self.memories.values().flat_map(|memory| &memory.versions))
    }

    pub fn erase_item(&mut self, item: usize) {
        self.buried.insert(item);
        self.sources.retain(|_, source| source.item != item);
        for record in self.records.values_mut() {
            record.citations.retain(|citation| self.sources.contains_key(&citation.source));
        }
        // The cursor holds the transcript's path, and so goes with its last source.
        if let Some(session) = self.sessions.iter().position(|session| session.has(item)) {
            self.sessions[session].is_followed &= !self.items_of(session).is_empty();
        }
    }

    pub fn cut(&mut self, number: usize, word: &str) {
        let source = self.sources.get_mut(&number).unwrap();
        if replace(&mut source.text, word, CUT) {
            self.buried.insert(source.item);
        }
        for record in self.records.values_mut() {
            record.citations.retain(|citation| citation.source != number || citation.word != word);
        }
    }

    pub fn cut_everywhere(&mut self, word: &str) {
        for number in self.sources.keys().copied().collect::<Vec<_>>() {
            self.cut(number, word);
        }
        let records = self.records.values_mut().map(|record| &mut record.text);
        for text in records.chain(self.memories.values_mut().flat_map(|m| &mut m.versions)) {
            replace(text, word, CUT);
        }
    }

    pub fn roll_back(&mut self, checkpoint: usize) {
        for (number, version) in &self.checkpoints[checkpoint] {
            let Some(memory) = self.memories.get_mut(number) else { continue };
            memory.retired = false;
            if memory.versions.last() != memory.versions.get(*version) {
                memory.versions.push(memory.versions[*version].clone());
            }
        }
    }

    /// One line for each fact, sorted.
    pub fn picture(&self) -> Vec<String> {
        let mut lines: Vec<_> =
            self.sources.values().map(|s| format!("source {}", s.text.join(" "))).collect();
        for (&number, record) in &self.records {
            let (key, state) = (key(number), judge::state(&self.records, number));
            lines.push(format!("record {key} {state} {}", record.text.join(" ")));
            let quotes: BTreeSet<_> = record.standing().map(|citation| &citation.word).collect();
            lines.extend(quotes.iter().map(|quote| format!("quote {key} {quote}")));
        }
        for (&number, Memory { versions, retired }) in &self.memories {
            for (index, text) in versions.iter().enumerate() {
                let state = if index + 1 == versions.len() { "active" } else { "superseded" };
                lines.push(format!("record {} {state} {}", key(number), text.join(" ")));
                lines.push(format!("source {}", text.join(" ")));
            }
            lines.extend(retired.then(|| format!("retired {}", key(number))));
        }
        lines.extend((0..self.open_windows).map(|_| "open window over all".to_owned()));
        let private = self.sessions.iter().filter(|session| session.is_off_the_record);
        lines.extend(private.map(|session| format!("open window over {}", session.id)));
        lines.sort();
        lines
    }
}

fn replace(text: &mut Words, word: &str, with: &str) -> bool {
    text.iter_mut().find(|own| *own == word).map(|own| *own = with.to_owned()).is_some()
}

/// The counterpart of [`Model::picture`].
pub fn picture(export: &[Value]) -> Vec<String> {
    let rows = |kind: &'static str| export.iter().filter(move |row| row["type"] == kind);
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let numbered = |kind| rows(kind).map(|row| (number(&row["row"]), row)).collect();
    let [sources, records]: [BTreeMap<_, _>; 2] = ["source", "record"].map(numbered);

    let mut lines: Vec<_> =
        sources.values().map(|row| format!("source {}", row["text"].text())).collect();
    for row in records.values() {
        let [key, state, text] = ["key", "state", "text"].map(|field| row[field].text());
        lines.push(format!("record {key} {state} {text}"));
        if row["retired"] == true && state == "active" {
            lines.push(format!("retired {key}"));
        }
    }
    let mut quotes = BTreeSet::new();
    for row in rows("citation").filter(|row| row["lost"] == false && row["retracted"] == false) {
        let record = records[&number(&row["record"])];
        if record["memory"].is_null() && row["purpose"] != "reason" {
            let text = sources[&number(&row["source"])]["text"].text();
            let quote = &text[number(&row["start"])..number(&row["end"])];
            quotes.insert(format!("quote {} {quote}", record["key"].text()));
        }
    }
    lines.extend(quotes);
    for row in rows("window").filter(|row| row["closed"].is_null()) {
        lines.push(format!("open window over {}", row["session"].as_str().unwrap_or("all")));
    }
    lines.sort();
    lines
}
