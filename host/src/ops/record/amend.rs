//! Amendments: they add to a record's citations or retract them, and never edit its text.

use std::collections::HashMap;

use super::Saving;
use super::cite::{Citer, source_ref};
use super::input::{Amendment, Quote};
use crate::model::error::{Code, Error, Result};
use crate::model::limit::JUDGED;
use crate::model::{Purpose, RecordId, State};
use crate::ops::judging::chain_of;
use crate::store::{NewCitation, Record};

impl Saving<'_> {
    /// Refuses before any of the work is done. One amendment alone cannot be split, so it passes.
    pub(super) fn check_work(&self, amendments: &[Amendment]) -> Result<()> {
        let (mut lengths, mut judged) = (HashMap::new(), 0);
        for (index, amendment) in amendments.iter().enumerate() {
            // Amending reports the record that is not there.
            let Ok(Record { id, .. }) = self.existing(amendment.record()) else { break };
            if !lengths.contains_key(&id) {
                let chain = chain_of(&self.context.store, id)?;
                lengths.extend(chain.iter().map(|id| (*id, chain.len())));
            }
            judged += lengths.get(&id).copied().unwrap_or(1);
            if index > 0 {
                JUDGED.check("`amend`", judged)?;
            }
        }
        Ok(())
    }

    pub(super) fn amend(&mut self, amendment: &Amendment) -> Result<RecordId> {
        let record = self.existing(amendment.record())?;
        let id = record.id;
        if record.state == State::Withdrawn {
            return Err(conflict(
                format!("{id} is withdrawn, which is final"),
                "Save a new record.",
            ));
        }
        let mut citer = Citer::new(self.context, self.project);
        let quote = |source: &Option<String>, quote: &String, role| {
            [Quote { source: source.clone(), quote: quote.clone(), role }]
        };
        match amendment {
            Amendment::AddEvidence { source, quote: words, role, .. } => {
                citer.evidence("evidence", &quote(source, words, *role), None)?;
            }
            Amendment::Adopt { .. } if !record.kind.binds() => {
                let message = format!("{id} is a {}, which is not adopted", record.kind);
                return Err(conflict(message, "Add evidence to it instead."));
            }
            Amendment::Adopt { source, quote: words, .. } => {
                citer.adoptions(&quote(source, words, None))?
            }
            Amendment::RetractEvidence { source, reason, .. } => {
                self.retract(id, source, Purpose::Evidence)?;
                citer.reason(reason)?;
            }
            Amendment::RetractAdoption { source, reason, .. } => {
                self.retract(id, source, Purpose::Adoption)?;
                citer.reason(reason)?;
            }
            Amendment::Withdraw { reason, .. } => {
                self.withdraw(&record)?;
                citer.reason(reason)?;
            }
        }
        if let Some(missing) = citer.missing.pop() {
            return Err(Error::input(missing, "Nothing was saved. Copy the words exactly."));
        }
        citer.found.iter().try_for_each(|citation| self.add_citation(id, citation))?;
        self.warnings.extend(citer.dropped.iter().map(|why| format!("{id}: {why}")));
        Ok(id)
    }

    fn add_citation(&self, id: RecordId, new: &NewCitation) -> Result<()> {
        let mut earlier = self.context.store.citations(id)?;
        earlier.retain(|old| (old.cites.source, old.cites.purpose) == (new.source, new.purpose));
        if earlier.iter().any(|old| old.retracted && old.cites.span.overlaps(new.span)) {
            let message = format!(
                "those words of {} were retracted from {id}, and never count again",
                new.source
            );
            return Err(conflict(message, "Cite other words."));
        }
        if earlier
            .iter()
            .any(|old| !old.lost && (old.cites.span, old.cites.role) == (new.span, new.role))
        {
            return Ok(());
        }
        self.context.store.add_citation(id, new)
    }

    fn retract(&self, id: RecordId, source: &str, purpose: Purpose) -> Result<()> {
        let source = source_ref(source)?;
        match self.context.store.retract(id, source, purpose)? {
            0 => Err(conflict(
                format!("{id} has no {purpose} in {source}"),
                "Read it to see its citations.",
            )),
            _ => Ok(()),
        }
    }

    fn withdraw(&self, record: &Record) -> Result<()> {
        match record.holder {
            Some(holder) => Err(conflict(
                format!("{} is superseded by {holder}, so it cannot be withdrawn", record.id),
                "Withdraw its successor instead.",
            )),
            None => self.context.store.withdraw(record.id),
        }
    }
}

fn conflict(message: String, next_step: &str) -> Error {
    Error::new(Code::Conflict, message, format!("Nothing was saved. {next_step}"))
}
