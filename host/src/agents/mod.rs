//! What efface knows of each coding agent. Nothing outside this folder names one.
//!
//! An agent is one folder that implements [`Agent`], and one entry of [`ALL`].

mod agent;
mod claude;
mod codex;
pub mod files;
pub mod hooks;
pub mod setup;
pub mod transcripts;
pub mod words;

pub use self::agent::Agent;

pub const ALL: [&dyn Agent; 2] = [&claude::Claude, &codex::Codex];

/// Of every agent, since one can be handed another's transcript.
pub fn keys() -> impl Iterator<Item = &'static files::Keys> {
    ALL.into_iter().map(|agent| agent.keys())
}
