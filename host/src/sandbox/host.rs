//! What the host supplies to a run of the guest, and how the run can end.

use crate::model::error::Result;
use crate::model::plan::{CitationFacts, Plan, RecordFacts, Version};
use crate::model::{RecordId, SourceId};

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
