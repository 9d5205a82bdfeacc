//! Where Claude Code keeps its files, and what each is for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use serde::Deserialize;
use serde_json::Value;

use super::{Claude, schema};
use crate::agents::files::Pattern::{
    self, Below, In, Name, NameHas, NameStarts, Path as At, Under,
};
use crate::agents::files::{
    AgentPlaces, Files, Header, Keys, Probe, Role, Running, configured, read_record, read_settings,
};
use crate::agents::schema::{Aside, Schema};
use crate::model::error::Result;
use crate::os::folders::Folder;
use crate::os::folders::known::{self, Copies, Names};
use crate::os::process::is_alive;
use crate::text::json::Object;

const REGISTRY: &str = "sessions";
const TEMPORARY: &str = "CLAUDE_CODE_TMPDIR";
const DEBUG_LOGS: &str = "CLAUDE_CODE_DEBUG_LOGS_DIR";
const REQUEST_BODIES: &str = "OTEL_LOG_RAW_API_BODIES";
const MEMORY: &str = "autoMemoryDirectory";

const ROLES: &[(Role, &[Pattern])] = &[
    (Role::Transcripts, &[Below("projects")]),
    (Role::Session, &[NameHas(".jsonl")]),
    (Role::Subagent, &[NameStarts("agent-")]),
    (Role::Conversation, &[Under("paste-cache"), Under("tool-results"), Under("subagents")]),
    (Role::History, &[At("history.jsonl")]),
    (Role::Log, &[Under("debug"), Under("claude-cli-nodejs")]),
    (
        Role::Settings,
        &[NameStarts(".claude.json"), NameStarts(".mcp.json"), Name(".credentials.json")],
    ),
    (Role::Login, &[At(".credentials.json")]),
    (Role::Snapshot, &[Under("file-history")]),
    (Role::Memory, &[Under("memory"), Under("agent-memory"), Name("CLAUDE.md")]),
    (Role::SharedLines, &[NameStarts("history.jsonl"), Under("claude-cli-nodejs")]),
    (Role::SharedDocument, &[NameStarts(".claude.json"), NameStarts("sessions-index.json")]),
    (Role::ProjectsInJson, &[At(".claude.json")]),
    (Role::LockedByFolder, &[At(".claude.json"), At("history.jsonl")]),
    (Role::SideFolder, &[At("backups"), At("debug"), At("file-history"), At("paste-cache")]),
    (Role::SideFolder, &[At("plans"), At("todos")]),
    (Role::Paste, &[Under("paste-cache")]),
    (Role::SessionText, &[Under("debug")]),
    (Role::ToolResult, &[Under("tool-results")]),
    (Role::Spill, &[Under("tool-results"), Under("tasks"), Under("debug")]),
    (Role::Scratch, &[Under("scratchpad")]),
    (Role::Registry, &[Name(REGISTRY)]),
    (Role::RegistryEntry, &[In(REGISTRY, ".json")]),
];

const KEYS: Keys = Keys {
    ids: "type subtype role uuid parentUuid logicalParentUuid leafUuid sessionId agentId promptId \
        messageId tool_use_id toolUseID parentToolUseID sourceToolAssistantUUID requestId timestamp \
        model version userType stop_reason media_type",
    labels: "type subtype role id uuid hash timestamp cwd version gitBranch slug entrypoint userType \
        model name kind source level operation trigger reason stop_reason service_tier media_type \
        promptSource hookEvent hookName usage snapshot",
    vocabulary: "id message content text user assistant system tool_use tool_result name input \
        thinking redacted_thinking signature data source image base64 cwd gitBranch isSidechain \
        isMeta isCompactSummary toolUseResult usage input_tokens output_tokens \
        cache_creation_input_tokens cache_read_input_tokens cache_creation service_tier \
        stop_sequence end_turn external summary attachment progress snapshot display pastedContents \
        project command description file_path filePath stdout stderr interrupted is_error prompt \
        true false null file-history-snapshot queue-operation compact_boundary",
    id_prefixes: &["toolu_", "srvtoolu_", "msg_", "req_"],
    model_prefixes: &["claude-"],
};

impl Files for Claude {
    fn home_folder(&self) -> (&'static str, &'static str) {
        ("CLAUDE_CONFIG_DIR", ".claude")
    }

    fn protected_folder(&self) -> Option<(PathBuf, &'static str)> {
        let desktop =
            known::user_home().ok().filter(|_| cfg!(target_os = "macos"))?.join("Desktop");
        Some((desktop, "heap dumps go there"))
    }

    fn places(&self) -> Result<AgentPlaces> {
        let (home, root) = (known::user_home()?, self.home()?);
        let keys = [TEMPORARY, DEBUG_LOGS, REQUEST_BODIES, MEMORY];
        // The file can be huge, so only these members are decoded.
        let parse = |text: &str| {
            let top = Object::parse(text)?;
            let env = top.object("env");
            let value =
                |key| if key == MEMORY { top.string(key) } else { env.as_ref()?.string(key) };
            Some(keys.iter().filter_map(|&key| Some((key, PathBuf::from(&*value(key)?)))).collect())
        };
        let (settings, unread): (BTreeMap<_, _>, _) =
            read_settings(root.join("settings.json"), usize::MAX, &keys, parse);
        let named = |name| known::variable(name).into_iter().chain(settings.get(name).cloned());
        let is_heap_dump: Names = |name| name.ends_with(".heapsnapshot");
        let mut copies = vec![
            Copies::At(root.clone()),
            Copies::Among(home.clone(), |name| name.starts_with(".claude.json")),
            Copies::Among(home.clone(), is_heap_dump),
        ];
        copies.extend(
            self.protected_folder()
                .is_none()
                .then(|| Copies::Among(home.join("Desktop"), is_heap_dump)),
        );
        let caches = [home.join(".cache"), home.join("Library/Caches")];
        for cache in caches.into_iter().chain(known::variable("XDG_CACHE_HOME")) {
            copies.push(Copies::At(cache.join("claude-cli-nodejs")));
        }
        // On macOS it writes to /tmp whatever TMPDIR says.
        let shared = cfg!(target_os = "macos").then(|| PathBuf::from("/tmp"));
        for temp in named(TEMPORARY).chain([known::temp_folder()]).chain(shared) {
            copies.push(Copies::Among(temp, |name| {
                name == format!("claude-{}", rustix::process::getuid().as_raw())
            }));
        }
        let bodies = named(REQUEST_BODIES)
            .filter_map(|value| Some(PathBuf::from(value.to_str()?.strip_prefix("file:")?)));
        let moved = named(DEBUG_LOGS).chain(bodies).chain(settings.get(MEMORY).cloned());
        copies.extend(moved.filter_map(|path| configured(&path, &home, &root)).map(Copies::At));
        Ok(AgentPlaces { copies, unread })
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

    /// A resumed session's first lines can carry the id that it had before.
    fn read_header(&self, line: &Object, header: &mut Header) -> bool {
        let Some(session) = line.string("sessionId").filter(|_| !header.is_named) else {
            return header.is_named;
        };
        header.session = session.into_owned();
        true
    }

    fn project_folder(&self, path: &str) -> Option<String> {
        Some(path.replace(|c: char| !c.is_ascii_alphanumeric(), "-"))
    }

    fn running(&self, probe: &Probe) -> BTreeMap<i64, Running> {
        let records = probe.entries(REGISTRY, "json").into_iter();
        records.filter_map(|(tree, record)| live_session(tree, &record, probe)).collect()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LiveSession {
    session_id: String,
    cwd: String,
    started_at: Value,
}

fn live_session(tree: &Folder, record: &Path, probe: &Probe) -> Option<(i64, Running)> {
    let pid = record.file_stem()?.to_str()?.parse().ok().filter(|pid| is_alive(*pid))?;
    let LiveSession { session_id, cwd, started_at } = read_record(tree, record)?;
    // After /clear the record keeps the old id. Any file of its project since then may be its own.
    let project = Claude.project_folder(&cwd)?;
    let started = UNIX_EPOCH.checked_add(Duration::from_millis(started_at.as_u64().unwrap_or(0)));
    let wrote_in_project = probe.files.iter().any(|(path, modified)| {
        path.iter().any(|part| *part == *project) && modified.is_some() && *modified >= started
    });
    let which = match () {
        () if probe.has_file(&session_id) => format!(" session {session_id}"),
        () if probe.earlier.contains(&pid.into()) => String::new(),
        () if wrote_in_project => " in the same project".to_owned(),
        () => return None,
    };
    Some((pid.into(), Running::in_window(format!("Claude Code{which} (process {pid})"))))
}
