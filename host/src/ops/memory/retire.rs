//! Retiring a memory or a record, and bringing it back.

use super::once::once;
use super::{Conditions, Done, Written, is_named, log, named, valid_reason};
use crate::model::error::Result;
use crate::model::{Operation, Project};
use crate::ops::Context;
use crate::store::Record;

/// Takes a memory or a record out of every search and brief. Its text stays in the store.
pub fn retire(
    context: &Context,
    name: &str,
    reason: &str,
    conditions: &Conditions,
) -> Result<Written> {
    set_retired(context, name, Some(&valid_reason(reason)?), conditions)
}

pub fn unretire(context: &Context, name: &str, conditions: &Conditions) -> Result<Written> {
    set_retired(context, name, None, conditions)
}

/// Retires with a reason, and unretires without.
fn set_retired(
    context: &Context,
    name: &str,
    reason: Option<&str>,
    conditions: &Conditions,
) -> Result<Written> {
    let (operation, done) = match reason {
        Some(_) => (Operation::Retire, Done::Retired),
        None => (Operation::Unretire, Done::Unretired),
    };
    let same = |record: &Record, logged: Option<&str>| {
        logged.is_none_or(|r| Some(r) == reason) && is_named(context, record, name)
    };
    // A ref works from any folder, which must not become a project for that.
    let mut owner = context.clone();
    if context.project_id()?.is_none() {
        owner.project = Project::named(&context.store.identity(named(context, name)?.project_id)?);
    }
    once(&owner, conditions, operation, &same, |_| {
        let record = named(context, name)?;
        conditions.check_version(Some(&record))?;
        if record.retired == reason.is_some() {
            return Ok((Written::of(Done::Unchanged, &record), 0));
        }
        context.store.set_retired(record.id, reason.is_some())?;
        let reason = reason.filter(|_| context.may_write().is_ok());
        Ok((Written::of(done, &record), log(context, operation, &record, reason)?))
    })
}
