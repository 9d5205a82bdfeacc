//! What a file is for, so that the owner can judge what overwriting it may break.

use std::path::Path;

use crate::model::Agent;
use crate::os::folders::{absolute, known};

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

impl Group {
    /// `path` starts at the name of the granted folder: the folders above it say nothing.
    pub(super) fn of(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let under = |folders: &[&str]| {
            let parents = path.parent().into_iter().flatten();
            parents.filter_map(|part| part.to_str()).any(|part| folders.contains(&part))
        };
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        if under(&["file-history"]) {
            Self::Snapshots
        } else if starts(&[".claude.json", ".mcp.json", ".env", "settings.", "hooks.json"])
            || has(&["config.toml", "config.json"])
            || matches!(&*name, ".credentials.json" | "auth.json")
        {
            Self::Settings
        } else if under(&["debug", "log", "logs", "claude-cli-nodejs", "hook_outputs"])
            || starts(&["logs_"])
            || has(&[".log"])
        {
            Self::Logs
        } else if under(&["paste-cache", "attachments", "tool-results", "subagents"])
            || starts(&["thread_history", "state_", ".codex-global-state"])
            || has(&[".jsonl"])
        {
            Self::Transcripts
        } else {
            Self::Other
        }
    }
}

/// A file of the same name anywhere but in the agent's home is some other program's.
pub(super) fn is_login(path: &Path) -> bool {
    let agent = match path.file_name().and_then(|name| name.to_str()) {
        Some(".credentials.json") => Agent::Claude,
        Some("auth.json") => Agent::Codex,
        _ => return false,
    };
    known::agent_home(agent).is_ok_and(|home| path.parent() == Some(&absolute(&home)))
}
