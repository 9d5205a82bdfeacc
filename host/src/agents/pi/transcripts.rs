//! Reading pi's sessions: a header, then a tree of entries, of which every branch is kept.

use std::borrow::Cow;
use std::path::PathBuf;

use super::Pi;
use super::files::{moved_sessions, session_of};
use crate::agents::calls::{Call, ToolEvent, objects, output};
use crate::agents::files::Files;
use crate::agents::transcripts::{Arrival, Damage, Dialect, Entry, Place, Transcripts};
use crate::agents::words;
use crate::model::error::Result;
use crate::model::{Author, Item, Metadata, Origin, SourceKind};
use crate::os::folders::known;
use crate::text::filler::DROPPED_REASONING;
use crate::text::json::{Object, Value};

const SILENT_TYPES: &[&str] = &[
    "session",
    "session_info",
    "model_change",
    "thinking_level_change",
    "usage",
    "label",
    "compaction",
    "branch_summary",
    "context_edit",
    "custom",
    "custom_message",
];
const ROLES: &[&str] =
    &["user", "assistant", "system", "toolResult", "bashExecution", "custom", "hookMessage"];

impl Transcripts for Pi {
    fn transcript_folders(&self) -> Result<Vec<PathBuf>> {
        Ok([self.home()?.join("sessions")].into_iter().chain(moved_sessions()?.0).collect())
    }

    fn session_variable(&self) -> &'static str {
        "PI_SESSION_ID"
    }

    fn running_transcript(&self) -> Option<PathBuf> {
        known::variable("PI_SESSION_FILE")
    }

    fn dialect(&self, line: &Object, name: &str) -> Option<Box<dyn Dialect>> {
        let id = match line.string("id") {
            Some(id) if is_header(line) => id.into_owned(),
            // The header is lost.
            _ if line.has("parentId") && message(line).is_some() => session_of(name).to_owned(),
            _ => return None,
        };
        Some(Box::new(Session { id }))
    }

    fn working_folder(&self, line: &Object) -> Option<PathBuf> {
        Some(PathBuf::from(&*line.string("cwd").filter(|_| is_header(line))?))
    }

    fn spoken(&self, author: Author, blocks: &[Cow<str>]) -> Option<String> {
        match author {
            Author::Owner => words::join(blocks, typed),
            _ => words::join(blocks, |block| block.into()),
        }
    }
}

fn is_header(line: &Object) -> bool {
    line.is("type", &["session"]) && line.has("cwd")
}

fn message<'a>(line: &Object<'a>) -> Option<Object<'a>> {
    line.object("message").filter(|_| line.is("type", &["message"]))
}

struct Session {
    id: String,
}

impl Dialect for Session {
    fn cwd(&self, line: &Object) -> Option<String> {
        line.string("cwd").filter(|_| is_header(line)).map(Cow::into_owned)
    }

    fn tool_events<'a>(&self, line: &Object<'a>, _: Place) -> Vec<ToolEvent<'a>> {
        let Some(said) = message(line) else { return Vec::new() };
        if said.is("role", &["toolResult"]) {
            let failure = said.flag("isError").then(|| output(said.get("content")));
            return vec![ToolEvent::Outcome { id: said.string("toolCallId"), failure }];
        }
        let call = |block: Object<'a>| {
            let written = line.string("timestamp").filter(|_| block.is("type", &["toolCall"]))?;
            let call = Call::new(&self.id, &written, block.string("id")?, block.string("name")?);
            let (at, input) = (line.time("timestamp"), block.get("arguments"));
            Some(ToolEvent::Call(Call { at, input, ..call }))
        };
        objects(said.get("content")).filter_map(call).collect()
    }

    fn may_hide_speech(&self, line: &Object) -> bool {
        !line.is("type", SILENT_TYPES) && !message(line).is_some_and(|said| said.is("role", ROLES))
    }

    fn read(&mut self, line: &Object, place: Place) -> Result<Option<Entry>, Damage> {
        if !line.is("type", &["message"]) {
            return Ok(None);
        }
        let said = message(line).ok_or("the entry has no `message` object")?;
        let (author, role) = match said.string("role").as_deref() {
            Some("user") => (Author::Owner, "user"),
            Some("assistant") => (Author::Assistant, "assistant"),
            _ => return Ok(None),
        };
        let mut blocks = words::blocks(said.get("content"))?;
        blocks.retain(|block| block != DROPPED_REASONING);
        let Some(text) = Pi.spoken(author, &blocks) else { return Ok(None) };
        // A clone keeps each entry's id and times. The id alone is too short to be unique.
        let written = line.string("timestamp").ok_or("the entry has no `timestamp`")?;
        let begun = said.get("timestamp").map_or("", Value::raw);
        // The first format has no ids, and pi gives each entry one when it opens such a file.
        let (id, by_time) = (line.string("id"), Origin::of(&["pi-time", &written, begun, role]));
        let item = Item {
            origin: id.as_ref().map_or(by_time, |id| Origin::of(&["pi", &written, id])),
            id: Some(match &id {
                Some(id) => format!("{}:{id}", self.id),
                None => format!("{}:{}", self.id, place.number()),
            }),
            kind: SourceKind::SessionMessage,
            author,
            association: None,
            session: Some(self.id.clone()),
            at: line.time("timestamp"),
            text,
        };
        let metadata = Metadata { former: id.map(|_| by_time), ..Metadata::default() };
        Ok(Some(Entry::Said(item, Box::new(metadata), Arrival::Turn)))
    }
}

/// A prompt as the owner typed it: pi puts a skill's text, or each `@file`, in front of it.
fn typed(block: &str) -> Cow<'_, str> {
    let skill = || {
        let (name, rest) = block.strip_prefix("<skill name=\"")?.split_once("\" location=\"")?;
        Some(format!("/skill:{name} {}", rest.split_once("\n</skill>")?.1.trim_start()))
    };
    let mut rest = block;
    while let Some((_, after)) =
        rest.strip_prefix("<file name=\"").and_then(|file| file.split_once("</file>\n"))
    {
        rest = after;
    }
    skill().map_or(rest.into(), Cow::Owned)
}
