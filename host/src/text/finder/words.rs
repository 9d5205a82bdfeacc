//! The words to forget, in a type that cannot be printed.

use unicode_normalization::UnicodeNormalization;

use crate::model::error::{Code, Error, Result};

const FEWEST_CHARACTERS: usize = 4;
const MOST_BYTES: usize = 64 * 1024;

/// Has no `Debug`, `Display` or `Serialize`, so that it cannot reach a log or a reply by accident.
#[derive(Clone)]
pub struct Words(String);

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
        Ok(Self(text))
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    /// As given, composed and decomposed, without repeats.
    pub(super) fn spellings(&self) -> Vec<String> {
        let mut all = vec![self.0.clone(), self.0.nfc().collect(), self.0.nfd().collect()];
        all.sort();
        all.dedup();
        all
    }
}
