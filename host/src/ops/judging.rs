//! Having the guest judge records after a save. The rules themselves live in the guest alone.

use std::collections::HashSet;

use crate::model::error::Result;
use crate::model::plan::{Effect, RecordFacts};
use crate::model::{Cause, RecordId, Scope};
use crate::sandbox::{self, View};
use crate::store::{Store, StoreView};

/// Judges `touched` and everything chained to them, and writes the result. Returns the changes of
/// state of the records that are not `new`.
pub fn judge_again(
    store: &Store,
    touched: &[RecordId],
    new: &HashSet<RecordId>,
    cause: Cause,
    log: u32,
) -> Result<Vec<Effect>> {
    let view = StoreView { store: store.clone(), scope: Scope::All };
    let facts = chained(&view, touched)?;
    let ids: Vec<RecordId> = facts.iter().map(|record| record.id).collect();
    let verdicts = sandbox::judge(&facts, &view.citations(&ids)?)?;
    let mut changed = Vec::new();
    for (record, verdict) in facts.iter().zip(verdicts) {
        let effect = Effect {
            record: record.id,
            before: record.state,
            after: verdict.state,
            ground: verdict.ground,
            supersedes: record.supersedes,
            holder: verdict.holder,
        };
        let is_new = new.contains(&record.id);
        store.apply(&effect, is_new, cause, log)?;
        changed.extend((!is_new && effect.before != effect.after).then_some(effect));
    }
    Ok(changed)
}

/// The records that are judged whenever this one is.
pub fn chain_of(store: &Store, id: RecordId) -> Result<Vec<RecordId>> {
    let facts = chained(&StoreView { store: store.clone(), scope: Scope::All }, &[id])?;
    Ok(facts.iter().map(|record| record.id).collect())
}

/// The records, and all that their predecessors and successors lead to.
fn chained(view: &StoreView, start: &[RecordId]) -> Result<Vec<RecordFacts>> {
    let (mut all, mut seen, mut next) = (Vec::new(), HashSet::new(), start.to_vec());
    loop {
        next.retain(|id| seen.insert(*id));
        if next.is_empty() {
            return Ok(all);
        }
        let found = view.records(&next)?;
        next = view.successors(&next)?;
        next.extend(found.iter().filter_map(|record| record.supersedes));
        all.extend(found);
    }
}
