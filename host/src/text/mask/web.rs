//! Credentials in URLs and in HTTP headers.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::bytes::{ends_at_boundary, has_digit, head, is_base64, is_url_safe, run, run_back};
use super::value::{SAMPLE, is_placeholder};

const LONGEST_AUTHORITY: usize = 512;

/// The password of `scheme://user:password@host`.
pub fn url_password(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let rest = head(&text[keyword.end..], LONGEST_AUTHORITY);
    let authority = head(rest, run(rest, |b| b > b' ' && !b"/\\\"`".contains(&b)));
    // People leave an `@` in a password unencoded, so the host follows the last one.
    let user_info = head(authority, memchr::memrchr(b'@', authority)?);
    let (user, password) = user_info.split_at(memchr::memchr(b':', user_info)? + 1);
    let port = run(password, |b| b.is_ascii_digit());
    let is_port = port > 0 && matches!(password.get(port), Some(b'?' | b',' | b'\'' | b')'));
    if password.is_empty() || is_port || user.contains(&b'[') || is_placeholder(password) {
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

/// "Basic" is an everyday word, so what follows must decode to `user:password`.
pub fn basic(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let rest = &text[keyword.end..];
    let encoded = head(rest, run(rest, is_base64));
    let unpadded = head(encoded, run(encoded, |b| b != b'='));
    if encoded.len() < 8 {
        return None;
    }
    let decoded = String::from_utf8(STANDARD_NO_PAD.decode(unpadded).ok()?).ok()?;
    (decoded.contains(':') && !decoded.contains(char::is_control))
        .then_some(keyword.end..keyword.end + encoded.len())
}
