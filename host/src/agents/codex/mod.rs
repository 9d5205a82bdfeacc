//! Codex.

mod files;
mod running;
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
