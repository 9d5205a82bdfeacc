//! Asking the owner. A dialog only carries the question out and the typed answer back; the forget
//! operation decides whether that was a yes.

use serde::Serialize;

use super::preview::Preview;
use crate::model::Ref;
use crate::model::error::Result;

pub trait Dialog {
    fn ask(&mut self, question: &Question<'_>) -> Result<Reply>;
}

pub struct Question<'a> {
    pub preview: &'a Preview,
    /// Equal for equal plans, within one process. It covers ids and numbers, never text.
    pub digest: u64,
    /// Signed reasoning would remain, and the request does not drop it yet.
    pub can_drop_reasoning: bool,
    /// The words could be kept out, and the request does not ask for that yet.
    pub can_keep_out: bool,
    /// The texts that would go. Only for the owner's own terminal, and only when asked for.
    pub texts: &'a dyn Fn() -> Result<Vec<(Ref, String)>>,
}

pub enum Reply {
    Typed(String),
    Refused(Refusal),
    /// The answer will come with a later call, which must meet the same digest.
    Deferred,
    /// Plan again with this option, and ask about that plan.
    Add(Addition),
}

#[derive(Clone, Copy)]
pub enum Addition {
    DropReasoning,
    KeepOut,
}

/// Why nothing was forgotten.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    WrongAnswer,
    EmptyAnswer,
    Cancelled,
    NobodyToAsk,
    Changed,
    Declined,
    CannotAsk,
    Unanswered,
    ForgedState,
    ExpiredState,
    ReusedState,
}

impl Refusal {
    pub fn cause(self) -> &'static str {
        match self {
            Self::WrongAnswer => "the answer was not the number asked for",
            Self::EmptyAnswer => "the answer was empty",
            Self::Cancelled => "the dialog was cancelled",
            Self::NobodyToAsk => "there is no terminal to ask the owner on",
            Self::Changed => "the effect changed while the dialog was open",
            Self::Declined => "the form was declined",
            Self::CannotAsk => "this client cannot show the owner a dialog",
            Self::Unanswered => "the dialog was not answered in time",
            Self::ForgedState => "the request state is forged, or is not for this call",
            Self::ExpiredState => "the request state has expired",
            Self::ReusedState => "the request state was already used",
        }
    }
}
