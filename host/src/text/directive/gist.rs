//! The meaningful words of a text, for telling whether two texts are about the same thing.

use std::collections::BTreeSet;

use crate::text::terms::{is_stop_word, phrase, stems};

/// How a request begins before it gets to its subject: "forget that I ever told you".
const FRAMING: &[&str] = &[
    "anything",
    "bit",
    "delete",
    "earlier",
    "erase",
    "ever",
    "everything",
    "fact",
    "forget",
    "know",
    "mention",
    "mentioned",
    "part",
    "remember",
    "remove",
    "said",
    "say",
    "saying",
    "stuff",
    "tell",
    "telling",
    "thing",
    "told",
];
/// An agent writes "the user's" where the owner said "my".
const FILLERS: &[&str] = &["owner", "please", "user"];

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Gist(BTreeSet<String>);

impl Gist {
    pub fn of(text: &str) -> Self {
        Self::stemmed(meaningful(&phrase(text)))
    }

    /// What a request is about.
    pub fn of_request(text: &str) -> Self {
        let terms = phrase(text);
        Self::stemmed(meaningful(&terms).skip_while(|term| FRAMING.contains(term)))
    }

    fn stemmed<'a>(terms: impl Iterator<Item = &'a str>) -> Self {
        Self(stems(&terms.collect::<Vec<_>>().join(" ")))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_within(&self, other: &Self) -> bool {
        !self.is_empty() && self.0.is_subset(&other.0)
    }

    /// How many words both have.
    pub fn shared(&self, other: &Self) -> usize {
        self.0.intersection(&other.0).count()
    }

    /// Whether the longer has three in four of the shorter one's words, and all of its numbers.
    /// One shared word is never enough.
    pub fn resembles(&self, other: &Self) -> bool {
        let (short, long) =
            if self.0.len() <= other.0.len() { (self, other) } else { (other, self) };
        let shared = self.shared(other);
        shared >= 2
            && shared * 4 >= short.0.len() * 3
            && short.numbers().all(|n| long.0.contains(n))
    }

    /// Whether each has three in four of the other's words, and its numbers.
    pub fn restates(&self, other: &Self) -> bool {
        self.shared(other) * 4 >= self.0.len().max(other.0.len()) * 3
            && self.numbers().eq(other.numbers())
    }

    /// Whether `other` has half of these words, or one of the numbers.
    pub fn shows_in(&self, other: &Self) -> bool {
        let shared = self.shared(other);
        shared > 0 && shared * 2 >= self.0.len() || self.numbers().any(|n| other.0.contains(n))
    }

    fn numbers(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|term| term.contains(char::is_numeric))
    }
}

fn meaningful(terms: &str) -> impl Iterator<Item = &str> {
    terms.split_whitespace().filter(|term| !is_stop_word(term) && !FILLERS.contains(term))
}
