//! Gemini CLI.

mod files;
mod projects;
mod running;
mod schema;
mod setup;
mod speech;
mod transcripts;

use super::Agent;

pub struct Gemini;

impl Agent for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }
}
