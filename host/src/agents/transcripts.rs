//! How an agent's sessions are found and read.
//!
//! A [`Dialect`] picks the messages out of parsed lines. `ingest` does all that agents have in
//! common: encodings, damage, cursors, directives and private windows.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::calls::ToolEvent;
use crate::model::error::Result;
use crate::model::{Author, Item, Metadata, Origin, Rollback};
use crate::text::json::Object;

pub trait Transcripts {
    /// The folders in which it keeps its sessions. A [`Container`] may stand among them.
    fn transcript_folders(&self) -> Result<Vec<PathBuf>>;

    /// How the file holds its sessions, if that is not as JSON Lines. It goes by the path alone.
    fn container(&self, _path: &Path) -> Option<Container> {
        None
    }

    /// Whether a file of this lower-case name only looks like a transcript.
    fn is_side_file(&self, _name: &str) -> bool {
        false
    }

    /// Whether `path` is where it writes this session.
    fn is_transcript_of(&self, path: &str, session: &str) -> bool {
        path.ends_with(&format!("{session}.jsonl"))
    }

    /// The variable that tells its child processes which session they belong to.
    fn session_variable(&self) -> &'static str;

    /// The transcript of the session that started this process, which no hook may have named yet.
    fn running_transcript(&self) -> Option<PathBuf> {
        None
    }

    /// A dialect for the file, if `line` is one of this agent's. `name` is the file's stem.
    fn dialect(&self, line: &Object, name: &str) -> Option<Box<dyn Dialect>>;

    /// The working folder that a line of its transcripts names, read without the lines before it.
    fn working_folder(&self, line: &Object) -> Option<PathBuf>;

    /// The text that its dialect makes of a message with these blocks.
    fn spoken(&self, author: Author, blocks: &[Cow<str>]) -> Option<String>;

    /// Drops the markup that a prompt needed only until its directives and phrases were read.
    fn without_markup(&self, prompt: String) -> String {
        prompt
    }

    /// Whether its subagents have session ids of their own.
    fn has_subagent_sessions(&self) -> bool {
        false
    }

    /// The alias of the author's `nth` message in a session, if messages without ids get such a one.
    fn alias_by_order(&self, _session: &str, _author: Author, _nth: u64) -> Option<Origin> {
        None
    }
}

/// A file that the agent renders as JSON Lines for its own [`Dialect`].
#[derive(Clone, Copy)]
pub enum Container {
    /// One session. From the file's path and text it makes the lines, each with its line feed, or
    /// `None` for an unknown shape.
    Document(fn(&Path, &str) -> Option<String>),
    /// Many sessions in SQLite. To the hook, each is the transcript `DATABASE/SESSION`.
    Database(&'static Queries),
}

/// SQL that gives one column. `?1` is a session's id.
pub struct Queries {
    /// The ids of all sessions, an original before its forks.
    pub sessions: &'static str,
    /// A session's first line, which has its working folder and its parent.
    pub header: &'static str,
    /// Its other lines, by the first of these that fits the database's version. The dialect must be
    /// able to tell a reply that is still being written.
    pub lines: &'static [&'static str],
    /// More of them, from a table that some versions lack.
    pub optional_lines: &'static str,
    /// A number that changes with those lines, and costs less.
    pub revision: &'static str,
}

/// Why a line is damaged. Being static, it cannot quote the line.
pub type Damage = &'static str;

/// What a dialect finds on a line.
pub enum Entry {
    Said(Item, Box<Metadata>, Arrival),
    /// A turn on an earlier line, which only this one shows to be speech. Until then the dialect
    /// keeps that place among its landmarks.
    Earlier(Place, Item),
    Rollback(Rollback),
}

/// How a message stands to the turn that is running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    /// A prompt that begins a turn, or a reply.
    Turn,
    /// A prompt in the middle of a turn, while the one before is still being answered.
    Interjection,
    /// The owner's answer to the assistant. Like a reply, it may repeat what the prompt said.
    Answer,
}

/// One format's reading of its lines, in order.
pub trait Dialect {
    /// Learns the transcript's path before any line, unless it comes from standard input.
    fn locate(&mut self, _transcript: &Path) {}

    /// The words on this line, if it has any to keep.
    fn read(&mut self, line: &Object, place: Place) -> Result<Option<Entry>, Damage>;

    /// The tool calls and outcomes on the line that it has just read.
    fn tool_events<'a>(&self, _line: &Object<'a>, _place: Place) -> Vec<ToolEvent<'a>> {
        Vec::new()
    }

    /// Where the line stands in its thread, as a [`Rollback`] counts.
    fn position(&self, _line: &Object, place: Place) -> u32 {
        place.number().try_into().unwrap_or(u32::MAX)
    }

    /// The git branch at this line.
    fn branch(&self, _line: &Object) -> Option<String> {
        None
    }

    /// The working folder that this line records.
    fn cwd(&self, _line: &Object) -> Option<String> {
        None
    }

    /// The repository that this line says the session is in: its URL, or its main work tree.
    fn repository(&self, _line: &Object) -> Option<String> {
        None
    }

    /// Whether a line that gave nothing is of a kind that a session without speech does not have.
    fn may_hide_speech(&self, _line: &Object) -> bool {
        false
    }

    fn counters(&self) -> Counters {
        Counters::default()
    }

    fn restore(&mut self, _counters: Counters) {}

    /// The earlier lines from which a fresh dialect would rebuild this one's state.
    fn landmarks(&self) -> Vec<Place> {
        Vec::new()
    }
}

/// A line's number and its bytes, without the line feed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub line: u64,
    /// The blank lines so far. Origins leave them out, so that re-saving a file changes none.
    pub blanks: u64,
    pub start: u64,
    pub end: u64,
}

impl Place {
    /// The line's number among those that are not blank.
    pub fn number(self) -> u64 {
        self.line.saturating_sub(self.blanks)
    }
}

/// What a dialect has counted, which reading a few lines again cannot rebuild.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counters {
    /// The assistant's messages and the owner's.
    pub in_turn: [u64; 2],
    pub in_thread: [u64; 2],
    /// The positions of the prompts that still stand.
    pub prompts: Vec<u32>,
}
