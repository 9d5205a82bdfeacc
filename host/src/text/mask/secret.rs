//! A credential that was found, and how long one can be.

use std::ops::Range;

/// No match of [`super::secrets`] is longer, counting the name or URL that gives it away. Chunks of a file
/// that overlap by this much miss nothing.
pub const LONGEST: usize = 16 * 1024;

/// Where a credential stands.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Secret {
    pub shape: &'static str,
    /// The value alone, without `NAME=` or the rest of the URL.
    pub range: Range<usize>,
}
