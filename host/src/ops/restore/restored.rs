//! What the import of an export did.

use serde::Serialize;

use crate::model::Ref;

#[derive(Default, Serialize)]
pub struct Restored {
    pub file: String,
    /// The store was empty, so all arrived under its own refs.
    pub whole: bool,
    pub sources: Tally,
    pub records: Tally,
    /// How many were added.
    pub tombstones: u64,
    /// Credentials that were masked in what was added.
    pub masked: u64,
    /// Rows of the export's log that a merge left out.
    pub log_left_out: u64,
    /// The first row at which the restored log does not check.
    pub log_broken_at: Option<u32>,
    pub clashes: Vec<Clash>,
    /// The command that settles those of what was forgotten there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub added: u64,
    pub unchanged: u64,
    /// Kept out by a tombstone.
    pub forgotten: u64,
    /// Kept out by a clash.
    pub clashed: u64,
}

/// The export and the store disagree, and the store's side stays.
#[derive(Serialize)]
pub struct Clash {
    pub line: u64,
    /// What the store holds.
    #[serde(rename = "ref")]
    pub with: Ref,
    pub why: Why,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Why {
    /// The export's store erased it, or cut words from it.
    ForgottenThere,
    KeyTaken,
    /// Both stores revised the memory.
    Diverged,
    /// It says something else there, or was amended, retired or unretired in one store alone.
    Differs,
}
