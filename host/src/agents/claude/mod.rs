//! Claude Code.

mod files;
mod schema;
mod setup;
mod transcripts;

use super::Agent;

pub struct Claude;

impl Agent for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }
}
