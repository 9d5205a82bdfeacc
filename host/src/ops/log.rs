//! Reading and checking the audit log.

use serde::Serialize;

use super::Context;
use crate::model::error::Result;
use crate::store::{Break, LogRow};

#[derive(Serialize)]
pub struct Log {
    /// Oldest first.
    pub entries: Vec<LogRow>,
}

#[derive(Serialize)]
pub struct Checked {
    pub ok: bool,
    /// How many rows, from the first on, follow from each other.
    pub rows: u32,
    pub broken: Option<Break>,
}

pub fn log(context: &Context, limit: u32) -> Result<Log> {
    context.store.read(|| Ok(Log { entries: context.store.log_rows(context.scope()?, limit)? }))
}

pub fn check(context: &Context) -> Result<Checked> {
    let (rows, broken) = context.store.check_log()?;
    Ok(Checked { ok: broken.is_none(), rows, broken })
}
