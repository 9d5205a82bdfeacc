//! Credentials in URLs and in HTTP headers.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::bytes::{
    blanks, contains, ends_at_boundary, ends_with, has_digit, head, is_among, is_base64, is_quote,
    is_url_safe, quote, run, run_back, tail,
};
use super::looks::{is_generated, is_scrambled};
use super::value::{SAMPLE, is_placeholder};
use super::{extent, operator};

const LONGEST_AUTHORITY: usize = 512;
const LONGEST_HEADER: usize = 8192;

const SESSION_WORDS: &[&str] = &["sess", "sid", "auth", "token", "jwt", "login", "remember"];

/// The password of `scheme://user:password@host`.
pub fn url_password(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let well_formed = in_authority(text, keyword.clone());
    let loose = unencoded(text, keyword.end);
    // The loose reading goes to the last `@`, which may be in the path behind a true host.
    match (well_formed, loose) {
        (Some(short), Some(long)) if !is_host(&text[short.end + 1..]) => Some(long),
        (short, long) => short.or(long),
    }
}

fn is_host(text: &[u8]) -> bool {
    let name = head(text, run(head(text, SAMPLE), |b| is_url_safe(b) || b == b'.'));
    name.len() >= 2
        && !name.iter().any(u8::is_ascii_uppercase)
        && text.get(name.len()).is_none_or(|b| *b <= b' ' || b":/?,\"'\\".contains(b))
}

/// People paste a password into a URL as it is, with its slashes and quotes.
fn unencoded(text: &[u8], at: usize) -> Option<Range<usize>> {
    let text = head(text, at + LONGEST_AUTHORITY);
    let colon = at + run(&text[at..], |b| is_url_safe(b) || b == b'.');
    let rest = text[colon..].strip_prefix(b":")?;
    let port = run(rest, |b| b.is_ascii_digit());
    if port >= 2 && rest.get(port).is_none_or(|b| b"/?#,".contains(b)) {
        return None;
    }
    let rest = head(rest, extent::bare(text, colon + 1).len());
    let password = head(rest, memchr::memrchr(b'@', rest)?);
    let is_secret = is_scrambled(password) || (has_digit(password) && !password.ends_with(b"/"));
    (is_secret && !is_placeholder(password) && is_host(&rest[password.len() + 1..]))
        .then_some(colon + 1..colon + 1 + password.len())
}

fn in_authority(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let rest = head(&text[keyword.end..], LONGEST_AUTHORITY);
    let authority = head(rest, run(rest, |b| b > b' ' && !b"/\\\"`".contains(&b)));
    // People leave an `@` in a password unencoded, so the host follows the last one.
    let user_info = head(authority, memchr::memrchr(b'@', authority)?);
    let Some(colon) = memchr::memchr(b':', user_info) else {
        // A token can stand in the user's place.
        return is_generated(user_info).then_some(keyword.end..keyword.end + user_info.len());
    };
    let (user, password) = user_info.split_at(colon + 1);
    let port = run(password, |b| b.is_ascii_digit());
    let is_port = port > 0 && matches!(password.get(port), Some(b'?' | b',' | b'\'' | b')'));
    let is_pattern = user.iter().any(|b| b"[(".contains(b));
    if password.is_empty() || is_port || is_pattern || is_placeholder(password) {
        return None;
    }
    Some(keyword.end + user.len()..keyword.end + user_info.len())
}

pub fn bearer(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let in_token = |b| is_url_safe(b) || is_base64(b) || matches!(b, b'.' | b'~' | b'%' | b'|');
    let rest = &text[keyword.end..];
    let sample = head(rest, run(head(rest, SAMPLE), in_token));
    let is_random = if has_digit(sample) {
        sample.len() >= 10
    } else {
        sample.len() >= 20 && sample.iter().all(u8::is_ascii_alphabetic)
    };
    if !is_random || is_placeholder(sample) || !ends_at_boundary(&text[..keyword.start]) {
        return None;
    }
    let token = head(rest, run(rest, in_token));
    Some(keyword.end..keyword.end + token.len() - run_back(token, |b| b == b'.'))
}

/// The value of an `Authorization` header, with any scheme or none.
pub fn authorization(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let (_, at) = operator::behind(text, keyword.end)?;
    let mut at = at + quote(&text[at..]);
    let scheme = run(head(&text[at..], 24), |b| b.is_ascii_alphabetic() || b == b'-');
    if text.get(at + scheme) == Some(&b' ') {
        if is_among(&text[at..at + scheme], &["bearer", "basic", "token"]) {
            return None;
        }
        at += scheme + 1;
    }
    let sample = &text[extent::bare(head(text, at + SAMPLE), at)];
    (is_generated(sample) && !is_placeholder(sample)).then(|| extent::bare(text, at))
}

/// The values in `Cookie: a=1; b=2` that can stand for a session.
pub fn cookies(text: &[u8], keyword: Range<usize>) -> Vec<Range<usize>> {
    let is_flag = text[..keyword.start].ends_with(b"--") && blanks(&text[keyword.end..]) > 0;
    let mut at = match operator::behind(text, keyword.end) {
        Some((_, at)) => at,
        None if is_flag => keyword.end + 1,
        None if text[keyword.clone()] == *b" -b " => keyword.end,
        None => return Vec::new(),
    };
    let text = head(text, at + LONGEST_HEADER);
    at += quote(&text[at..]);
    let mut found = Vec::new();
    loop {
        let name = head(&text[at..], run(&text[at..], |b| is_url_safe(b) || b == b'.'));
        // A further header is read from its own keyword.
        if text.get(at + name.len()) != Some(&b'=') || ends_with(name, "cookie") {
            return found;
        }
        let start = at + name.len() + 1;
        let in_value = |b| b > b' ' && b < 0x7F && !b";,\\<>()".contains(&b) && !is_quote(b);
        let value = head(&text[start..], run(head(&text[start..], SAMPLE), in_value));
        let is_session = SESSION_WORDS.iter().any(|word| contains(name, word));
        let is_secret = is_generated(value) || (is_session && value.len() >= 8 && has_digit(value));
        let is_secret = is_secret && !is_placeholder(value);
        at = start
            + run(head(&text[start..], if is_secret { usize::MAX } else { 4 * SAMPLE }), in_value);
        found.extend(is_secret.then_some(start..at));
        if text.get(at) != Some(&b';') {
            return found;
        }
        at += 1 + blanks(&text[at + 1..]);
    }
}

/// The signature of a signed URL, which is all that its holder needs.
pub fn signature(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let before = tail(&text[..keyword.start], 32);
    let before = &before[..before.len() - run_back(before, is_url_safe)];
    let is_parameter = matches!(before.last(), Some(b'?' | b'&' | b';'))
        || text[..keyword.start].ends_with(b"\\u0026")
        || (before.ends_with(b"\\") && text[..keyword.start].ends_with(b"-"));
    let in_value = |b| is_url_safe(b) || is_base64(b) || b"%~".contains(&b);
    let rest = &text[keyword.end..];
    (is_parameter && is_generated(head(rest, run(head(rest, SAMPLE), in_value))))
        .then(|| keyword.end..keyword.end + run(rest, in_value))
}

/// "Basic" is an everyday word, so what follows must decode to `user:password`.
pub fn basic(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let len = run(&text[keyword.end..], is_base64);
    is_login(&text[keyword.end..][..len]).then_some(keyword.end..keyword.end + len)
}

/// Whether this is the base64 of `user:password`.
pub fn is_login(encoded: &[u8]) -> bool {
    let unpadded = head(encoded, run(encoded, |b| b != b'='));
    let decoded = STANDARD_NO_PAD.decode(unpadded).ok().and_then(|raw| String::from_utf8(raw).ok());
    encoded.len() >= 8
        && decoded.is_some_and(|login| login.contains(':') && !login.contains(char::is_control))
}
