//! A text as the characters that are compared: unescaped, in lower case, and without backslashes.

use std::ops::Range;

use crate::text::finder::decoded::Decoded;
use crate::text::finder::unescape::COLOUR;

const LONGEST_TAG: usize = 120;
const CUT_EDGE: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// A letter or a digit.
    Letter,
    Sign,
    Space,
    /// Any control character but a tab.
    LineEnd,
    /// Part of a colour code or of a tag.
    Markup,
}

impl Class {
    pub fn of(character: char) -> Self {
        match character {
            '\t' => Self::Space,
            _ if character == char::from(COLOUR) => Self::Markup,
            _ if character.is_control() => Self::LineEnd,
            _ if character.is_whitespace() => Self::Space,
            _ if character.is_alphanumeric() => Self::Letter,
            _ => Self::Sign,
        }
    }
}

#[derive(Clone)]
pub struct Symbol {
    pub value: char,
    pub class: Class,
    pub source: Range<usize>,
}

/// `is_cut` says of each end whether more text follows it unseen. A token then counts as going on.
pub fn symbols(text: &Decoded, is_cut: [bool; 2]) -> Vec<Symbol> {
    let mut symbols = characters(text);
    // A cut can fall inside a character or an escape.
    let unknown = Symbol { value: char::MAX, class: Class::Letter, source: 0..0 };
    let [before, after] = is_cut.map(|is_cut| CUT_EDGE * usize::from(is_cut));
    symbols.iter_mut().take(before).for_each(|symbol| *symbol = unknown.clone());
    symbols.iter_mut().rev().take(after).for_each(|symbol| *symbol = unknown.clone());
    symbols.iter_mut().for_each(|symbol| symbol.value = folded(symbol.value));
    let mut at = 0;
    while at < symbols.len() {
        let length = tag(&symbols[at..]).unwrap_or(0);
        symbols[at..at + length].iter_mut().for_each(|symbol| symbol.class = Class::Markup);
        at += length.max(1);
    }
    symbols
}

/// In their own letter case. A byte that is no UTF-8 is taken for Latin-1, as `\xe9` means it.
pub fn characters(text: &Decoded) -> Vec<Symbol> {
    let (mut symbols, mut at, mut backslash) = (Vec::with_capacity(text.bytes.len()), 0, None);
    for chunk in text.bytes.utf8_chunks() {
        let valid = chunk.valid().chars().map(|value| (value, value.len_utf8(), Class::of(value)));
        let invalid = chunk.invalid().iter().map(|&byte| (byte.into(), 1, Class::Sign));
        for (value, length, class) in valid.chain(invalid) {
            let start = backslash.take().unwrap_or(text.sources[at].start);
            at += length;
            if value == '\\' {
                backslash = Some(start);
            } else {
                let source = start..text.sources[at - 1].end;
                symbols.push(Symbol { value, class, source });
            }
        }
    }
    symbols
}

pub fn folded(character: char) -> char {
    match character.is_ascii() {
        true => character.to_ascii_lowercase(),
        false => character.to_lowercase().next().unwrap_or(character),
    }
}

/// The length of the tag at the start.
fn tag(symbols: &[Symbol]) -> Option<usize> {
    let value = |at: usize| symbols.get(at).map(|symbol| symbol.value);
    let end = |from: usize, goes_on: fn(char) -> bool| {
        (from..LONGEST_TAG).find(|&at| !value(at).is_some_and(goes_on))
    };
    if symbols[0].value != '<' || !matches!(value(1)?, 'a'..='z' | '/') {
        return None;
    }
    let name = end(2, |c| c.is_ascii_alphanumeric())?;
    let last = end(name, |c| !matches!(c, '<' | '>' | '\n'))?;
    (matches!(value(name)?, '>' | ' ' | '/') && value(last)? == '>').then_some(last + 1)
}
