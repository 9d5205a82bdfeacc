//! How efface is set up in an agent, and how its hooks speak.
//!
//! An agent describes its settings as plain data, and `install` edits them.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::hooks::{ContextChanges, Event, HookFormat, SessionHeader};
use crate::model::error::Result;
use crate::text::json::Object;

pub trait Setup {
    fn installation(&self) -> Result<Installation>;

    fn advice(&self) -> Advice;

    /// Each variable that moves its folders, with a sentence for the man page.
    fn documented_variables(&self) -> &'static [(&'static str, &'static str)];

    /// Why it would not run hooks that are registered.
    fn hook_obstacle(&self, _hooks: &RegisteredHooks) -> Result<Option<HookObstacle>> {
        Ok(None)
    }

    /// Whether efface is installed and on as a plugin from a marketplace. `hook_settings` is the file
    /// that has the hooks.
    fn has_marketplace_plugin(&self, _hook_settings: &Value) -> bool {
        false
    }

    /// Whether `doctor` has a check for it even where it is not installed, as scripts rely on.
    fn is_always_checked(&self) -> bool {
        false
    }

    /// The transcript of an event's session, which the event may leave out or name wrongly.
    fn event_transcript(&self, event: &Event) -> Option<PathBuf> {
        event.transcript.clone()
    }

    fn hook_format(&self) -> HookFormat {
        HookFormat::default()
    }

    /// Whether it sent this event to a hook that has no `--agent`.
    fn is_sender_of(&self, _event: &Event) -> bool {
        false
    }

    fn context_changes(&self) -> ContextChanges;

    /// `None` for another agent's transcript, and where transcripts have no header.
    fn session_header(&self, _first_line: &Object) -> Option<SessionHeader> {
        None
    }

    /// The folders with the sockets and pid files of a server that outlives a session.
    fn background_server_folders(&self) -> Result<Vec<PathBuf>> {
        Ok(Vec::new())
    }
}

/// All that `setup` puts into an agent's files.
pub struct Installation {
    /// The agent's own folder, which takes the notes for `--remove`.
    pub folder: PathBuf,
    pub server: Server,
    pub hooks: Hooks,
    /// Whether it reads JSON settings that have a comment or a trailing comma.
    pub reads_jsonc: bool,
    pub skills_folder: PathBuf,
    /// The name and text of each further skill that is there to be typed as a command.
    pub commands: &'static [(&'static str, &'static str)],
    /// In the hooks' file.
    pub status_line: Option<StatusLine>,
    /// In the hooks' file.
    pub permissions: Option<Permissions>,
}

pub struct Server {
    pub file: PathBuf,
    pub syntax: Syntax,
    /// The top-level key under which MCP servers are listed by name.
    pub key: &'static str,
    /// A new entry. `install` fills in its `command` and `args`, or only a `command` that is a list.
    pub entry: Value,
    /// The field of an entry that turns the server off when it is false.
    pub switch: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub enum Syntax {
    Json,
    Toml,
}

pub struct Hooks {
    pub file: PathBuf,
    pub form: HookForm,
    /// Each event with its `timeout`, in the agent's unit.
    pub events: Vec<(&'static str, u32)>,
    /// Likewise, those that only the guard needs.
    pub guard_events: &'static [(&'static str, u32)],
    /// For a new hook's command: `--agent NAME`, unless the agent has the default hook format.
    pub flags: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub enum HookForm {
    /// Commands in a JSON file, at `/hooks/EVENT/GROUP/hooks/INDEX`, and the further top-level
    /// members that the file must have.
    Settings(&'static [(&'static str, u32)]),
    /// The source of a plugin, which chooses its own events. It declares `const COMMAND` as
    /// `["efface", "hook"]` and `const GUARD` as `false`, and `install` fills those in.
    Plugin(&'static str),
}

pub struct StatusLine {
    pub pointer: &'static str,
    /// `install` fills in its `command`.
    pub entry: Value,
}

/// A list of the tools that the agent calls without asking.
pub struct Permissions {
    pub pointer: &'static str,
    /// What stands before the name of one of efface's tools.
    pub prefix: &'static str,
}

/// What the owner is told about this agent.
pub struct Advice {
    pub after_setup: &'static str,
    /// The step after which it runs the guard's hooks.
    pub after_guard: &'static str,
    /// A step without which no hook runs.
    pub before_capture: Option<&'static str>,
    /// A clause on when it deletes its transcripts.
    pub retention: Option<&'static str>,
}

/// efface's hooks as they stand in an agent's settings.
pub struct RegisteredHooks<'a> {
    pub file: &'a Path,
    pub settings: &'a Value,
    pub positions: &'a [HookPosition],
    /// Those that capture come from the marketplace's plugin, and so have no positions.
    pub are_plugins: bool,
}

#[derive(Clone, Copy)]
pub struct HookPosition {
    pub event: &'static str,
    pub group: usize,
    pub index: usize,
}

impl HookPosition {
    pub fn group_pointer(&self) -> String {
        format!("/hooks/{}/{}", self.event, self.group)
    }

    pub fn pointer(&self) -> String {
        format!("{}/hooks/{}", self.group_pointer(), self.index)
    }
}

/// A fault that `doctor` reports, and its next step.
pub struct HookObstacle {
    pub detail: String,
    pub next: String,
}

impl HookObstacle {
    /// `setting` says which one turns all hooks off.
    pub(super) fn all_off(setting: &str, file: &Path) -> Self {
        Self {
            detail: format!("{setting}, so nothing is captured"),
            next: format!("Remove that setting from {}.", file.display()),
        }
    }
}
