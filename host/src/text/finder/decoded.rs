//! Bytes that were read out of other bytes, each with the place that it came from.

use std::collections::BTreeMap;
use std::ops::Range;

use super::found::{Form, Match, join_overlapping};

#[derive(Default)]
pub struct Decoded {
    pub bytes: Vec<u8>,
    /// Empty for a byte that only parts two stretches.
    pub sources: Vec<Range<usize>>,
    /// By a byte's offset, what stands in the middle of its source and is no part of it.
    holes: BTreeMap<usize, Range<usize>>,
    mirrors: Vec<Mirror>,
}

/// A part of the source that shows another part again, and has to go with it.
#[derive(Clone)]
pub struct Mirror {
    pub original: Range<usize>,
    pub copy: Range<usize>,
}

impl Decoded {
    /// `mirrors` are in order.
    pub fn mirrored(self, mirrors: &[Mirror]) -> Self {
        Self { mirrors: mirrors.to_vec(), ..self }
    }

    pub fn with_capacity(length: usize) -> Self {
        Self {
            bytes: Vec::with_capacity(length),
            sources: Vec::with_capacity(length),
            ..Self::default()
        }
    }

    pub fn push(&mut self, byte: u8, source: Range<usize>) {
        self.bytes.push(byte);
        self.sources.push(source);
    }

    /// For bytes that cannot be told apart in their source, as when it is compressed.
    pub fn from_one_place(bytes: Vec<u8>, place: Range<usize>) -> Self {
        Self { sources: vec![place; bytes.len()], bytes, ..Self::default() }
    }

    /// For a byte of two digits, which a line end may part.
    pub fn push_parted(&mut self, byte: u8, first: Range<usize>, last: Range<usize>) {
        if first.end < last.start {
            self.holes.insert(self.bytes.len(), first.end..last.start);
        }
        self.push(byte, first.start..last.end);
    }

    pub fn truncate(&mut self, length: usize) {
        self.bytes.truncate(length);
        self.sources.truncate(length);
    }

    /// Where the matches in these bytes stand in the source, which has them in this `form`.
    pub fn locate_all(&self, mut matches: Vec<Match>, form: Form) -> impl Iterator<Item = Match> {
        join_overlapping(&mut matches);
        matches.into_iter().filter_map(move |found| self.locate(&found, form))
    }

    fn locate(&self, found: &Match, form: Form) -> Option<Match> {
        let parts = found.parts().flatten().flat_map(|at| {
            let Range { start, end } = self.sources[at];
            self.holes
                .get(&at)
                .map_or([start..end, 0..0], |hole| [start..hole.start, hole.end..end])
        });
        let mirror = |part: &Range<usize>| {
            let next = self.mirrors.partition_point(|mirror| mirror.original.end <= part.start);
            let mirror = self.mirrors.get(next).filter(|mirror| mirror.original.start < part.end);
            mirror.map_or(0..0, |mirror| mirror.copy.clone())
        };
        let parts = parts.flat_map(|part| [mirror(&part), part]);
        let form = if found.form == Form::Packed { Form::Packed } else { form };
        Some(Match { is_piece: found.is_piece, ..Match::of_parts(parts, form, found.which)? })
    }
}
