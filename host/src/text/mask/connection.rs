//! The password of a connection string: `Server=db;Uid=ann;Pwd=...;`.

use std::ops::Range;

use super::bytes::{
    contains, ends_at_boundary, has_digit, head, is_among, is_quote, run, run_back, tail,
};
use super::value::{SAMPLE, is_expression, is_placeholder};

/// How far the other fields are looked for, on either side.
const REACH: usize = 256;

/// `pwd` is as often the working folder, so one of these must stand beside it.
const FIELDS: &[&str] =
    &["server=", "host=", "source=", "database=", "driver=", "dsn=", "uid=", "user id="];

pub fn password(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    if !is_among(&text[keyword.clone()], &["password", "passwd", "pwd"]) {
        return None;
    }
    let rest = head(text[keyword.end..].strip_prefix(b"=")?, REACH);
    let value =
        braced(rest).unwrap_or_else(|| 0..run(rest, |b| in_string(b) && !b"; <".contains(&b)));

    let before = tail(&text[..keyword.start], REACH);
    let before = tail(before, run_back(before, |b| b >= b' ' && !is_quote(b))).trim_ascii_end();
    let after = &rest[value.end + value.start..];
    let after = head(after, run(after, in_string));
    let has_field = |side: &[u8]| FIELDS.iter().any(|field| contains(side, field));
    // A shell's commands are parted by semicolons too, but with a space behind each.
    let leads_fields = matches!(after, [b';', next, ..] if *next != b' ') && has_field(after);
    let is_field = match before.last() {
        Some(b';') => has_field(before) || leads_fields,
        Some(b'.' | b'_' | b'$' | b'>') => false,
        _ => leads_fields && ends_at_boundary(&text[..keyword.start]),
    };
    let start = keyword.end + 1;
    (is_field && is_password(head(&rest[value.clone()], SAMPLE)))
        .then_some(start + value.start..start + value.end)
}

fn in_string(b: u8) -> bool {
    b >= b' ' && b != b'\\' && !is_quote(b)
}

/// ODBC puts braces around a value with punctuation, and so does a template around a name.
fn braced(text: &[u8]) -> Option<Range<usize>> {
    let inside = text.strip_prefix(b"{")?;
    let len = run(inside, |b| in_string(b) && b != b'}');
    let is_value = has_digit(&inside[..len]) || inside[..len].contains(&b';');
    (is_value && inside.get(len) == Some(&b'}')).then_some(1..1 + len)
}

fn is_password(value: &[u8]) -> bool {
    let is_name = !has_digit(value) && (contains(value, "pass") || contains(value, "pwd"));
    value.len() >= 4 && !is_name && !is_placeholder(value) && !is_expression(value)
}
