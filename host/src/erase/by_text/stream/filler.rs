//! Choosing a filler that is valid where a match stands.

use std::ops::Range;

use crate::text::filler::{BARE_MARK, FILLER_MARK, marked};
use crate::text::finder::{Form, Match, Matcher};

/// The characters that are valid where a match stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Alphabet {
    /// Inside a JSON string.
    Quoted,
    /// Any other text, where a bracket may be syntax.
    Text,
    Utf16Le,
    Utf16Be,
    Base64,
    Hex,
    Digits,
}

impl From<Form> for Alphabet {
    fn from(form: Form) -> Self {
        match form {
            Form::Text => Self::Text,
            Form::Utf16Le => Self::Utf16Le,
            Form::Utf16Be => Self::Utf16Be,
            Form::Base64 | Form::Packed => Self::Base64,
            Form::Hex => Self::Hex,
        }
    }
}

impl Alphabet {
    /// What fillers are made of, best first.
    fn pads(self) -> &'static [u8] {
        match self {
            Self::Base64 => b"AQgw048",
            Self::Hex => b"5746",
            Self::Digits => b"123456789",
            _ => b"_-x#*~zq",
        }
    }

    fn filler(self, old: &[u8], pad: u8, is_marked: bool) -> Vec<u8> {
        let mark = if self == Self::Quoted { FILLER_MARK } else { BARE_MARK };
        let text = |length| match pad {
            b'_' if is_marked => marked(mark, length),
            _ => vec![pad; length],
        };
        let wide = |encode: fn(u16) -> [u8; 2]| {
            let units = text(old.len().div_ceil(2)).into_iter().map(u16::from);
            units.flat_map(encode).take(old.len()).collect()
        };
        match self {
            Self::Quoted | Self::Text => text(old.len()),
            // With a letter, so that YAML does not read a number. `5f` is an underscore.
            Self::Hex => [pad, if pad == b'7' { b'a' } else { b'f' }]
                .into_iter()
                .cycle()
                .take(old.len())
                .collect(),
            Self::Digits => {
                // Signs, points and a date's separators stay, and with them the value's type.
                let is_digit = |byte: u8| byte.is_ascii_hexdigit() || b"xo".contains(&byte);
                old.iter().map(|&byte| if is_digit(byte) { pad } else { byte }).collect()
            }
            Self::Utf16Le => wide(u16::to_le_bytes),
            Self::Utf16Be => wide(u16::to_be_bytes),
            Self::Base64 => base64(old, pad),
        }
    }
}

/// Line breaks, padding and escapes stay, or the rest of the payload would decode out of step.
fn base64(old: &[u8], pad: u8) -> Vec<u8> {
    let mut new = old.to_vec();
    let mut at = 0;
    while at < old.len() {
        at += match old[at..] {
            [b'\\', b'\\', ..] | [b'\r' | b'\n' | b' ' | b'\t' | b'=', ..] => 1,
            [b'\\', b'u', ..] => 6,
            [b'\\', ..] => 2,
            [b'%', ..] => 3,
            _ => {
                new[at] = pad;
                1
            }
        };
    }
    new
}

/// The window as it will read once overwritten. A filler is tried here first, because it could
/// spell the words, alone or with what is next to it.
pub struct Draft<'a> {
    matcher: &'a dyn Matcher,
    bytes: Vec<u8>,
    base: u64,
    /// Where in the stream the fillers so far end.
    filled_to: u64,
}

impl<'a> Draft<'a> {
    pub fn new(matcher: &'a dyn Matcher) -> Self {
        Self { matcher, bytes: Vec::new(), base: 0, filled_to: 0 }
    }

    pub fn follow(&mut self, window: &[u8], base: u64) {
        self.bytes.drain(..(base - self.base) as usize);
        self.bytes.extend_from_slice(&window[self.bytes.len()..]);
        self.base = base;
    }

    /// New bytes for `range` of the window, with the first filler in its `parts` that makes no new
    /// match.
    pub fn fill(
        &mut self,
        window: &[u8],
        range: Range<usize>,
        parts: &[Range<usize>],
        alphabet: Alphabet,
    ) -> Option<Vec<u8>> {
        // Only an escaped form is much longer than this match, and fillers hold no escapes.
        let reach = self.matcher.longest().min(4 * range.len() + 64);
        let around = range.start.saturating_sub(reach)..self.bytes.len().min(range.end + reach);
        // Where fillers overlap, only the tail of this one is written, which could be half a mark.
        let is_marked = self.filled_to <= self.base + range.start as u64;
        self.filled_to = self.filled_to.max(self.base + range.end as u64);
        let pad = alphabet.pads().iter().find(|&&pad| {
            for part in parts {
                let filler = alphabet.filler(&window[part.clone()], pad, is_marked);
                self.bytes[part.clone()].copy_from_slice(&filler);
            }
            let found = self.matcher.find(&self.bytes[around.clone()]);
            !found.iter().flat_map(Match::parts).any(|found| {
                around.start + found.start < range.end && around.start + found.end > range.start
            })
        });
        pad.map(|_| self.bytes[range].to_vec())
    }
}
