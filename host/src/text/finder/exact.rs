//! The ways in which the whole of the words may be written without a break, and the search for each.

use std::ops::Range;
use std::sync::Arc;

use super::anchor::Anchor;
use super::base64::Alignment;
use super::found::{Form, Match};
use super::order::Order;
use super::sieve::Clue;
use super::spelling::Spelling;
use super::{escapes, utf16};

/// Longer words are found in hex by decoding it. Shorter ones would turn up in hashes.
const HEX_BYTES: Range<usize> = 5..12;
const LONGEST_HEX: usize = 4096;

pub struct Probe {
    which: usize,
    target: Target,
}

enum Target {
    Text(Arc<Spelling>, Form),
    Utf16(Arc<Spelling>, Order),
    Base64(Box<Alignment>),
}

impl Probe {
    /// Each with its clues.
    pub fn all(which: usize, text: &str) -> Vec<(Self, Vec<Clue>)> {
        let (spelling, anchor) = (Arc::new(Spelling::new(text)), Anchor::choose(text));
        let mut targets = vec![(Target::Text(spelling.clone(), Form::Text), anchor.text_clues())];
        for order in [Order::Little, Order::Big] {
            targets.push((Target::Utf16(spelling.clone(), order), anchor.utf16_clues(order)));
        }
        for alignment in Alignment::all(text) {
            let clues = alignment.clues();
            targets.push((Target::Base64(Box::new(alignment)), clues));
        }
        if HEX_BYTES.contains(&text.len()) {
            let digits = hex::encode(text);
            let clues = [digits.to_uppercase(), digits.clone()].map(|d| Clue::Literal(d.into()));
            targets.push((Target::Text(Arc::new(Spelling::new(&digits)), Form::Hex), clues.into()));
        }
        targets.into_iter().map(|(target, clues)| (Self { which, target }, clues)).collect()
    }

    /// The most bytes that a match takes.
    pub fn longest(&self) -> usize {
        match &self.target {
            Target::Text(spelling, _) => spelling.most_characters() * escapes::WIDEST_CHARACTER,
            // Neither is wider than the text at its most escaped.
            Target::Utf16(..) | Target::Base64(_) => 0,
        }
    }

    /// The matches around the sorted `hits` of its clues.
    pub fn search(&self, bytes: &[u8], hits: &[usize]) -> impl Iterator<Item = Match> {
        let (form, ranges) = match &self.target {
            Target::Text(spelling, form) => {
                (*form, spelling.reach.search(bytes, hits, &|text| spelling.in_utf8(text)))
            }
            Target::Base64(alignment) => {
                (Form::Base64, alignment.reach.search(bytes, hits, &|text| alignment.find(text)))
            }
            Target::Utf16(spelling, order) => {
                (utf16::form(*order), utf16::search(*order, spelling, bytes, hits))
            }
        };
        // Half a byte along, the same digits are other data.
        let is_aligned = move |range: &Range<usize>| {
            let before = bytes[..range.start].iter().rev().take(LONGEST_HEX);
            form != Form::Hex || before.take_while(|byte| byte.is_ascii_hexdigit()).count() % 2 == 0
        };
        ranges
            .into_iter()
            .filter(is_aligned)
            .map(move |range| Match::whole(range, form, self.which))
    }
}
