//! Checking the store and the agents' settings, with a next step for each fault.

mod agents;
mod check;
mod guard;
mod store;

use std::path::Path;
use std::time::Duration;

use serde::Serialize;

use self::check::{Finding, Target};
use crate::model::error::Result;
use crate::store::{Patience, Store};

/// A store that stays locked is a finding, not something to wait out.
const PATIENCE: Patience = Patience(Duration::from_secs(5));

/// A check that fails with an error is a fault, worded by that error.
type Examine = fn(&Target<'_>) -> Result<Finding>;

const STORE_CHECKS: [(&str, Examine); 7] = [
    ("store", store::soundness),
    ("permissions", store::permissions),
    ("clearing", store::clearing),
    ("sweep", store::sweep),
    ("private", store::private),
    ("project", store::project),
    ("model", store::model),
];

const HOOK_CHECKS: [(&str, Examine); 3] =
    [("capture", agents::capture), ("hook", agents::hook), ("guard", guard::guard)];

#[derive(Serialize)]
pub struct Diagnosis {
    pub ok: bool,
    pub checks: Vec<Check>,
}

#[derive(Serialize)]
pub struct Check {
    pub name: &'static str,
    #[serde(flatten)]
    pub finding: Finding,
}

pub fn doctor(home: &Path) -> Diagnosis {
    let target = Target { home, store: Store::open(home, PATIENCE) };
    let check = |name, finding: Result<Finding>| Check {
        name,
        finding: finding.unwrap_or_else(|error| Finding {
            ok: false,
            detail: error.message,
            next: Some(error.hint),
        }),
    };
    let run = |(name, examine): (&'static str, Examine)| check(name, examine(&target));
    let mut checks = Vec::from(STORE_CHECKS.map(run));
    checks.extend(
        agents::checked().map(|agent| check(agent.name(), agents::registration(&target, agent))),
    );
    checks.extend(HOOK_CHECKS.map(run));
    Diagnosis { ok: checks.iter().all(|check| check.finding.ok), checks }
}
