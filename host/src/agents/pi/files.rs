//! Where pi keeps its files, and what each is for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Pi;
use super::{running, schema};
use crate::agents::files::Pattern::{self, Below, NameHas, NameStarts, Path as At};
use crate::agents::files::{
    AgentPlaces, Files, Header, Keys, Probe, Role, Running, Unread, configured, read_settings,
};
use crate::agents::schema::{Aside, Schema};
use crate::model::error::Result;
use crate::os::folders::known::{self, Copies};
use crate::text::json::Object;

pub const HOME_VARIABLE: &str = "PI_CODING_AGENT_DIR";
pub const SESSIONS_VARIABLE: &str = "PI_CODING_AGENT_SESSION_DIR";
const SESSIONS_SETTING: &str = "sessionDir";
/// What stands between the time and the session's id in a transcript's name.
const NAME_JOINT: &str = "Z_";

const ROLES: &[(Role, &[Pattern])] = &[
    (Role::Transcripts, &[Below("sessions"), NameHas(NAME_JOINT)]),
    (Role::Session, &[NameHas(".jsonl")]),
    (Role::Settings, &[At("mcp.json"), At("models.json"), At("auth.json"), At("mcp-auth.json")]),
    (Role::Login, &[At("auth.json"), At("mcp-auth.json")]),
    (Role::Download, &[Below("bin"), Below("npm"), Below("git")]),
    (Role::Replica, &[At("pi-debug.log")]),
    (Role::ScreenDump, &[At("pi-debug.log")]),
    (Role::Memory, &[At("AGENTS.md"), At("SYSTEM.md"), At("APPEND_SYSTEM.md")]),
    (Role::Conversation, OUTPUTS),
    (Role::ToolResult, OUTPUTS),
    (Role::Spill, OUTPUTS),
];

const OUTPUTS: &[Pattern] = &[
    NameStarts(schema::OUTPUTS[0]),
    NameStarts(schema::OUTPUTS[1]),
    NameStarts(schema::OUTPUTS[2]),
    NameStarts(schema::OUTPUTS[3]),
    NameStarts(schema::OUTPUTS[4]),
];

const KEYS: Keys = Keys {
    ids: "type role parentId firstKeptEntryId targetId fromId toolCallId responseId timestamp \
        model modelId version stopReason mimeType",
    labels: "type role id timestamp cwd version provider model api name namespace toolName kind \
        stopReason rawStopReason customType thinkingLevel providerThinkingLevel responseModel \
        mimeType usage thinkingSignature textSignature toolsAdded toolsRemoved",
    vocabulary: "id message content text user assistant system session toolCall toolResult name \
        arguments thinking thinkingSignature image data details isError usage input output cost \
        custom_message customType display compaction branch_summary summary command path \
        true false null",
    id_prefixes: &["call_", "toolu_", "chatcmpl-"],
    model_prefixes: &[],
};

impl Files for Pi {
    fn home_folder(&self) -> (&'static str, &'static str) {
        (HOME_VARIABLE, ".pi/agent")
    }

    /// pi expands a tilde there.
    fn home(&self) -> Result<PathBuf> {
        let home = known::user_home()?;
        let moved = known::variable(HOME_VARIABLE);
        let moved = moved.and_then(|path| configured(&path, &home, Path::new("")));
        Ok(moved.unwrap_or_else(|| home.join(self.home_folder().1)))
    }

    fn places(&self) -> Result<AgentPlaces> {
        let (moved, unread) = moved_sessions()?;
        let mut copies =
            vec![Copies::At(self.home()?), Copies::Among(known::temp_folder(), is_temporary)];
        copies.extend(moved.into_iter().map(|folder| Copies::Among(folder, is_transcript)));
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
        if let Some(id) = line.string("id").filter(|_| line.is("type", &["session"])) {
            header.session = id.into_owned();
            // The second name is that of the first two formats.
            let parent = line.string("parentSession").or_else(|| line.string("branchedFrom"));
            let stem = parent.as_deref().and_then(|path| Path::new(path).file_stem()?.to_str());
            header.forked_from = stem.map(|stem| session_of(stem).to_owned());
        }
        true
    }

    fn project_folder(&self, path: &str) -> Option<String> {
        let path = path.strip_prefix('/').unwrap_or(path);
        Some(format!("--{}--", path.replace(['/', '\\', ':'], "-")))
    }

    fn running(&self, probe: &Probe) -> BTreeMap<i64, Running> {
        running::sessions(probe)
    }
}

/// The session that a transcript's stem names.
pub fn session_of(stem: &str) -> &str {
    stem.split_once(NAME_JOINT).map_or(stem, |(_, id)| id)
}

fn is_transcript(name: &str) -> bool {
    name.contains(NAME_JOINT) && name.ends_with(".jsonl")
}

/// A long output, a pasted image, or the folder of a prompt being edited or a session being shared.
/// Each name ends in a random part, which tells it from a file of the owner's.
fn is_temporary(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name);
    let has_tail = |starts: &[&str], length: usize, is_its: fn(char) -> bool| {
        let mut tails = starts.iter().filter_map(|start| stem.strip_prefix(start));
        tails.any(|tail| tail.len() == length && tail.chars().all(is_its))
    };
    has_tail(schema::OUTPUTS, 16, |c| c.is_ascii_hexdigit())
        || has_tail(&["pi-clipboard-", "pi-wsl-clip-"], 36, |c| c.is_ascii_hexdigit() || c == '-')
        || stem == name && has_tail(&["pi-editor-", "pi-share-"], 6, |c| c.is_ascii_alphanumeric())
}

type Moved = (Vec<PathBuf>, Option<(PathBuf, Unread)>);

/// The further folders of sessions. A relative one lies in each project, where it is not sought.
pub fn moved_sessions() -> Result<Moved> {
    let parse = |text: &str| {
        Some(Object::parse(text.trim())?.string(SESSIONS_SETTING).map(|dir| PathBuf::from(&*dir)))
    };
    let (file, home) = (Pi.home()?.join("settings.json"), known::user_home()?);
    let (setting, unread) = read_settings(file, usize::MAX, &[SESSIONS_SETTING], parse);
    let named = known::variable(SESSIONS_VARIABLE).into_iter().chain(setting);
    let folders = named.filter_map(|path| configured(&path, &home, Path::new("")));
    Ok((folders.filter(|folder| folder.is_absolute()).collect(), unread))
}
