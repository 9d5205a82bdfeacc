//! What a reply left of given words by shortening a text, joining its lines or putting them behind
//! bars. A search for the words as they were given misses that.

use std::ops::Range;

use memchr::memmem;

use super::entries::{Entry, Owner};
use crate::text::finder::Words;

const ELLIPSIS: &str = "…";
/// The fewest bytes that count beside an ellipsis, which proves that something was cut off there.
const LEAST_AT_ELLIPSIS: usize = 4;
/// Likewise where a page or a JSON reply breaks off with no sign.
const LEAST_AT_BREAK: usize = 8;

/// The ranges of `text` that hold such remnants. None overlaps the words as they were given: a sweep
/// finds those only while they are whole.
pub fn remnants(sought: &[Words], text: &str, entry: &Entry) -> Vec<Range<usize>> {
    let parts = &entry.parts;
    let offsets = parts.iter().flat_map(|part| visible(&text[part.clone()], part.start));
    let offsets: Vec<usize> = offsets.collect();
    let shown: Vec<u8> =
        offsets.iter().map(|&at| text.as_bytes()[at].to_ascii_lowercase()).collect();
    let mut ranges = Vec::new();
    for words in sought.iter().filter(|words| !words.is_ordinary()).map(Words::expose) {
        let secret: Vec<u8> =
            visible(words, 0).map(|at| words.as_bytes()[at].to_ascii_lowercase()).collect();
        for found in places(&secret, &shown, entry) {
            let (start, end) = (offsets[found.start], offsets[found.end - 1] + 1);
            let from = &parts[parts.partition_point(|part| part.end <= start)..];
            let within = from.iter().take_while(|part| part.start < end);
            ranges.extend(within.map(|part| part.start.max(start)..part.end.min(end)));
        }
    }
    ranges.retain(|range| !sought.iter().any(|words| overlaps(text, range, words.expose())));
    ranges
}

/// Whether an occurrence of `words` has a byte in `range`.
fn overlaps(text: &str, range: &Range<usize>, words: &str) -> bool {
    let words = words.trim().as_bytes();
    let Some(reach) = words.len().checked_sub(1) else { return false };
    let around = range.start.saturating_sub(reach)..text.len().min(range.end + reach);
    text.as_bytes()[around].windows(words.len()).any(|run| run.eq_ignore_ascii_case(words))
}

/// The offsets of the bytes that are not white space.
fn visible(text: &str, base: usize) -> impl Iterator<Item = usize> {
    let characters = text.char_indices().filter(|(_, c)| !c.is_whitespace());
    characters.flat_map(move |(at, c)| base + at..base + at + c.len_utf8())
}

/// Both are UTF-8, so a match from either end of one into the other lies on character boundaries.
fn places(secret: &[u8], shown: &[u8], entry: &Entry) -> Vec<Range<usize>> {
    let mut places: Vec<_> =
        memmem::find_iter(shown, secret).map(|at| at..at + secret.len()).collect();
    let mut start = 0;
    for end in memmem::find_iter(shown, ELLIPSIS).chain([shown.len()]) {
        let least = |is_ellipsis, is_break| match (is_ellipsis, is_break) {
            (true, _) => LEAST_AT_ELLIPSIS,
            (_, true) => LEAST_AT_BREAK,
            _ => usize::MAX,
        };
        let before = least(start > 0, entry.owner == Owner::EarlierPage);
        let after = least(end < shown.len(), entry.breaks_off);
        let stretch = &shown[start..end];
        let longest = stretch.len().min(secret.len());
        let tail = (before..=longest).rfind(|&length| secret.ends_with(&stretch[..length]));
        let head = (after..=longest).rfind(|&length| stretch.ends_with(&secret[..length]));
        places.extend(tail.map(|length| start..start + length));
        places.extend(head.map(|length| end - length..end));
        let is_cut = start > 0 || end < shown.len();
        if is_cut && stretch.len() >= LEAST_AT_BREAK && memmem::find(secret, stretch).is_some() {
            places.push(start..end);
        }
        start = end + ELLIPSIS.len();
    }
    places
}
