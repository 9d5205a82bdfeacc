//! Where a value ends. A password may hold any punctuation, so a sign ends it only where what
//! follows reads as the syntax around it.

use std::ops::Range;

use super::bytes::{
    head, is_quote, is_url_safe, line_end, quote, run, run_back, starts_with, tail, unescaped,
};
use super::looks::is_name;
use super::quoting::Quoting;
use super::value::SAMPLE;

const LONGEST_NAME: usize = 32;
const LONGEST_STRING: usize = super::LONGEST;

/// Whether the quote at `at` ends the string that the name stands in, as in `"password: ", name`.
pub fn is_end_of_string(text: &[u8], at: usize) -> bool {
    let Some((mark, len)) = unescaped(&text[at..]).filter(|&(b, _)| is_quote(b)) else {
        return false;
    };
    match &text[at + len..] {
        [b' ', ..] | [b',' | b')' | b'+' | b';', b' ' | b'\n', ..] => true,
        [next, ..] if b",)]}+;.\n".contains(next) => {
            Quoting::after(&text[..at]).is_closed_by(mark, len - 1)
        }
        _ => false,
    }
}

/// The inside of the string that opens at `at`, if it closes on its line.
pub fn string(text: &[u8], at: usize) -> Option<Range<usize>> {
    let opening = unescaped(&text[at..]).filter(|&(b, _)| is_quote(b))?;
    let (text, quoting) = (head(text, at + LONGEST_STRING), Quoting::after(&text[..at]));
    let start = at + opening.1;
    let mut end = start;
    loop {
        let (b, len) = unescaped(&text[end..])?;
        // Before the closing quote, backslashes of the value come in whole escapes.
        if b == opening.0 && len >= opening.1 && (len - opening.1).is_multiple_of(2 * opening.1) {
            return Some(start..end + len - opening.1);
        }
        let ends_line =
            matches!(b, b'\n' | b'\r') || (b"nr".contains(&b) && quoting.is_escape(len - 1));
        if ends_line || (b == b'"' && quoting.is_closed_by(b, len - 1) && opening.0 == b'"') {
            return None;
        }
        if b == b'"' && len == 1 && quoting.is_closed_by(b, 0) && is_syntax(&text[end + 1..]) {
            return None;
        }
        end += len;
    }
}

/// The value that opens with a quote at `at`. It goes on past a quote that no syntax follows, as
/// in `'it'\''s'`, `'it''s'` or a password that nobody escaped.
pub fn quoted(text: &[u8], at: usize) -> Option<Range<usize>> {
    let inside = string(text, at)?;
    let after = inside.end + (inside.start - at);
    if is_syntax(&text[after..]) || text[inside.clone()].contains(&b' ') {
        return Some(inside);
    }
    let quoting = Quoting::after(&text[..at]);
    let len = length(head(&text[after..], 4 * SAMPLE), quoting, false);
    Some(if len == 0 { inside } else { inside.start..after + len })
}

/// The unquoted value at `at`, without the punctuation behind it.
pub fn bare(text: &[u8], at: usize) -> Range<usize> {
    let before = tail(&text[..at], 2 * LONGEST_NAME);
    let name = run_back(before, |b| is_url_safe(b) || b == b'=');
    let in_fields = matches!(before[..before.len() - name], [.., b'?' | b'&' | b';' | b',']);
    let quoting = Quoting::after(&text[..at - run_back(before, |b| is_quote(b) || b == b'\\')]);
    let mut value = head(&text[at..], length(&text[at..], quoting, in_fields));
    let sample = head(value, SAMPLE);
    while let [rest @ .., last] = value {
        let opening = b")]}".iter().position(|b| b == last).map(|at| b"([{"[at]);
        if !b".,;:".contains(last) && opening.is_none_or(|opening| sample.contains(&opening)) {
            break;
        }
        value = rest;
    }
    at..at + value.len()
}

fn length(text: &[u8], quoting: Quoting, in_fields: bool) -> usize {
    let mut at = 0;
    while let Some((b, len)) = unescaped(&text[at..]) {
        let (next, backslashes) = (&text[at + len..], len - 1);
        let ends = match b {
            b' ' if backslashes > 0 => is_blank(next),
            ..=b' ' => true,
            _ if is_quote(b) => quoting.is_closed_by(b, backslashes) || is_syntax(next),
            b'n' | b'r' | b't' if backslashes > 0 => {
                let ends_string = quote(next) > 0 && is_blank(&next[quote(next)..]);
                quoting.is_escape(backslashes)
                    || is_blank(next)
                    || ends_string
                    || is_field(next, false)
            }
            // A control character, or punctuation of CJK text, which puts no space behind a value.
            b'u' if backslashes > 0 => {
                ["000", "001", "300", "ff0", "ff1"].iter().any(|code| starts_with(next, code))
                    || (starts_with(next, "0026") && is_field(&next[4..], in_fields))
            }
            0xE3 => next.starts_with(&[0x80]),
            0xEF => next.starts_with(&[0xBC]),
            b'&' if starts_with(next, "amp;") => is_field(&next[4..], in_fields),
            b'&' | b';' | b',' => is_field(next, in_fields),
            b'<' => next.strip_prefix(b"/").is_some_and(is_closing_tag),
            b']' => ["(/", "(http", "(#", "(."].iter().any(|link| starts_with(next, link)),
            _ => false,
        };
        if ends {
            break;
        }
        at += len;
    }
    at
}

fn is_blank(text: &[u8]) -> bool {
    text.first().is_none_or(|b| *b <= b' ') || line_end(text).is_some()
}

/// `name=` or `name:`. Among other fields any name will do, and elsewhere it must read as one.
fn is_field(text: &[u8], in_fields: bool) -> bool {
    let name = head(text, run(head(text, LONGEST_NAME), is_url_safe));
    let is_assigned = matches!(text.get(name.len()), Some(b'=' | b':'));
    is_assigned && (is_name(name) || (in_fields && !name.is_empty()))
}

fn is_closing_tag(text: &[u8]) -> bool {
    let name = run(head(text, LONGEST_NAME), |b| is_url_safe(b) || b == b':');
    name > 0 && text.get(name) == Some(&b'>')
}

/// Whether this is what code, markup or prose has behind a closing quote.
fn is_syntax(text: &[u8]) -> bool {
    let signs = head(text, run(head(text, LONGEST_NAME), |b| b",;)]}>/.:?!*+&|".contains(&b)));
    let rest = &text[signs.len()..];
    let word = head(rest, run(head(rest, LONGEST_NAME), is_url_safe));
    let quotes = quote(rest);
    match signs {
        _ if is_blank(rest) || !rest[0].is_ascii() || starts_with(rest, "\\u001b") => true,
        _ if rest.strip_prefix(b"</").is_some_and(is_closing_tag) => true,
        [.., b','] if quotes > 0 || b"{[".contains(&rest[0]) => true,
        // The string around this one closes too.
        _ if quotes > 0 => {
            let after = &rest[quotes..];
            is_blank(after)
                || matches!(after, [b',' | b'}' | b']' | b')', next @ ..] if is_blank(next) || quote(next) > 0 || b",}]{".contains(&next[0]))
        }
        [.., b',' | b';' | b'.' | b'&' | b'>' | b'+' | b'|'] => {
            is_name(word) || (signs.ends_with(b",") && is_field(rest, word.len() > 1))
        }
        _ => false,
    }
}
