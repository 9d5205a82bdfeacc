//! The sources and records whose copies go: their refs, and as much of their text as is known.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::entries::{Entry, Owner};
use super::texts::Texts;
use crate::erase::by_turn::conversation::LONG;
use crate::erase::edit::escapes;
use crate::model::{Origin, Ref};
use crate::text::filler::is_filler;

/// Bounds the automaton that a database is searched with.
const MOST_TRACES: usize = 1000;

#[derive(Clone, Default)]
pub struct Items {
    refs: HashSet<Ref>,
    /// Sources that were forgotten earlier. They count if a selected transcript has their turn.
    candidates: HashMap<Origin, Vec<Ref>>,
    /// With their white space as single spaces.
    texts: Texts,
}

impl Items {
    /// An excerpt does not say where in its source it began, so one of a cut source goes whole.
    pub fn add(&mut self, what: Ref) {
        self.refs.insert(if let Ref::Cut(cut) = what { Ref::Source(cut.source) } else { what });
    }

    pub fn add_candidate(&mut self, origin: Origin, what: Ref) {
        self.candidates.entry(origin).or_default().push(what);
    }

    pub fn add_text(&mut self, text: &str) {
        if !is_filler(text) {
            self.texts.add(spaced(text));
        }
    }

    pub(super) fn recognise(&mut self, turns: &HashSet<Origin>) {
        self.refs.extend(turns.iter().filter_map(|origin| self.candidates.get(origin)).flatten());
    }

    pub(super) fn is_empty(&self) -> bool {
        self.refs.is_empty() && self.texts.iter().next().is_none()
    }

    pub(super) fn has(&self, what: Ref) -> bool {
        self.refs.contains(&what)
    }

    pub(super) fn has_text(&self, text: &str) -> bool {
        self.texts.has(&spaced(text))
    }

    pub(super) fn has_records(&self) -> bool {
        self.refs.iter().any(|what| matches!(what, Ref::Record(_)))
    }

    /// Whether `text` is one of the texts, or a piece of one that is no coincidence. A quotation is
    /// known to be a piece of something.
    pub(super) fn is_copy(&self, text: &str, is_quotation: bool) -> bool {
        let text = spaced(text.trim_matches('…'));
        let is_mixed = text.contains(char::is_numeric) && text.contains(char::is_alphabetic);
        let is_distinctive = is_quotation || is_mixed || text.len() >= LONG;
        !is_filler(&text)
            && (self.texts.has(&text) || is_distinctive && self.texts.has_piece(&text))
    }

    pub(super) fn in_entry(&self, text: &str, entry: &Entry) -> Vec<Range<usize>> {
        let goes = |part: &&Range<usize>| {
            let words = &text[(*part).clone()];
            match entry.owner {
                Owner::Item(what) => self.has(what),
                Owner::EarlierPage => self.is_copy(words, true),
                Owner::Unknown => self.is_copy(words, false),
                Owner::Nobody => self.is_copy(words, false) || self.texts.are_repeated_in(words),
            }
        };
        entry.parts.iter().filter(goes).cloned().collect()
    }

    pub(super) fn traces(&self) -> Vec<String> {
        let texts = self.texts.iter().filter(|text| text.len() >= LONG).take(MOST_TRACES);
        texts.flat_map(escapes::traces).collect()
    }
}

fn spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
