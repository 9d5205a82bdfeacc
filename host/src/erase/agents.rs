//! Where the agents keep their copies, and how they name them.

use std::path::PathBuf;

use crate::model::error::{Code, Result};
use crate::model::{Agent, limit};
use crate::os::folders::known::{self, Copies};
use crate::os::folders::settings;
use crate::text::json::Value;

/// Fails with [`Code::TooLarge`] for settings past their limit. Those that cannot be read or parsed
/// move nothing, since the agent cannot use them either.
pub fn agent_copies(agent: Agent) -> Result<Vec<Copies>> {
    let path = settings_file(agent)?;
    let text = match settings::read(&path) {
        Err(error) if error.code == Code::TooLarge => return Err(error),
        read => read.ok().flatten().unwrap_or_default(),
    };
    if agent == Agent::Codex {
        limit::TOML.check(&path.display().to_string(), text.len())?;
    }
    copies(agent, text.trim_start_matches('\u{feff}'))
}

pub(super) fn default_copies(agent: Agent) -> Result<Vec<Copies>> {
    copies(agent, "")
}

pub(super) fn settings_file(agent: Agent) -> Result<PathBuf> {
    Ok(known::agent_home(agent)?.join(match agent {
        Agent::Claude => "settings.json",
        Agent::Codex => "config.toml",
    }))
}

fn copies(agent: Agent, settings: &str) -> Result<Vec<Copies>> {
    match agent {
        Agent::Claude => {
            let top = Value::parse(settings);
            known::claude_copies(|keys| {
                let found = keys.iter().try_fold(top?, |value, key| value.object()?.get(key))?;
                Some(found.string()?.into_owned())
            })
        }
        Agent::Codex => {
            let settings: toml_edit::DocumentMut = settings.parse().unwrap_or_default();
            known::codex_copies(|key| settings.get(key)?.as_str().map(str::to_owned))
        }
    }
}

/// The name that Claude Code gives the folder of the project at `path`.
pub fn claude_project(path: &str) -> String {
    path.replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}
