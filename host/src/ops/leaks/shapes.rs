//! The masking table as a matcher.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use crate::text::finder::{Form, Match, Matcher, Words, search_decoded};
use crate::text::mask;

pub struct Credential {
    pub kind: &'static str,
    pub value: Words,
}

/// Numbers each value the first time it meets it.
#[derive(Default)]
pub struct Shapes(Mutex<HashMap<String, (usize, Credential)>>);

impl Matcher for Shapes {
    fn find(&self, bytes: &[u8]) -> Vec<Match> {
        let mut matches = self.in_text(bytes);
        let mut encoded = search_decoded(bytes, &|decoded| self.in_text(decoded));
        // A JWT or a Basic login is one secret, whatever it holds.
        encoded.retain(|found| {
            let next = matches.partition_point(|plain| plain.range.end <= found.range.start);
            matches.get(next).is_none_or(|plain| plain.range.start >= found.range.end)
        });
        matches.append(&mut encoded);
        matches.sort_by_key(|found| found.range.start);
        matches
    }

    fn longest(&self) -> usize {
        mask::LONGEST
    }
}

impl Shapes {
    fn in_text(&self, bytes: &[u8]) -> Vec<Match> {
        let number = |(secret, text): (mask::Secret, String)| {
            let mut value = Words::new(text.clone()).ok()?;
            if mask::is_ordinary(&text) {
                value = value.only_as_credential();
            }
            let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            let next = (known.len(), Credential { kind: secret.shape, value });
            Some(Match::whole(secret.range, Form::Text, known.entry(text).or_insert(next).0))
        };
        mask::values(bytes).into_iter().filter_map(number).collect()
    }

    /// In the order of [`Match::which`].
    pub fn into_credentials(self) -> Vec<Credential> {
        let mut known: Vec<_> =
            self.0.into_inner().unwrap_or_else(PoisonError::into_inner).into_values().collect();
        known.sort_by_key(|(which, _)| *which);
        known.into_iter().map(|(_, credential)| credential).collect()
    }
}
