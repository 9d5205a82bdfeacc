//! Searches decoded symbols for a sequence, overlaps included (Knuth, Morris and Pratt).
//!
//! Restarting `memmem` after each match would be quadratic on a long run of one letter.

use std::ops::Range;

/// A decoded value, and the bytes that it came from.
pub struct Symbol {
    pub value: u32,
    pub source: Range<usize>,
}

/// The value of bytes that decode to nothing. No needle holds it.
pub const GAP: u32 = u32::MAX;

pub struct Needle {
    values: Vec<u32>,
    /// For each prefix, the length of the longest shorter prefix that also ends it.
    borders: Vec<usize>,
}

impl Needle {
    /// `values` must not be empty.
    pub fn new(values: Vec<u32>) -> Self {
        let mut needle = Self { values, borders: vec![0] };
        for at in 1..needle.values.len() {
            let border = needle.advance(needle.borders[at - 1], needle.values[at]);
            needle.borders.push(border);
        }
        needle
    }

    pub fn values(&self) -> &[u32] {
        &self.values
    }

    /// The indices in `symbols` of each occurrence.
    pub fn find(&self, symbols: &[Symbol]) -> impl Iterator<Item = Range<usize>> {
        let mut matched = 0;
        symbols.iter().enumerate().filter_map(move |(at, symbol)| {
            matched = self.advance(matched, symbol.value);
            (matched == self.values.len()).then(|| at + 1 - matched..at + 1)
        })
    }

    fn advance(&self, mut matched: usize, value: u32) -> usize {
        while self.values.get(matched) != Some(&value) {
            if matched == 0 {
                return 0;
            }
            matched = self.borders[matched - 1];
        }
        matched + 1
    }
}
