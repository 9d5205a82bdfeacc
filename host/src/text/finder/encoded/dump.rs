//! The rows of `xxd`, `hexdump -C` and `od`: an offset, the digits, and perhaps the same as text.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::groups::Group;
use crate::text::finder::decoded::{Decoded, Mirror};

/// Sixteen characters between two bars.
const WIDEST_TEXT: usize = 18;

static ROW: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let (byte, space) = ("[[:xdigit:]]{2}", "[ +]");
    let offset = r"\b(?:(?:0x)?[[:xdigit:]]{4,16}:|0[[:xdigit:]]{5,15})";
    let halves = format!(r"(?:{byte}{space}){{8}}{space}{byte}(?:{space}{byte}\b)*");
    let digits = format!(r"(?:{byte})+(?:{space}(?:{byte})+\b)*");
    let row = format!(r"(?-u){offset}{space}{{1,2}}({halves}|{digits})({space}{{2,}})?");
    Regex::new(&row).ok()
});

struct Row {
    start: usize,
    digits: Range<usize>,
    text: Option<usize>,
}

pub fn may_be_in(bytes: &[u8]) -> bool {
    ROW.as_ref().is_some_and(|row| row.is_match(bytes))
}

/// The digits of all rows, as they stand and as little-endian words, and the text that repeats each row.
pub fn rows(source: &Decoded) -> ([Group; 2], Vec<Mirror>) {
    let (bytes, mut rows, mut start) = (&source.bytes, Vec::new(), 0);
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        let row = ROW.as_ref().and_then(|row| row.captures(line));
        rows.extend(row.and_then(|row| {
            let digits = row.get(1)?;
            let text = row.get(2).map(|spaces| start + spaces.end());
            Some(Row {
                start: start + row.get_match().start(),
                digits: start + digits.start()..start + digits.end(),
                text,
            })
        }));
        start += line.len();
    }
    let in_source =
        |range: Range<usize>| source.sources[range.start].start..source.sources[range.end - 1].end;
    let mirror = |(number, row): (usize, &Row)| {
        // The text can spell an escaped line end, so the next row tells better where it ends.
        let start = row.text?;
        let next = rows.get(number + 1).map_or(usize::MAX, |next: &Row| next.start);
        let text = &bytes[start..next.min(start + WIDEST_TEXT + 1).min(bytes.len())];
        let length = match memchr::memrchr(b'\n', text) {
            Some(length) if next == start + length + 1 => length,
            _ => {
                let digits: Vec<u8> = bytes[row.digits.clone()]
                    .iter()
                    .copied()
                    .filter(u8::is_ascii_hexdigit)
                    .collect();
                let shown = hex::decode(digits).ok()?;
                let is_shown =
                    |byte: &&u8| b".|".contains(byte) || **byte >= b' ' && shown.contains(byte);
                text.iter().take_while(is_shown).count()
            }
        };
        let text = start..start + length;
        (!text.is_empty())
            .then(|| Mirror { original: in_source(row.digits.clone()), copy: in_source(text) })
    };
    let digits = rows.iter().flat_map(|row| row.digits.clone());
    let digits: Group = digits.filter(|&at| bytes[at].is_ascii_hexdigit()).collect();
    let words = digits.chunk_by(|a, b| a + 1 == *b);
    let swapped = words.flat_map(|word| word.rchunks(2).flatten()).copied().collect();
    ([digits, swapped], rows.iter().enumerate().filter_map(mirror).collect())
}
