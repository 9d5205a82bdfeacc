//! Finding the masks and cut markers that a text already has.

use std::ops::Range;

use super::bytes;
use crate::model::CUT_MARKER;

pub(super) const MASK_OPENING: &str = "[masked:";

const LONGEST_SHAPE_NAME: usize = 40;

/// Where masks and cut markers stand in a stored text, in order.
pub fn markers(text: &str) -> impl Iterator<Item = Range<usize>> {
    markers_in(text.as_bytes())
}

pub(super) fn markers_in(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    memchr::memchr_iter(b'[', text).filter_map(|at| Some(at..at + marker_len(&text[at..])?))
}

/// Goes by a mask's form and not by the table, so that stored text outlives a renamed shape.
fn marker_len(text: &[u8]) -> Option<usize> {
    if text.starts_with(CUT_MARKER.as_bytes()) {
        return Some(CUT_MARKER.len());
    }
    let rest = text.strip_prefix(MASK_OPENING.as_bytes())?;
    let name = bytes::run(bytes::head(rest, LONGEST_SHAPE_NAME), |b| {
        b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'-'
    });
    (name > 0 && rest.get(name) == Some(&b']')).then_some(MASK_OPENING.len() + name + 1)
}
