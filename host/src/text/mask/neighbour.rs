//! Credentials that have neither a name nor a prefix, and are known by what stands beside them.

use std::ops::Range;

use super::bytes::{blanks, ends_at_boundary, head, is_url_safe, run, starts_with};
use super::command::is_password;
use super::extent;
use super::looks::is_generated;
use super::token::{self, Alphabet, Body};

/// How far from an AWS key's id its secret is looked for, on either side.
const REACH: usize = 200;
const AWS_SECRET_LEN: usize = 40;

pub fn aws_secret(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let near = head(text, keyword.end + REACH);
    let id = token::prefixed(near, keyword, Body { alphabet: Alphabet::Upper, shortest: 16 })?;
    let in_secret = |b: u8| b.is_ascii_alphanumeric() || b"+/".contains(&b);
    let is_secret = |&at: &usize| {
        let value = head(&text[at..], run(head(&text[at..], AWS_SECRET_LEN + 1), in_secret));
        // A commit's hash is as long, but has one letter case.
        value.len() == AWS_SECRET_LEN
            && ends_at_boundary(&text[..at])
            && !matches!(text[..at].last(), Some(b'+' | b'/' | b'\\'))
            && value.iter().any(u8::is_ascii_uppercase)
            && value.iter().any(u8::is_ascii_lowercase)
            && is_generated(value)
    };
    let before = (id.start.saturating_sub(REACH)..id.start).rev();
    (id.end..near.len()).chain(before).find(is_secret).map(|at| at..at + AWS_SECRET_LEN)
}

/// SQL's `IDENTIFIED BY 'value'`, also with `WITH plugin` between the two words.
pub fn identified_by(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let mut at = keyword.end;
    if starts_with(&text[at..], "with ") {
        at += "with ".len();
        at += run(head(&text[at..], 40), is_url_safe);
        at += blanks(&text[at..]);
    }
    let at = starts_with(&text[at..], "by ").then_some(at + "by ".len())?;
    // Prose says "identified by" too, but in lower case and with no account before it.
    let is_upper = text[keyword.clone()].starts_with(b"IDENT");
    let range = match extent::quoted(text, at) {
        Some(range) if is_upper || text[..keyword.start].ends_with(b"' ") => range,
        None if is_upper => Some(extent::bare(head(text, at + REACH), at))
            .filter(|range| text[range.clone()].iter().any(u8::is_ascii_digit))?,
        _ => return None,
    };
    is_password(&text[range.clone()]).then_some(range)
}

/// The password of `auth=("user", "password")`.
pub fn second_argument(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let text = head(text, keyword.end + REACH);
    let user = extent::string(text, keyword.end)?;
    let comma = user.end + (user.start - keyword.end);
    let at = comma + 1 + blanks(text[comma..].strip_prefix(b",")?);
    extent::quoted(text, at).filter(|range| is_password(&text[range.clone()]))
}

/// The last field of `host:5432:database:user:password`.
pub fn pgpass(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let text = head(text, keyword.end + REACH);
    let mut at = keyword.end;
    for _ in 0..2 {
        let len = run(&text[at..], |b| is_url_safe(b) || b == b'*');
        let is_field = len > 0 && !text[at].is_ascii_digit() && text.get(at + len) == Some(&b':');
        at += is_field.then_some(len + 1)?;
    }
    Some(extent::bare(text, at)).filter(|range| is_password(&text[range.clone()]))
}
