//! Taking a terminal's colour codes out of a text, raw or as JSON writes them.

use super::bytes::{run, unescaped};

/// The text without them, and where each of its bytes stood. `None` if it has none.
pub fn without(text: &[u8]) -> Option<(Vec<u8>, Vec<usize>)> {
    memchr::memchr(0x1b, text).or_else(|| memchr::memmem::find(text, br"\u001b["))?;
    let (mut plain, mut places, mut at) = (Vec::new(), Vec::new(), 0);
    while at < text.len() {
        match code(&text[at..]) {
            Some(length) => at += length,
            None => {
                plain.push(text[at]);
                places.push(at);
                at += 1;
            }
        }
    }
    Some((plain, places))
}

fn code(text: &[u8]) -> Option<usize> {
    let opening = match unescaped(text)? {
        (0x1b, 1) => 1,
        (b'u', length @ 2..) if text[length..].starts_with(b"001b") => length + 4,
        _ => return None,
    };
    let rest = text[opening..].strip_prefix(b"[")?;
    let digits = run(rest, |byte| byte.is_ascii_digit() || byte == b';');
    matches!(rest.get(digits)?, b'm' | b'K').then_some(opening + digits + 2)
}
