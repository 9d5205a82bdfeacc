//! Finds the words by what survives escaping, quoting, wrapping, colouring, numbering and truncating.
//!
//! All of those leave runs of the words intact. `cues` and `grams` say where to look. There the text
//! becomes `symbols`, `chain` follows the words from run to run, and `copies` decides by the words'
//! `outline` whether enough of them is there.

mod chain;
mod copies;
mod cues;
mod noise;
mod outline;
mod symbols;
mod traces;

use std::ops::Range;
use std::sync::OnceLock;

use self::cues::Pairs;
use self::outline::Outline;
use self::symbols::Symbol;
pub use self::symbols::symbols;
use self::traces::Traces;
use super::decoded::Decoded;
use super::found::Match;
use super::grams::Grams;
use super::sieve::Clue;
use super::unescape::unescaped;
use super::words::Words;

/// One reading of one of the words.
struct Pattern {
    which: usize,
    outline: Outline,
    pairs: Pairs,
}

pub struct Pieces {
    patterns: Vec<Pattern>,
    grams: Option<Grams>,
    /// Made on first use, since only `verify` needs it.
    traces: OnceLock<Option<Traces>>,
}

impl Pieces {
    pub fn new(words: &[Words]) -> Self {
        let (mut patterns, mut sampled) = (Vec::new(), Vec::new());
        for (which, words) in words.iter().enumerate().filter(|(_, words)| !words.is_ordinary()) {
            for text in words.spellings() {
                for outline in outlines(&text) {
                    if cues::is_sampled(&outline.letters) {
                        sampled.extend([ascii_json(&text), text.clone()]);
                    }
                    patterns.push(Pattern { which, pairs: Pairs::new(&outline.letters), outline });
                }
            }
        }
        let grams = (!sampled.is_empty()).then(|| Grams::new(&sampled));
        Self { patterns, grams, traces: OnceLock::new() }
    }

    /// The clues of each pattern, in order.
    pub fn clues(&self) -> impl Iterator<Item = Vec<Clue>> {
        self.patterns.iter().map(|pattern| cues::clues(&pattern.outline))
    }

    /// Whether a clue of that pattern, at `at`, is worth a close look.
    pub fn is_promising(&self, pattern: usize, bytes: &[u8], at: usize) -> bool {
        self.patterns[pattern].pairs.is_promising(bytes, at)
    }

    /// Places in runs of the words that give too few clues.
    pub fn samples(&self, bytes: &[u8]) -> Vec<usize> {
        self.grams.as_ref().map_or_else(Vec::new, |grams| grams.find(bytes))
    }

    /// Of one pattern, or else of all.
    pub fn find(&self, text: &[Symbol], pattern: Option<usize>) -> impl Iterator<Item = Match> {
        let patterns = pattern.map_or(&self.patterns[..], |one| &self.patterns[one..=one]);
        patterns.iter().flat_map(|it| copies::find(text, &it.outline, &it.pairs, it.which))
    }

    pub fn traces(&self, text: &[Symbol]) -> Vec<Range<usize>> {
        let outlines = self.patterns.iter().map(|pattern| &pattern.outline);
        let traces = self.traces.get_or_init(|| Traces::new(outlines).ok());
        traces.as_ref().map_or_else(Vec::new, |traces| traces.find(text))
    }
}

/// Words that look escaped read differently where noise splits such an escape.
fn outlines(text: &str) -> Vec<Outline> {
    let mut raw = Decoded::default();
    text.bytes().zip(0..).for_each(|(byte, at)| raw.push(byte, at..at + 1));
    let mut outlines =
        vec![Outline::new(text, &unescaped(text.as_bytes(), 0)), Outline::new(text, &raw)];
    outlines.dedup_by_key(|outline| outline.letters.len());
    outlines.retain(|outline| !outline.letters.is_empty());
    outlines
}

/// As the writers of JSON spell it that escape all but ASCII.
fn ascii_json(text: &str) -> String {
    let spelt = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(spelt).collect()
}
