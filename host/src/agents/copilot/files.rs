//! Where Copilot keeps its files, and what each is for.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{Copilot, HOME_VARIABLE, SESSIONS, TRANSCRIPT, events, schema};
use crate::agents::files::Pattern::{
    self, Below, In, Name, NameHas, NameStarts, Path as At, Under,
};
use crate::agents::files::{AgentPlaces, Files, Header, Keys, Probe, Role, Running};
use crate::agents::schema::{Aside, Schema};
use crate::model::error::Result;
use crate::os::folders::Folder;
use crate::os::folders::known::{self, Copies};
use crate::os::process::is_alive;
use crate::text::json::Object;

/// A running session has `inuse.PID.lock` in its folder.
const IN_USE: &str = "inuse.";
const PROMPTS: &str = "command-history-state.json";
const WORKSPACE: &str = "workspace.yaml";

const ROLES: &[(Role, &[Pattern])] = &[
    (Role::Transcripts, &[Below(SESSIONS)]),
    // Older versions have `ID.jsonl` in place of the session's folder.
    (Role::Session, &[NameStarts(TRANSCRIPT), In(SESSIONS, ".jsonl")]),
    (Role::Conversation, &[Under(SESSIONS), Under("history-session-state")]),
    (Role::Conversation, &[NameStarts("session-store.db"), Name(PROMPTS), NameHas(schema::OUTPUT)]),
    (Role::Prompts, &[Name(PROMPTS)]),
    (Role::Title, &[Name(WORKSPACE)]),
    (Role::Login, &[At("config.json")]),
    (Role::Snapshot, &[Under("rewind-file-snapshots"), Under("rewind-snapshots")]),
    (Role::Memory, &[Name("copilot-instructions.md"), Name("plan.md")]),
    (
        Role::SharedDocument,
        &[At("open-sessions-state.json"), In("sidebar-sessions-state", ".json")],
    ),
    (Role::SideFolder, &[At("logs"), At("history-session-state")]),
    (Role::SessionText, &[In("checkpoints", ".md"), In("files", ".txt"), Name("plan.md")]),
    (Role::Spill, &[NameHas(schema::OUTPUT)]),
    (Role::Foreign, &[Below("installed-plugins")]),
    (Role::Download, &[Below("pkg")]),
    (Role::Registry, &[NameStarts(IN_USE)]),
    (Role::RegistryEntry, &[NameStarts(IN_USE)]),
];

const KEYS: Keys = Keys {
    ids: "type role parentId sessionId agentId messageId originatingMessageId interactionId turnId \
        toolCallId parentToolCallId tool_call_id hookInvocationId hookType apiCallId timestamp \
        model producer copilotVersion",
    labels: "event_type type role id timestamp model name toolName mcpServerName mcpToolName hookType kind \
        source delivery trigger status outcome operation origin phase mode reason stopReason \
        errorType infoType warningType mimeType encoding actor scope polarity decisionSource \
        mcpTransport mcpConfigSource aiCreditsStatus failureReason reasoningWireField cwd usage",
    vocabulary: "id data content transformedContent toolRequests arguments result success input \
        output prompt context cwd gitRoot branch user assistant system tool message session hook \
        function name command description reasoningText summaryContent commandHistory true false \
        null",
    id_prefixes: &["call_", "toolu_"],
    model_prefixes: &["gpt-", "claude-"],
};

impl Files for Copilot {
    fn home_folder(&self) -> (&'static str, &'static str) {
        (HOME_VARIABLE, ".copilot")
    }

    fn places(&self) -> Result<AgentPlaces> {
        let outputs = Copies::Among(known::temp_folder(), |name| name.contains(schema::OUTPUT));
        Ok(AgentPlaces { copies: vec![Copies::At(self.home()?), outputs], unread: None })
    }

    fn roles(&self) -> &'static [(Role, &'static [Pattern])] {
        ROLES
    }

    fn keys(&self) -> &'static Keys {
        &KEYS
    }

    fn schema(&self) -> &'static Schema {
        &schema::SCHEMA
    }

    fn aside<'a>(&self, line: &Object<'a>) -> Aside<'a> {
        schema::aside(line)
    }

    fn read_place(&self, granted: &Folder, relative: &Path, header: &mut Header) {
        if let Some(session) = events::session_around(&granted.path.join(relative)) {
            header.session = session.to_owned();
        }
    }

    fn read_header(&self, line: &Object, header: &mut Header) -> bool {
        events::started(line).map(|session| header.session = session.into_owned()).is_some()
    }

    /// The values of `name` and `summary` in its YAML, each with the indented lines that follow.
    fn titles(&self, text: &str) -> Vec<Range<usize>> {
        let is_named = text.lines().any(|line| line.trim_end() == "user_named: true");
        let keys: &[&str] = if is_named { &["summary: "] } else { &["summary: ", "name: "] };
        let (mut titles, mut start, mut is_open) = (Vec::<Range<usize>>::new(), 0, false);
        for line in text.split_inclusive('\n') {
            let end = start + line.trim_end().len();
            if let Some(key) = keys.iter().find(|key| line.starts_with(**key)) {
                titles.push((start + key.len()).min(end)..end);
                is_open = true;
            } else if !line.starts_with(char::is_whitespace) {
                is_open = false;
            } else if let Some(title) = titles.last_mut().filter(|_| is_open && end > start) {
                title.end = end;
            }
            start += line.len();
        }
        titles
    }

    fn running(&self, probe: &Probe) -> BTreeMap<i64, Running> {
        let live = |(tree, lock): (&Folder, PathBuf)| {
            let lock = tree.path.join(lock);
            let pid: i32 = lock.file_stem()?.to_str()?.strip_prefix(IN_USE)?.parse().ok()?;
            let session = events::session_around(&lock)?;
            let counts = probe.has_file(session) || probe.earlier.contains(&i64::from(pid));
            let name = format!("Copilot CLI session {session} (process {pid})");
            (counts && is_alive(pid)).then(|| (i64::from(pid), Running::in_window(name)))
        };
        probe.entries("", "lock").into_iter().filter_map(live).collect()
    }
}
