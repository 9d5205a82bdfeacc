//! Marking the turns that the owner took back, and judging again what rested on them.

use std::collections::HashSet;

use crate::model::error::Result;
use crate::model::{Cause, Operation, Ref, Rollback};
use crate::ops::Context;
use crate::ops::judging::judge_again;
use crate::store::LogEntry;

/// Call under the write lock. Doing it twice changes nothing.
pub fn apply(context: &Context, rollbacks: &[Rollback]) -> Result<()> {
    let (store, mut citing) = (&context.store, Vec::new());
    for rollback in rollbacks {
        for source in store.roll_back(rollback)? {
            citing.extend(store.citing(source)?);
        }
    }
    if citing.is_empty() {
        return Ok(());
    }
    let changed =
        judge_again(store, &citing, &HashSet::new(), Cause::Imported, store.next_log_id()?)?;
    if !changed.is_empty() {
        let refs: Vec<Ref> = changed.iter().map(|effect| Ref::Record(effect.record)).collect();
        let entry = LogEntry::new(context.via, Operation::Import, None, &refs);
        store.log(&LogEntry { counts: &[("judged", refs.len())], ..entry })?;
    }
    Ok(())
}
