//! Finds the words in UTF-16 of either byte order, at any offset.

use std::ops::Range;

use super::order::Order;
use super::spelling::Spelling;
use super::{Form, Match};

pub fn form(order: Order) -> Form {
    match order {
        Order::Little => Form::Utf16Le,
        Order::Big => Form::Utf16Be,
    }
}

/// Each of the sorted `hits` is the start of a code unit.
pub fn search(
    order: Order,
    spelling: &Spelling,
    bytes: &[u8],
    hits: &[usize],
) -> Vec<Range<usize>> {
    let reach = 4 * spelling.most_characters();
    let mut found = Vec::new();
    for parity in [0, 1] {
        let hits: Vec<usize> = hits.iter().copied().filter(|hit| hit % 2 == parity).collect();
        for near in hits.chunk_by(|hit, next| next - hit <= 2 * reach) {
            let start = near[0].saturating_sub(reach).max(parity);
            let end = bytes.len().min(near[near.len() - 1] + reach);
            let units = bytes[start..end].as_chunks().0.iter().map(|&pair| order.unit(pair));
            let ranges = spelling.in_utf16(units).into_iter();
            found.extend(ranges.map(|range| start + 2 * range.start..start + 2 * range.end));
        }
    }
    found
}

/// Latin text in one byte order also reads as the other order, one byte along. Of such a pair this
/// keeps the match at the even offset. `matches` are sorted by words, then start.
pub fn drop_shifted_twins(matches: &mut Vec<Match>) {
    matches.dedup_by(|next, kept| {
        let forms = [kept.form, next.form];
        let twins = kept.which == next.which
            && kept.range.start + 1 == next.range.start
            && forms.contains(&Form::Utf16Le)
            && forms.contains(&Form::Utf16Be);
        if twins && next.range.start % 2 == 0 {
            std::mem::swap(next, kept);
        }
        twins
    });
}
