//! Where Codex keeps its files, and what each is for.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use toml_edit::{DocumentMut, Item};

use super::{Codex, log, running, schema};
use crate::agents::files::Pattern::{
    self, Below, In, Name, NameHas, NameStarts, Path as At, Under,
};
use crate::agents::files::{
    AgentPlaces, Files, Header, Keys, Probe, Role, Running, StreamedLog, configured, read_settings,
};
use crate::agents::schema::{Aside, Schema};
use crate::model::error::Result;
use crate::model::limit;
use crate::os::folders::known::{self, Copies};
use crate::text::json::Object;

const ROLES: &[(Role, &[Pattern])] = &[
    (Role::Transcripts, &[Below("sessions"), Below("archived_sessions")]),
    (Role::Session, &[NameHas(".jsonl")]),
    (
        Role::Conversation,
        &[Under("attachments"), NameStarts("thread_history"), NameStarts("state_")],
    ),
    (Role::Conversation, &[NameStarts(".codex-global-state")]),
    (Role::History, &[At("history.jsonl")]),
    (Role::Log, &[Under("hook_outputs"), NameStarts("logs_")]),
    (Role::Settings, &[Name("auth.json")]),
    (Role::Login, &[At("auth.json")]),
    (Role::Memory, &[Under("memories"), Name("AGENTS.md")]),
    (Role::SharedLines, &[NameStarts("history.jsonl"), NameStarts("session_index.jsonl")]),
    (Role::SharedDocument, &[NameStarts(".codex-global-state.json")]),
    (Role::ProjectsInToml, &[At("config.toml")]),
    (Role::SideFolder, &[At("attachments"), At("log"), At("shell_snapshots")]),
    (Role::SessionText, &[Under("attachments"), Under("hook_outputs")]),
    (Role::Spill, &[Under("hook_outputs")]),
    // Its background server's program, and its clone of the public catalogue of plugins.
    (Role::Download, &[Below("packages"), Below(".tmp/plugins")]),
    (Role::ProgramLink, &[In("codex-arg0", "")]),
    (Role::Registry, &[Name(running::LOCKS)]),
    (Role::RegistryEntry, &[In(running::LOCKS, "")]),
];

const KEYS: Keys = Keys {
    ids: "type role session_id call_id turn_id thread_id parent_thread_id forked_from_id timestamp \
        model cli_version record_type",
    labels: "type record_type role id timestamp cwd model name namespace server tool status phase \
        channel kind source stream detail effort execution reason info rate_limits thread_settings \
        content_item_kinds",
    vocabulary: "id message content text user assistant developer name input output cwd \
        cached_input_tokens reasoning_output_tokens total_tokens summary payload ordinal session_meta \
        turn_context response_item event_msg compacted compaction reasoning encrypted_content \
        summary_text function_call function_call_output custom_tool_call custom_tool_call_output \
        arguments input_text output_text input_image image_url user_message agent_message \
        agent_reasoning token_count item_completed task_started task_complete item \
        last_agent_message replacement_history instructions status ts true false null",
    id_prefixes: &["msg_", "call_", "rs_", "fc_", "ctc_", "resp_"],
    model_prefixes: &["gpt-"],
};

impl Files for Codex {
    fn home_folder(&self) -> (&'static str, &'static str) {
        ("CODEX_HOME", ".codex")
    }

    fn places(&self) -> Result<AgentPlaces> {
        let (home, root) = (known::user_home()?, self.home()?);
        let (path, keys) = (root.join("config.toml"), ["sqlite_home", "log_dir"]);
        let are_paths =
            |all: &DocumentMut| keys.iter().filter_map(|key| all.get(key)).all(Item::is_str);
        let (settings, unread): (DocumentMut, _) =
            read_settings(path, limit::TOML.most, &keys, |text| {
                text.parse().ok().filter(are_paths)
            });
        let [databases, logs] =
            keys.map(|key| configured(Path::new(settings.get(key)?.as_str()?), &home, &root));
        let hook_outputs = Copies::Among(known::temp_folder(), |name| name == "hook_outputs");
        let mut copies = vec![Copies::At(root), hook_outputs];
        for folder in databases.into_iter().chain(known::variable("CODEX_SQLITE_HOME")) {
            copies.push(Copies::Among(folder, |name| {
                name.contains(".sqlite") || name == "db-backups"
            }));
        }
        copies.extend(logs.map(|folder| {
            Copies::Among(folder, |name| {
                (name.starts_with("codex") && name.contains(".log"))
                    || (name.starts_with("logs_") && name.contains(".sqlite"))
            })
        }));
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

    fn read_header(&self, line: &Object, header: &mut Header) -> bool {
        let payload = line.object("payload").filter(|_| line.is("type", &["session_meta"]));
        if let Some(meta) = payload.as_ref().or((!line.has("type")).then_some(line)) {
            let field = |object: &Object, name| object.string(name).map(Cow::into_owned);
            if let Some(id) = field(meta, "id") {
                header.session = id;
            }
            let spawn = || meta.object("source")?.object("subagent")?.object("thread_spawn");
            header.parent =
                field(meta, "parent_thread_id").or_else(|| field(&spawn()?, "parent_thread_id"));
            header.forked_from = field(meta, "forked_from_id");
            header.base = meta.get("history_base").map(|base| base.raw().to_owned());
        }
        true
    }

    fn running(&self, probe: &Probe) -> BTreeMap<i64, Running> {
        running::sessions(probe)
    }

    fn streamed_log(&self) -> Option<&'static StreamedLog> {
        Some(&log::LOG)
    }
}
