//! A text as the characters that are compared: unescaped, in lower case, and without backslashes.

use std::ops::Range;

use crate::text::finder::decoded::Decoded;

const LONGEST_TAG: usize = 120;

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

pub fn symbols(text: &Decoded) -> Vec<Symbol> {
    let mut symbols = characters(text);
    symbols.iter_mut().for_each(|symbol| symbol.value = folded(symbol.value));
    let mut at = 0;
    while at < symbols.len() {
        let length = markup(&symbols[at..]).unwrap_or(0);
        symbols[at..at + length].iter_mut().for_each(|symbol| symbol.class = Class::Markup);
        at += length.max(1);
    }
    symbols
}

/// In their own letter case. A byte that is no UTF-8 is taken for Latin-1, as `\xe9` means it.
pub fn characters(text: &Decoded) -> Vec<Symbol> {
    let (mut symbols, mut at, mut backslash) = (Vec::with_capacity(text.bytes.len()), 0, None);
    for chunk in text.bytes.utf8_chunks() {
        let valid = chunk.valid().chars().map(|value| (value, value.len_utf8()));
        for (value, length) in valid.chain(chunk.invalid().iter().map(|&byte| (byte.into(), 1))) {
            let start = backslash.take().unwrap_or(text.sources[at].start);
            at += length;
            if value == '\\' {
                backslash = Some(start);
            } else {
                let source = start..text.sources[at - 1].end;
                symbols.push(Symbol { value, class: Class::of(value), source });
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

/// The length of the colour code or the tag at the start.
fn markup(symbols: &[Symbol]) -> Option<usize> {
    let value = |at: usize| symbols.get(at).map(|symbol| symbol.value);
    let end = |from: usize, goes_on: fn(char) -> bool| {
        (from..LONGEST_TAG).find(|&at| !value(at).is_some_and(goes_on))
    };
    let is_escaped = symbols[0].source.len() > 1;
    match (symbols[0].value, value(1)?) {
        ('\x1b', '[') | ('e', '[') if symbols[0].value != 'e' || is_escaped => {
            let last = end(2, |c| c.is_ascii_digit() || c == ';' || c == ':')?;
            value(last)?.is_ascii_alphabetic().then_some(last + 1)
        }
        ('<', 'a'..='z' | '/') => {
            let name = end(2, |c| c.is_ascii_alphanumeric())?;
            let last = end(name, |c| !matches!(c, '<' | '>' | '\n'))?;
            let is_tag = matches!(value(name)?, '>' | ' ' | '/') && value(last)? == '>';
            is_tag.then_some(last + 1)
        }
        _ => None,
    }
}
