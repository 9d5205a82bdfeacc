//! Codex.

mod files;
mod log;
mod running;
mod schema;
mod setup;
mod transcripts;

use super::Agent;

pub struct Codex;

impl Agent for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn title(&self) -> &'static str {
        "Codex"
    }
}
