//! `setup` for each agent that is installed. One agent's failure does not stop the others.

use std::path::Path;

use serde::Serialize;

use super::setup::{self, Setup, Step};
use crate::agents;
use crate::install;
use crate::model::error::Error;

#[derive(Default, Serialize)]
pub struct Setups {
    pub removed: bool,
    pub agents: Vec<Setup>,
    pub failed: Vec<Failure>,
    pub not_found: Vec<&'static str>,
    pub next: Vec<Step>,
}

#[derive(Serialize)]
pub struct Failure {
    pub agent: &'static str,
    #[serde(skip)]
    pub title: &'static str,
    pub error: Error,
}

const AFTER_ALL: [&str; 3] = [
    "Nothing was imported. Run efface import --agents to bring in your earlier sessions. efface \
     keeps what it has captured until you forget it.",
    "Run efface leaks --agents --shells to see which credentials your agents and shells hold.",
    "After your next session, efface doctor shows whether it was captured.",
];

pub fn change_all(home: &Path, remove: bool) -> Setups {
    let mut all = Setups { removed: remove, ..Setups::default() };
    let change = if remove { setup::remove } else { setup::add };
    for &agent in agents::ALL {
        if !install::is_installed(agent) {
            all.not_found.push(agent.name());
            continue;
        }
        let mut done = match change(agent, home) {
            Ok(done) => done,
            Err(error) => {
                all.failed.push(Failure { agent: agent.name(), title: agent.title(), error });
                continue;
            }
        };
        // What follows the agent's own advice is the same for all, and is said once.
        let own = agent.advice().after_setup;
        let last = done.next.iter().position(|step| step.text() == own);
        for step in done.next.split_off(last.map_or(0, |at| at + 1)) {
            if remove && all.next.iter().all(|known| known.text() != step.text()) {
                all.next.push(step);
            }
        }
        all.agents.push(done);
    }
    if !remove && !all.agents.is_empty() {
        all.next.extend(AFTER_ALL.map(|step| Step::Prose(step.to_owned())));
    }
    all
}

impl Step {
    fn text(&self) -> &str {
        let (Self::Prose(text) | Self::WithCommand(text)) = self;
        text
    }
}
