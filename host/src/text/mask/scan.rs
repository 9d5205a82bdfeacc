//! One pass over the text for the keywords of all shapes, then a closer look at each hit.
//!
//! The pass is linear because a matcher either refuses after a bounded look or claims what it read,
//! and hits within a claim are skipped. No matcher uses a regex: compiling one takes a good part of
//! a hook's time.

use std::cmp::Reverse;

use super::bytes::{head, run};
use super::shapes::Shape;
use super::{Secret, colours, keywords, known};

/// Every credential at its full length, sorted and not overlapping.
pub fn scan(text: &[u8]) -> Vec<Secret> {
    coloured(text, |text| shapes(text, |_| true))
}

/// Likewise, with the known secrets.
pub fn with_known(text: &[u8]) -> Vec<Secret> {
    coloured(text, |text| [shapes(text, |_| true), known::find(text)].concat())
}

pub fn with_kept_out(text: &[u8]) -> Vec<Secret> {
    coloured(text, |text| {
        let kept_out = known::find(text).into_iter().filter(|found| found.shape == known::KEPT_OUT);
        shapes(text, |_| true).into_iter().chain(kept_out).collect()
    })
}

/// What `find` finds once the colour codes are out of the way, sorted and not overlapping.
pub fn coloured(text: &[u8], find: impl Fn(&[u8]) -> Vec<Secret>) -> Vec<Secret> {
    let Some((plain, offsets)) = colours::without(text) else { return merge(find(text)) };
    let located = |Secret { shape, mut range }| {
        let start = offsets.original(range.start);
        Some(Secret { shape, range: start..offsets.original(range.next_back()?) + 1 })
    };
    merge(find(&plain)).into_iter().filter_map(located).collect()
}

pub fn shapes(text: &[u8], is_wanted: impl Fn(&Shape) -> bool) -> Vec<Secret> {
    let mut found = Vec::new();
    let mut claimed = 0..0;
    for (shape, keyword, at) in keywords::find(text) {
        // A hit at the very start of a claim may tell whose key it is.
        if (claimed.start < at.start && at.end <= claimed.end) || !is_wanted(shape) {
            continue;
        }
        shape.find(text, keyword, at, &mut |mut range| {
            // A matcher's bounded look can stop inside a character.
            range.end += run(head(&text[range.end..], 3), |b| b & 0xC0 == 0x80);
            if range.end > claimed.end {
                claimed = range.clone();
            }
            found.push(Secret { shape: shape.name, range });
        });
    }
    found
}

/// Of matches that start together the last names the whole: its keyword lay in the value, or was
/// the longer prefix.
fn merge(mut found: Vec<Secret>) -> Vec<Secret> {
    found.sort_by_key(|secret| Reverse(secret.range.start));
    found.reverse();
    found.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
        }
        overlaps
    });
    found
}
