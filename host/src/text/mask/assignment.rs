//! Values that their name gives away: `DB_PASSWORD=...` in env, shell, YAML, JSON or source code.

use std::ops::Range;

use super::bytes::{
    contains, ends_at_boundary, ends_with, has_digit, head, is_identifier, is_quote, is_url_safe,
    line_end, run, run_back, starts_with, tail, unescaped,
};
use super::value::{self, SAMPLE, digit_groups, is_expression, is_placeholder};
use super::{connection, element};

const LONGEST_NAME: usize = 64;
const LONGEST_GAP: usize = 32;
const BOLD: &[u8] = b"**";

/// The words before "key" that make it a credential, and not the key of a map or a cache.
const KEY_KINDS: &[&str] = &[
    "api",
    "secret",
    "access",
    "private",
    "account",
    "signing",
    "encryption",
    "master",
    "auth",
    "app",
    "license",
    "subscription",
    "role",
];

/// The words before "token" that make it a cursor or a piece of a language.
const HARMLESS_TOKENS: &[&str] = &[
    "page",
    "next",
    "continuation",
    "cancellation",
    "progress",
    "eos",
    "bos",
    "pad",
    "unk",
    "stop",
    "start",
    "end",
    "max",
    "per",
];

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    /// `NAME=value` and `--name value`.
    Tight,
    /// `name = value`.
    Spaced,
    Colon,
}

struct Assignment<'a> {
    name: &'a [u8],
    before_name: &'a [u8],
    operator: Operator,
    /// People choose passwords, so these need not look random.
    is_password: bool,
}

pub fn password(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let may_be_folder = text[keyword.clone()].eq_ignore_ascii_case(b"pwd")
        && !text[..keyword.start].ends_with(b"_");
    let by_name = if may_be_folder { None } else { assigned(text, keyword.clone(), true) };
    by_name.or_else(|| connection::password(text, keyword))
}

pub fn secret(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    assigned(text, keyword, false)
}

pub fn token(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let stem = stem(&text[..keyword.start]);
    let is_harmless = HARMLESS_TOKENS.iter().any(|word| ends_with_word(stem, word));
    (!is_harmless).then(|| secret(text, keyword))?
}

pub fn key(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let stem = stem(&text[..keyword.start]);
    KEY_KINDS.iter().any(|word| ends_with(stem, word)).then(|| secret(text, keyword))?
}

fn stem(before: &[u8]) -> &[u8] {
    match before {
        [stem @ .., b'_' | b'-' | b'.' | b' '] => stem,
        _ => before,
    }
}

/// `page` ends `next_page` and `nextPage`, but `end` does not end `backend`.
fn ends_with_word(name: &[u8], word: &str) -> bool {
    ends_with(name, word) && {
        let (before, last) = name.split_at(name.len() - word.len());
        ends_at_boundary(before) || matches!(last, [b'A'..=b'Z', b'a'..=b'z', ..])
    }
}

fn assigned(text: &[u8], keyword: Range<usize>, is_password: bool) -> Option<Range<usize>> {
    let mut start = keyword.end - run_back(tail(&text[..keyword.end], LONGEST_NAME), is_url_safe);
    if start < keyword.start && text[..start].ends_with(b"\\") {
        start += 1;
    }
    let name = &text[start..keyword.end];
    let with = |operator| Assignment { name, before_name: &text[..start], operator, is_password };
    if let Some(range) = element::text_of(text, keyword.end) {
        let value = head(&text[range.clone()], SAMPLE);
        return with(Operator::Colon).takes_element(value).then_some(range);
    }
    let (operator, at) = operator(text, keyword.end, name.starts_with(b"--"))?;
    let assignment = with(operator);

    if let Some(range) = value::quoted(text, at) {
        return assignment.takes_quoted(head(&text[range.clone()], SAMPLE)).then_some(range);
    }
    // A paste can stop short of the closing quote.
    let at = at + quote(&text[at..]);
    let rest = &text[at..];
    let (sample, after) = rest.split_at(value::bare(head(rest, SAMPLE)));
    assignment.takes_bare(sample, after).then(|| at..at + value::bare(rest))
}

/// The operator behind a name, and where the value begins.
fn operator(text: &[u8], name_end: usize, is_flag: bool) -> Option<(Operator, usize)> {
    let mut at = name_end + quote(&text[name_end..]);
    if at > name_end && text[at..].starts_with(b"]") {
        at += 1;
    }
    if text[at..].strip_prefix(BOLD).is_some_and(|rest| colon(rest).is_some()) {
        at += BOLD.len();
    }
    let gap = blanks(&text[at..]);
    at += gap;
    let (operator, len) = match &text[at..] {
        [b'=', b'=', ..] | [b':', b':', ..] => return None,
        [b':' | b'?', b'=', ..] | [b'=', b'>', ..] => (Operator::Spaced, 2),
        // In `NAME= command` the value is empty.
        [b'=', ..] if gap == 0 => return Some((Operator::Tight, at + 1)),
        [b'=', ..] => (Operator::Spaced, 1),
        rest if let Some(colon) = colon(rest) => match annotation(&rest[colon..]) {
            Some(len) => (Operator::Spaced, colon + len),
            None => (Operator::Colon, colon + emphasis(&rest[colon..])),
        },
        [next, ..] if is_flag && gap > 0 && *next != b'-' => (Operator::Tight, 0),
        _ => return None,
    };
    Some((operator, at + len + blanks(&text[at + len..])))
}

/// The length of a colon at the start. CJK text has a wide one, which JSON may escape.
fn colon(text: &[u8]) -> Option<usize> {
    match unescaped(text)? {
        (b':', 1) => Some(1),
        (b'u', len @ 2..) => starts_with(&text[len..], "ff1a").then_some(len + 4),
        _ => text.starts_with("：".as_bytes()).then_some('：'.len_utf8()),
    }
}

/// The length of the marks that close the Markdown label in `**Password:** value`.
fn emphasis(text: &[u8]) -> usize {
    match text {
        [b'*', b'*', ..] if text.get(2) != Some(&b'*') => 2,
        [b'_', b'_', b' ', ..] => 2,
        [b'*' | b'_', b' ', ..] => 1,
        _ => 0,
    }
}

/// The length of ` &str =` in `KEY: &str = "..."`.
fn annotation(text: &[u8]) -> Option<usize> {
    let gap = blanks(text);
    let len = gap + run(head(&text[gap..], LONGEST_GAP), |b| is_identifier(b) || b == b'&');
    let value = text[len..].strip_prefix(b" = ")?;
    (quote(value) > 0).then_some(len + 2)
}

fn blanks(text: &[u8]) -> usize {
    run(head(text, LONGEST_GAP), |b| b == b' ' || b == b'\t')
}

fn quote(text: &[u8]) -> usize {
    unescaped(text).filter(|&(b, _)| is_quote(b)).map_or(0, |(_, len)| len)
}

impl Assignment<'_> {
    fn takes_quoted(&self, value: &[u8]) -> bool {
        // In `print("password: ", name, "!")` the quotes enclose code.
        let is_between_strings = value.first().is_some_and(|b| b" ,)]}+;".contains(b))
            && !value.iter().all(|&b| is_url_safe(b) || b"+/=".contains(&b));
        if is_between_strings || self.refuses(value) {
            return false;
        }
        if self.is_password {
            return has_digit(value) || !contains(value, "password");
        }
        let is_specific = !self.name.eq_ignore_ascii_case(b"token");
        !value.contains(&b' ')
            && value.len() >= if self.is_variable() { 6 } else { 8 }
            && (has_digit(value) || (is_specific && !self.is_echoed_in(value)))
    }

    /// Components such as `<ForgotPassword>` hold a caption.
    fn takes_element(&self, value: &[u8]) -> bool {
        let is_word =
            matches!(value, [b'A'..=b'Z', rest @ ..] if rest.iter().all(u8::is_ascii_lowercase));
        let is_caption = (value.contains(&b' ') && !has_digit(value))
            || (is_word && !self.name.eq_ignore_ascii_case(b"password"));
        !is_caption && self.takes_quoted(value)
    }

    fn takes_bare(&self, value: &[u8], after: &[u8]) -> bool {
        if self.refuses(value) || is_expression(value) {
            return false;
        }
        let in_list = matches!(after.first(), Some(b',' | b';' | b')'));
        let is_typed = self.operator == Operator::Colon && after.starts_with(b" = ");
        let is_number = in_list && digit_groups(value) == 1 && value[0].is_ascii_digit();
        if is_typed || (is_number && self.operator == Operator::Spaced) {
            return false;
        }
        let in_code = in_list || self.operator == Operator::Spaced;
        if self.is_variable() && self.operator == Operator::Tight && !in_list {
            return self.is_password || value.len() >= 6;
        }
        if value.len() < 6 || !value.is_ascii() && !has_digit(value) {
            return false;
        }
        if !has_digit(value) {
            return !in_code && self.takes_words(value, after);
        }
        if self.is_password {
            return !(in_code
                && value.iter().all(|&b| is_identifier(b))
                && contains(value, "pass"));
        }
        let is_name = value.iter().all(|&b| is_identifier(b) || b == b'&')
            && digit_groups(value) <= 1
            && (in_code || value.first().is_some_and(u8::is_ascii_uppercase));
        value.len() >= 8 && !is_name
    }

    /// Without a digit, only a setting that fills its line is told from prose or a type.
    fn takes_words(&self, value: &[u8], after: &[u8]) -> bool {
        let before = self.before_name.strip_suffix(BOLD).unwrap_or(self.before_name);
        let indent = run_back(tail(before, LONGEST_GAP), |b| b" \t-".contains(&b));
        let before = &before[..before.len() - indent];
        let begins_line = matches!(before, [] | [.., b'\n'] | [.., b'\\', b'n']);
        let ends_line = after.is_empty() || line_end(after).is_some();
        let is_type = value.first().is_some_and(|b| b.is_ascii_uppercase() || *b == b'&')
            && value[1..].iter().all(u8::is_ascii_alphabetic);
        begins_line
            && ends_line
            && (self.is_password || self.is_variable())
            && !is_type
            && !self.is_echoed_in(value)
    }

    fn refuses(&self, value: &[u8]) -> bool {
        value.len() < 4 || is_placeholder(value) || !value.iter().any(|b| !b.is_ascii_punctuation())
    }

    /// Whether the name is spelt like an environment variable.
    fn is_variable(&self) -> bool {
        !self.name.iter().any(u8::is_ascii_lowercase)
    }

    /// As in `password=password` or `ACCESS_TOKEN = "access_token"`.
    fn is_echoed_in(&self, value: &[u8]) -> bool {
        let last_word = |word| ends_with(self.name, word) && ends_with(value, word);
        ["password", "passwd", "secret", "token", "key"].into_iter().any(last_word)
    }
}
