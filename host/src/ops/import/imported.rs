//! What an import reports.

use serde::Serialize;

use crate::ops::intake::Counts;
use crate::ops::restore::Restored;
use crate::store::Holding;

#[derive(Default, Serialize)]
pub struct Imported {
    #[serde(flatten)]
    pub counts: Counts,
    pub damaged: u64,
    /// Left out by `since`.
    pub older: u64,
    /// Left out as an excluded project's.
    pub excluded: u64,
    pub files: u64,
    /// Where source lines went, if there were any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// In a dry run, what each project would gain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub projects: Option<Vec<Holding>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exports: Vec<Restored>,
    pub damaged_lines: Vec<Damage>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct Damage {
    pub file: String,
    pub line: u64,
    pub why: String,
}
