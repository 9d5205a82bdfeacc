//! What to look for in efface's own replies and calls.

use super::edges;
use super::entries::Entry;
use super::items::Items;
use crate::text::finder::Words;

/// What is forgotten.
#[derive(Clone)]
pub enum Sought {
    Items(Items),
    /// A sweep finds these where they stand whole. This finds what an excerpt left of them.
    Words(Vec<Words>),
}

impl Sought {
    pub(super) fn traces(&self) -> Vec<String> {
        match self {
            Self::Items(items) => items.traces(),
            Self::Words(words) => words.iter().map(|words| words.expose().to_owned()).collect(),
        }
    }

    /// The ranges of `text` that go, of one entry of a reply.
    pub(super) fn in_entry(&self, text: &str, entry: &Entry) -> Vec<std::ops::Range<usize>> {
        match self {
            Self::Items(items) => items.in_entry(text, entry),
            Self::Words(words) => edges::remnants(words, text, entry),
        }
    }
}
