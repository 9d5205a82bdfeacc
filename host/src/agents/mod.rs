//! What efface knows of each coding agent. Nothing outside this folder names one.
//!
//! An agent is one folder that implements [`Agent`], and one entry of [`ALL`].

mod agent;
mod claude;
mod codex;
pub mod files;
pub mod hooks;
pub mod schema;
pub mod setup;
pub mod transcripts;
pub mod words;

pub use self::agent::Agent;
use self::schema::{Names, Schema};

pub const ALL: &[&dyn Agent] = &[&claude::Claude, &codex::Codex];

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

pub fn lists(list: fn(&Schema) -> Names, name: &str) -> bool {
    schemas().any(|schema| list(schema).contains(&name))
}
