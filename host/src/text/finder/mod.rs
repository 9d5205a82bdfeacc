//! Finds the words to forget in bytes, however they were spelt, escaped, encoded or broken up.
//!
//! Fast passes say where to look (`sieve`, `grams`, and the sampler in `encoded`). Only those
//! surroundings are read closely, in three ways:
//!
//! - `exact` finds the whole of the words, even the shortest, and even inside other words or data.
//! - `pieces` finds them with noise between their runs, and the parts that give them away.
//! - `encoded` decodes base64, hex and UTF-16, and all three are tried on the result.

mod anchor;
mod base64;
mod decoded;
mod encoded;
mod escapes;
mod exact;
mod found;
mod grams;
mod needle;
mod order;
mod pieces;
mod shortened;
mod sieve;
pub mod signatures;
mod spelling;
#[cfg(test)]
mod tests;
pub(super) mod unescape;
mod utf16;
mod window;
mod words;

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::LazyLock;

use self::encoded::Decoder;
use self::encoded::packed::LONGEST_SPELT;
use self::exact::Probe;
pub use self::found::{Form, Match, join_overlapping};
use self::pieces::{Pieces, symbols};
use self::sieve::Sieve;
use self::unescape::unescaped;
pub use self::words::Words;
use crate::model::error::Result;
use crate::text::ranges::{meets, merged};

/// How many encodings may lie inside one another.
const DEEPEST: usize = 4;
/// How much is read closely on either side of a promising place, and how much at once.
const MARGIN: usize = 320;
const WIDEST_WINDOW: usize = 128 * 1024;

pub trait Matcher: Sync {
    /// Sorted by start. Matches overlap only for different words, words that overlap themselves, or
    /// a piece that stands in another's noise.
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
    pieces: Pieces,
    decoder: Decoder,
    /// Has the clues of the probes, then those of the pieces' patterns.
    sieve: Sieve,
    longest: usize,
}

#[derive(Default)]
struct Sighted {
    matches: Vec<Match>,
    traces: Vec<Match>,
}

impl Finder {
    pub fn new(words: &[Words]) -> Result<Self> {
        let spellings: Vec<_> = words.iter().map(Words::spellings).collect();
        let (probes, mut clues): (Vec<_>, Vec<_>) = (spellings.iter().enumerate())
            .flat_map(|(which, texts)| texts.iter().flat_map(move |text| Probe::all(which, text)))
            .unzip();
        let pieces = Pieces::new(words);
        clues.extend(pieces.clues());
        Ok(Self {
            words: words.to_vec(),
            longest: probes.iter().map(Probe::longest).fold(LONGEST_SPELT + MARGIN, usize::max),
            decoder: Decoder::new(spellings.iter().flatten().map(String::as_str)),
            sieve: Sieve::new(clues)?,
            probes,
            pieces,
        })
    }

    fn search(&self, bytes: &[u8], depth: usize, wants_traces: bool) -> Sighted {
        let (mut sighted, mut cues) = (Sighted::default(), Vec::new());
        let place = |at: usize| at..at + 1;
        self.sieve.sift(bytes, |probe, hits| match probe.checked_sub(self.probes.len()) {
            None => sighted.matches.extend(self.probes[probe].search(bytes, hits)),
            Some(pattern) => {
                let mut places: Vec<Range<usize>> = Vec::new();
                for &at in hits {
                    let is_seen = places.last().is_some_and(|last| at < last.end + MARGIN / 8);
                    places.extend(
                        (!is_seen && self.pieces.is_promising(pattern, bytes, at))
                            .then(|| place(at)),
                    );
                }
                cues.push((Some(pattern), places));
            }
        });
        sighted.matches.extend(shortened::beginnings(&self.words, bytes));
        sighted.matches.retain(|found| self.words[found.which].admits(bytes, found));
        let spots = merged(self.decoder.spots(bytes));
        let samples = self.pieces.samples(bytes).into_iter().map(place);
        cues.push((None, samples.chain(spots.iter().cloned()).collect()));
        for (pattern, places) in cues {
            for window in windows(places, bytes.len()) {
                let text = unescaped(&bytes[window.clone()], window.start);
                let symbols = symbols(&text, [window.start > 0, window.end < bytes.len()]);
                sighted.matches.extend(self.pieces.find(&symbols, pattern));
                if wants_traces {
                    let traces = self.pieces.traces(&symbols).into_iter();
                    sighted.traces.extend(traces.map(|range| Match::whole(range, Form::Text, 0)));
                }
                if pattern.is_none() && depth < DEEPEST && meets(&spots, &window) {
                    self.decoder.read(bytes, window, &text, &mut |form, decoded| {
                        let inner = self.search(&decoded.bytes, depth + 1, wants_traces);
                        sighted.matches.extend(decoded.locate_all(inner.matches, form));
                        sighted.traces.extend(decoded.locate_all(inner.traces, form));
                    });
                }
            }
        }
        if sighted.matches.len() > 1 {
            keep_widest(&mut sighted.matches);
            utf16::drop_shifted_twins(&mut sighted.matches);
            sighted.matches.sort_by_key(|found| found.range.start);
        }
        sighted
    }
}

impl Matcher for Finder {
    fn find(&self, bytes: &[u8]) -> Vec<Match> {
        self.search(bytes, 0, false).matches
    }

    fn find_with_traces(&self, bytes: &[u8]) -> (Vec<Match>, Vec<usize>) {
        let Sighted { matches, traces } = self.search(bytes, 0, true);
        let taken = merged(matches.iter().map(|found| found.range.clone()).collect());
        let traces = traces.into_iter().map(|trace| trace.range);
        let traces = merged(traces.filter(|trace| !meets(&taken, trace)).collect());
        (matches, traces.into_iter().map(|trace| trace.start).collect())
    }

    fn longest(&self) -> usize {
        self.longest
    }

    fn words(&self) -> &[Words] {
        &self.words
    }
}

/// What `search` finds in the text that `bytes` hold as base64, hex or UTF-16, in any order. It is not
/// given the bytes themselves.
pub fn search_decoded(bytes: &[u8], search: &dyn Fn(&[u8]) -> Vec<Match>) -> Vec<Match> {
    fn descend(bytes: &[u8], search: &dyn Fn(&[u8]) -> Vec<Match>, depth: usize) -> Vec<Match> {
        static DECODER: LazyLock<Decoder> = LazyLock::new(|| Decoder::new([]));
        let mut matches = Vec::new();
        for window in windows(DECODER.spots(bytes), bytes.len()).filter(|_| depth < DEEPEST) {
            let text = unescaped(&bytes[window.clone()], window.start);
            DECODER.read(bytes, window, &text, &mut |form, decoded| {
                let inner = [search(&decoded.bytes), descend(&decoded.bytes, search, depth + 1)];
                matches.extend(decoded.locate_all(inner.concat(), form));
            });
        }
        matches
    }
    let mut matches = descend(bytes, search, 0);
    keep_widest(&mut matches);
    matches
}

/// The surroundings of the places, in parts that overlap where they are too wide to hold at once.
fn windows(places: Vec<Range<usize>>, length: usize) -> impl Iterator<Item = Range<usize>> {
    let widened =
        |place: Range<usize>| place.start.saturating_sub(MARGIN)..length.min(place.end + MARGIN);
    merged(places.into_iter().map(widened).collect()).into_iter().flat_map(|window| {
        let starts = window.clone().step_by(WIDEST_WINDOW);
        starts.map(move |start| start..window.end.min(start + WIDEST_WINDOW + 8 * MARGIN))
    })
}

/// Leaves one match where several searches found the same place, and sorts by words, then start.
///
/// The whole of the words outranks a piece that overlaps it and is not much more: that piece is the
/// same copy, read with a neighbour's escape or in the other byte order.
fn keep_widest(matches: &mut Vec<Match>) {
    const SLACK: usize = 8;
    let order = |found: &Match| {
        (
            found.which,
            found.range.start,
            Reverse(found.range.end),
            found.is_piece,
            found.noise.len(),
        )
    };
    matches.sort_by_key(order);
    let wholes: Vec<_> = (matches.iter().filter(|found| !found.is_piece && found.noise.is_empty()))
        .map(|found| (found.which, found.range.start, found.range.end))
        .collect();
    matches.retain(|found| {
        let (which, Range { start, end }) = (found.which, found.range.clone());
        let after = wholes.partition_point(|whole| (whole.0, whole.1) <= (which, start + SLACK));
        let is_same = |whole: &(usize, usize, usize)| whole.0 == which && end <= whole.2 + SLACK;
        !found.is_piece || !wholes[..after].last().is_some_and(is_same)
    });
    matches.dedup_by(|next, kept| next.which == kept.which && kept.covers(next));
}
