//! Finds the words to forget in bytes, however they were spelt, escaped or encoded.
//!
//! One fast pass looks for a few bytes that every occurrence must hold (`anchor`, `sieve`). Only
//! the surroundings of those are unescaped (`escapes`, `window`) and compared (`spelling`,
//! `base64`, `utf16`). Each step takes linear time.

mod anchor;
mod base64;
mod escapes;
mod found;
mod needle;
mod order;
mod sieve;
mod spelling;
#[cfg(test)]
mod tests;
mod utf16;
mod window;
mod words;

use std::cmp::Reverse;
use std::sync::Arc;

use self::anchor::Anchor;
use self::base64::Alignment;
pub use self::found::{Form, Match};
use self::order::Order;
use self::sieve::{Clue, Sieve};
use self::spelling::Spelling;
pub use self::words::Words;
use crate::model::error::Result;

pub trait Matcher: Sync {
    /// Sorted by start. Matches overlap only for different words, or words that overlap themselves.
    fn find(&self, bytes: &[u8]) -> Vec<Match>;

    /// The matches, and where the traces begin: what resembles the words too little to be overwritten.
    fn find_with_traces(&self, bytes: &[u8]) -> (Vec<Match>, Vec<usize>) {
        (self.find(bytes), Vec::new())
    }

    /// The most bytes that a match takes, and so the overlap that chunks need.
    fn longest(&self) -> usize;

    /// What it looks for, where that is known beforehand, in the order of [`Match::which`].
    fn words(&self) -> &[Words] {
        &[]
    }
}

pub struct Finder {
    words: Vec<Words>,
    probes: Vec<Probe>,
    sieve: Sieve,
    longest: usize,
}

/// One way in which one of the words may be written.
struct Probe {
    which: usize,
    target: Target,
}

enum Target {
    Text(Arc<Spelling>),
    Utf16(Arc<Spelling>, Order),
    Base64(Box<Alignment>),
}

impl Finder {
    pub fn new(words: &[Words]) -> Result<Self> {
        let (mut probes, mut clues, mut longest) = (Vec::new(), Vec::new(), 0);
        for (which, words) in words.iter().enumerate() {
            let mut add = |target, its_clues: Vec<Clue>| {
                probes.push(Probe { which, target });
                clues.push(its_clues);
            };
            for text in words.spellings() {
                let spelling = Arc::new(Spelling::new(&text));
                let anchor = Anchor::choose(&text);
                longest = longest.max(spelling.most_characters() * escapes::WIDEST_CHARACTER);
                for order in [Order::Little, Order::Big] {
                    add(Target::Utf16(spelling.clone(), order), anchor.utf16_clues(order));
                }
                add(Target::Text(spelling), anchor.text_clues());
                for alignment in Alignment::all(&text) {
                    let its_clues = alignment.clues();
                    add(Target::Base64(Box::new(alignment)), its_clues);
                }
            }
        }
        Ok(Self { words: words.to_vec(), probes, sieve: Sieve::new(clues)?, longest })
    }
}

impl Matcher for Finder {
    fn find(&self, bytes: &[u8]) -> Vec<Match> {
        let mut matches = Vec::new();
        self.sieve.sift(bytes, |probe, hits| {
            let Probe { which, target } = &self.probes[probe];
            let (form, ranges) = match target {
                Target::Text(spelling) => {
                    (Form::Text, spelling.reach.search(bytes, hits, &|text| spelling.in_utf8(text)))
                }
                Target::Base64(alignment) => (
                    Form::Base64,
                    alignment.reach.search(bytes, hits, &|text| alignment.find(text)),
                ),
                Target::Utf16(spelling, order) => {
                    (utf16::form(*order), utf16::search(*order, spelling, bytes, hits))
                }
            };
            matches.extend(ranges.into_iter().map(|range| Match::whole(range, form, *which)));
        });
        if matches.len() > 1 {
            keep_widest(&mut matches);
            utf16::drop_shifted_twins(&mut matches);
            matches.sort_by_key(|found| found.range.start);
        }
        matches
    }

    fn longest(&self) -> usize {
        self.longest
    }

    fn words(&self) -> &[Words] {
        &self.words
    }
}

/// Leaves one match where several spellings found the same place, and sorts by words, then start.
fn keep_widest(matches: &mut Vec<Match>) {
    matches.sort_by_key(|found| (found.which, found.range.start, Reverse(found.range.end)));
    matches.dedup_by(|next, kept| next.which == kept.which && next.range.end <= kept.range.end);
}
