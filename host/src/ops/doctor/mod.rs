//! Checking the store and the agents' settings, with a next step for each fault.

mod agents;
mod store;

use std::path::Path;
use std::time::Duration;

use serde::Serialize;

use crate::agents::ALL;
use crate::model::error::Result;
use crate::store::{Patience, Store};

/// A store that stays locked is a finding, not something to wait out.
const PATIENCE: Patience = Patience(Duration::from_secs(5));

/// A check that fails with an error is a fault, worded by that error.
type Examine = fn(&Patient<'_>) -> Result<Verdict>;

const STORE_CHECKS: [(&str, Examine); 5] = [
    ("store", store::soundness),
    ("permissions", store::permissions),
    ("clearing", store::clearing),
    ("sweep", store::sweep),
    ("private", store::private),
];

const CAPTURE_CHECKS: [(&str, Examine); 2] = [("capture", agents::capture), ("hook", agents::hook)];

#[derive(Serialize)]
pub struct Diagnosis {
    pub ok: bool,
    pub checks: Vec<Check>,
}

#[derive(Serialize)]
pub struct Check {
    pub name: &'static str,
    #[serde(flatten)]
    pub verdict: Verdict,
}

#[derive(Serialize)]
pub struct Verdict {
    pub ok: bool,
    pub detail: String,
    /// Every fault has one. With `ok`, it is a suggestion.
    pub next: Option<String>,
}

fn fine(detail: impl Into<String>) -> Result<Verdict> {
    Ok(Verdict { ok: true, detail: detail.into(), next: None })
}

fn note(detail: impl Into<String>, next: impl Into<String>) -> Result<Verdict> {
    Ok(Verdict { ok: true, detail: detail.into(), next: Some(next.into()) })
}

fn fault(detail: impl Into<String>, next: impl Into<String>) -> Result<Verdict> {
    Ok(Verdict { ok: false, detail: detail.into(), next: Some(next.into()) })
}

struct Patient<'a> {
    home: &'a Path,
    store: Result<Store>,
}

impl Patient<'_> {
    /// Runs a check that needs the store. If that does not open, its own check has said why.
    fn with_store(&self, check: impl FnOnce(&Store) -> Result<Verdict>) -> Result<Verdict> {
        self.store.as_ref().map_or_else(|_| fine("not checked: the store does not open"), check)
    }
}

pub fn doctor(home: &Path) -> Diagnosis {
    let patient = Patient { home, store: Store::open(home, PATIENCE) };
    let check = |name, verdict: Result<Verdict>| Check {
        name,
        verdict: verdict.unwrap_or_else(|error| Verdict {
            ok: false,
            detail: error.message,
            next: Some(error.hint),
        }),
    };
    let run = |(name, examine): (&'static str, Examine)| check(name, examine(&patient));
    let mut checks = Vec::from(STORE_CHECKS.map(run));
    checks.extend(ALL.map(|agent| check(agent.name(), agents::registration(&patient, agent))));
    checks.extend(CAPTURE_CHECKS.map(run));
    Diagnosis { ok: checks.iter().all(|check| check.verdict.ok), checks }
}
