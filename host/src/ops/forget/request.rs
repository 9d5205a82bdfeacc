//! What the owner asks to forget, and with which options.

use std::rc::Rc;

use crate::model::Time;
use crate::model::error::{Error, Result};
use crate::ops::Context;
use crate::ops::memory::Conditions;
use crate::ops::places::Grants;
use crate::ops::restore::ForgottenThere;
use crate::ops::texts::Sought;
use crate::ops::topic::{Candidate, Coverage, Topic};
use crate::text::mask;

const FEWEST_KEPT_OUT: usize = 10;

/// What to forget.
#[derive(Clone)]
pub enum Target {
    /// Refs, cuts and keys.
    Refs(Vec<String>),
    /// Every version of a memory.
    Key(String, Conditions),
    Session(String),
    /// All of the context's project.
    Project,
    OlderThan(Time),
    /// What another machine has forgotten.
    ForgottenIn(Rc<ForgottenThere>),
    /// Given words, in every project.
    Words(Rc<Sought>),
    About(Rc<Picked>),
}

/// What the owner ticked of a topic's candidates.
pub struct Picked {
    pub topic: Topic,
    pub candidates: Vec<Candidate>,
    pub coverage: Coverage,
}

#[derive(Clone)]
pub struct Request {
    pub target: Target,
    /// Also erase the records that would be left with no evidence.
    pub with_records: bool,
    pub reason: Option<String>,
    pub grants: Grants,
    pub drop_reasoning: bool,
    /// Of a session, only what was said in its private windows.
    pub private_only: bool,
    /// Keep a fingerprint of the words, so that they are never stored again.
    pub keep_out: bool,
}

impl Request {
    pub fn of(target: Target) -> Self {
        Self {
            target,
            with_records: false,
            reason: None,
            grants: Grants::default(),
            drop_reasoning: false,
            private_only: false,
            keep_out: false,
        }
    }

    /// The words that have no fingerprint yet. Fails if any is too short to be given one.
    pub(super) fn to_keep_out(&self) -> Result<Vec<&str>> {
        let Target::Words(sought) = &self.target else { return Ok(Vec::new()) };
        let words = sought.words.iter().map(|words| words.expose().trim());
        let length =
            |words: &str| words.split_whitespace().map(|w| w.chars().count() + 1).sum::<usize>();
        if words.clone().any(|words| length(words) <= FEWEST_KEPT_OUT) {
            return Err(Error::input(
                format!("words of fewer than {FEWEST_KEPT_OUT} characters cannot be kept out"),
                "Their fingerprint would be too easy to guess. Nothing was forgotten: run this \
                 again without --keep-out.",
            ));
        }
        Ok(words.filter(|words| !mask::is_kept_out(words)).collect())
    }

    /// The context that it runs in: a secret knows no projects.
    pub(super) fn widen(&self, context: &Context) -> Context {
        Context {
            confined: context.confined && !matches!(self.target, Target::Words(_)),
            ..context.clone()
        }
    }
}
