//! Splits a match into the parts that are judged and overwritten, each where it stands.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use super::chance::could_be_chance;
use crate::text::filler::is_filler;
use crate::text::finder::{Form, Match};

/// What the parts of one match share.
pub struct Whole {
    pub which: usize,
    pub form: Form,
    pub is_piece: bool,
    pub could_be_chance: bool,
    pub is_counted: Cell<bool>,
}

pub struct Part {
    /// In the stream, since a later window may own it.
    pub range: Range<u64>,
    pub whole: Rc<Whole>,
}

/// `bytes` begin at `base` in the stream.
pub fn of(found: &Match, bytes: &[u8], base: u64) -> impl Iterator<Item = Part> {
    let whole = Rc::new(Whole {
        which: found.which,
        form: found.form,
        is_piece: found.is_piece,
        could_be_chance: could_be_chance(found, bytes),
        is_counted: Cell::new(false),
    });
    let mut ranges: Vec<_> = found.parts().collect();
    if found.is_piece && found.form == Form::Text {
        join_quoted_quotes(&mut ranges, bytes);
        ranges.retain(|range| !str::from_utf8(&bytes[range.clone()]).is_ok_and(is_filler));
        for range in &mut ranges {
            *range = trimmed(bytes, range.clone(), b" \t\r\n");
        }
    }
    if found.form == Form::Text {
        spare_outer_quotes(&mut ranges, bytes);
    }
    ranges.into_iter().filter(|range| !range.is_empty()).map(move |range| Part {
        range: base + range.start as u64..base + range.end as u64,
        whole: Rc::clone(&whole),
    })
}

/// A quote in the words is written `''`, `'\''` or the like. Overwriting only one of those
/// characters would end the string that they stand in.
fn join_quoted_quotes(ranges: &mut Vec<Range<usize>>, bytes: &[u8]) {
    let is_quote = |byte: &u8| b"'\"`".contains(byte);
    ranges.retain(|range| !range.is_empty());
    ranges.dedup_by(|next, kept| {
        let joins = bytes[kept.end..next.start].iter().all(|b| is_quote(b) || *b == b'\\')
            && (is_quote(&bytes[kept.end - 1]) || is_quote(&bytes[next.start]));
        if joins {
            kept.end = next.end;
        }
        joins
    });
}

/// A quote at either end of the words may be one of the several that quote it, as in `'it'''`. Taking
/// just that one would leave the string open.
fn spare_outer_quotes(ranges: &mut [Range<usize>], bytes: &[u8]) {
    let last = ranges.len().saturating_sub(1);
    for (number, range) in ranges.iter_mut().enumerate() {
        let inner = trimmed(bytes, range.clone(), br#"'"\"#);
        let (before, after) = (&bytes[..range.start], &bytes[range.end..]);
        let (opening, closing) = (&bytes[range.start..inner.start], &bytes[inner.end..range.end]);
        let has_quote = |edge: &[u8]| !inner.is_empty() && edge.iter().any(|byte| *byte != b'\\');
        // The quote comes again at once, or as the shell has it, behind a backslash or a double quote.
        let is_repeated = |edge: &[u8], beyond: &mut dyn Iterator<Item = &u8>| {
            edge.contains(&b'\'')
                && beyond.take(4).find(|byte| !br#"\""#.contains(byte)) == Some(&b'\'')
        };
        if number == 0
            && has_quote(opening)
            && (before.ends_with(opening) || is_repeated(opening, &mut before.iter().rev()))
        {
            range.start = inner.start;
        }
        if number == last
            && has_quote(closing)
            && (after.starts_with(closing) || is_repeated(closing, &mut after.iter()))
        {
            range.end = inner.end;
        }
    }
}

/// `range` without any of `edges` at either end.
pub fn trimmed(bytes: &[u8], range: Range<usize>, edges: &[u8]) -> Range<usize> {
    let is_edge = |byte: &&u8| edges.contains(byte);
    let start = range.start + bytes[range.clone()].iter().take_while(is_edge).count();
    start..range.end - bytes[start..range.end].iter().rev().take_while(is_edge).count()
}
