//! Where OpenCode keeps its files, what each is for, and which process uses its database.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::LazyLock;

use rustix::process::{Flock, FlockType, fcntl_getlk};

use super::OpenCode;
use super::folders::{self, DATA, STATE};
use crate::agents::files::Pattern::{self, Below, Name, NameStarts, Path as At};
use crate::agents::files::{AgentPlaces, Files, Header, Keys, Probe, Role, Running};
use crate::agents::schema::{Aside, Image, Scattered, Schema, Seal};
use crate::model::error::Result;
use crate::os::folders::known::{self, Copies};
use crate::os::folders::{absolute, open_transcript};
use crate::text::json::Object;

const ROLES: &[(Role, &[Pattern])] = &[
    (Role::Transcripts, &[Below("storage/session")]),
    (Role::Session, &[NameStarts("ses_")]),
    (Role::Message, &[Below("storage/message"), Below("storage/part")]),
    (Role::Conversation, &[Below("storage"), Below("tool-output"), NameStarts("opencode.db")]),
    (Role::Prompts, &[Name("prompt-history.jsonl"), Name("prompt-stash.jsonl")]),
    (Role::Settings, &[At("auth.json"), At("mcp-auth.json")]),
    (Role::Login, &[At("auth.json"), At("mcp-auth.json")]),
    (Role::Snapshot, &[Below("snapshot")]),
    (Role::SideFolder, &[At("tool-output"), At("storage")]),
    (Role::Spill, &[Below("tool-output")]),
    (Role::Foreign, &[Below("worktree"), Below("repos")]),
    (Role::Download, &[Below("bin"), Below("repos")]),
];

const KEYS: Keys = Keys {
    ids: "type role sessionID messageID parentID projectID callID modelID providerID status finish",
    labels: "type role id agent mode variant finish reason status tool path snapshot hash name mime",
    vocabulary: "id text user assistant time created completed start end state input output title \
        metadata model summary diffs tokens total reasoning cache read write cost part info cwd root \
        synthetic step-start step-finish patch compaction pending running error true false null",
    id_prefixes: &["ses_", "msg_", "prt_", "evt_", "call_"],
    model_prefixes: &[],
};

const SEALS: &[Seal] = &[
    Seal { none: "null", ..Seal::at("reasoningEncryptedContent") },
    Seal { none: "null", within: Some("reasoning"), ..Seal::at("redactedData") },
    Seal::at("thoughtSignature"),
];

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| Schema {
    images: &[Image { types: &["file"], member: "url", text_type: "text" }],
    scattered: Some(Scattered {
        message_ids: &["message_id", "messageID", "id"],
        emptied: &["attachments"],
        summary: "summary",
        title: "title",
        tool_columns: &[("todowrite", "content")],
    }),
    seals: SEALS,

    call_ids: &["callID"],
    subagent_ids: &["sessionId"],
    inputs: &["state.input", "input"],
    tool_names: &["tool"],
    inline_results: &["state.output"],
    commands: &["command"],
    // With its keys gone, a provider's signature of blanked reasoning is not sent back.
    free_form: &["metadata"],

    session_members: &["sessionID"],
    logged_commands: &[" pattern="],
    session_columns: &["session_id", "aggregate_id"],
    folder_columns: &["directory", "worktree"],
    session_tables: &["session"],
    session_prefixes: &["ses_"],
    output_marks: &["tool_"],
    paste_marks: &["[Pasted ~", "[Image "],
    ..Schema::default()
});

impl Files for OpenCode {
    fn home_folder(&self) -> (&'static str, &'static str) {
        (DATA.0, ".local/share/opencode")
    }

    fn home(&self) -> Result<PathBuf> {
        folders::of(DATA)
    }

    fn places(&self) -> Result<AgentPlaces> {
        let (data, database) = (self.home()?, folders::database()?);
        let moved = (!database.starts_with(&data)).then_some(database);
        let mut copies: Vec<_> =
            [data, folders::of(STATE)?].into_iter().chain(moved).map(Copies::At).collect();
        copies.push(Copies::Among(known::temp_folder(), |name| name == "opencode"));
        Ok(AgentPlaces { copies, unread: None })
    }

    fn roles(&self) -> &'static [(Role, &'static [Pattern])] {
        ROLES
    }

    fn keys(&self) -> &'static Keys {
        &KEYS
    }

    fn schema(&self) -> &'static Schema {
        &SCHEMA
    }

    fn aside<'a>(&self, line: &Object<'a>) -> Aside<'a> {
        let Some(info) = line.object("info") else { return Aside::default() };
        let at = info.object("time").and_then(|time| time.time("created"));
        Aside { at, is_summary: info.flag("summary"), ..Aside::default() }
    }

    fn read_header(&self, line: &Object, header: &mut Header) -> bool {
        if let Some(session) = line.string("session") {
            header.session = session.into_owned();
        }
        header.parent = line.string("parent").map(Cow::into_owned);
        true
    }

    /// Each process keeps a shared lock on the database. Nothing tells which sessions it has open.
    fn running(&self, probe: &Probe) -> BTreeMap<i64, Running> {
        let holder = |path: &PathBuf| {
            let file = open_transcript(path).ok()?;
            let lock = fcntl_getlk(&file, &Flock::from(FlockType::WriteLock)).ok()??;
            let number = file.metadata().ok()?.ino().cast_signed().wrapping_neg();
            let process = lock.pid.map(|pid| format!(" (process {})", pid.as_raw_nonzero()));
            let name = format!("OpenCode{}", process.unwrap_or_default());
            let whole = absolute(path);
            let is_asked = probe.files.iter().any(|(file, _)| {
                file.as_os_str()
                    .as_encoded_bytes()
                    .starts_with(whole.as_os_str().as_encoded_bytes())
            });
            (is_asked || probe.earlier.contains(&number))
                .then(|| (number, Running::in_window(name)))
        };
        folders::databases().unwrap_or_default().iter().filter_map(holder).collect()
    }
}
