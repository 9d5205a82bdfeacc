//! Bytes that were read out of other bytes, each with the place that it came from.

use std::collections::BTreeMap;
use std::ops::Range;

use super::found::{Form, Match};

#[derive(Default)]
pub struct Decoded {
    pub bytes: Vec<u8>,
    /// Empty for a byte that only parts two stretches.
    pub sources: Vec<Range<usize>>,
    /// By a byte's offset, what stands in the middle of its source and is no part of it.
    holes: BTreeMap<usize, Range<usize>>,
}

impl Decoded {
    pub fn push(&mut self, byte: u8, source: Range<usize>) {
        self.bytes.push(byte);
        self.sources.push(source);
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

    /// Where a match in these bytes stands in the source, which has it in this `form`.
    pub fn locate(&self, found: &Match, form: Form) -> Option<Match> {
        let parts = found.parts().flatten().flat_map(|at| {
            let Range { start, end } = self.sources[at];
            self.holes
                .get(&at)
                .map_or([start..end, 0..0], |hole| [start..hole.start, hole.end..end])
        });
        Some(Match { is_piece: found.is_piece, ..Match::of_parts(parts, form, found.which)? })
    }
}
