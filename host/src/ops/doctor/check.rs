//! What a check is given, and what it answers.

use std::path::Path;

use serde::Serialize;

use crate::model::error::Result;
use crate::store::Store;

#[derive(Serialize)]
pub struct Finding {
    pub ok: bool,
    pub detail: String,
    /// Every fault has one. With `ok`, it is a suggestion.
    pub next: Option<String>,
}

pub fn fine(detail: impl Into<String>) -> Result<Finding> {
    Ok(Finding { ok: true, detail: detail.into(), next: None })
}

pub fn note(detail: impl Into<String>, next: impl Into<String>) -> Result<Finding> {
    Ok(Finding { ok: true, detail: detail.into(), next: Some(next.into()) })
}

pub fn fault(detail: impl Into<String>, next: impl Into<String>) -> Result<Finding> {
    Ok(Finding { ok: false, detail: detail.into(), next: Some(next.into()) })
}

pub struct Target<'a> {
    pub home: &'a Path,
    pub store: Result<Store>,
}

impl Target<'_> {
    /// Runs a check that needs the store. If that does not open, its own check has said why.
    pub fn with_store(&self, check: impl FnOnce(&Store) -> Result<Finding>) -> Result<Finding> {
        self.store.as_ref().map_or_else(|_| fine("not checked: the store does not open"), check)
    }
}
