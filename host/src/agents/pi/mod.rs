//! The pi coding agent.

mod files;
mod running;
mod schema;
mod setup;
mod transcripts;

use super::Agent;

pub struct Pi;

impl Agent for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn title(&self) -> &'static str {
        "pi"
    }
}
