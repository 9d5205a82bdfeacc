//! What efface knows of each coding agent. Nothing outside this folder names one.
//!
//! An agent is one folder that implements [`Agent`], and one entry of [`ALL`].

mod agent;
pub mod calls;
mod claude;
mod codex;
mod copilot;
pub mod files;
mod gemini;
pub mod guarding;
pub mod hooks;
mod opencode;
mod pi;
pub mod programs;
pub mod schema;
pub mod setup;
pub mod stores;
pub mod transcripts;
pub mod words;

pub use self::agent::Agent;
use self::schema::{Names, Schema};

pub const ALL: &[&dyn Agent] = &[
    &claude::Claude,
    &codex::Codex,
    &copilot::Copilot,
    &gemini::Gemini,
    &opencode::OpenCode,
    &pi::Pi,
];

/// Of every agent, since one can be handed another's transcript.
pub fn keys() -> impl Iterator<Item = &'static files::Keys> {
    ALL.iter().map(|agent| agent.keys())
}

/// Likewise.
pub fn schemas() -> impl Iterator<Item = &'static Schema> {
    ALL.iter().map(|agent| agent.schema())
}

/// One list of every agent's schema, in the order of [`ALL`].
pub fn names(list: fn(&Schema) -> Names) -> impl Iterator<Item = &'static str> {
    schemas().flat_map(list).copied()
}

/// The keys and schemas by which one file is read, so that a name which one agent needs kept is not
/// spared in another's files.
#[derive(Clone, Copy)]
pub struct Lists(Option<&'static dyn Agent>);

impl Lists {
    /// `None` is for a file that may be any agent's.
    pub fn of(agent: impl Into<Option<&'static dyn Agent>>) -> Self {
        Self(agent.into())
    }

    fn agents(self) -> impl Iterator<Item = &'static dyn Agent> {
        // These two are read alike: each leaves out names that the other lists.
        let is_pair = |agent| [claude::Claude.name(), codex::Codex.name()].contains(&agent);
        ALL.iter().copied().filter(move |agent| {
            self.0.is_none_or(|own| own == *agent || is_pair(own.name()) && is_pair(agent.name()))
        })
    }

    pub fn has(self, agent: &'static dyn Agent) -> bool {
        self.agents().any(|own| own == agent)
    }

    pub fn keys(self) -> impl Iterator<Item = &'static files::Keys> {
        self.agents().map(|agent| agent.keys())
    }

    pub fn schemas(self) -> impl Iterator<Item = &'static Schema> {
        self.agents().map(|agent| agent.schema())
    }

    pub fn names(self, list: fn(&Schema) -> Names) -> impl Iterator<Item = &'static str> {
        self.schemas().flat_map(list).copied()
    }

    pub fn lists(self, list: fn(&Schema) -> Names, name: &str) -> bool {
        self.schemas().any(|schema| list(schema).contains(&name))
    }
}
