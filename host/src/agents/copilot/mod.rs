//! GitHub's Copilot CLI.

mod events;
mod files;
mod schema;
mod setup;

use super::Agent;

pub struct Copilot;

const HOME_VARIABLE: &str = "COPILOT_HOME";
/// It has a folder for each session, named by its id.
const SESSIONS: &str = "session-state";
const TRANSCRIPT: &str = "events.jsonl";

impl Agent for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn title(&self) -> &'static str {
        "Copilot CLI"
    }
}
