//! What reading a file yields.

use std::io;
use std::ops::Range;

use crate::agents::Agent;
use crate::model::{Item, Metadata, Origin, Rollback};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Agent(&'static dyn Agent),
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
    /// Whether some of it lies in a window that a phrase opened. The text is without that part.
    pub private: bool,
    /// Whether the phrases make the lines after it private.
    pub private_after: bool,
    /// All of its text, if the reader is verbatim.
    pub verbatim: Option<Box<str>>,
    pub metadata: Box<Metadata>,
}

impl Message {
    /// All that the store may know it by.
    pub fn origins(&self) -> impl Iterator<Item = Origin> {
        std::iter::once(self.item.origin).chain(self.metadata.aliases.iter().copied())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Line {
    Message(Message),
    /// One whose words were overwritten in the file. A verbatim reader gives it as any other.
    Blanked(Message),
    /// A tool call. Its `bytes` run from the call to its outcome, and its item's id is the call's.
    Action(Message),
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

    /// The repository that it records before its first message: a URL, or a main work tree.
    fn repository(&self) -> Option<&str>;

    fn may_be_transcript(&self) -> bool {
        matches!(self.format(), None | Some(Format::Agent(_)))
    }
}
