//! The event that an agent writes to a hook's standard input.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::ingest::transcript;
use crate::model::error::{Error, Result};
use crate::os::folders;
use crate::text::decode;

const MOST_BYTES: usize = 64 << 20;

#[derive(Deserialize)]
pub struct Event {
    hook_event_name: String,
    session_id: Option<String>,
    /// Why a session starts.
    source: Option<Box<RawValue>>,
    /// Why it ends.
    reason: Option<Box<RawValue>>,
    /// Codex sends null for a session that it does not keep.
    transcript_path: Option<PathBuf>,
    agent_transcript_path: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    /// Not a `String`, which a lone surrogate would fail the whole event for.
    prompt: Option<Box<RawValue>>,
    /// Set in a subagent, whose prompts another agent writes.
    agent_id: Option<Box<RawValue>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    SessionStart,
    Prompt,
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Clear,
    Compact,
    Fork,
    Resume,
    /// A new session, or an event that starts none.
    Other,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::SessionStart => "SessionStart",
            Self::Prompt => "UserPromptSubmit",
            Self::Other => "",
        }
    }
}

impl Event {
    pub fn read() -> Result<Self> {
        let text = decode::text(&folders::read_named(Path::new("-"), MOST_BYTES)?)?;
        serde_json::from_str(&text)
            .map_err(|_| Error::input("the event is not a hook's JSON", "Run efface setup again."))
    }

    pub fn kind(&self) -> Kind {
        let named = |kind: &Kind| kind.name().eq_ignore_ascii_case(&self.hook_event_name);
        [Kind::SessionStart, Kind::Prompt].into_iter().find(named).unwrap_or(Kind::Other)
    }

    pub fn session(&self) -> Option<&str> {
        self.session_id.as_deref().filter(|id| !id.is_empty())
    }

    pub fn start(&self) -> Start {
        match self.source.as_deref().and_then(transcript::json_string).as_deref() {
            Some("clear") => Start::Clear,
            Some("compact") => Start::Compact,
            Some("fork") => Start::Fork,
            Some("resume") => Start::Resume,
            _ => Start::Other,
        }
    }

    /// Whether the owner has just typed in this session: a prompt, or a command that leaves it for
    /// another.
    pub fn is_typed(&self) -> bool {
        let reason = self.reason.as_deref().and_then(transcript::json_string);
        self.kind() == Kind::Prompt || matches!(reason.as_deref(), Some("clear" | "resume"))
    }

    pub fn transcript(&self) -> Option<&Path> {
        self.transcript_path.as_deref().filter(|path| !path.as_os_str().is_empty())
    }

    /// What the owner has just submitted.
    pub fn prompt(&self) -> Option<Cow<'_, str>> {
        let is_owners = self.kind() == Kind::Prompt && self.agent_id.is_none();
        transcript::json_string(self.prompt.as_deref().filter(|_| is_owners)?)
    }

    /// The session's transcript, and that of a subagent which has just stopped.
    pub fn transcripts(&self) -> impl Iterator<Item = &Path> {
        let paths = [&self.transcript_path, &self.agent_transcript_path].into_iter().flatten();
        paths.map(PathBuf::as_path).filter(|path| !path.as_os_str().is_empty())
    }
}
