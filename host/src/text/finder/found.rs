//! Where the words stand, and in which encoding.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Raw, JSON-escaped, percent-encoded, or a mix.
    Text,
    Utf16Le,
    Utf16Be,
    /// The range has every character that carries bits of the words, and any line ends between.
    Base64,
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
}
