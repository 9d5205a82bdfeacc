//! What a forget did, or why it did nothing.

use serde::Serialize;

use super::confirm::Refusal;
use super::preview::Preview;
use crate::agents::files::Running;
use crate::model::error::{Code, Error};
use crate::model::{KeptOutId, Ref, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Previewed,
    Forgotten,
    NotConfirmed,
    NoMatch,
}

#[derive(Serialize)]
pub struct Report {
    pub outcome: Outcome,
    /// Whether what was forgotten is gone from the store's bytes.
    pub cleared: bool,
    #[serde(flatten)]
    pub preview: Preview,
    /// Selected refs that were forgotten before.
    pub earlier: Vec<Ref>,
    /// Some of what was selected is still in the store or in the places that were granted.
    pub copies_remain: bool,
    /// The sessions that hold the words and still run.
    pub running: Vec<Running>,
    /// How much the scan after the sweep read.
    pub rescanned_bytes: Option<u64>,
    /// The fingerprints that were kept.
    pub kept_out: Vec<KeptOutId>,
    /// What the owner should do next.
    pub advice: Vec<String>,
    pub receipt: Option<Receipt>,
    /// The warnings that the owner saw in the dialog.
    #[serde(skip)]
    pub shown_warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<Refusal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Receipt {
    /// The row in the audit log.
    pub id: u32,
    pub at: Time,
    /// The SHA-256 of the component that planned it.
    pub component: &'static str,
}

impl Report {
    pub(super) fn new(outcome: Outcome, preview: Preview, earlier: Vec<Ref>) -> Self {
        Self {
            outcome,
            cleared: false,
            preview,
            earlier,
            copies_remain: false,
            running: Vec::new(),
            rescanned_bytes: None,
            kept_out: Vec::new(),
            advice: Vec::new(),
            receipt: None,
            shown_warnings: Vec::new(),
            refusal: None,
            error: None,
        }
    }

    /// For a forget that found nothing, or was called off, before there was a plan.
    pub fn stopped(mut error: Error, not_searched: Vec<String>) -> Self {
        let mut outcome = Outcome::NotConfirmed;
        if error.code.exit() == 1 {
            outcome = Outcome::NoMatch;
            error.hint = format!("Nothing was forgotten. {}", error.hint);
        }
        let preview = Preview { not_searched, ..Preview::default() };
        Self { error: Some(error), ..Self::new(outcome, preview, Vec::new()) }
    }

    pub(super) fn refused(self, refusal: Refusal) -> Self {
        let hint = match refusal {
            Refusal::NobodyToAsk => {
                "Run this in a terminal. No flag or pipe can answer for the owner."
            }
            Refusal::Changed => "Run this again to see the effect as it is now.",
            _ => "To forget, run this again and type the number.",
        };
        let error = Error::new(
            Code::NotConfirmed,
            format!("nothing was forgotten: {}", refusal.cause()),
            hint,
        );
        Self { outcome: Outcome::NotConfirmed, refusal: Some(refusal), error: Some(error), ..self }
    }

    pub(super) fn unmatched(self) -> Self {
        let hint = "If an earlier run removed them, this is as it should be. Otherwise check the \
                    spelling; letter case does not matter.";
        let error = Error::new(
            Code::NotFound,
            "the words are in none of the places that were searched",
            hint,
        );
        Self { outcome: Outcome::NoMatch, error: Some(error), ..self }
    }

    pub fn exit(&self) -> u8 {
        match &self.error {
            Some(error) => error.code.exit(),
            None if self.outcome == Outcome::Forgotten && (!self.cleared || self.copies_remain) => {
                4
            }
            None => 0,
        }
    }
}
