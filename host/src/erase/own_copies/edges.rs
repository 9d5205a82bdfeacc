//! What a reply left of given words by shortening a text, joining its lines or putting them behind
//! bars. A search for the words as they were given misses that.

use std::ops::Range;

use memchr::memmem;

use crate::text::finder::Words;

const ELLIPSIS: &str = "…";
/// The fewest bytes that count beside an ellipsis, which proves that something was cut off there.
const LEAST_AT_ELLIPSIS: usize = 4;
/// Likewise at either end of a text, where a page or a JSON reply breaks off with no sign.
const LEAST_AT_END: usize = 8;

/// The ranges of `text` that hold such remnants. `parts` are the lines of one stored text.
pub fn remnants(sought: &[Words], text: &str, parts: &[Range<usize>]) -> Vec<Range<usize>> {
    let offsets = parts.iter().flat_map(|part| visible(&text[part.clone()], part.start));
    let offsets: Vec<usize> = offsets.collect();
    let shown: Vec<u8> =
        offsets.iter().map(|&at| text.as_bytes()[at].to_ascii_lowercase()).collect();
    let mut ranges = Vec::new();
    for words in sought.iter().map(Words::expose) {
        let secret: Vec<u8> =
            visible(words, 0).map(|at| words.as_bytes()[at].to_ascii_lowercase()).collect();
        for found in places(&secret, &shown) {
            let found = offsets[found.start]..offsets[found.end - 1] + 1;
            // The sweep has the say over the words as they were given.
            if !text[found.clone()].eq_ignore_ascii_case(words.trim()) {
                let clip =
                    |part: &Range<usize>| part.start.max(found.start)..part.end.min(found.end);
                ranges.extend(parts.iter().map(clip).filter(|range| !range.is_empty()));
            }
        }
    }
    ranges
}

/// The offsets of the bytes that are not white space.
fn visible(text: &str, base: usize) -> impl Iterator<Item = usize> {
    let characters = text.char_indices().filter(|(_, c)| !c.is_whitespace());
    characters.flat_map(move |(at, c)| base + at..base + at + c.len_utf8())
}

/// Both are UTF-8, so a match from either end of one into the other lies on character boundaries.
fn places(secret: &[u8], shown: &[u8]) -> Vec<Range<usize>> {
    let mut places: Vec<_> =
        memmem::find_iter(shown, secret).map(|at| at..at + secret.len()).collect();
    let mut start = 0;
    for end in memmem::find_iter(shown, ELLIPSIS).chain([shown.len()]) {
        let least = |is_cut| if is_cut { LEAST_AT_ELLIPSIS } else { LEAST_AT_END };
        let (before, after) = (least(start > 0), least(end < shown.len()));
        let stretch = &shown[start..end];
        let longest = stretch.len().min(secret.len());
        let tail = (before..=longest).rfind(|&length| secret.ends_with(&stretch[..length]));
        let head = (after..=longest).rfind(|&length| stretch.ends_with(&secret[..length]));
        places.extend(tail.map(|length| start..start + length));
        places.extend(head.map(|length| end - length..end));
        let is_cut = start > 0 || end < shown.len();
        if is_cut && stretch.len() >= LEAST_AT_END && memmem::find(secret, stretch).is_some() {
            places.push(start..end);
        }
        start = end + ELLIPSIS.len();
    }
    places
}
