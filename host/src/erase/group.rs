//! The groups of files in a preview, by which the owner can judge what overwriting may break.

use super::places::Target;
use crate::agents::files::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Transcripts,
    Logs,
    Settings,
    /// What an agent's undo restores.
    Snapshots,
    /// An agent's own credentials.
    Login,
    Other,
}

impl Target {
    pub fn group(&self) -> Group {
        match () {
            // A file of the same name anywhere but in the agent's home is some other program's.
            () if self.is_in_home(Role::Login) => Group::Login,
            () if self.is(Role::Snapshot) => Group::Snapshots,
            () if self.is(Role::Settings) => Group::Settings,
            () if self.is(Role::Log) => Group::Logs,
            () if self.is(Role::Conversation) || self.program.is_some() => Group::Transcripts,
            () => Group::Other,
        }
    }
}
