//! The words to forget, in a type that cannot be printed.

use unicode_normalization::UnicodeNormalization;

use super::found::Match;
use crate::model::error::{Code, Error, Result};
use crate::text::mask;

const FEWEST_CHARACTERS: usize = 4;
const MOST_BYTES: usize = 64 * 1024;
/// Enough for the masking table to see where a value ends, and the host or the pipe behind it.
const CONTEXT_BEHIND: usize = 256;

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
    pub fn only_as_credential(self) -> Self {
        Self { is_ordinary: true, ..self }
    }

    /// Whether innocent text has these words too, so that a piece of them means nothing.
    pub fn is_ordinary(&self) -> bool {
        self.is_ordinary
    }

    /// Whether this match in `bytes` is a copy.
    pub fn admits(&self, bytes: &[u8], found: &Match) -> bool {
        if !self.is_ordinary {
            return true;
        }
        let start = found.range.start.saturating_sub(mask::CONTEXT);
        let around = &bytes[start..bytes.len().min(found.range.end + CONTEXT_BEHIND)];
        let range = found.range.start - start..found.range.end - start;
        mask::values(around)
            .iter()
            .any(|(secret, value)| secret.range == range && *value == self.text)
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
