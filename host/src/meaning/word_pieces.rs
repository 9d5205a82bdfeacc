//! The model's tokenizer: BERT's uncased word pieces.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::text::mask;

const UNKNOWN: i32 = 100;
const START: i32 = 101;
const END: i32 = 102;
/// The model was trained on texts of this length.
const MOST_PIECES: usize = 126;
const LONGEST_WORD: usize = 100;
/// No more of a text can become pieces.
pub const MOST_BYTES: usize = 2000;

pub struct WordPieces(HashMap<Box<str>, i32>);

impl WordPieces {
    pub fn new(vocabulary: &str) -> Self {
        let mut pieces = HashMap::with_capacity(1 << 15);
        pieces.extend(vocabulary.lines().map(Box::from).zip(0..));
        Self(pieces)
    }

    /// Masks and cut markers are no words, here as in the index.
    pub fn encode(&self, text: &str) -> Vec<i32> {
        let (text, mut spaced, mut from) =
            (&text[..text.floor_char_boundary(MOST_BYTES)], String::new(), 0);
        for marker in mask::markers(text).chain(std::iter::once(text.len()..text.len())) {
            for c in text[from..marker.start].nfd().flat_map(char::to_lowercase) {
                match c {
                    _ if is_combining_mark(c) || c.is_control() && !c.is_whitespace() => {}
                    '\u{3400}'..='\u{9FFF}' => spaced.extend([' ', c, ' ']),
                    _ if c.is_alphanumeric() => spaced.push(c),
                    _ => spaced.extend([' ', c, ' ']),
                }
            }
            spaced.push(' ');
            from = marker.end;
        }
        let pieces =
            spaced.split_whitespace().flat_map(|word| self.split(word).unwrap_or(vec![UNKNOWN]));
        [START].into_iter().chain(pieces.take(MOST_PIECES)).chain([END]).collect()
    }

    /// Each piece is the longest that fits.
    fn split(&self, word: &str) -> Option<Vec<i32>> {
        let (mut pieces, mut rest) =
            (Vec::new(), Some(word).filter(|_| word.len() <= LONGEST_WORD)?);
        while !rest.is_empty() {
            let mark = if pieces.is_empty() { "" } else { "##" };
            let marked = format!("{mark}{rest}");
            let mut ends = (1..=rest.len()).rev();
            let (end, id) =
                ends.find_map(|end| Some((end, self.0.get(marked.get(..mark.len() + end)?)?)))?;
            pieces.push(*id);
            rest = &rest[end..];
        }
        Some(pieces)
    }
}

#[test]
fn words_are_folded_and_split_into_the_longest_pieces() {
    let pieces = WordPieces::new("cafe\ncaf\n##s\n!\n");
    assert_eq!(pieces.encode("Cafés! [forgotten] tea"), [START, 0, 2, 3, UNKNOWN, END]);
    assert_eq!(pieces.encode(&"! ".repeat(500)).len(), MOST_PIECES + 2);
}
