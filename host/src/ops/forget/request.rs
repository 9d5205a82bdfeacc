//! What the owner asks to forget, and with which options.

use std::rc::Rc;

use crate::model::Time;
use crate::ops::Context;
use crate::ops::memory::Conditions;
use crate::ops::places::Grants;
use crate::ops::texts::Sought;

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
    /// Given words, in every project.
    Words(Rc<Sought>),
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
        }
    }

    /// The context that it runs in: a secret knows no projects.
    pub(super) fn widen(&self, context: &Context) -> Context {
        Context {
            confined: context.confined && !matches!(self.target, Target::Words(_)),
            ..context.clone()
        }
    }
}
