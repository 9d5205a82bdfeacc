//! Something said, on its way into the store, and the identity that it keeps there.

use std::ops::Range;

use sha2::{Digest, Sha256};

use super::error::{Error, Result};
use super::{Author, SourceKind, Time};

/// The SHA-256 of an item's identity, and never of its text. Tombstones hold these.
///
/// The recipes, here and in `agents`, are part of the store's format: changing one would let forgotten items back in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin(pub [u8; 32]);

impl Origin {
    /// Each part follows its length, so that no two lists of parts hash alike.
    pub fn of(parts: &[&str]) -> Self {
        let mut hash = Sha256::new();
        for part in parts {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        Self(hash.finalize().into())
    }

    /// Stands for a session in rows that may outlive its id.
    pub fn session(id: &str) -> Self {
        Self::of(&["session", id])
    }

    /// For a note or a record, which come from nowhere else.
    pub fn random() -> Result<Self> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(Error::internal)?;
        Ok(Self(bytes))
    }

    pub fn source_line(project: &str, id: &str) -> Self {
        Self::of(&["line", project, id])
    }

    /// GitHub numbers each type of item apart, and so does each Enterprise server.
    pub fn github(host: &str, kind: SourceKind, id: &str) -> Self {
        Self::of(&["github", host, &kind.to_string(), id])
    }

    /// `version` is the file's commit, or else its time.
    pub fn excerpt(project: &str, path: &str, lines: &str, version: &str) -> Self {
        Self::of(&["excerpt", project, path, lines, version])
    }
}

/// The text is as it was read. The store's one way in strips private parts and masks it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    pub origin: Origin,
    /// The producer's name for it: a message's uuid, a source line's `id`.
    pub id: Option<String>,
    pub kind: SourceKind,
    pub author: Author,
    pub association: Option<String>,
    pub session: Option<String>,
    pub at: Option<Time>,
    pub text: String,
}

impl Item {
    /// The size of its text and its names.
    pub fn bytes(&self) -> usize {
        let names = [&self.id, &self.association, &self.session];
        names.into_iter().flatten().chain([&self.text]).map(String::len).sum()
    }
}

/// What a message's file tells about it, beyond the message itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Metadata {
    /// The session that started this subagent's.
    pub parent: Option<String>,
    /// The git branch that its session was on.
    pub branch: Option<String>,
    /// The session's windows that opened by this time were followed by the reader, which can tell
    /// the words inside a window from those outside even within one message.
    pub marked: Option<Time>,
    pub switch: Option<Switch>,
    /// If a fork may have copied it under a new date: the times between which it was first said.
    pub inherited: Option<(Time, Time)>,
    /// The threads that it was, or may have been, copied from. Empty for an original.
    pub copied_from: Vec<String>,
    /// Identities that it shares with its copies in other threads. The first is the one to store.
    pub aliases: Vec<Origin>,
    /// Its origin under the first reader, if that was another. A different message may have it too.
    pub former: Option<Origin>,
    /// Where it stands in its thread, as a [`Rollback`] counts.
    pub position: Option<u32>,
    /// A subagent's prompt that may be another agent's words. It is matched, but never stored.
    pub is_doubtful: bool,
    /// The first reader that kept messages like it.
    pub reader: ReaderVersion,
}

/// What a prompt's phrases do to an inherited window, of which its transcript shows no opening.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    /// It begins by closing the window.
    Closes,
    /// It opens one in its place. A window that opened by `last_phrase` had ended already.
    Opens { last_phrase: Option<Time> },
}

/// Goes up whenever transcripts yield a kind of words that they did not before. An erasure under an
/// earlier reader left no tombstone for those, so the store keeps out all that it may have meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ReaderVersion(pub u32);

impl ReaderVersion {
    pub const FIRST: Self = Self(1);
    /// Typed answers, copied turns, the later files of a thread, and actions.
    pub const SECOND: Self = Self(2);
    pub const CURRENT: Self = Self::SECOND;
    /// Later than every reader.
    pub const ANY: Self = Self(u32::MAX);
}

impl Default for ReaderVersion {
    fn default() -> Self {
        Self::FIRST
    }
}

/// The messages that the owner took back: those at these positions that were said before then.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rollback {
    pub session: String,
    pub positions: Range<u32>,
    pub before: Option<Time>,
}
