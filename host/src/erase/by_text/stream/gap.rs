//! Reads the bytes between two hits, and skips the lines of JSON Lines that have nothing to tell.

use std::ops::Range;

use memchr::{memchr, memrchr};

use super::ledger::Ledger;
use super::lexer::Lexer;
use super::reasoning::find_seal;

/// `bytes` hold the start of no hit, and begin at `offset` in the stream.
pub fn read(bytes: &[u8], offset: u64, lexer: &mut Lexer, ledger: &mut Ledger) {
    let lex = |range: Range<usize>, lexer: &mut Lexer, ledger: &mut Ledger| {
        let start = offset + range.start as u64;
        lexer.read(&bytes[range], start, &mut |event| ledger.note(event));
    };
    let mut at = 0;
    while at < bytes.len() {
        let next_line = memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |end| at + end + 1);
        lex(at..next_line, lexer, ledger);
        let (mut from, mut to) = (next_line, bytes.len());
        if lexer.is_between_values() {
            let seal = ledger.wants_reasoning().then(|| find_seal(&bytes[from..])).flatten();
            to = seal.map_or(to, |seal| from + seal);
            from += whole_lines(&bytes[from..to]).unwrap_or(0);
        }
        lex(from..to, lexer, ledger);
        at = to;
    }
}

/// The last line end, if an object ends there and another begins. No one document has that.
fn whole_lines(bytes: &[u8]) -> Option<usize> {
    memrchr(b'\n', bytes).filter(|&last| {
        bytes[..last].trim_ascii_end().ends_with(b"}") && bytes[last..].starts_with(b"\n{\"")
    })
}
