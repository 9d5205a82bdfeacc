//! Lists of ranges.

use std::ops::Range;

/// Sorted, with those that touch made one.
pub fn merged(ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    bridged(ranges, |_| false)
}

/// Likewise, and also those that only such a gap parts.
pub fn bridged(
    mut ranges: Vec<Range<usize>>,
    is_bridged: impl Fn(Range<usize>) -> bool,
) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let joins = next.start <= kept.end || is_bridged(kept.end..next.start);
        kept.end = if joins { kept.end.max(next.end) } else { kept.end };
        joins
    });
    ranges
}

/// Whether `range` overlaps any of `ranges`, which are sorted and apart.
pub fn meets(ranges: &[Range<usize>], range: &Range<usize>) -> bool {
    let next = ranges.partition_point(|other| other.end <= range.start);
    ranges.get(next).is_some_and(|other| other.start < range.end)
}
