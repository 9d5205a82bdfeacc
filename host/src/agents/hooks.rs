//! A hook's event and reply, and the format that Claude Code and Codex share for them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::guarding::{AFTER_TOOL, BEFORE_TOOL, Guarding, TOOL_FAILED};
use crate::model::error::{Error, Result};
use crate::text::json::{self, Object, Value};

const SESSION_START: &str = "SessionStart";
const PROMPT: &str = "UserPromptSubmit";

/// Each event of the plugin's hooks, and the seconds that the agent waits. A first capture of a long
/// session takes some; every other takes milliseconds.
pub(super) fn events(session_end_seconds: u32) -> Vec<(&'static str, u32)> {
    static PLUGIN: LazyLock<serde_json::Value> = LazyLock::new(|| {
        serde_json::from_str(include_str!("../../plugin/hooks/hooks.json")).unwrap_or_default()
    });
    let timed = |(event, groups): (&'static String, &serde_json::Value)| {
        let seconds = groups[0]["hooks"][0]["timeout"].as_u64()?.try_into().ok()?;
        Some((event.as_str(), if event == "SessionEnd" { session_end_seconds } else { seconds }))
    };
    PLUGIN["hooks"].as_object().into_iter().flatten().filter_map(timed).collect()
}

/// The default is what `hook` speaks without `--agent`.
#[derive(Clone, Copy)]
pub struct HookFormat {
    pub event: fn(&str) -> Option<Event>,
    /// The document that tells the owner one text and the model another. Either may be empty.
    pub reply: fn(kind: Kind, owner: &str, model: &str) -> serde_json::Value,
    pub guarding: Guarding,
}

impl Default for HookFormat {
    fn default() -> Self {
        Self { event: read_event, reply: write_reply, guarding: Guarding::default() }
    }
}

pub struct Event {
    /// In which it came, and so in which it is answered.
    pub format: HookFormat,
    /// The agent's name, once the hook has told it.
    pub sender: &'static str,
    pub cwd: Option<PathBuf>,
    pub(super) kind: Kind,
    pub(super) start: Start,
    pub(super) session: Option<String>,
    pub transcript: Option<PathBuf>,
    pub(super) subagent_transcript: Option<PathBuf>,
    pub(super) prompt: Option<String>,
    /// The session ends because the owner has typed a command that goes to another.
    pub(super) is_switching: bool,
    pub(super) has_turn_id: bool,
    /// Empty unless it is a tool's event.
    pub tool: Tool,
}

pub struct Tool {
    pub name: String,
    input: Option<Box<RawValue>>,
    output: Option<Box<RawValue>>,
}

impl Tool {
    pub fn input(&self) -> Result<serde_json::Value> {
        decoded(self.input.as_deref())
    }

    /// Or its error.
    pub fn output(&self) -> Result<serde_json::Value> {
        decoded(self.output.as_deref())
    }
}

fn decoded(raw: Option<&RawValue>) -> Result<serde_json::Value> {
    let decoded = raw.map_or(Some(serde_json::Value::Null), json::decoded);
    decoded.ok_or_else(|| Error::input("a tool's JSON nests too deep", "Use another tool."))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    SessionStart,
    Prompt,
    BeforeTool,
    AfterTool,
    /// Its output can no longer be changed.
    ToolFailed,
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

impl Event {
    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn start(&self) -> Start {
        self.start
    }

    pub fn session(&self) -> Option<&str> {
        self.session.as_deref()
    }

    /// Whether the owner has just typed in this session.
    pub fn is_typed(&self) -> bool {
        self.kind == Kind::Prompt || self.is_switching
    }

    /// What the owner has just submitted.
    pub fn prompt(&self) -> Option<&str> {
        self.prompt.as_deref()
    }

    pub fn transcript(&self) -> Option<&Path> {
        self.transcript.as_deref()
    }

    /// The session's transcript, and that of a subagent which has just stopped.
    pub fn transcripts(&self) -> impl Iterator<Item = &Path> {
        self.transcript().into_iter().chain(self.subagent_transcript.as_deref())
    }
}

/// What a transcript's first line says of its session.
pub struct SessionHeader {
    pub forked_from: Option<String>,
    /// How many bytes of that session's transcript the fork begins with, in place of a copy.
    pub inherited_bytes: Option<u64>,
    /// False for a headless run and for a subagent.
    pub is_interactive: bool,
}

/// How a transcript shows what the model was given by a hook, and what it has lost.
pub struct ContextChanges {
    /// Raw JSON in a line after which the model no longer has what came before. Inside a string the
    /// quotes would be escaped.
    pub resets: &'static [&'static str],
    /// The strings or text blocks that a hook added, if the line records that.
    pub added_by_hook: for<'a> fn(&Object<'a>) -> Option<Value<'a>>,
}

#[derive(Deserialize)]
struct Input {
    hook_event_name: String,
    session_id: Option<String>,
    /// Why a session starts.
    source: Option<Box<RawValue>>,
    /// Why it ends.
    reason: Option<Box<RawValue>>,
    /// Codex sends null for a session that it does not keep.
    transcript_path: Option<PathBuf>,
    agent_transcript_path: Option<PathBuf>,
    cwd: Option<PathBuf>,
    /// Not a `String`, which a lone surrogate would fail the whole event for.
    prompt: Option<Box<RawValue>>,
    /// Set in a subagent, whose prompts another agent writes.
    agent_id: Option<Box<RawValue>>,
    turn_id: Option<Box<RawValue>>,
    tool_name: Option<Box<RawValue>>,
    tool_input: Option<Box<RawValue>>,
    tool_response: Option<Box<RawValue>>,
    tool_result: Option<Box<RawValue>>,
    error: Option<Box<RawValue>>,
}

pub(super) fn read_event(text: &str) -> Option<Event> {
    read_event_of(text, [PROMPT, BEFORE_TOOL, AFTER_TOOL])
}

/// For an agent that has other names for these events.
pub(super) fn read_event_of(
    text: &str,
    [prompt, before_tool, after_tool]: [&str; 3],
) -> Option<Event> {
    let input: Input = serde_json::from_str(text).ok()?;
    let string = |raw: Option<Box<RawValue>>| Some(json::string(&raw?)?.into_owned());
    let path = |path: Option<PathBuf>| path.filter(|path| !path.as_os_str().is_empty());
    let kind = match &input.hook_event_name {
        name if name.eq_ignore_ascii_case(SESSION_START) => Kind::SessionStart,
        name if name.eq_ignore_ascii_case(prompt) => Kind::Prompt,
        name if name.eq_ignore_ascii_case(before_tool) => Kind::BeforeTool,
        name if name.eq_ignore_ascii_case(after_tool) => Kind::AfterTool,
        name if name.eq_ignore_ascii_case(TOOL_FAILED) => Kind::ToolFailed,
        _ => Kind::Other,
    };
    let is_owners_prompt = kind == Kind::Prompt && input.agent_id.is_none();
    Some(Event {
        format: HookFormat::default(),
        cwd: input.cwd,
        kind,
        start: match string(input.source).as_deref() {
            Some("clear") => Start::Clear,
            Some("compact") => Start::Compact,
            Some("fork") => Start::Fork,
            Some("resume") => Start::Resume,
            _ => Start::Other,
        },
        session: input.session_id.filter(|id| !id.is_empty()),
        transcript: path(input.transcript_path),
        subagent_transcript: path(input.agent_transcript_path),
        prompt: string(input.prompt.filter(|_| is_owners_prompt)),
        is_switching: matches!(string(input.reason).as_deref(), Some("clear" | "resume")),
        sender: "",
        has_turn_id: input.turn_id.is_some(),
        tool: Tool {
            name: string(input.tool_name).unwrap_or_default(),
            input: input.tool_input,
            output: input.tool_response.or(input.tool_result).or(input.error),
        },
    })
}

pub(super) fn write_reply(kind: Kind, owner: &str, model: &str) -> serde_json::Value {
    let mut reply = serde_json::json!({});
    if !owner.is_empty() {
        reply["systemMessage"] = owner.into();
    }
    if !model.is_empty() {
        let name = if kind == Kind::SessionStart { SESSION_START } else { PROMPT };
        reply["hookSpecificOutput"] =
            serde_json::json!({"hookEventName": name, "additionalContext": model});
    }
    reply
}
