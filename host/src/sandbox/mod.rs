//! Runs the judge and the planner in their Wasm component, and holds them to the contract in `wit/`.
//!
//! A fault of the guest is a `Code::Guest` error. An error from a [`View`] or an [`Eraser`] stops
//! the guest and comes back unchanged.

mod bindings;
mod budget;
mod check;
mod config;
mod fault;
mod guest;
mod host;
mod imports;
mod reach;
pub mod shipped;
#[cfg(test)]
mod stamp;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::rc::Rc;

use self::fault::fault;
pub use self::host::{Answer, Ending, Eraser, View};
use crate::model::error::Result;
use crate::model::plan::{CitationFacts, Plan, RecordFacts, Selection, Verdict};
use guest::Guest;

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
