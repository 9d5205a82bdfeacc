//! Runs the judge and the planner in their Wasm component, and holds them to the contract in `wit/`.
//!
//! A fault of the guest is a [`Code::Guest`] error. An error from a [`View`] or an [`Eraser`] stops
//! the guest and comes back unchanged.

mod bindings;
mod budget;
mod check;
mod config;
mod guest;
mod imports;
mod reach;
pub mod shipped;
#[cfg(test)]
mod stamp;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::fmt::Display;
use std::rc::Rc;

use crate::model::error::{Code, Error, Result};
use crate::model::plan::{CitationFacts, Plan, RecordFacts, Selection, Verdict, Version};
use crate::model::{RecordId, SourceId};
use guest::Guest;

/// What the caller may see of the store.
///
/// Unknown and foreign ids are left out. Results are sorted by id, without duplicates. Arguments
/// may be empty, unsorted or repeated.
pub trait View {
    /// Those of `sources` that exist, and their other revisions.
    fn revisions(&self, sources: &[SourceId]) -> Result<Vec<SourceId>>;
    /// Every version of each memory that one of these belongs to.
    fn versions(&self, sources: &[SourceId], records: &[RecordId]) -> Result<Vec<Version>>;
    fn citing(&self, sources: &[SourceId]) -> Result<Vec<RecordId>>;
    fn records(&self, ids: &[RecordId]) -> Result<Vec<RecordFacts>>;
    fn successors(&self, ids: &[RecordId]) -> Result<Vec<RecordId>>;
    fn citations(&self, records: &[RecordId]) -> Result<Vec<CitationFacts>>;
    /// An upper bound on sources, records and citations together. It scales the guest's budget.
    fn size(&self) -> Result<u64>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Confirmed,
    Declined,
    Deferred,
}

/// The host's steps of a forgetting. Each is called at most once, in this order.
pub trait Eraser {
    /// Asks the owner about a checked plan. The view is not used again before `lock`.
    fn ask(&mut self, plan: &Plan) -> Result<Answer>;
    /// Takes the write lock. From here on the view must show the store as it is now.
    fn lock(&mut self) -> Result<()>;
    /// Writes the confirmed plan without committing. False if the host's own part has changed.
    fn write(&mut self, plan: &Plan) -> Result<bool>;
}

/// How a forgetting ended, by the host's own account.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Written,
    Declined,
    Deferred,
    Changed,
}

/// Judges whole trees of records. One verdict for each record, in their order.
pub fn judge(records: &[RecordFacts], citations: &[CitationFacts]) -> Result<Vec<Verdict>> {
    Guest::embedded()?.judge(records, citations)
}

/// The checked plan for `selection`. The guest gets no way to ask or to write.
pub fn preview(view: Rc<dyn View>, selection: &Selection) -> Result<Plan> {
    Guest::embedded()?.preview(view, selection)
}

/// Plans, asks, and writes if confirmed. Commit on `Ok(Ending::Written)`; otherwise roll back.
pub fn forget(
    view: Rc<dyn View>,
    eraser: Rc<RefCell<dyn Eraser>>,
    selection: &Selection,
) -> Result<Ending> {
    Guest::embedded()?.forget(view, eraser, selection)
}

/// The SHA-256 of the component, in hex.
pub fn digest() -> &'static str {
    env!("COMPONENT_SHA256")
}

/// `deed` completes "the component ...".
fn fault(deed: impl Display) -> Error {
    Error::new(
        Code::Guest,
        format!("the component {deed}"),
        "Nothing was changed. This is a fault in efface. Please report it.",
    )
}
