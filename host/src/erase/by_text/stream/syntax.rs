//! Tells JSON, other text and binary data apart by their first bytes.

use crate::text::decode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// One document or JSON Lines. A line that is not JSON is treated as plain text.
    Json,
    Plain,
    Binary,
}

const SAMPLE: usize = 64 * 1024;

/// Binary formats whose first bytes can pass for text.
const MAGIC: &[&[u8]] =
    &[b"%PDF-", b"PK\x03\x04", b"SQLite format 3\0", b"!<arch>\n", b"bplist0", b"\x7fELF"];

pub fn syntax(head: &[u8]) -> Syntax {
    let head = &head[..head.len().min(SAMPLE)];
    if MAGIC.iter().any(|magic| head.starts_with(magic)) {
        Syntax::Binary
    } else if decode::utf16(head).is_some() && is_utf16_text(head) {
        Syntax::Plain
    } else if !is_text(head) {
        Syntax::Binary
    } else if is_json(head) {
        Syntax::Json
    } else {
        Syntax::Plain
    }
}

/// A control character that not even a terminal's log has.
fn is_odd(byte: u8) -> bool {
    matches!(byte, 1..=6 | 0x10..=0x1a | 0x1c..=0x1f)
}

/// Many binary formats begin as unmarked UTF-16 does, so there the rest must decode cleanly too.
fn is_utf16_text(head: &[u8]) -> bool {
    let is_marked = !head[..2].contains(&0);
    is_marked || decode::text(head).is_ok_and(|text| !text.bytes().any(is_odd))
}

fn is_text(head: &[u8]) -> bool {
    let odd = head.iter().filter(|&&byte| is_odd(byte)).count();
    let is_utf8 = !str::from_utf8(head).is_err_and(|error| error.error_len().is_some());
    // A crash leaves a few runs of NUL, where a binary format has them all over.
    let gaps = head.chunk_by(|a, b| (*a == 0) == (*b == 0)).filter(|run| run[0] == 0).count();
    match (gaps, is_utf8) {
        (0, true) => odd * 10 <= head.len(),
        (0, false) => odd * 200 <= head.len(),
        (1..=4, _) => odd * 1000 <= head.len(),
        _ => false,
    }
}

fn is_json(head: &[u8]) -> bool {
    let head = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head);
    let first = head.iter().find(|&&byte| byte != 0 && !byte.is_ascii_whitespace());
    matches!(first, Some(b'{' | b'[' | b'"')) || memchr::memmem::find(head, b"\n{\"").is_some()
}
