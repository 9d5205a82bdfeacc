//! The sources and records whose copies go: their refs, and as much of their text as is known.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use memchr::memmem;

use super::entries::{Entry, Owner};
use crate::erase::by_turn::conversation::{LONG, escaped};
use crate::model::{Origin, Ref};
use crate::text::filler::is_filler;
use crate::text::terms::Echo;

/// A shorter piece of a text could be anyone's.
const LEAST_PIECE: usize = 8;
/// Bounds the automaton that a database is searched with.
const MOST_TRACES: usize = 1000;

#[derive(Clone, Default)]
pub struct Items {
    refs: HashSet<Ref>,
    /// Sources that were forgotten earlier. They count if a selected transcript has their turn.
    candidates: HashMap<Origin, Vec<Ref>>,
    /// Each text between two line feeds, with its own white space as single spaces.
    texts: String,
    echo: Arc<OnceLock<Echo>>,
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
            self.texts += &format!("\n{}\n", spaced(text));
            self.echo = Arc::default();
        }
    }

    pub(super) fn recognise(&mut self, turns: &HashSet<Origin>) {
        self.refs.extend(turns.iter().filter_map(|origin| self.candidates.get(origin)).flatten());
    }

    pub(super) fn is_empty(&self) -> bool {
        self.refs.is_empty() && self.texts.is_empty()
    }

    pub(super) fn has(&self, what: Ref) -> bool {
        self.refs.contains(&what)
    }

    pub(super) fn has_records(&self) -> bool {
        self.refs.iter().any(|what| matches!(what, Ref::Record(_)))
    }

    /// Whether `text` is one of the texts, or a piece of one that is no coincidence. A quotation is
    /// known to be a piece of something.
    pub(super) fn is_copy(&self, text: &str, is_quotation: bool) -> bool {
        let text = spaced(text.trim_matches('…'));
        let is_mixed = text.contains(char::is_numeric) && text.contains(char::is_alphabetic);
        let is_telling = text.len() >= if is_quotation || is_mixed { LEAST_PIECE } else { LONG };
        let holds = |text: &str| memmem::find(self.texts.as_bytes(), text.as_bytes()).is_some();
        !is_filler(&text) && if is_telling { holds(&text) } else { holds(&format!("\n{text}\n")) }
    }

    pub(super) fn in_entry(&self, text: &str, entry: &Entry) -> Vec<Range<usize>> {
        let goes = |part: &&Range<usize>| {
            let words = &text[(*part).clone()];
            match entry.owner {
                Owner::Item(what) => self.has(what),
                Owner::EarlierPage => self.is_copy(words, true),
                Owner::Unknown => self.is_copy(words, false),
                Owner::Nobody => self.is_copy(words, false) || self.echo().is_in(words),
            }
        };
        entry.parts.iter().filter(goes).cloned().collect()
    }

    /// The starts of the texts, by which a database's rows are known to hold them still.
    pub(super) fn traces(&self) -> Vec<String> {
        let texts = self.texts.lines().filter(|text| text.len() >= LONG).take(MOST_TRACES);
        let starts = texts.map(|text| &text[..text.floor_char_boundary(64)]);
        starts.flat_map(|start| [start.to_owned(), escaped(start)]).collect()
    }

    fn echo(&self) -> &Echo {
        self.echo.get_or_init(|| {
            let mut echo = Echo::default();
            self.texts.lines().for_each(|text| echo.add(text, LEAST_PIECE));
            echo.seal();
            echo
        })
    }
}

fn spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
