//! What efface knows of each coding agent. Nothing outside this folder names one.
//!
//! An agent is one folder that implements [`Agent`], and one entry of [`ALL`].

mod claude;
mod codex;
pub mod files;
pub mod hooks;
pub mod setup;
pub mod transcripts;
pub mod words;

use std::fmt;

use self::files::Files;
use self::setup::Setup;
use self::transcripts::Transcripts;
use crate::model;

pub const ALL: [&dyn Agent; 2] = [&claude::Claude, &codex::Codex];

pub trait Agent: Files + Transcripts + Setup + Sync {
    /// As the command line, the store and JSON spell it.
    fn name(&self) -> &'static str;

    /// As its makers spell it.
    fn title(&self) -> &'static str;
}

pub fn of(agent: model::Agent) -> &'static dyn Agent {
    match agent {
        model::Agent::Claude => &claude::Claude,
        model::Agent::Codex => &codex::Codex,
    }
}

impl PartialEq for dyn Agent {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for dyn Agent {}

impl fmt::Debug for dyn Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
