//! What stands in a file in place of forgotten words, at the same length.

/// The text of the block that replaces signed reasoning. It may not be blank, and it is too
/// short to hold any words that can be forgotten.
pub const DROPPED_REASONING: &str = "[-]";

pub const FILLER_MARK: &str = "[forgotten]";

/// The mark outside JSON strings. It is a plain word to YAML, TOML, XML, CSV and the shell.
pub const BARE_MARK: &str = "_forgotten_";

/// The usual filler for a JSON string.
pub fn filler(length: usize) -> Vec<u8> {
    marked(FILLER_MARK, length)
}

/// Padding, after the mark if that fits.
pub fn marked(mark: &str, length: usize) -> Vec<u8> {
    let mut bytes = Vec::from(if length >= mark.len() { mark } else { "" });
    bytes.resize(length, b'_');
    bytes
}

/// Where the first mark of either kind begins.
pub fn find_mark(bytes: &[u8]) -> Option<usize> {
    let find = |mark: &str| memchr::memmem::find(bytes, mark.as_bytes());
    [FILLER_MARK, BARE_MARK].into_iter().filter_map(find).min()
}

/// Whether a text has nothing but filler, dropped reasoning and white space.
pub fn is_filler(text: &str) -> bool {
    let is_padding = |part: &str| part.bytes().all(|byte| byte == b'_');
    let is_bare = |part: &str| part.split(BARE_MARK).all(is_padding);
    let mut words = text.split_whitespace();
    words.all(|word| word == DROPPED_REASONING || word.split(FILLER_MARK).all(is_bare))
}
