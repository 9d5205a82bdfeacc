//! The filter in front of the store: private parts are dropped and credentials are masked.

mod assignment;
mod bytes;
mod certain;
mod colours;
mod command;
mod connection;
mod element;
mod escaped;
mod extent;
mod fingerprint;
#[cfg(test)]
mod fuzz;
mod keywords;
mod known;
mod looks;
mod marker;
mod names;
mod neighbour;
mod operator;
mod part;
mod pem;
mod private;
mod quoting;
mod scan;
mod secret;
mod setting;
mod shapes;
mod spellings;
#[cfg(test)]
mod tests;
mod token;
mod value;
mod web;

use std::borrow::Cow;

pub use certain::{own_masks, without_certain};
pub use escaped::values;
pub use fingerprint::{Fingerprints, Key, fingerprint};
pub use known::{KEPT_OUT, Known, WATCHED, is_kept_out};
pub use looks::{is_ordinary, looks_live};
use marker::MASK_OPENING;
pub use marker::markers;
pub use part::clean_part;
pub use private::strip as without_private;
pub use secret::{LONGEST, Secret};
pub use setting::{Setting, is_public, judge_setting};

/// The part of [`LONGEST`] that is set aside for what stands around a value.
pub const CONTEXT: usize = 1024;

/// A mask changes what stands beside it, which can uncover a further match. Only text built for
/// the purpose does so more than once, and the bound keeps such text linear.
const PASSES: usize = 8;

/// Text that may be stored.
pub struct Clean<'a> {
    pub text: Cow<'a, str>,
    /// How many credentials were replaced.
    pub masked: usize,
}

/// Drops `<private>` parts, then replaces credentials and known secrets by `[masked:<shape>]`. Idempotent.
pub fn clean(text: &str) -> Clean<'_> {
    clean_by(text, scan::with_known)
}

/// For what a project, a session or a file is looked up by. A watched value stays, since it comes
/// and goes with its file, and a weak password may well be the project's name.
pub fn clean_name(name: &str) -> Clean<'_> {
    clean_by(name, scan::with_kept_out)
}

fn clean_by(text: &str, scan: fn(&[u8]) -> Vec<Secret>) -> Clean<'_> {
    let mut text = Cow::Borrowed(text);
    let mut masked = 0;
    for _ in 0..PASSES {
        if let Some(public) = private::strip(&text) {
            text = Cow::Owned(public);
        }
        let found = scan(text.as_bytes());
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

fn replace(text: &str, secrets: &[Secret]) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut kept = 0;
    for Secret { shape, range } in secrets {
        masked.extend([&text[kept..range.start], MASK_OPENING, shape, "]"]);
        kept = range.end;
    }
    masked + &text[kept..]
}
