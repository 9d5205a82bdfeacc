//! What stands between a name and its value.

use super::bytes::{
    LONGEST_GAP, blanks, ends_with, has_digit, head, is_among, is_identifier, line_end, quote, run,
    run_back, starts_with, tail, unescaped, words_back,
};
use super::extent;
use super::looks::is_scrambled;
use super::names::Name;
use super::value::SAMPLE;

pub const BOLD: &[u8] = b"**";

/// The commands and directives that take a name and then its value.
const SETTERS: &[&str] = &["env", "set", "setx", "setenv", "-x", "-gx", "-ux", "#define"];

const NAME_LABELS: &[&str] = &["name", "key", "variable"];
const VALUE_LABELS: &[&str] = &["value", "ParameterValue", "default", "body"];

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    /// `NAME=value`.
    Tight,
    /// `name = value`.
    Spaced,
    Colon,
    /// `--name value`.
    Flag,
    /// White space in a statement that is known to give a value, as in `ENV NAME value`.
    Statement,
    /// White space or a call, which prose and code have for other reasons too.
    Beside,
}

/// The operator behind a name, and where the value begins.
pub fn of(text: &[u8], name: &Name) -> Option<(Operator, usize)> {
    let end = name.range.end;
    if text[..name.range.start].ends_with(b"${") {
        return default(text, end);
    }
    (behind(text, end).or_else(|| paired(text, name)))
        .or_else(|| next_cell(text, end))
        .or_else(|| unwritten(text, name))
}

/// The same, for an operator that is written out.
pub fn behind(text: &[u8], name_end: usize) -> Option<(Operator, usize)> {
    let mut at = name_end + quote(&text[name_end..]);
    if at > name_end && text[at..].starts_with(b"]") {
        at += 1;
    }
    if text[at..].strip_prefix(BOLD).is_some_and(|rest| colon(rest).is_some()) {
        at += BOLD.len();
    }
    let gap = blanks(&text[at..]);
    at += gap;
    let is_tight = at == name_end;
    let begins_value = || is_scrambled(&text[extent::bare(head(text, at + SAMPLE), at + 1)]);
    let (operator, len) = match &text[at..] {
        [b'=', b'=' | b'>', ..] if is_tight && begins_value() => {
            return Some((Operator::Tight, at + 1));
        }
        [b'=', b'=', ..] | [b':', b':', ..] => return None,
        [b':' | b'?', b'=', ..] | [b'=', b'>', ..] => (Operator::Spaced, 2),
        // In `NAME= command` the value is empty.
        [b'=', ..] if gap == 0 => return Some((Operator::Tight, at + 1)),
        [b'=', ..] => (Operator::Spaced, 1),
        rest if let Some(colon) = colon(rest) => match annotation(&rest[colon..]) {
            Some(len) => (Operator::Spaced, colon + len),
            None => (Operator::Colon, colon + emphasis(&rest[colon..])),
        },
        _ => return None,
    };
    at += len + blanks(&text[at + len..]);
    Some((operator, at + block_scalar(&text[at..]).unwrap_or(0)))
}

/// The length of YAML's `|` or `>-`, up to the value on the next line.
fn block_scalar(text: &[u8]) -> Option<usize> {
    let mut at = match text {
        [b'|' | b'>', b'-', ..] => 2,
        [b'|' | b'>', ..] => 1,
        _ => return None,
    };
    at += line_end(&text[at..])?;
    at += line_end(&text[at..]).unwrap_or(0);
    Some(at + blanks(&text[at..]))
}

/// The name is itself a value, and a field called `value` follows: Kubernetes, XML, Terraform.
fn paired(text: &[u8], name: &Name) -> Option<(Operator, usize)> {
    let mut at = name.range.end;
    let near = head(text, at + 3 * LONGEST_GAP);
    // Line numbers and the marks of a diff may stand between.
    while let Some((b, len)) = unescaped(&near[at..]) {
        if b.is_ascii_alphabetic() && len == 1 || b"}().;".contains(&b) {
            break;
        }
        at += len;
    }
    let label = VALUE_LABELS.iter().find(|label| starts_with(&text[at..], label))?;
    let end = at + label.len();
    if text[..at].ends_with(b" --") && matches!(text.get(end), Some(b' ' | b'=')) {
        return Some((Operator::Statement, end + 1));
    }
    let before = tail(&text[..name.range.start], LONGEST_GAP);
    let before = &before[..before.len() - run_back(before, |b| b" \"'\\:=".contains(&b))];
    let is_labelled = NAME_LABELS.iter().any(|label| ends_with(before, label));
    behind(text, end).filter(|_| is_labelled).map(|(_, at)| (Operator::Statement, at))
}

/// The shell's `${NAME:-value}`. The other signs behind the colon lead to a message or a switch.
fn default(text: &[u8], name_end: usize) -> Option<(Operator, usize)> {
    matches!(text[name_end..], [b':', b'-' | b'=', ..])
        .then_some((Operator::Statement, name_end + 2))
}

/// The cell behind the name's in a table, of Markdown or of tabs.
fn next_cell(text: &[u8], name_end: usize) -> Option<(Operator, usize)> {
    let at = name_end + blanks(&text[name_end..]);
    let at = match unescaped(&text[at..])? {
        (b'|', 1) if text.get(at + 1) == Some(&b' ') => at + 1,
        (b't', len @ 2..) => at + len,
        _ if text[name_end..at].contains(&b'\t') => at,
        _ => return None,
    };
    Some((Operator::Beside, at + blanks(&text[at..])))
}

fn unwritten(text: &[u8], name: &Name) -> Option<(Operator, usize)> {
    let (before, word) = (&text[..name.range.start], &text[name.range.clone()]);
    let is_flag = word.starts_with(b"--") || (word.starts_with(b"-") && before.ends_with(b" "));
    let closing = quote(&text[name.range.end..]);
    let mut at = name.range.end + closing;
    let mark = text.get(at).copied().filter(|&b| b == if closing > 0 { b',' } else { b'(' });
    at += usize::from(mark.is_some());
    let gap = blanks(&text[at..]);
    at += gap;
    let is_quoted = quote(&text[at..]) > 0;
    let operator = match mark {
        Some(_) if !is_quoted => return None,
        Some(b',') if is_flag => Operator::Beside,
        Some(b',') if !before[..before.len().saturating_sub(closing)].ends_with(b"(") => {
            return None;
        }
        Some(b',') if name.is_variable && word.contains(&b'_') => Operator::Statement,
        Some(_) => Operator::Beside,
        None if gap == 0 || closing > 0 || text.get(at) == Some(&b'-') => return None,
        None if is_flag => Operator::Flag,
        None if is_statement(before, word, is_quoted) => Operator::Statement,
        None if is_quoted || word.contains(&b'_') => Operator::Beside,
        None => return None,
    };
    Some((operator, at))
}

fn is_statement(before: &[u8], name: &[u8], is_quoted: bool) -> bool {
    let mut words = words_back(before);
    let near: [&[u8]; 4] = std::array::from_fn(|_| words.next().unwrap_or_default());
    let is = |at: usize, words: &[&str]| is_among(near[at], words);
    if is_among(name, &["password"]) {
        let is_host = near[0].contains(&b'.') || has_digit(near[0]);
        let is_netrc = (is(1, &["login"]) && (is(2, &["default"]) || is(3, &["machine"])))
            || (is(1, &["machine"]) && is_host);
        let is_sql = is(0, &["with", "encrypted", "login"]) || is(1, &["user", "role"]);
        return is_netrc || (is_sql && is_quoted);
    }
    if is_among(name, &["requirepass"]) {
        return before.is_empty() || before.ends_with(b"\n") || before.ends_with(b"\\n");
    }
    // "Set API_KEY before you start" is a sentence.
    let is_set = is(0, SETTERS) && (!is(0, &["set", "env"]) || near[0] == b"ENV");
    is_set || (is(0, &["set"]) && is(1, &["config", "configure"]))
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
