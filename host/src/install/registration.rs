//! Reading what an agent's settings say about efface.

use std::path::PathBuf;

use super::agents::{Row, Syntax};
use super::json::Json;
use super::trust::{self, Skipped};
use super::{Edit, Launch, Part, SKILLS, Settings, claude, entries, toml};
use crate::model::error::Result;

pub struct Registration {
    /// Each different command: of the server, the hooks and the status line.
    pub launches: Vec<Launch>,
    pub missing: Vec<String>,
    /// What is missing but not needed for capture. An earlier version did not write these.
    pub missing_extras: Vec<&'static str>,
    pub hooks: Hooks,
    pub server_disabled: bool,
}

#[derive(Default)]
pub struct Hooks {
    pub launches: Vec<Launch>,
    /// The events that have none.
    pub missing: Vec<&'static str>,
    /// The setting that turns all hooks off, and its file.
    pub disabled: Option<(String, PathBuf)>,
    /// The events whose hook Codex does not run.
    pub skipped: Vec<(&'static str, Skipped)>,
}

impl Hooks {
    /// Leaves Claude Code's server unread, whose file can be megabytes long.
    pub fn read(row: &Row, aliases: &[&str]) -> Result<Self> {
        let file = Edit::read(Part::Hooks, row.path(row.hooks)?)?;
        let (json, mut hooks) = (file.parse(Json::parse)?, Self::default());
        let mut pointers = Vec::new();
        for (event, _) in entries::events(row.session_end_seconds) {
            let found = entries::hooks(&json, event, aliases);
            hooks.missing.extend(found.is_empty().then_some(event));
            pointers.extend(found.first().map(|(pointer, _)| (event, pointer.clone())));
            hooks.launches.extend(found.into_iter().map(|(_, launch)| launch));
        }
        match row.server_syntax {
            Syntax::Json => {
                let is_set = json.get("/disableAllHooks") == Some(true);
                hooks.disabled = is_set.then(|| ("disableAllHooks is on".to_owned(), file.path));
            }
            Syntax::Toml => {
                let config = Edit::read(Part::Server, row.path(row.server)?)?;
                let off = |name| (format!("features.{name} is off"), config.path.clone());
                hooks.disabled = config.parse(toml::hooks_disabled_by)?.map(off);
                let config = config.parse(toml::parse)?;
                for (event, pointer) in pointers {
                    let why = trust::skipped(&config, &file.path, &json, &pointer);
                    hooks.skipped.extend(why.map(|why| (event, why)));
                }
            }
        }
        Ok(hooks)
    }

    pub fn all_run(&self) -> bool {
        self.missing.is_empty() && self.disabled.is_none() && self.skipped.is_empty()
    }
}

impl Settings {
    pub fn registration(&self) -> Result<Registration> {
        let server = self.registered_server()?;
        let aliases: Vec<&str> = server.iter().map(|server| server.program.as_str()).collect();
        let hooks = Hooks::read(self.row, &aliases)?;
        let mut launches: Vec<Launch> = server.iter().chain(&hooks.launches).cloned().collect();
        let mut missing = Vec::from_iter(server.is_none().then(|| "the server".to_owned()));
        missing.extend(hooks.missing.iter().map(|event| format!("the {event} hook")));
        for (skill, (name, _)) in self.skills.iter().zip(SKILLS) {
            missing.extend(skill.before.is_none().then(|| format!("the {name} skill")));
        }
        let (mut missing_extras, server_disabled) = match self.row.server_syntax {
            Syntax::Json => {
                let json = self.hooks.parse(Json::parse)?;
                // A status line alone does not make an agent set up.
                let status_line = claude::status_line(&json, &aliases);
                launches.extend(status_line.filter(|_| !launches.is_empty()));
                (claude::missing(&json), false)
            }
            Syntax::Toml => (Vec::new(), self.server.parse(toml::is_disabled)?),
        };
        let lacks_command = self.skills.iter().skip(SKILLS.len()).any(|s| s.before.is_none());
        missing_extras.extend(lacks_command.then_some("the /forgetted command"));
        launches.sort();
        launches.dedup();
        Ok(Registration { launches, missing, missing_extras, hooks, server_disabled })
    }
}
