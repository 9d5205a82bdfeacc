//! What stands in a file in place of forgotten words, at the same length.

/// The text of the block that replaces signed reasoning. It may not be blank, and it is too
/// short to hold any words that can be forgotten.
pub const DROPPED_REASONING: &str = "[-]";

pub const FILLER_MARK: &str = "[forgotten]";

/// The usual filler for text.
pub fn filler(length: usize) -> Vec<u8> {
    let mut bytes = Vec::from(if length >= FILLER_MARK.len() { FILLER_MARK } else { "" });
    bytes.resize(length, b'_');
    bytes
}

/// Whether a text has nothing but filler, dropped reasoning and white space.
pub fn is_filler(text: &str) -> bool {
    let is_padding = |part: &str| part.bytes().all(|byte| byte == b'_');
    let mut words = text.split_whitespace();
    words.all(|word| word == DROPPED_REASONING || word.split(FILLER_MARK).all(is_padding))
}
