//! The words to forget, in a type that cannot be printed.

use unicode_normalization::UnicodeNormalization;

use super::found::Match;
use crate::model::error::{Code, Error, Result};
use crate::text::mask;

const FEWEST_CHARACTERS: usize = 4;
const MOST_BYTES: usize = 64 * 1024;

/// Has no `Debug`, `Display` or `Serialize`, so that it cannot reach a log or a reply by accident.
#[derive(Clone)]
pub struct Words {
    text: String,
    is_ordinary: bool,
}

impl Words {
    pub fn new(text: String) -> Result<Self> {
        if text.len() > MOST_BYTES {
            return Err(Error::new(
                Code::TooLarge,
                format!("the text is longer than {} KiB", MOST_BYTES / 1024),
                "Give the part that is secret, or give it in several parts.",
            ));
        }
        if text.trim().chars().count() < FEWEST_CHARACTERS {
            return Err(Error::input(
                format!("the text has fewer than {FEWEST_CHARACTERS} characters"),
                "Give more of it: so little would match much else.",
            ));
        }
        Ok(Self { text, is_ordinary: false })
    }

    /// The same words, as a copy only where the masking table sees them as a credential.
    #[allow(dead_code)]
    pub fn only_as_credential(self) -> Self {
        Self { is_ordinary: true, ..self }
    }

    /// Whether innocent text has these words too, so that a piece of them means nothing.
    #[allow(dead_code)]
    pub fn is_ordinary(&self) -> bool {
        self.is_ordinary
    }

    /// Whether this match in `bytes` is a copy.
    #[allow(dead_code)]
    pub fn admits(&self, bytes: &[u8], found: &Match) -> bool {
        !self.is_ordinary || mask::secrets(bytes).iter().any(|secret| secret.range == found.range)
    }

    pub fn expose(&self) -> &str {
        &self.text
    }

    /// As given, composed and decomposed, without repeats.
    pub(super) fn spellings(&self) -> Vec<String> {
        let mut all = vec![self.text.clone(), self.text.nfc().collect(), self.text.nfd().collect()];
        all.sort();
        all.dedup();
        all
    }
}
