//! What differs between the agents, one row each.

use std::path::{Path, PathBuf};

use crate::model::Agent;
use crate::model::error::{Error, Result};
use crate::os::folders::known;

pub struct Row {
    pub agent: Agent,
    pub title: &'static str,
    pub hooks: Place,
    pub server: Place,
    pub server_syntax: Syntax,
    pub skills: Place,
    /// The name and text of each skill that is there to be typed as a command.
    pub commands: &'static [(&'static str, &'static str)],
    /// The longest that the agent should wait for the hook while it quits.
    pub session_end_seconds: u32,
    pub next: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub enum Syntax {
    Json,
    Toml,
}

#[derive(Clone, Copy)]
pub enum Place {
    AgentHome(&'static str),
    UserHome(&'static str),
    /// In the folder that the variable names, else in the user's home.
    Variable(&'static str, &'static str),
}

const CLAUDE: Row = Row {
    agent: Agent::Claude,
    title: "Claude Code",
    hooks: Place::AgentHome("settings.json"),
    server: Place::Variable("CLAUDE_CONFIG_DIR", ".claude.json"),
    server_syntax: Syntax::Json,
    skills: Place::AgentHome("skills"),
    commands: &[super::FORGETTED],
    session_end_seconds: 10,
    next: &["Restart Claude Code. Its /mcp and /hooks should then list efface."],
};

const CODEX: Row = Row {
    agent: Agent::Codex,
    title: "Codex",
    hooks: Place::AgentHome("hooks.json"),
    server: Place::AgentHome("config.toml"),
    server_syntax: Syntax::Toml,
    skills: Place::UserHome(".agents/skills"),
    commands: &[],
    session_end_seconds: 3,
    next: &["Restart Codex, open /hooks and trust efface's hooks. Until then Codex skips them."],
};

impl Row {
    pub fn of(agent: Agent) -> &'static Self {
        match agent {
            Agent::Claude => &CLAUDE,
            Agent::Codex => &CODEX,
        }
    }

    pub fn path(&self, place: Place) -> Result<PathBuf> {
        let path = match place {
            Place::AgentHome(name) => known::agent_home(self.agent)?.join(name),
            Place::UserHome(name) => known::user_home()?.join(name),
            Place::Variable(variable, name) => {
                known::variable(variable).map_or_else(known::user_home, Ok)?.join(name)
            }
        };
        std::path::absolute(&path).map_err(|cause| Error::io("find", &path, &cause))
    }

    pub fn all_skills(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        super::SKILLS.into_iter().chain(self.commands.iter().copied())
    }

    /// The folders that setup may have to make, the deepest first.
    pub fn folders(&self) -> Result<Vec<PathBuf>> {
        let skills = self.path(self.skills)?;
        let mut folders: Vec<_> = self.all_skills().map(|(name, _)| skills.join(name)).collect();
        folders.extend(skills.ancestors().take(2).map(Path::to_owned));
        folders.extend(self.path(self.hooks)?.parent().map(Path::to_owned));
        folders.dedup();
        Ok(folders)
    }
}
