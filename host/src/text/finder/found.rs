//! Where the words stand, and in which encoding.

use std::iter::once;
use std::ops::Range;

use crate::text::ranges::meets;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Raw, JSON-escaped, percent-encoded, or a mix.
    Text,
    Utf16Le,
    Utf16Be,
    /// The range has every character that carries bits of the words, and any line ends between.
    Base64,
    /// Two digits for each byte. What stands between the pairs is noise.
    Hex,
    /// The range is all of a compressed stream in base64 or hex, and no part of it can be changed.
    Packed,
}

/// The finder cannot know whether the bytes are JSON, so a match may begin or end inside what
/// JSON would read as an escape, as `nice` does in `\nice`. Where the words can be read at several
/// depths of escaping, the range is that of the deepest.
#[derive(Clone, Debug)]
pub struct Match {
    pub range: Range<usize>,
    pub form: Form,
    /// The index of the `Words`.
    pub which: usize,
    /// It is only a part of the words, or noise interrupts it.
    pub is_piece: bool,
    /// What stands inside the range and belongs to the text around it, such as a line end, a line's
    /// number or a colour code. In order.
    pub noise: Vec<Range<usize>>,
}

impl Match {
    pub fn whole(range: Range<usize>, form: Form, which: usize) -> Self {
        Self { range, form, which, is_piece: false, noise: Vec::new() }
    }

    /// The parts may overlap, be empty and come in any order.
    pub fn of_parts(
        parts: impl Iterator<Item = Range<usize>>,
        form: Form,
        which: usize,
    ) -> Option<Self> {
        let mut parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
        parts.sort_by_key(|part| part.start);
        let mut found = Self::whole(parts.first()?.clone(), form, which);
        for part in parts {
            found.noise.extend(Some(found.range.end..part.start).filter(|gap| !gap.is_empty()));
            found.range.end = found.range.end.max(part.end);
        }
        Some(found)
    }

    /// Whether overwriting this match would leave nothing of `other`.
    pub fn covers(&self, other: &Self) -> bool {
        self.range.start <= other.range.start
            && other.range.end <= self.range.end
            && !other.parts().any(|part| meets(&self.noise, &part))
    }

    /// The range without its noise. Overwriting only these keeps the lines and the syntax between.
    pub fn parts(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = once(self.range.start).chain(self.noise.iter().map(|noise| noise.end));
        let ends = self.noise.iter().map(|noise| noise.start).chain(once(self.range.end));
        starts.zip(ends).map(|(start, end)| start..end)
    }
}

/// Words that overlap themselves become one match, so that no byte is handled again and again.
/// `matches` are sorted by start.
pub fn join_overlapping(matches: &mut Vec<Match>) {
    matches.dedup_by(|next, kept| {
        let is_alike =
            (next.which, next.form, next.is_piece) == (kept.which, kept.form, kept.is_piece);
        let overlaps = is_alike
            && next.noise.is_empty()
            && kept.noise.is_empty()
            && kept.range.contains(&next.range.start);
        kept.range.end = if overlaps { kept.range.end.max(next.range.end) } else { kept.range.end };
        overlaps
    });
}
