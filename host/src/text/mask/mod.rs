//! The filter in front of the store: private parts are dropped and credentials are masked.

mod assignment;
mod bytes;
mod connection;
mod curl;
mod element;
#[cfg(test)]
mod fuzz;
mod keywords;
mod part;
mod pem;
mod private;
mod scan;
mod shapes;
#[cfg(test)]
mod tests;
mod token;
mod value;
mod web;

use std::borrow::Cow;
use std::ops::Range;

pub use part::clean_part;
pub use private::strip as without_private;

use crate::model::CUT_MARKER;

/// No match of [`secrets`] is longer, counting the name or URL that gives it away. Chunks of a file
/// that overlap by this much miss nothing.
pub const LONGEST: usize = 16 * 1024;

/// The part of [`LONGEST`] that is set aside for what stands around a value.
const CONTEXT: usize = 1024;

const MASK_OPENING: &str = "[masked:";
const LONGEST_SHAPE_NAME: usize = 40;

/// A mask changes what stands beside it, which can uncover a further match. Only text built for
/// the purpose does so more than once, and the bound keeps such text linear.
const PASSES: usize = 8;

/// Text that may be stored.
pub struct Clean<'a> {
    pub text: Cow<'a, str>,
    /// How many credentials were replaced.
    pub masked: usize,
}

/// Where a credential stands.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Secret {
    pub shape: &'static str,
    /// The value alone, without `NAME=` or the rest of the URL.
    pub range: Range<usize>,
}

/// Drops `<private>` parts, then replaces credentials by `[masked:<shape>]`. Idempotent.
pub fn clean(text: &str) -> Clean<'_> {
    let mut text = Cow::Borrowed(text);
    let mut masked = 0;
    for _ in 0..PASSES {
        if let Some(public) = private::strip(&text) {
            text = Cow::Owned(public);
        }
        let found = scan::scan(text.as_bytes());
        if found.is_empty() {
            break;
        }
        masked += found.len();
        text = Cow::Owned(replace(&text, &found));
    }
    Clean { text, masked }
}

/// The credentials in plain text or in raw JSON, sorted and not overlapping.
pub fn secrets(bytes: &[u8]) -> Vec<Secret> {
    let mut found = scan::scan(bytes);
    for Secret { range, .. } in &mut found {
        range.end = range.end.min(range.start + LONGEST - CONTEXT);
    }
    found
}

/// Where masks and cut markers stand in a stored text, in order.
pub fn markers(text: &str) -> impl Iterator<Item = Range<usize>> {
    markers_in(text.as_bytes())
}

fn markers_in(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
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

fn replace(text: &str, secrets: &[Secret]) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut kept = 0;
    for Secret { shape, range } in secrets {
        masked.extend([&text[kept..range.start], MASK_OPENING, shape, "]"]);
        kept = range.end;
    }
    masked + &text[kept..]
}
