//! Where Gemini CLI keeps its files, and what each is for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Gemini, projects, running, schema};
use crate::agents::files::Pattern::{
    self, Below, In, Name, NameHas, NameStarts, Path as At, Under,
};
use crate::agents::files::{AgentPlaces, Files, Header, Keys, Probe, Role, Running};
use crate::agents::schema::{Aside, Schema};
use crate::model::error::Result;
use crate::model::is_uuid;
use crate::os::folders::Folder;
use crate::os::folders::known::{self, Copies};
use crate::text::json::Object;

/// It takes the place of the user's home, and not of the agent's own folder.
pub const HOME_VARIABLE: &str = "GEMINI_CLI_HOME";
const FOLDER: &str = ".gemini";
const ERROR_REPORT: &str = "gemini-client-error-";
/// How the names of its entries in the temporary folder begin.
const TEMPORARY: [&str; 4] =
    [ERROR_REPORT, "gemini-shell-", "gemini-heap-", "gemini-cli-tool-modify-"];

const SAVED_CHATS: &[Pattern] =
    &[NameStarts("checkpoint-"), In("checkpoints", ".json"), NameStarts(ERROR_REPORT)];
const LOGINS: &[Pattern] = &[
    At("oauth_creds.json"),
    At("mcp-oauth-tokens.json"),
    At("a2a-oauth-tokens.json"),
    At("gemini-credentials.json"),
];

const ROLES: &[(Role, &[Pattern])] = &[
    (Role::Transcripts, &[Under("chats")]),
    (Role::Session, &[NameHas(".jsonl"), In("chats", ".json")]),
    (Role::Conversation, &[Under("chats"), Under("tool-outputs"), NameStarts("logs.json")]),
    (Role::Conversation, SAVED_CHATS),
    (Role::Replica, SAVED_CHATS),
    (Role::Spill, SAVED_CHATS),
    (Role::Settings, LOGINS),
    (Role::Login, LOGINS),
    (Role::Snapshot, &[Below("history")]),
    (Role::Memory, &[Name("GEMINI.md"), Under("memory")]),
    (Role::SharedDocument, &[NameStarts("logs.json"), At(projects::REGISTRY)]),
    (Role::ProjectsInJson, &[At(projects::REGISTRY)]),
    (Role::LockedByFolder, &[At(projects::REGISTRY)]),
    (Role::SideFolder, &[At("tmp"), Name("chats"), Name("checkpoints"), Name("tool-outputs")]),
    (Role::ToolResult, &[Under("tool-outputs")]),
    (Role::Spill, &[Under("tool-outputs")]),
    (Role::Foreign, &[Below("extensions")]),
    (Role::Download, &[Below("tmp/bin"), Below("extensions")]),
];

const KEYS: Keys = Keys {
    ids: "type role sessionId projectHash timestamp startTime lastUpdated model mimeType $rewindTo",
    labels: "type role id timestamp projectHash startTime lastUpdated model name kind mimeType \
        thoughtSignature $rewindTo",
    vocabulary: "id content displayContent text parts user gemini info error warning messages \
        message thoughts thought subject description tokens input output cached tool total \
        toolCalls name args status result resultDisplay displayName functionCall functionResponse \
        response inlineData kind main subagent history $set $patch updates removeIds orderIds",
    id_prefixes: &[],
    model_prefixes: &["gemini-"],
};

pub fn user_home() -> Result<PathBuf> {
    known::variable(HOME_VARIABLE).map_or_else(known::user_home, Ok)
}

/// Its own folder, and the one that it writes to inside the sandbox of macOS.
pub fn state_folders() -> Result<[PathBuf; 2]> {
    let home = user_home()?;
    Ok([home.join(FOLDER), home.join(".cache").join(FOLDER)])
}

impl Files for Gemini {
    fn home_folder(&self) -> (&'static str, &'static str) {
        (HOME_VARIABLE, FOLDER)
    }

    fn home(&self) -> Result<PathBuf> {
        Ok(user_home()?.join(FOLDER))
    }

    fn places(&self) -> Result<AgentPlaces> {
        let mut copies = Vec::from(state_folders()?.map(Copies::At));
        copies.push(Copies::Among(known::temp_folder(), |name| {
            TEMPORARY.iter().any(|start| name.starts_with(start))
        }));
        Ok(AgentPlaces { copies, unread: None })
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

    /// A subagent's chat lies in a folder that is named after its parent.
    fn read_place(&self, _granted: &Folder, relative: &Path, header: &mut Header) {
        let folder = relative.parent().and_then(Path::file_name).and_then(|name| name.to_str());
        header.parent = folder.filter(|name| is_uuid(name)).map(str::to_owned);
    }

    /// A file's name has only the start of its session's id.
    fn read_header(&self, line: &Object, header: &mut Header) -> bool {
        let Some(session) = line.string("sessionId") else { return false };
        header.session = session.into_owned();
        true
    }

    fn project_folder(&self, path: &str) -> Option<String> {
        state_folders().ok()?.iter().find_map(|home| projects::name_of(home, path))
    }

    fn running(&self, probe: &Probe) -> BTreeMap<i64, Running> {
        running::sessions(probe)
    }
}
