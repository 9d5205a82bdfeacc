//! Looking for given words in the store's texts, as forgetting by text and `verify` both do.

use std::ops::Range;
use std::rc::Rc;

use super::record::says_something;
use crate::model::error::Result;
use crate::model::with_cuts;
use crate::store::{Cell, Store};
use crate::text::finder::{Finder, Matcher, Words};
use crate::text::mask;
use crate::text::ranges::{bridged, merged};

/// The words to forget or verify.
pub struct Sought {
    pub words: Vec<Words>,
    /// For files: the words as they were given.
    pub finder: Rc<Finder>,
    /// For the store: also as they would have been stored, with credentials masked.
    stored: Finder,
}

/// The words in one of the store's texts.
#[derive(Default)]
pub struct Held {
    /// Sorted and apart.
    pub spans: Vec<Range<usize>>,
    /// How many of the matches are only a part of the words, or are broken up.
    pub pieces: u64,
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

    pub fn spans(&self, text: &str) -> Vec<Range<usize>> {
        self.held(text).spans
    }

    /// A marker or a mask matches only as a whole, and only beside other words.
    fn held(&self, text: &str) -> Held {
        let mut found = self.stored.find(text.as_bytes());
        // What stands around a mask is no secret by itself.
        found.retain(|found| !found.is_piece || found.which < self.words.len());
        let markers: Vec<Range<usize>> =
            mask::markers(text).filter(|_| !found.is_empty()).collect();
        let splits_marker = |at: usize| {
            markers
                .get(markers.partition_point(|marker| marker.end <= at))
                .is_some_and(|marker| marker.start < at)
        };
        let mut held = Held::default();
        for found in found {
            let whole_characters = |part: Range<usize>| {
                text.floor_char_boundary(part.start)..text.ceil_char_boundary(part.end)
            };
            let span = whole_characters(found.range.clone());
            if splits_marker(span.start) || splits_marker(span.end) || !says_something(&text[span])
            {
                continue;
            }
            held.pieces += u64::from(found.is_piece);
            // Line ends and numbers go with a copy, so that it leaves one marker and not forty.
            let is_margin = |noise: Range<usize>| {
                let mut words =
                    text[noise].split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty());
                words.next().is_none_or(|word| word.chars().all(char::is_numeric))
                    && words.next().is_none()
            };
            held.spans.extend(bridged(found.parts().map(whole_characters).collect(), is_margin));
        }
        held.spans = merged(held.spans);
        held
    }

    /// The text with a marker for the words, if it has them.
    pub fn cut(&self, text: &str) -> Option<String> {
        let spans = self.spans(text);
        (!spans.is_empty()).then(|| with_cuts(text, spans))
    }

    /// Each text of the store that has the words.
    pub fn in_store(&self, store: &Store) -> Result<Vec<(Cell, Held)>> {
        let mut found = Vec::new();
        store.each_text(|cell, text| {
            found.extend(Some((cell, self.held(text))).filter(|hit| !hit.1.spans.is_empty()))
        })?;
        Ok(found)
    }
}
