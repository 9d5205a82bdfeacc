//! Taking a terminal's colour and cursor codes out of a text, raw or as JSON writes them.

use super::bytes::{run, unescaped};
use crate::text::offsets::Offsets;

/// The text without them, and where each of its bytes stood. `None` if it has none.
pub fn without(text: &[u8]) -> Option<(Vec<u8>, Offsets)> {
    memchr::memchr(0x1b, text).or_else(|| memchr::memmem::find(text, br"\u001b"))?;
    let (mut plain, mut offsets, mut copied) =
        (Vec::with_capacity(text.len()), Offsets::default(), 0);
    for at in memchr::memchr2_iter(0x1b, b'\\', text) {
        if let Some(length) = (at >= copied).then(|| code(&text[at..])).flatten() {
            plain.extend_from_slice(&text[copied..at]);
            copied = at + length;
            offsets.note(plain.len(), copied);
        }
    }
    plain.extend_from_slice(&text[copied..]);
    Some((plain, offsets))
}

fn code(text: &[u8]) -> Option<usize> {
    let opening = match unescaped(text)? {
        (0x1b, 1) => 1,
        (b'u', length @ 2..) if text[length..].starts_with(b"001b") => length + 4,
        _ => return None,
    };
    // `tput sgr0` also chooses a character set.
    let rest = text[opening..].strip_prefix(b"[").or(text[opening..].strip_prefix(b"("))?;
    let digits = run(rest, |byte| byte.is_ascii_digit() || b";:?".contains(&byte));
    rest.get(digits)?.is_ascii_alphabetic().then_some(opening + digits + 2)
}
