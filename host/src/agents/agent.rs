//! The questions that every agent answers.

use std::fmt;

use super::files::Files;
use super::setup::Setup;
use super::transcripts::Transcripts;

pub trait Agent: Files + Transcripts + Setup + Sync {
    /// As the command line, the store and JSON spell it.
    fn name(&self) -> &'static str;

    /// As its makers spell it.
    fn title(&self) -> &'static str;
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
