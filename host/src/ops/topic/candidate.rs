//! One thing that the owner can tick.

use std::path::PathBuf;

use serde::Serialize;

use crate::model::error::Result;
use crate::model::{Ref, Time};
use crate::ops::Context;

pub(super) const WHOLE: &str = "exchange";
const NEAR: f32 = 0.3;

/// An exchange or a part of it, a memory, a record, or a line of an agent's memory file.
#[derive(Clone, Default, Serialize)]
pub struct Candidate {
    pub refs: Vec<Ref>,
    pub kind: &'static str,
    pub at: Option<Time>,
    pub project: Option<String>,
    #[serde(flatten)]
    pub line: Option<MemoryLine>,
    /// Whether it has a word of the topic.
    pub has_words: bool,
    /// If `refs` are only a part of an exchange: all of it.
    #[serde(skip)]
    pub whole: Vec<Ref>,
    /// What each of `refs` says, or the line.
    #[serde(skip)]
    pub texts: Vec<String>,
    /// Its passage that is closest to the topic.
    #[serde(skip)]
    pub gist: String,
    #[serde(skip)]
    pub(super) score: f32,
}

#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct MemoryLine {
    pub file: PathBuf,
    pub line: usize,
}

impl Candidate {
    pub(super) fn saying(kind: &'static str, text: String) -> Self {
        Self { kind, gist: text.clone(), texts: vec![text], ..Self::default() }
    }

    /// Close enough to be offered without being looked over.
    pub fn is_near(&self) -> bool {
        self.score >= NEAR
    }

    /// Whether it has anything that the other lacks.
    pub fn adds_to(&self, other: &Self) -> bool {
        self.line != other.line || self.refs.iter().any(|what| !other.refs.contains(what))
    }

    /// Takes all of its exchange.
    pub fn widen(&mut self, context: &Context) -> Result<()> {
        if !self.whole.is_empty() {
            (self.refs, self.kind) = (std::mem::take(&mut self.whole), WHOLE);
            self.texts.clear();
            for what in &self.refs {
                if let Ref::Source(id) = what {
                    self.texts.push(context.store.source_text(*id)?);
                }
            }
        }
        Ok(())
    }
}
