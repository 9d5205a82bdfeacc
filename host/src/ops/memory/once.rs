//! Writing a memory once, however often the call is repeated with its idempotency key.

use super::{Conditions, Done, Written, existing, other_arguments};
use crate::model::error::Result;
use crate::model::{Operation, ProjectId, RecordId, Scope};
use crate::ops::Context;
use crate::store::{Record, Replay};

/// Runs `write`, which returns its result and its row in the log or 0, unless an earlier call had the
/// same idempotency key. `same` then compares the arguments with that call's record and reason.
pub(super) fn once(
    context: &Context,
    conditions: &Conditions,
    operation: Operation,
    same: &dyn Fn(&Record, Option<&str>) -> bool,
    write: impl FnOnce(ProjectId) -> Result<(Written, u32)>,
) -> Result<Written> {
    let store = &context.store;
    store.write(|| {
        let project = store.ensure_project(&context.project)?;
        let Some(first) = conditions.earlier_call(store, project, operation)? else {
            let (written, log) = write(project)?;
            conditions.check_key_against(store, &existing(context, written.id)?)?;
            conditions.note_call(
                store,
                project,
                Replay { operation, subject: written.id.0, log },
            )?;
            return Ok(written);
        };
        let (id, row) = (RecordId(first.subject), store.log_row(first.log)?);
        let Some(record) = store.record(Scope::All, id)? else {
            return Ok(Written {
                global: context.project.identity == crate::model::GLOBAL,
                outcome: Done::Forgotten,
                id,
                key: None,
                version: id.0,
                pinned: false,
                replayed: true,
            });
        };
        if !same(&record, row.as_ref().and_then(|row| row.reason.as_deref())) {
            return Err(other_arguments());
        }
        let outcome = match row.map(|row| row.operation) {
            Some(Operation::Save) => Done::Saved,
            Some(Operation::Revise) => Done::Revised,
            Some(Operation::Retire) => Done::Retired,
            Some(Operation::Unretire) => Done::Unretired,
            Some(Operation::Pin) => Done::Pinned,
            _ => Done::Unchanged,
        };
        Ok(Written { replayed: true, ..Written::of(outcome, &record) })
    })
}
