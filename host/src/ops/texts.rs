//! Looking for given words in the store's texts, as forgetting by text and `verify` both do.

use std::ops::Range;
use std::rc::Rc;

use super::record::says_something;
use crate::model::error::Result;
use crate::model::with_cuts;
use crate::store::{Cell, Store};
use crate::text::finder::{Finder, Matcher, Words};
use crate::text::mask;

/// The words to forget or verify.
pub struct Sought {
    pub words: Vec<Words>,
    /// For files: the words as they were given.
    pub finder: Rc<Finder>,
    /// For the store: also as they would have been stored, with credentials masked.
    stored: Finder,
}

impl Sought {
    pub fn new(words: Vec<Words>) -> Result<Self> {
        let masked = words.iter().filter_map(|words| {
            let masked = mask::clean(words.expose()).text;
            (masked != words.expose() && says_something(&masked))
                .then(|| Words::new(masked.into_owned()).ok())?
        });
        let stored: Vec<Words> = words.iter().cloned().chain(masked).collect();
        Ok(Self { finder: Rc::new(Finder::new(&words)?), stored: Finder::new(&stored)?, words })
    }

    /// Where the words are in a stored text, sorted and apart. A marker or a mask matches only as a
    /// whole, and only beside other words.
    pub fn spans(&self, text: &str) -> Vec<Range<usize>> {
        let found = self.stored.find(text.as_bytes());
        let markers: Vec<Range<usize>> =
            mask::markers(text).filter(|_| !found.is_empty()).collect();
        let splits_marker = |at: usize| {
            markers
                .get(markers.partition_point(|marker| marker.end <= at))
                .is_some_and(|marker| marker.start < at)
        };
        let mut spans: Vec<Range<usize>> = Vec::new();
        for found in found {
            let span = text.floor_char_boundary(found.range.start)
                ..text.ceil_char_boundary(found.range.end);
            if splits_marker(span.start)
                || splits_marker(span.end)
                || !says_something(&text[span.clone()])
            {
                continue;
            }
            match spans.last_mut().filter(|last| span.start <= last.end) {
                Some(last) => last.end = last.end.max(span.end),
                None => spans.push(span),
            }
        }
        spans
    }

    /// The text with a marker for the words, if it has them.
    pub fn cut(&self, text: &str) -> Option<String> {
        let spans = self.spans(text);
        (!spans.is_empty()).then(|| with_cuts(text, spans))
    }

    /// Each text of the store that has the words, and where.
    pub fn in_store(&self, store: &Store) -> Result<Vec<(Cell, Vec<Range<usize>>)>> {
        let mut found = Vec::new();
        store.each_text(|cell, text| {
            found.extend(Some((cell, self.spans(text))).filter(|hit| !hit.1.is_empty()))
        })?;
        Ok(found)
    }
}
