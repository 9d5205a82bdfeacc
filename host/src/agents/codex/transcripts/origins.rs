//! The identities of a message. They are part of the store's format, and must never change.

use crate::model::{Author, Origin};

pub fn line(thread: &str, line: u64) -> Origin {
    Origin::of(&["codex", thread, &line.to_string()])
}

/// An alias: the id that Codex or its model gave the message.
pub fn message(id: &str) -> Origin {
    Origin::of(&["codex-message", id])
}

/// An alias: the author's `nth` message in a turn or a thread.
pub fn nth(within: &str, author: Author, nth: u64) -> Origin {
    Origin::of(&["codex-nth", within, &author.to_string(), &nth.to_string()])
}
