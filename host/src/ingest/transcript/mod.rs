//! Reading what was said out of transcripts and source lines. Opens no path and masks nothing.
//!
//! Each format is one file with a [`Dialect`], and one row in [`recognise`].

mod answers;
mod blobs;
mod claude;
mod codex;
mod cursor;
mod forms;
mod hush;
mod lineage;
mod reader;
mod source_lines;
mod state;
mod stream;
mod stretch;
mod swelling;
#[cfg(test)]
mod tests;
mod words;

use std::borrow::Cow;
use std::io;
use std::ops::Range;

pub use answers::answers;
pub use cursor::Cursor;
pub use reader::Reader;
pub use stretch::Stretch;
pub use words::{ADVICE_TAG, DATA_TAG};

use crate::model::{Agent, Author, Bearing, Item, Origin, Rollback};
use crate::text::json::Object;
use cursor::{Counters, Place};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Agent(Agent),
    SourceLines,
    /// Written by `efface export`. Its lines, the first too, come out as [`Line::Raw`].
    Export,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// Its text is empty if none of it may be stored.
    pub item: Item,
    /// Counted from 1, blank lines included.
    pub line: u64,
    /// The line without its line feed, in the unpacked UTF-8 stream. For a plain UTF-8 file these
    /// are offsets in the file.
    pub bytes: Range<u64>,
    /// The working folder that this very line records.
    pub cwd: Option<String>,
    /// Whether some of it lies in a stretch that a phrase opened. The text is without that part.
    pub private: bool,
    /// Whether the phrases make the lines after it private.
    pub private_after: bool,
    /// All of its text, if the reader is [verbatim](Reader::verbatim).
    pub verbatim: Option<Box<str>>,
    pub bearing: Box<Bearing>,
}

impl Message {
    /// All that the store may know it by.
    pub fn origins(&self) -> impl Iterator<Item = Origin> {
        std::iter::once(self.item.origin).chain(self.bearing.aliases.iter().copied())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Line {
    Message(Message),
    /// One whose words were overwritten in the file. A verbatim reader gives it as any other.
    Blanked(Message),
    Rollback(Rollback),
    /// The first line before any message that is of an unknown kind, and so may be one.
    Unfamiliar,
    Damaged {
        line: u64,
        why: &'static str,
    },
    Raw {
        line: u64,
        text: String,
    },
}

/// One file's lines, and what they have shown so far.
pub trait Reading: Iterator<Item = io::Result<Line>> {
    /// `None` until a line has shown the format.
    fn format(&self) -> Option<Format>;

    /// The first working folder that the transcript has recorded: its project.
    fn cwd(&self) -> Option<&str>;

    fn may_be_transcript(&self) -> bool {
        matches!(self.format(), None | Some(Format::Agent(_)))
    }
}

/// Why a line is damaged. Being static, it cannot quote the line.
type Damage = &'static str;

/// What a dialect finds on a line.
enum Entry {
    Said(Item, Box<Bearing>, Arrival),
    Rollback(Rollback),
}

/// How a message stands to the turn that is running.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrival {
    /// A prompt that begins a turn, or a reply.
    Turn,
    /// A prompt in the middle of a turn, while the one before is still being answered.
    Interjection,
    /// The owner's answer to the assistant. Like a reply, it may repeat what the prompt said.
    Answer,
}

/// One format's reading of its lines, in order.
trait Dialect {
    fn format(&self) -> Format;

    /// The words on this line, if it has any to keep.
    fn read(&mut self, line: &Object, place: Place) -> Result<Option<Entry>, Damage>;

    /// The working folder that this line records.
    fn cwd(&self, _line: &Object) -> Option<String> {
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

/// The text that a reader makes of a message with these blocks.
pub fn spoken(agent: Agent, author: Author, blocks: &[Cow<str>]) -> Option<String> {
    match (agent, author) {
        (Agent::Claude, Author::Owner) => words::join(blocks, claude::typed),
        (Agent::Claude, _) => words::join(blocks, |block| block.into()),
        (Agent::Codex, Author::Owner) => words::join(blocks, codex::typed),
        (Agent::Codex, _) => words::join(blocks, codex::replied),
    }
}

/// The dialect that `line` shows, if any. Source lines need a project.
fn recognise(line: &Object, name: &str, project: Option<&str>) -> Option<Box<dyn Dialect>> {
    if source_lines::shows(line) {
        Some(Box::new(source_lines::SourceLines::new(project?)))
    } else if claude::shows(line) {
        Some(Box::new(claude::Claude::new(name)))
    } else if codex::shows(line) {
        Some(Box::new(codex::Codex::new(name)))
    } else {
        None
    }
}
