//! Choosing a filler that is valid where a match stands.

use std::ops::Range;

use crate::text::filler::filler;
use crate::text::finder::{Form, Matcher};

/// The characters that are valid where a match stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Alphabet {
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
            Form::Base64 => Self::Base64,
            Form::Hex => Self::Hex,
        }
    }
}

impl Alphabet {
    /// What fillers are made of, best first.
    fn pads(self) -> &'static [u8] {
        match self {
            Self::Base64 => b"AQgw048",
            // Twice the same digit, so that a pair is a harmless character wherever it begins.
            Self::Hex => b"57463",
            Self::Digits => b"123456789",
            _ => b"_-x#*~zq",
        }
    }

    fn filler(self, old: &[u8], pad: u8) -> Vec<u8> {
        let text = |length| if pad == b'_' { filler(length) } else { vec![pad; length] };
        let wide = |encode: fn(u16) -> [u8; 2]| {
            let units = text(old.len().div_ceil(2)).into_iter().map(u16::from);
            units.flat_map(encode).take(old.len()).collect()
        };
        match self {
            Self::Text | Self::Hex | Self::Digits => text(old.len()),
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
}

impl<'a> Draft<'a> {
    pub fn new(matcher: &'a dyn Matcher) -> Self {
        Self { matcher, bytes: Vec::new(), base: 0 }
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
        let pad = alphabet.pads().iter().find(|&&pad| {
            for part in parts {
                self.bytes[part.clone()]
                    .copy_from_slice(&alphabet.filler(&window[part.clone()], pad));
            }
            !self.matcher.find(&self.bytes[around.clone()]).iter().any(|found| {
                around.start + found.range.start < range.end
                    && around.start + found.range.end > range.start
            })
        });
        pad.map(|_| self.bytes[range].to_vec())
    }
}
