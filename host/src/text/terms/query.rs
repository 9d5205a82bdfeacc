//! Any text as a search: phrases of plain terms, so that nothing typed is read as FTS syntax.

use std::ops::Range;

use super::split::{fold, is_unspaced, phrase, push_parts, words};
use crate::text::mask;

/// A pasted page still searches quickly, by its first phrases.
const MOST_PHRASES: usize = 64;

/// Sorted. Leaving these out ranks questions better and spares the index its longest lists.
const STOP_WORDS: &[&str] = &[
    "a", "about", "after", "all", "also", "am", "an", "and", "any", "are", "as", "at", "be",
    "been", "before", "being", "both", "but", "by", "can", "could", "d", "did", "do", "does",
    "doing", "for", "from", "had", "has", "have", "having", "he", "her", "here", "hers", "him",
    "his", "how", "i", "if", "in", "into", "is", "it", "its", "just", "ll", "m", "me", "my", "of",
    "on", "or", "our", "re", "s", "she", "should", "so", "some", "such", "t", "than", "that",
    "the", "their", "them", "then", "there", "these", "they", "this", "those", "to", "too", "us",
    "ve", "very", "was", "we", "were", "what", "when", "where", "which", "while", "who", "whom",
    "why", "will", "with", "would", "you", "your",
];

pub fn is_stop_word(term: &str) -> bool {
    STOP_WORDS.binary_search(&term).is_ok()
}

/// Matches a text that holds any of its phrases.
pub struct Query {
    phrases: Vec<String>,
    /// Such as `10.0.3.17` and `getUser`, in lower case, each with the number of its words.
    identifiers: Vec<(String, usize)>,
    /// Without the stop words.
    words: usize,
    near_forms: Vec<String>,
}

impl Query {
    pub fn parse(text: &str) -> Self {
        let words = words(text);
        let joined = |left: &Range<usize>, right: &Range<usize>| {
            left.end == right.start
                && [left, right].iter().all(|w| starts_unspaced(&text[w.start..]))
        };
        let identifiers = Vec::from_iter(
            text.split_whitespace()
                .filter(|it| mask::markers(it).next().is_none())
                .filter_map(identifier)
                .take(MOST_PHRASES / 4),
        );
        let mut phrases = Vec::from_iter(identifiers.iter().map(|it| phrase(it)));
        for (index, word) in words.iter().enumerate() {
            if let Some(next) = words.get(index + 1).filter(|next| joined(word, next)) {
                phrases.push(phrase(&text[word.start..next.end]));
            } else if index == 0 || !joined(&words[index - 1], word) {
                let (mut parts, mut whole) = (String::new(), String::new());
                if push_parts(&text[word.clone()], &mut parts) > 1 {
                    phrases.push(parts.trim_end().to_owned());
                }
                fold(&text[word.clone()], &mut whole);
                phrases.push(whole);
            }
        }
        phrases.retain(|phrase| !phrase.is_empty());
        if !phrases.iter().all(|phrase| is_stop_word(phrase)) {
            phrases.retain(|phrase| !is_stop_word(phrase));
        }
        let mut seen = std::collections::HashSet::new();
        phrases.retain(|phrase| seen.len() < MOST_PHRASES && seen.insert(phrase.clone()));
        let telling = |text: &str| {
            let words = super::split::words(text).into_iter();
            words.filter(|word| !is_stop_word(&text[word.clone()].to_lowercase())).count()
        };
        let identifiers =
            identifiers.iter().map(|it| (it.to_ascii_lowercase(), telling(it))).collect();
        let words = telling(text).max(phrases.len().min(1));
        Self { phrases, identifiers, words, near_forms: Vec::new() }
    }

    pub fn words(&self) -> usize {
        self.words
    }

    /// Text that begins so stands for a word that nothing had.
    pub fn add_near_form(&mut self, start: &str) {
        self.near_forms.push(start.to_owned());
    }

    /// The share of its words that are in identifiers which a text in lower case has whole.
    pub fn share_whole_in(&self, lower: &str) -> f64 {
        // `2.4.1` is not in `2.4.1.7`, but it is in `v2.4.1` and at the end of a sentence.
        let goes_on = |mut rest: &mut dyn Iterator<Item = char>| match Iterator::next(&mut rest) {
            Some('.' | '-') => rest.next().is_some_and(char::is_alphanumeric),
            next => next.is_some_and(|c| c.is_alphanumeric() || c == '_'),
        };
        let is_whole = |(name, _): &&(String, usize)| {
            memchr::memmem::find_iter(lower.as_bytes(), name).any(|at| {
                let before = lower[..at].strip_suffix('v').unwrap_or(&lower[..at]);
                let is_member =
                    before.ends_with('.') && !name.starts_with(|c: char| c.is_ascii_digit());
                (is_member || !goes_on(&mut before.chars().rev()))
                    && !goes_on(&mut lower[at + name.len()..].chars())
            })
        };
        let whole: usize = self.identifiers.iter().filter(is_whole).map(|(_, words)| words).sum();
        (whole as f64 / self.words.max(1) as f64).min(1.0)
    }

    /// Each is folded terms and spaces, with no punctuation.
    pub fn phrases(&self) -> &[String] {
        &self.phrases
    }

    /// The words of `text` that look like the query's, for showing a hit. The index has the real
    /// stemmer; a shared beginning is near enough here.
    pub fn matches_in(&self, text: &str) -> Vec<Range<usize>> {
        let terms: Vec<&str> = self.phrases.iter().flat_map(|phrase| phrase.split(' ')).collect();
        let mut found = words(text);
        found.retain(|word| {
            let mut forms = String::new();
            push_parts(&text[word.clone()], &mut forms);
            fold(&text[word.clone()], &mut forms);
            forms.split(' ').any(|form| {
                terms.iter().any(|term| alike(form, term))
                    || self.near_forms.iter().any(|start| form.starts_with(start))
            })
        });
        found
    }
}

/// Several terms with no space between them, without the punctuation around.
fn identifier(word: &str) -> Option<&str> {
    let word = word.trim_matches(|c: char| !c.is_alphanumeric());
    let is_prose = word.contains(|c| matches!(c, '\'' | '’') || is_unspaced(c));
    (!is_prose && phrase(word).contains(' ')).then_some(word)
}

fn starts_unspaced(text: &str) -> bool {
    text.starts_with(is_unspaced)
}

fn alike(a: &str, b: &str) -> bool {
    let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let (short, long) = (a.len().min(b.len()), a.len().max(b.len()));
    a == b || (a.is_ascii() && shared >= 3.max(short.saturating_sub(2)) && long - shared <= 4)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn phrases(text: &str) -> Vec<String> {
        Query::parse(text).phrases
    }

    #[test]
    fn the_stop_list_is_sorted() {
        assert!(STOP_WORDS.is_sorted());
    }

    #[test]
    fn stop_words_go_unless_they_are_all_there_is() {
        assert_eq!(phrases("When do the invoices go out?"), ["invoices", "go", "out"]);
        assert_eq!(phrases("to be or"), ["to", "be", "or"]);
    }

    #[test]
    fn identifiers_and_unspaced_text_become_phrases() {
        assert_eq!(phrases("get_user"), ["get user", "getuser"]);
        assert_eq!(phrases("备份盘 nas 机"), ["备 份", "份 盘", "nas", "机"]);
    }

    #[test]
    fn syntax_does_not_get_through() {
        assert_eq!(
            phrases("\"x\" NEAR(y*) col:^z -"),
            ["near y", "col z", "x", "near", "y", "col", "z"]
        );
        assert!(phrases("[forgotten] *").is_empty());
    }
}
