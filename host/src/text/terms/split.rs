//! The tokenizer. It is part of the store's format: deleting from the index needs exactly the
//! terms that were put in, and anything else leaves words behind without an error.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::text::mask;

/// Raise this with any change to what [`index_terms`] returns.
const REVISION: i64 = 1;

/// A store that was indexed under another number rebuilds its index. The Unicode tables count, as
/// they arrive with the compiler and may make a letter of what was none.
pub fn tokenizer_version() -> i64 {
    let (letters, forms) = (char::UNICODE_VERSION, unicode_normalization::UNICODE_VERSION);
    [letters.0, letters.1, forms.0, forms.1].iter().fold(REVISION, |n, &v| n * 256 + i64::from(v))
}

/// The terms to index, split by spaces. An identifier's parts stand in its place, and its whole
/// form follows the text, so that a phrase matches whatever surrounds it.
pub fn index_terms(text: &str) -> String {
    let mut terms = String::with_capacity(text.len() + 16);
    let mut wholes = String::new();
    for word in words(text) {
        let word = &text[word];
        if push_parts(word, &mut terms) > 1 {
            fold(word, &mut wholes);
            wholes.push(' ');
        }
    }
    terms + &wholes
}

/// The terms of `text` in order, as they stand in the index of any text that contains it.
pub fn phrase(text: &str) -> String {
    let mut terms = String::new();
    for word in words(text) {
        push_parts(&text[word], &mut terms);
    }
    terms.trim_end().to_owned()
}

/// Runs of letters, digits and `_`, and single characters of scripts that use no spaces. Masks and
/// cut markers are not words.
pub(super) fn words(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::with_capacity(text.len() / 5);
    let mut from = 0;
    for marker in mask::markers(text).chain(std::iter::once(text.len()..text.len())) {
        push_words(&text[from..marker.start], from, &mut found);
        from = marker.end;
    }
    found
}

fn push_words(text: &str, offset: usize, found: &mut Vec<Range<usize>>) {
    let mut open: Option<(usize, bool)> = None;
    for (at, c) in text.char_indices() {
        let (letter, alone) = match c {
            _ if c.is_ascii() => (c.is_ascii_alphanumeric() || c == '_', false),
            _ if is_mark(c) => continue,
            _ => (c.is_alphanumeric(), is_unspaced(c)),
        };
        if let Some((start, was_alone)) = open
            && (!letter || alone || was_alone)
        {
            found.push(offset + start..offset + at);
            open = None;
        }
        if letter && open.is_none() {
            open = Some((at, alone));
        }
    }
    found.extend(open.map(|(start, _)| offset + start..offset + text.len()));
}

/// Half-width kana take their voicing marks as separate characters.
fn is_mark(c: char) -> bool {
    is_combining_mark(c) || matches!(c, '\u{FF9E}' | '\u{FF9F}')
}

/// Han, kana, Hangul, Thai, Lao, Myanmar and Khmer.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(u32::from(c),
        0x0E00..=0x0EFF | 0x1000..=0x109F | 0x1780..=0x17FF | 0x3005..=0x3007 | 0x3040..=0x30FF
        | 0x31F0..=0x31FF | 0x3400..=0x9FFF | 0xAC00..=0xD7AF | 0xF900..=0xFAFF | 0xFF66..=0xFF9D
        | 0x20000..=0x323AF)
}

/// Appends the folded parts of `snake_case`, `camelCase` or `HTTPServer`, and counts them.
pub(super) fn push_parts(word: &str, terms: &mut String) -> usize {
    let mut count = 0;
    let mut push = |part: &str| {
        let before = terms.len();
        fold(part, terms);
        if terms.len() > before {
            terms.push(' ');
            count += 1;
        }
    };
    let bytes = word.as_bytes();
    let mut start = 0;
    for (at, &byte) in bytes.iter().enumerate() {
        if byte == b'_' || (byte.is_ascii_uppercase() && starts_part(bytes, start, at)) {
            push(&word[start..at]);
            start = at;
        }
    }
    push(&word[start..]);
    count
}

/// Whether the capital at `at` ends the part that began at `start`. `URLs` and `7Qx` stay whole.
fn starts_part(word: &[u8], start: usize, at: usize) -> bool {
    let lower = |index: usize| word.get(index).is_some_and(u8::is_ascii_lowercase);
    at > start && (lower(at - 1) || (at - start > 1 && lower(at + 1) && lower(at + 2)))
}

/// Appends `word` in lower case, without accents, and with no ASCII but letters and digits.
pub(super) fn fold(word: &str, to: &mut String) {
    if word.is_ascii() {
        let kept = word.bytes().filter(u8::is_ascii_alphanumeric);
        return to.extend(kept.map(|byte| char::from(byte.to_ascii_lowercase())));
    }
    for c in word.nfkd().flat_map(char::to_lowercase) {
        match c {
            '\u{300}'..='\u{36F}' | '\u{FE00}'..='\u{FE0F}' => {}
            'ß' => to.push_str("ss"),
            'æ' => to.push_str("ae"),
            'œ' => to.push_str("oe"),
            'ø' => to.push('o'),
            'ł' => to.push('l'),
            'đ' => to.push('d'),
            'ı' => to.push('i'),
            'ς' => to.push('σ'),
            _ if c.is_ascii() && !c.is_ascii_alphanumeric() => {}
            _ => to.push(c),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A change to any line here is a change of format: raise `REVISION`.
    #[test]
    fn the_terms_are_fixed() {
        for (text, terms) in [
            ("Déjà vu, STRASSE Straße!", "deja vu strasse strasse "),
            ("cafe\u{301} ＡＢＣ", "cafe abc "),
            ("getUserName now", "get user name now getusername "),
            ("MAX_RETRIES HTTPServer", "max retries http server maxretries httpserver "),
            ("URLs plum-7Qx __init__", "urls plum 7qx init "),
            ("搬到nas机房", "搬 到 nas 机 房 "),
            ("a [forgotten] b [masked:jwt] c", "a b c "),
            ("⑴ \"x\"*", "1 x "),
        ] {
            assert_eq!(index_terms(text), terms, "{text}");
        }
    }

    #[test]
    fn wide_and_narrow_kana_fold_alike() {
        assert_eq!(index_terms("ｶﾞｽ"), index_terms("ガス"));
    }
}
