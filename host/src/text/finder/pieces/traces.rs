//! The second opinion: what resembles the words, wherever the finder reads closely.
//!
//! Only letters and digits are compared. Whatever stands between them, before them or after them is
//! ignored, so a successor of a password is a trace, and so is a copy with its punctuation changed.

use std::ops::Range;

use aho_corasick::AhoCorasick;

use super::outline::{Letter, Outline, Rarity, is_varied};
use super::symbols::{Class, Symbol};
use crate::model::error::{Error, Result};

/// Eight characters of which some look random, or two thirds of ordinary words up to this many.
const RANDOM_LENGTH: usize = 8;
const MOST_ORDINARY: usize = 24;
const FEWEST_RANDOM: usize = 2;
const FEWEST_LETTERS: usize = 6;

pub struct Traces(AhoCorasick);

impl Traces {
    pub fn new<'a>(outlines: impl Iterator<Item = &'a Outline>) -> Result<Self> {
        let mut patterns: Vec<String> = Vec::new();
        for Outline { letters, .. } in outlines {
            let ordinary = (2 * letters.len() / 3).clamp(RANDOM_LENGTH, MOST_ORDINARY);
            let is_random = |window: &&[Letter]| {
                window.iter().filter(|l| !l.is_sign && l.rarity == Rarity::Random).count()
                    >= FEWEST_RANDOM
            };
            let windows = letters.windows(RANDOM_LENGTH).filter(is_random);
            for window in windows.chain(letters.windows(ordinary)) {
                let kept = window.iter().filter(|letter| !letter.is_sign);
                let is_own = window.iter().all(|letter| letter.rarity != Rarity::Shared);
                if is_own && is_varied(window) && kept.clone().count() >= FEWEST_LETTERS {
                    patterns.push(kept.map(|letter| letter.value).collect());
                }
            }
        }
        patterns.sort();
        patterns.dedup();
        AhoCorasick::new(patterns).map(Self).map_err(Error::internal)
    }

    pub fn find(&self, text: &[Symbol]) -> Vec<Range<usize>> {
        let (mut letters, mut sources) = (String::new(), Vec::new());
        for symbol in text.iter().filter(|symbol| symbol.class == Class::Letter) {
            letters.push(symbol.value);
            sources.resize(letters.len(), &symbol.source);
        }
        let found = self.0.find_overlapping_iter(&letters);
        found.map(|found| sources[found.start()].start..sources[found.end() - 1].end).collect()
    }
}
