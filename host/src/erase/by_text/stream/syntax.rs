//! Tells JSON, other text and binary data apart.

use std::io::{self, Read};

use memchr::memmem;

use crate::text::decode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// One document or JSON Lines. A line that is not JSON is treated as plain text.
    Json,
    Plain,
    Binary,
}

const SAMPLE: usize = 64 * 1024;
/// A header or a trailer lies within so many bytes of its end of the data.
const EDGE: u64 = 16;
/// A number has fewer NULs in a row than this, and the hole that a crash leaves has more.
const HOLE: u64 = 8;

/// Binary formats whose first bytes can pass for text.
const MAGIC: &[&[u8]] =
    &[b"%PDF-", b"PK\x03\x04", b"SQLite format 3\0", b"!<arch>\n", b"bplist0", b"\x7fELF"];

/// Of a whole value, or of a stream as far as its first bytes tell.
pub fn syntax(bytes: &[u8]) -> Syntax {
    let head = &bytes[..bytes.len().min(SAMPLE)];
    if MAGIC.iter().any(|magic| head.starts_with(magic)) {
        Syntax::Binary
    } else if is_utf16_text(head) {
        Syntax::Plain
    } else if !Framing::of(bytes).is_ok_and(|framing| framing.is_text()) {
        Syntax::Binary
    } else if is_json(head) {
        Syntax::Json
    } else {
        Syntax::Plain
    }
}

impl Syntax {
    /// Checks what the first bytes said against all of the stream.
    pub fn confirmed(self, mut input: impl Read) -> io::Result<Self> {
        let mut head = Vec::new();
        input.by_ref().take(4096).read_to_end(&mut head)?;
        let stands = self == Self::Binary
            || is_utf16_text(&head)
            || Framing::of(head.chain(input))?.is_text();
        Ok(if stands { self } else { Self::Binary })
    }
}

/// A control character that text seldom has. RS stands between the values of a JSON sequence.
fn is_odd(byte: u8) -> bool {
    matches!(byte, 1..=6 | 0x10..=0x1a | 0x1c | 0x1d | 0x1f)
}

/// Many binary formats begin as unmarked UTF-16 does, so there the rest must decode cleanly too,
/// but for its end, which a crash or the sample may have cut.
fn is_utf16_text(head: &[u8]) -> bool {
    let Some(encoding) = decode::utf16(head) else { return false };
    let is_damage = |c: char| matches!(c, '\0' | char::REPLACEMENT_CHARACTER);
    let is_marked = !head[..2].contains(&0);
    is_marked || {
        let (text, _) = encoding.decode_without_bom_handling(head);
        let mut rest = text.trim_end_matches(is_damage).chars().rev().skip(2);
        !rest.any(|c| is_damage(c) || u8::try_from(c).is_ok_and(is_odd))
    }
}

/// The bytes that may be lengths, tags or checksums between pieces of text.
#[derive(Default)]
struct Framing {
    length: u64,
    odd: u64,
    /// Bytes that are not UTF-8, and no letter in Latin-1 either.
    stray: u64,
    /// Runs of NUL that are too short for a hole.
    numbers: u64,
    holes: u64,
    /// The run of NULs at the end so far.
    nuls: u64,
    has_header: bool,
    /// Where the data would have to end for its last odd or stray byte to be in a trailer.
    trailer_reach: u64,
    has_colours: bool,
}

impl Framing {
    fn of(mut input: impl Read) -> io::Result<Self> {
        let (mut framing, mut chunk) = (Self::default(), Vec::new());
        while input.by_ref().take(SAMPLE as u64).read_to_end(&mut chunk)? > 0 {
            // The start of a character waits for its rest.
            let tail = &chunk[chunk.len().saturating_sub(3)..];
            let whole = chunk.len()
                - tail.iter().rposition(|&byte| byte >= 0xc0).map_or(0, |at| tail.len() - at);
            framing.read(&chunk[..whole]);
            chunk.drain(..whole);
        }
        framing.read(&chunk);
        Ok(framing)
    }

    fn read(&mut self, bytes: &[u8]) {
        // Without an early exit, this is vectorised.
        let has_controls = bytes
            .iter()
            .fold(false, |any, &byte| any | (byte < b'\t') | (b'\r' < byte) & (byte < b' '));
        if !has_controls && self.nuls == 0 && decode::valid_utf8(bytes) == bytes.len() {
            self.length += bytes.len() as u64;
            return;
        }
        self.has_colours = self.has_colours || memmem::find(bytes, b"\x1b[").is_some();
        for chunk in bytes.utf8_chunks() {
            chunk.valid().bytes().for_each(|byte| self.step(byte, false));
            let is_stray = matches!(chunk.invalid(), [0x80..0xc0]);
            chunk.invalid().iter().for_each(|&byte| self.step(byte, is_stray));
        }
    }

    fn step(&mut self, byte: u8, is_stray: bool) {
        if byte == 0 {
            self.nuls += 1;
        } else if self.nuls > 0 {
            let is_number = self.nuls < HOLE;
            self.has_header |= is_number && self.length - self.nuls < EDGE;
            *(if is_number { &mut self.numbers } else { &mut self.holes }) += 1;
            self.nuls = 0;
        }
        if is_stray || is_odd(byte) {
            // Older encodings have a few such bytes as punctuation, so they count for less.
            let edge = if is_stray { EDGE / 4 } else { EDGE };
            self.has_header |= self.length < edge;
            self.trailer_reach = self.trailer_reach.max(self.length + edge);
            *(if is_stray { &mut self.stray } else { &mut self.odd }) += 1;
        }
        self.length += 1;
    }

    fn is_text(&self) -> bool {
        let has_trailer = self.trailer_reach >= self.length && self.odd + self.stray > 0;
        // A terminal's log has what was typed, and the marks around a prompt.
        let is_terminal_log = self.has_colours && self.stray == 0 && self.numbers == 0;
        let has_records = self.numbers > 4 || self.numbers > 0 && self.odd + self.stray > 0;
        self.holes <= 4 + self.length / SAMPLE as u64
            && match is_terminal_log {
                true => self.odd * 10 <= self.length,
                false => {
                    !self.has_header
                        && !has_trailer
                        && !has_records
                        && self.odd * 1000 <= self.length
                }
            }
    }
}

fn is_json(head: &[u8]) -> bool {
    let head = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head);
    let first = head.iter().find(|&&byte| byte != 0 && !byte.is_ascii_whitespace());
    matches!(first, Some(b'{' | b'[' | b'"')) || memmem::find(head, b"\n{\"").is_some()
}
