//! Reads the text out of runs of base64 or hex digits, wherever in them it begins.

use std::ops::Range;

use super::TextBytes;
use crate::text::finder::base64;
use crate::text::finder::decoded::Decoded;
use crate::text::finder::needle::GAP;

/// A wrapped line has at least this many digits.
const NARROWEST_LINE: usize = 8;
/// Between two wrapped lines there may be this much indentation, numbering and punctuation.
const WIDEST_MARGIN: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Radix {
    Base64,
    Hex,
}

impl Radix {
    fn bits(self) -> usize {
        if self == Self::Hex { 4 } else { 6 }
    }

    fn value(self, digit: u8) -> Option<u32> {
        match self {
            Self::Base64 => Some(base64::value(digit)).filter(|&value| value != GAP),
            Self::Hex => char::from(digit).to_digit(16),
        }
    }

    /// Random base64 has this many bytes of text in a row about once in 100 kB.
    fn fewest_bytes(self) -> usize {
        if self == Self::Hex { 6 } else { 12 }
    }

    pub fn holds_text(self, bytes: &[u8], text: &TextBytes) -> bool {
        let digits: Vec<u32> = bytes.iter().filter_map(|&digit| self.value(digit)).collect();
        self.stretches(&digits, text).iter().any(|stretch| self.is_long(stretch))
    }

    /// The text with each line on its own, and with wrapped lines joined. Neither serves for both:
    /// a line may end in the middle of a byte, and the next may be no part of it.
    pub fn readings(self, source: &Decoded, text: &TextBytes) -> impl Iterator<Item = Decoded> {
        let lines = self.groups(&source.bytes);
        let joined = joined(&source.bytes, &lines);
        let joined = (joined.len() < lines.len()).then_some(joined);
        let all = [Some(lines), joined].into_iter().flatten();
        all.filter_map(move |groups| self.read(source, &groups, text))
    }

    /// The offsets of the digits that belong together on one line. Hex may have a separator between
    /// its bytes.
    fn groups(self, bytes: &[u8]) -> Vec<Vec<usize>> {
        let is_prefix = |at: usize| self == Self::Hex && bytes[at..].starts_with(b"0x");
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for at in (0..bytes.len()).filter(|&at| self.value(bytes[at]).is_some() && !is_prefix(at)) {
            let goes_on = |group: &&mut Vec<usize>| match &bytes[group[group.len() - 1] + 1..at] {
                [] => true,
                b" " | b":" | b"-" | b"," | b", " | b" 0x" | b",0x" | b", 0x" => self == Self::Hex,
                _ => false,
            };
            match groups.last_mut().filter(goes_on) {
                Some(group) => group.push(at),
                None => groups.push(vec![at]),
            }
        }
        groups
    }

    fn read(self, source: &Decoded, groups: &[Vec<usize>], text: &TextBytes) -> Option<Decoded> {
        let (mut decoded, mut has_text) = (Decoded::default(), false);
        for group in groups {
            let values: Vec<u32> =
                group.iter().filter_map(|&at| self.value(source.bytes[at])).collect();
            for stretch in self.stretches(&values, text) {
                // A short last line is text from its start, or from behind a diff's marker, to its end.
                let is_all = stretch.bits.start <= self.bits()
                    && stretch.bits.end + self.bits() > values.len() * self.bits();
                has_text |= self.is_long(&stretch);
                if !self.is_long(&stretch) && !is_all {
                    continue;
                }
                for (&byte, bit) in stretch.bytes.iter().zip(stretch.bits.step_by(8)) {
                    let digit = |bit: usize| &source.sources[group[bit / self.bits()]];
                    decoded.push_parted(byte, digit(bit).clone(), digit(bit + 7).clone());
                }
                decoded.push(b'\n', 0..0);
            }
        }
        has_text.then_some(decoded)
    }

    fn is_long(self, stretch: &Stretch) -> bool {
        stretch.bytes.iter().filter(|&&byte| byte != 0).count() >= self.fewest_bytes()
    }

    /// The runs of text at each alignment, in order.
    fn stretches(self, digits: &[u32], text: &TextBytes) -> Vec<Stretch> {
        let (bits, mut stretches) = (self.bits(), Vec::new());
        let byte_at = |bit: usize| {
            let pair = digits[bit / bits] << bits | digits[(bit + 7) / bits];
            (pair >> (2 * bits - 8 - bit % bits)) as u8
        };
        for first in (0..8).step_by(if self == Self::Hex { 4 } else { 2 }) {
            // In hex a byte begins with a digit, and in base64 at any even bit.
            let starts = (first..(digits.len() * bits).saturating_sub(7)).step_by(8);
            let bytes: Vec<u8> = starts.map(byte_at).collect();
            let mut bit = first;
            for run in bytes.chunk_by(|&a, &b| text.has(a) == text.has(b)) {
                let end = bit + 8 * run.len();
                let may_count = run.len() >= self.fewest_bytes() || bit <= bits && bit % bits == 0;
                if text.has(run[0]) && may_count {
                    stretches.push(Stretch { bits: bit..end, bytes: run.to_vec() });
                }
                bit = end;
            }
        }
        stretches.sort_by_key(|stretch| stretch.bits.start);
        stretches
    }
}

struct Stretch {
    bits: Range<usize>,
    bytes: Vec<u8>,
}

/// Joins each line to the next, past a line's number.
fn joined(bytes: &[u8], lines: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for line in lines {
        let is_wrapped = |group: &&mut Vec<usize>| {
            let margin = &bytes[group[group.len() - 1] + 1..line[0]];
            group.len() >= NARROWEST_LINE
                && margin.len() <= WIDEST_MARGIN
                && (margin.contains(&b'\n') || margin.contains(&b',') || margin.contains(&0x1b))
                && !margin.iter().any(|&byte| byte == b'=' || byte.is_ascii_alphabetic())
        };
        let is_number = line.len() < NARROWEST_LINE
            && line.iter().all(|&at| bytes[at].is_ascii_digit())
            && matches!(
                bytes.get(line[line.len() - 1] + 1),
                Some(b' ' | b'\t' | b':' | b'|' | 0x80..)
            );
        match groups.last_mut().filter(is_wrapped) {
            Some(_) if is_number => {}
            Some(group) => group.extend(line),
            None => groups.push(line.clone()),
        }
    }
    groups
}
