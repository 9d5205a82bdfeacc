//! Keys that their issuer marks with a fixed prefix.

use std::ops::Range;

use super::bytes::{
    ends_at_boundary, head, is_base64, is_url_safe, longest_run, run, run_back, tail,
};

/// A body is judged by this many bytes.
const SAMPLE: usize = 64;

#[derive(Clone, Copy)]
pub enum Alphabet {
    /// Capitals and digits.
    Upper,
    Hex,
    Alphanumeric,
    /// Letters, digits, `-` and `_`.
    UrlSafe,
    /// The same, and `.`, `~` and `=`.
    Dotted,
    /// Base64 of either kind.
    Base64,
    /// The path of a URL.
    Path,
}

impl Alphabet {
    fn has(self, b: u8) -> bool {
        match self {
            Self::Upper => b.is_ascii_uppercase() || b.is_ascii_digit(),
            Self::Hex => b.is_ascii_hexdigit(),
            Self::Path => is_url_safe(b) || is_base64(b) || b == b'@',
            Self::Alphanumeric => b.is_ascii_alphanumeric(),
            Self::UrlSafe => is_url_safe(b),
            Self::Dotted => is_url_safe(b) || matches!(b, b'.' | b'~' | b'='),
            Self::Base64 => is_url_safe(b) || is_base64(b),
        }
    }
}

/// What follows a prefix. It has no greatest length: issuers lengthen their keys without notice.
#[derive(Clone, Copy)]
pub struct Body {
    pub alphabet: Alphabet,
    pub shortest: usize,
}

impl Body {
    /// Where the body that begins at `start` ends.
    pub fn end(self, text: &[u8], start: usize) -> Option<usize> {
        let rest = &text[start..];
        let in_alphabet = |b| self.alphabet.has(b);
        let sample = head(rest, run(head(rest, SAMPLE), in_alphabet));
        if sample.len() < self.shortest || is_phrase(sample) {
            return None;
        }
        let body = head(rest, run(rest, in_alphabet));
        Some(start + body.len() - run_back(body, |b| b == b'.'))
    }
}

/// Words with separators, as in an identifier or in `your-key-goes-here`.
fn is_phrase(body: &[u8]) -> bool {
    let one_case =
        !body.iter().any(u8::is_ascii_uppercase) || !body.iter().any(u8::is_ascii_lowercase);
    one_case
        && !body.iter().any(u8::is_ascii_digit)
        && longest_run(body, |b| b.is_ascii_alphabetic()) < 16
}

pub fn prefixed(text: &[u8], prefix: Range<usize>, body: Body) -> Option<Range<usize>> {
    let before = &text[..prefix.start];
    if !ends_at_boundary(before) || (prefix.len() <= 4 && ends_in_blob(before)) {
        return None;
    }
    Some(prefix.start..body.end(text, prefix.end)?)
}

/// A short prefix turns up by chance in megabytes of images and signatures.
fn ends_in_blob(before: &[u8]) -> bool {
    let sample = tail(before, SAMPLE);
    let capitals = sample.iter().filter(|b| b.is_ascii_uppercase()).count();
    capitals >= SAMPLE / 5 && run_back(sample, |b| b != b'=' && Alphabet::Base64.has(b)) == SAMPLE
}

/// Three or more dotted parts, of which the first is encoded JSON.
pub fn jwt(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let (before, rest) = text.split_at(keyword.start);
    let is_joined = matches!(before.last(), Some(b'-' | b'_'));
    if !rest.starts_with(b"eyJ") || !ends_at_boundary(before) {
        return None;
    }
    // A run such as `eyJ-eyJ-` would otherwise be read to its end once for each hit.
    let header = run(if is_joined { head(rest, SAMPLE) } else { rest }, is_url_safe);
    let after_header = rest[header..].strip_prefix(b".")?;
    let payload = run(after_header, is_url_safe);
    if header < 12 || after_header.get(payload) != Some(&b'.') {
        return None;
    }
    let whole = head(rest, run(rest, |b| is_url_safe(b) || b == b'.'));
    Some(keyword.start..keyword.start + whole.len() - run_back(whole, |b| b == b'.'))
}

/// A bot's number, a colon and a body that begins with `AA`.
pub fn telegram(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let digits = run_back(tail(&text[..keyword.start], 16), |b| b.is_ascii_digit());
    if !(8..=12).contains(&digits) || !text[keyword.start..].starts_with(b":AA") {
        return None;
    }
    let body = Body { alphabet: Alphabet::UrlSafe, shortest: 30 };
    Some(keyword.start - digits..body.end(text, keyword.end)?)
}

/// Terraform's mark stands between the token's id and its body.
pub fn terraform(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let id = run_back(tail(&text[..keyword.start], 14), |b| b.is_ascii_alphanumeric());
    let body = Body { alphabet: Alphabet::Dotted, shortest: 40 };
    Some(keyword.start - id..body.end(text, keyword.end)?)
}

/// `pat`, an id, a dot and a hexadecimal body.
pub fn airtable(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let dot = keyword.end + 14;
    let fits = text.get(dot) == Some(&b'.')
        && text[keyword.end..dot].iter().all(u8::is_ascii_alphanumeric);
    let body = Body { alphabet: Alphabet::Hex, shortest: 60 };
    fits.then(|| prefixed(text, keyword.start..dot + 1, body))?
}

/// A hexadecimal body, and the number of a data centre behind it.
pub fn mailchimp(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let centre = run(head(&text[keyword.end..], 3), |b| b.is_ascii_digit());
    let start = keyword.start.checked_sub(32).filter(|_| centre > 0)?;
    (text[start..keyword.start].iter().all(u8::is_ascii_hexdigit)
        && ends_at_boundary(&text[..start]))
    .then_some(start..keyword.end + centre)
}

/// A client secret of Microsoft Entra, whose mark stands behind four random characters.
pub fn entra(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let start = keyword.start.checked_sub(4)?;
    let lead = &text[start..keyword.end];
    let fits = matches!(lead, [.., b'0'..=b'9', b'Q', b'~'])
        && lead.iter().all(|&b| Alphabet::Dotted.has(b));
    let body = Body { alphabet: Alphabet::Dotted, shortest: 31 };
    fits.then(|| prefixed(text, start..keyword.end, body))?
}
