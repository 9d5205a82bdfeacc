//! OpenCode.

mod files;
mod folders;
mod messages;
mod rendering;
mod setup;
mod transcripts;

use super::Agent;

pub struct OpenCode;

impl Agent for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn title(&self) -> &'static str {
        "OpenCode"
    }
}
