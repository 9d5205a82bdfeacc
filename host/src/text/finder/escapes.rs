//! Takes JSON escapes and percent-encoding off a text, one layer at a time.
//!
//! Every layer is searched, not only the last, since the words may themselves look escaped.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::ops::Range;

use memchr::memchr;

const JSON_DEPTH: u8 = 8;
const PERCENT_DEPTH: u8 = 2;

/// A surrogate pair in the deepest JSON, where each level has doubled the backslashes. Only an
/// encoder that spells backslashes out (`\u005c`, `%5C`) at such a depth could need more.
pub const WIDEST_CHARACTER: usize = 2 * ((1 << (JSON_DEPTH - 1)) + "uXXXX".len());

/// The letter after the backslash, and the byte that the two stand for.
pub const SHORT_ESCAPES: [(u8, u8); 8] = [
    (b'"', b'"'),
    (b'\\', b'\\'),
    (b'/', b'/'),
    (b'b', 0x08),
    (b'f', 0x0c),
    (b'n', b'\n'),
    (b'r', b'\r'),
    (b't', b'\t'),
];

/// Finds the words in a text as it stands.
pub type Search<'a> = &'a dyn Fn(&[u8]) -> Vec<Range<usize>>;

/// Whether the byte can stand in an escape without being the letter of a short one.
pub fn is_syntax(byte: u8) -> bool {
    byte.is_ascii_hexdigit() || matches!(byte, b'\\' | b'%' | b'u')
}

/// The number written by the first `digits` bytes.
pub fn hex(bytes: &[u8], digits: usize) -> Option<u16> {
    bytes
        .get(..digits)?
        .iter()
        .try_fold(0, |number, &byte| Some(number << 4 | char::from(byte).to_digit(16)? as u16))
}

/// What `search` finds in any layer, as ranges of `bytes`, sorted and with none inside another.
pub fn search_layers(bytes: &[u8], search: Search) -> Vec<Range<usize>> {
    Descent { search, seen: HashSet::new() }.visit(bytes, JSON_DEPTH, PERCENT_DEPTH)
}

struct Descent<'a> {
    search: Search<'a>,
    /// Hashes of layers: most orders of decoding lead to the same text.
    seen: HashSet<u64>,
}

impl Descent<'_> {
    fn visit(&mut self, bytes: &[u8], json: u8, percent: u8) -> Vec<Range<usize>> {
        let mut found = (self.search)(bytes);
        if let Some(json) = json.checked_sub(1)
            && let Some(layer) = Layer::decode(bytes, b'\\', json_escape)
        {
            found.extend(self.enter(&layer, json, percent));
        }
        if let Some(percent) = percent.checked_sub(1)
            && let Some(layer) = Layer::decode(bytes, b'%', percent_escape)
        {
            // In `%5C\"` the two backslashes belong to different levels and must not pair up.
            let abuts = |&(end, source): &(usize, usize)| {
                layer.bytes[end - 1] == b'\\' && bytes.get(source) == Some(&b'\\')
            };
            let json = if layer.ends.iter().any(abuts) { 0 } else { json };
            found.extend(self.enter(&layer, json, percent));
        }
        // Words that end in a backslash also match the first half of its escape.
        found.sort_by(|a, b| a.start.cmp(&b.start).then(b.end.cmp(&a.end)));
        found.dedup_by(|next, kept| next.end <= kept.end);
        found
    }

    fn enter(&mut self, layer: &Layer, json: u8, percent: u8) -> Vec<Range<usize>> {
        if percent < PERCENT_DEPTH {
            let hash = self.seen.hasher().hash_one((&layer.bytes, json, percent));
            if !self.seen.insert(hash) {
                return Vec::new();
            }
        }
        let found = self.visit(&layer.bytes, json, percent);
        found.into_iter().map(|range| layer.source(range.start)..layer.source(range.end)).collect()
    }
}

/// A text with one level of escapes decoded.
#[derive(Default)]
struct Layer {
    bytes: Vec<u8>,
    /// Where each escape ends, here and in the source.
    ends: Vec<(usize, usize)>,
}

impl Layer {
    /// `None` if there is no escape. `escape` appends what one stands for, and gives its length.
    fn decode(
        source: &[u8],
        mark: u8,
        escape: impl Fn(&[u8], &mut Vec<u8>) -> Option<usize>,
    ) -> Option<Self> {
        let mut layer = Self::default();
        let mut at = 0;
        while let Some(plain) = memchr(mark, &source[at..]) {
            layer.bytes.reserve(source.len() - at);
            layer.bytes.extend_from_slice(&source[at..at + plain]);
            at += plain;
            if let Some(length) = escape(&source[at..], &mut layer.bytes) {
                at += length;
                layer.ends.push((layer.bytes.len(), at));
            } else {
                layer.bytes.push(mark);
                at += 1;
            }
        }
        (!layer.ends.is_empty()).then(|| {
            layer.bytes.extend_from_slice(&source[at..]);
            layer
        })
    }

    /// Where a boundary between two characters lies in the source.
    fn source(&self, at: usize) -> usize {
        let passed = self.ends.partition_point(|&(end, _)| end <= at);
        self.ends[..passed].last().map_or(at, |&(end, source)| source + (at - end))
    }
}

fn json_escape(bytes: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    let letter = *bytes.get(1)?;
    if letter != b'u' {
        out.push(SHORT_ESCAPES.iter().find(|(short, _)| *short == letter)?.1);
        return Some(2);
    }
    let units = bytes.chunks(6).map_while(|escape| hex(escape.strip_prefix(b"\\u")?, 4));
    let character = char::decode_utf16(units).next()?.ok()?;
    out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
    Some(6 * character.len_utf16())
}

fn percent_escape(bytes: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    out.push(hex(&bytes[1..], 2)? as u8);
    Some(3)
}
