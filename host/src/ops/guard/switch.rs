//! Turning the guard on and off in every agent that is set up, and saying where it stands.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::state::{self, Tally};
use super::watch::{self, WatchedFile};
use crate::agents::{self, Agent};
use crate::install::{self, HookStatus, Settings};
use crate::model::error::{Code, Error, Result};
use crate::os::folders;
use crate::store::{KeptOut, Knowledge};

#[derive(Serialize)]
pub struct Status {
    pub on: bool,
    /// Since it was turned on.
    #[serde(flatten)]
    pub tally: Tally,
    pub agents: Vec<Guarded>,
    pub watched: Vec<WatchedFile>,
    pub kept_out: Vec<KeptOut>,
    /// Files of this project that hold secrets and are not watched.
    pub suggested: Vec<String>,
    pub next: Vec<&'static str>,
    /// Of an agent whose settings could not be changed.
    #[serde(skip)]
    pub failure: Option<Code>,
}

#[derive(Serialize)]
pub struct Guarded {
    pub agent: &'static str,
    #[serde(skip)]
    pub title: &'static str,
    pub set_up: bool,
    /// Why the guard does not work there, or why its hooks could not be changed.
    pub error: Option<Error>,
}

pub fn switch(home: &Path, known: &Knowledge, on: bool) -> Result<Status> {
    state::switch(home, on)?;
    let (mut failed, mut next) = (Vec::new(), Vec::new());
    for agent in installed() {
        match Settings::read(agent).and_then(|settings| settings.guard(home, on)) {
            Ok(true) if on => next.push(agent.advice().after_guard),
            Ok(_) => {}
            Err(error) => failed.push(Guarded { error: Some(error), ..Guarded::of(agent, true) }),
        }
    }
    let failure = failed.iter().find_map(|agent| Some(agent.error.as_ref()?.code));
    let mut status = Status { next, failure, ..status(home, known) };
    status.agents.retain(|agent| failed.iter().all(|failed| failed.agent != agent.agent));
    status.agents.extend(failed);
    Ok(status)
}

pub fn status(home: &Path, known: &Knowledge) -> Status {
    let tally = state::tally(home);
    let on = tally.is_some();
    let working = folders::working_folder().ok().filter(|_| on);
    let project = working.iter().filter_map(|folder| folders::project_of(folder).folder);
    let folders: Vec<PathBuf> = project.chain(working.clone()).collect();
    Status {
        on,
        tally: tally.unwrap_or_default(),
        agents: installed().map(|agent| examine(agent, home, on)).collect(),
        watched: known.watched.iter().map(WatchedFile::of).collect(),
        kept_out: known.kept_out.clone(),
        suggested: watch::likely(known, &folders),
        next: Vec::new(),
        failure: None,
    }
}

fn installed() -> impl Iterator<Item = &'static dyn Agent> {
    agents::ALL.iter().copied().filter(|agent| install::is_installed(*agent))
}

fn examine(agent: &dyn Agent, home: &Path, on: bool) -> Guarded {
    let set_up = Settings::read(agent).and_then(|settings| settings.launch_of(home));
    let error = match &set_up {
        _ if !on => None,
        Ok(Some(launch)) => HookStatus::guard(agent, &[&launch.program]).err(),
        Ok(None) => None,
        Err(error) => Some(error.clone()),
    };
    Guarded { error, ..Guarded::of(agent, matches!(set_up, Ok(Some(_)))) }
}

impl Guarded {
    fn of(agent: &dyn Agent, set_up: bool) -> Self {
        Self { agent: agent.name(), title: agent.title(), set_up, error: None }
    }
}
