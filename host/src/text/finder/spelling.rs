//! Compares text with the words, whatever its letter case, composition and line ends.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};
use unicode_normalization::char::decompose_canonical;

use super::needle::{GAP, Needle, Symbol};
use super::window::Reach;

pub struct Spelling {
    needle: Needle,
    folding: Folding,
    most_characters: usize,
    pub reach: Reach,
}

impl Spelling {
    pub fn new(text: &str) -> Self {
        let mut decomposed = Vec::new();
        for character in text.replace("\r\n", "\n").chars() {
            decompose_canonical(character, |part| decomposed.push(part));
        }
        let folding = Folding::new(&decomposed, text.contains(' '));
        let needle = Needle::new(decomposed.iter().map(|&part| folding.fold(part)).collect());
        let line_ends = decomposed.iter().filter(|part| matches!(part, '\n' | '\r')).count();
        let most_characters = decomposed.len() + line_ends;
        let alphabet = (0..0x80).filter(|&byte| folding.ascii[usize::from(byte)] != GAP);
        // Composition can absorb any character but an ASCII one.
        let fewest_bytes = decomposed.iter().filter(|part| part.is_ascii()).count().max(1);
        let reach = Reach::new(alphabet.chain(0x80..=0xff), fewest_bytes, most_characters);
        Self { needle, folding, most_characters, reach }
    }

    /// The length of the words when decomposed, with CRLF for each line end.
    pub fn most_characters(&self) -> usize {
        self.most_characters
    }

    pub fn in_utf8(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        let mut symbols = Vec::with_capacity(bytes.len());
        let mut at = 0;
        for chunk in bytes.utf8_chunks() {
            for character in chunk.valid().chars() {
                let end = at + character.len_utf8();
                self.push(&mut symbols, character, at..end, bytes[..at].ends_with(b"\r"));
                at = end;
            }
            symbols.push(Symbol { value: GAP, source: at..at + chunk.invalid().len() });
            at += chunk.invalid().len();
        }
        self.find(&symbols)
    }

    /// The ranges count code units.
    pub fn in_utf16(&self, units: impl Iterator<Item = u16>) -> Vec<Range<usize>> {
        let (mut symbols, mut at, mut previous) = (Vec::new(), 0, None);
        for character in char::decode_utf16(units).map(Result::ok) {
            let end = at + character.map_or(1, char::len_utf16);
            match character {
                Some(valid) => self.push(&mut symbols, valid, at..end, previous == Some('\r')),
                None => symbols.push(Symbol { value: GAP, source: at..end }),
            }
            (at, previous) = (end, character);
        }
        self.find(&symbols)
    }

    #[inline]
    fn push(&self, symbols: &mut Vec<Symbol>, next: char, source: Range<usize>, after_cr: bool) {
        match symbols.last_mut() {
            Some(line_end) if after_cr && next == '\n' => line_end.source.end = source.end,
            _ if next.is_ascii() => symbols.push(Symbol { value: self.folding.fold(next), source }),
            _ => decompose_canonical(next, |part| {
                symbols.push(Symbol { value: self.folding.fold(part), source: source.clone() });
            }),
        }
    }

    fn find(&self, symbols: &[Symbol]) -> Vec<Range<usize>> {
        // `cafe` is not in `café`, though it is in its decomposition.
        let splits_a_character = |at: usize| {
            at > 0 && symbols.get(at).is_some_and(|next| next.source == symbols[at - 1].source)
        };
        self.needle
            .find(symbols)
            .filter(|found| !splits_a_character(found.start) && !splits_a_character(found.end))
            .map(|found| symbols[found.start].source.start..symbols[found.end - 1].source.end)
            .collect()
    }
}

/// Gives one value to all characters that may stand for the same character of the words.
struct Folding {
    ascii: [u32; 0x80],
    others: BTreeMap<char, u32>,
}

impl Folding {
    fn new(characters: &[char], has_space: bool) -> Self {
        let mut folding = Self { ascii: [GAP; 0x80], others: BTreeMap::new() };
        for &character in BTreeSet::from_iter(characters) {
            let class = equivalents(character, has_space);
            let value = u32::from(class[0]);
            for member in class {
                match folding.ascii.get_mut(member as usize) {
                    Some(slot) => *slot = value,
                    None => drop(folding.others.insert(member, value)),
                }
            }
        }
        folding
    }

    fn fold(&self, character: char) -> u32 {
        let value = self.ascii.get(character as usize).or_else(|| self.others.get(&character));
        value.copied().unwrap_or(GAP)
    }
}

/// Every character that counts as this one, itself included, in order.
pub fn equivalents(character: char, words_have_space: bool) -> Vec<char> {
    match character {
        '\n' | '\r' => vec!['\n', '\r'],
        ' ' | '+' if words_have_space => vec![' ', '+'],
        _ => {
            let mut class = ClassUnicode::new([ClassUnicodeRange::new(character, character)]);
            class.case_fold_simple();
            class.iter().flat_map(|range| range.start()..=range.end()).collect()
        }
    }
}
