//! Finds the exact bytes of the words inside base64, standard or URL-safe, wrapped or not.

use std::collections::BTreeSet;
use std::ops::Range;

use super::anchor::rarity;
use super::needle::{GAP, Needle, Symbol};
use super::sieve::Clue;
use super::window::Reach;

/// Four bytes would turn up by chance about once in each gigabyte of images.
const FEWEST_BYTES: usize = 5;
/// Encoders wrap at 60 columns or more, so this many digits hold one line end at most.
const CLUE_SPAN: usize = 48;
const CLUE_DIGITS: usize = 4;

const STANDARD: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const URL_SAFE: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/// The words at one of the three places that they can take in a group of three bytes.
pub struct Alignment {
    /// The digits that depend on the words alone.
    core: Needle,
    before: Option<Digit>,
    after: Option<Digit>,
    pub reach: Reach,
}

/// The bits of one digit that the words decide.
#[derive(Clone, Copy, Default)]
struct Digit {
    bits: u32,
    mask: u32,
}

impl Digit {
    fn is_shared(&self) -> bool {
        self.mask != 0b11_1111
    }

    fn admits(&self, value: u32) -> bool {
        value != GAP && value & self.mask == self.bits
    }
}

impl Alignment {
    pub fn all(text: &str) -> Vec<Self> {
        let lf = text.replace("\r\n", "\n");
        BTreeSet::from([text, &lf, &lf.replace('\n', "\r\n")])
            .into_iter()
            .filter(|text| text.len() >= FEWEST_BYTES)
            .flat_map(|text| [0, 2, 4].map(|skipped| Self::new(text.as_bytes(), skipped)))
            .collect()
    }

    /// `skipped` bits of the first digit belong to whatever comes before the words.
    fn new(bytes: &[u8], skipped: usize) -> Self {
        let mut digits = vec![Digit::default(); (skipped + 8 * bytes.len()).div_ceil(6)];
        for bit in 0..8 * bytes.len() {
            let (digit, shift) = (&mut digits[(skipped + bit) / 6], 5 - (skipped + bit) % 6);
            digit.mask |= 1 << shift;
            digit.bits |= u32::from(bytes[bit / 8] >> (7 - bit % 8) & 1) << shift;
        }
        let values = (0..64).filter(|&value| digits.iter().any(|digit| digit.admits(value as u32)));
        let alphabet = values.flat_map(|value| [STANDARD[value], URL_SAFE[value]]).chain(*b"\r\n");
        let core = digits.iter().filter(|digit| !digit.is_shared()).map(|digit| digit.bits);
        let line_ends = digits.len() / CLUE_SPAN + 1;
        Self {
            core: Needle::new(core.collect()),
            before: digits.first().copied().filter(Digit::is_shared),
            after: digits.last().copied().filter(Digit::is_shared),
            reach: Reach::new(alphabet, digits.len(), digits.len() + 2 * line_ends),
        }
    }

    /// Two separate pieces, since a line end may fall inside either.
    pub fn clues(&self) -> Vec<Clue> {
        let core = self.core.values();
        let core = &core[..core.len().min(CLUE_SPAN)];
        let (front, back) = core.split_at(core.len() / 2);
        let spell = |piece: &[u32], digits: &[u8; 64]| -> Vec<u8> {
            piece.iter().map(|&value| digits[value as usize]).collect()
        };
        // `+` and `/` are the digits that get escaped.
        let merit = |piece: &&[u32]| {
            let rarity: u32 = spell(piece, STANDARD).into_iter().map(char::from).map(rarity).sum();
            (piece.iter().all(|&value| value < 62), rarity)
        };
        let mut clues = Vec::new();
        for half in [front, back] {
            let piece = half.windows(CLUE_DIGITS).max_by_key(merit).unwrap_or(half);
            clues.extend([STANDARD, URL_SAFE].map(|digits| Clue::Literal(spell(piece, digits))));
            for sign in spell(piece, STANDARD).into_iter().filter(|sign| b"+/".contains(sign)) {
                clues.extend([Clue::Percent(sign), Clue::Unicode(sign.into())]);
                clues.extend((sign == b'/').then(|| Clue::Literal(b"\\/".to_vec())));
            }
        }
        clues
    }

    pub fn find(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        let symbols: Vec<Symbol> = (bytes.iter().enumerate())
            .filter(|(_, byte)| !matches!(byte, b'\r' | b'\n'))
            .map(|(at, &byte)| Symbol { value: value(byte), source: at..at + 1 })
            .collect();
        let with_edges = |core: Range<usize>| {
            let first = &symbols[core.start.checked_sub(self.before.is_some().into())?];
            let last = symbols.get(core.end - usize::from(self.after.is_none()))?;
            let fits = self.before.is_none_or(|digit| digit.admits(first.value))
                && self.after.is_none_or(|digit| digit.admits(last.value));
            fits.then_some(first.source.start..last.source.end)
        };
        self.core.find(&symbols).filter_map(with_edges).collect()
    }
}

pub fn value(digit: u8) -> u32 {
    match digit {
        b'A'..=b'Z' => u32::from(digit - b'A'),
        b'a'..=b'z' => u32::from(digit - b'a') + 26,
        b'0'..=b'9' => u32::from(digit - b'0') + 52,
        b'+' | b'-' => 62,
        b'/' | b'_' => 63,
        _ => GAP,
    }
}
