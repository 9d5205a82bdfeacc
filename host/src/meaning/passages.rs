//! The parts of a text that each get a vector.

use std::ops::Range;

use super::word_pieces::MOST_BYTES;
use crate::model::Author;
use crate::text::directive::sentences;

/// A shorter sentence means little by itself.
const LEAST_WORDS: usize = 3;
/// A sentence that runs on is read in parts of about this size.
const PART_BYTES: usize = 320;
/// A pasted log gets this many at each end.
const MOST_AT_AN_END: usize = 100;

/// The first is the text's beginning, as far as the model reads. A reply has no other. In any other
/// text each sentence follows, so that a remark is found among other things.
pub fn passages(text: &str, author: Author) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    if author != Author::Assistant {
        for sentence in sentences(text).into_iter().filter(|it| is_prose(&text[it.clone()])) {
            let mut start = sentence.start;
            while sentence.end - start > PART_BYTES * 3 / 2 {
                let most = text.floor_char_boundary(start + PART_BYTES);
                let end = text[start..most].rfind(' ').map_or(most, |space| start + space + 1);
                parts.push(start..end);
                start = end;
            }
            parts.push(start..sentence.end);
        }
    }
    if parts.len() > 2 * MOST_AT_AN_END {
        parts.drain(MOST_AT_AN_END..parts.len() - MOST_AT_AN_END);
    }
    parts.retain(|part| part.len() < text.trim().len());
    parts.insert(0, 0..text.floor_char_boundary(MOST_BYTES));
    parts
}

/// Code and logs are found by their words.
fn is_prose(sentence: &str) -> bool {
    let is_word = |word: &&str| {
        let word = word.trim_matches(|c: char| ".,;:!?\"'*".contains(c));
        !word.is_empty() && word.chars().all(|c| c.is_alphabetic() || "'’-".contains(c))
    };
    let words = sentence.split_whitespace().filter(is_word).count();
    let is_unspaced =
        sentence.chars().filter(|c| c.len_utf8() == 3 && c.is_alphabetic()).count() > 5;
    is_unspaced || words >= LEAST_WORDS && 2 * words > sentence.split_whitespace().count()
}

#[test]
fn a_prompts_sentences_are_passages_and_its_code_is_not() {
    let text = "Please fix the build.\nlet x = f(y);\nThe vet said it was time.";
    let of = |text: &'static str, author| {
        Vec::from_iter(passages(text, author).into_iter().map(|at| &text[at]))
    };
    assert_eq!(
        of(text, Author::Owner),
        [text, "Please fix the build.", "The vet said it was time."]
    );
    assert_eq!(of(text, Author::Assistant), [text]);
    assert_eq!(of("Only one sentence here.", Author::Owner).len(), 1);
    assert_eq!(passages(&"word ".repeat(200), Author::Owner).last().unwrap().end, 999);
}
