//! Reading Copilot's sessions, each a log of events.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::{Copilot, SESSIONS, TRANSCRIPT};
use crate::agents::calls::{Call, ToolEvent, exits_badly, output};
use crate::agents::files::Files;
use crate::agents::transcripts::{Arrival, Damage, Dialect, Entry, Place, Transcripts};
use crate::agents::words;
use crate::model::error::Result;
use crate::model::{Author, Item, Origin, SourceKind, is_uuid};
use crate::text::json::Object;

/// Elements that Copilot puts around a prompt on its way to the model.
const INJECTED: &[&str] = &["current_datetime", "system_reminder", "system_notification"];

/// What stands before the dot in the types of its events.
const FAMILIES: &[&str] = &[
    "session",
    "user",
    "assistant",
    "system",
    "tool",
    "hook",
    "model",
    "permission",
    "skill",
    "subagent",
];

impl Transcripts for Copilot {
    fn transcript_folders(&self) -> Result<Vec<PathBuf>> {
        Ok(vec![self.home()?.join(SESSIONS)])
    }

    fn is_transcript_of(&self, path: &str, session: &str) -> bool {
        path.ends_with(&format!("/{session}/{TRANSCRIPT}"))
    }

    fn session_variable(&self) -> &'static str {
        "COPILOT_AGENT_SESSION_ID"
    }

    fn running_transcript(&self) -> Option<PathBuf> {
        transcript(&std::env::var(self.session_variable()).ok()?)
    }

    fn dialect(&self, line: &Object, name: &str) -> Option<Box<dyn Dialect>> {
        is_event(line)
            .then(|| Box::new(Events { session: name.to_owned(), start: None, branch: None }) as _)
    }

    fn working_folder(&self, line: &Object) -> Option<PathBuf> {
        cwd(line).map(PathBuf::from)
    }

    fn spoken(&self, author: Author, blocks: &[Cow<str>]) -> Option<String> {
        match author {
            Author::Owner => words::join(blocks, |block| words::without(block, INJECTED)),
            _ => words::join(blocks, |block| block.into()),
        }
    }
}

/// Where it writes a session, which may not have begun.
pub fn transcript(session: &str) -> Option<PathBuf> {
    let home = Copilot.home().ok().filter(|_| is_uuid(session))?;
    Some(home.join(SESSIONS).join(session).join(TRANSCRIPT))
}

/// The session whose folder a file lies in.
pub fn session_around(file: &Path) -> Option<&str> {
    file.parent()?.file_name()?.to_str().filter(|name| is_uuid(name))
}

/// The session that this event starts.
pub fn started<'a>(line: &Object<'a>) -> Option<Cow<'a, str>> {
    line.object("data").filter(|_| line.is("type", &["session.start"]))?.string("sessionId")
}

fn is_event(line: &Object) -> bool {
    let kind = line.string("type").unwrap_or_default();
    kind.split_once('.').is_some_and(|(family, _)| FAMILIES.contains(&family)) && line.has("data")
}

fn cwd(line: &Object) -> Option<String> {
    let data =
        line.object("data").filter(|_| line.is("type", &["session.start", "session.resume"]))?;
    data.object("context")?.string("cwd").map(Cow::into_owned)
}

/// A skill, a subagent and autopilot all speak in events of the owner's and the assistant's types.
pub fn is_foreign(line: &Object, data: &Object) -> bool {
    line.string("agentId").is_some()
        || data.string("parentToolCallId").is_some()
        || data.flag("isAutopilotContinuation")
        || data.string("source").is_some_and(|source| source != "user")
}

struct Events {
    session: String,
    /// The line that named the session.
    start: Option<Place>,
    branch: Option<String>,
}

impl Dialect for Events {
    fn locate(&mut self, transcript: &Path) {
        if let Some(session) = session_around(transcript).filter(|_| self.start.is_none()) {
            self.session = session.to_owned();
        }
    }

    fn cwd(&self, line: &Object) -> Option<String> {
        cwd(line)
    }

    fn branch(&self, _: &Object) -> Option<String> {
        self.branch.clone()
    }

    fn tool_events<'a>(&self, line: &Object<'a>, _: Place) -> Vec<ToolEvent<'a>> {
        let event = || {
            let is_call = line.is("type", &["tool.execution_start"]);
            let is_event = is_call || line.is("type", &["tool.execution_complete"]);
            let data = is_event.then(|| line.object("data"))??;
            let id = data.string("toolCallId")?;
            if is_call {
                let own = line.string("id").unwrap_or(self.session.clone().into());
                let call = Call::new(&self.session, &own, id, data.string("toolName")?);
                let (at, input) = (line.time("timestamp"), data.get("arguments"));
                return Some(ToolEvent::Call(Call { at, input, ..call }));
            }
            let failed = data.get("success").is_some_and(|success| success.raw() == "false")
                || data.object("shellExecution").is_some_and(|run| exits_badly(&run, "exitCode"));
            let failure = failed.then(|| output(data.get("error")) + &output(data.get("result")));
            Some(ToolEvent::Outcome { id: Some(id), failure })
        };
        Vec::from_iter(event())
    }

    fn may_hide_speech(&self, line: &Object) -> bool {
        let silent = ["assistant.turn_start", "assistant.turn_end", "assistant.reasoning"];
        let kind = line.string("type").unwrap_or_default();
        let is_speakers = kind.starts_with("user.") || kind.starts_with("assistant.");
        !is_event(line) || is_speakers && !kind.ends_with(".message") && !silent.contains(&&*kind)
    }

    fn landmarks(&self) -> Vec<Place> {
        self.start.into_iter().collect()
    }

    fn read(&mut self, line: &Object, place: Place) -> Result<Option<Entry>, Damage> {
        if let Some(session) = started(line).filter(|_| self.start.is_none()) {
            (self.session, self.start) = (session.into_owned(), Some(place));
            let context = line.object("data").and_then(|data| data.object("context"));
            self.branch = context.and_then(|it| it.string("branch")).map(String::from);
        }
        let author = match line.string("type").as_deref() {
            Some("user.message") => Author::Owner,
            Some("assistant.message") => Author::Assistant,
            _ => return Ok(None),
        };
        let data = line.object("data").ok_or("the event has no `data` object")?;
        if is_foreign(line, &data) {
            return Ok(None);
        }
        let Some(text) = Copilot.spoken(author, &words::blocks(data.get("content"))?) else {
            return Ok(None);
        };
        let (id, number) = (line.string("id"), place.number().to_string());
        let item = Item {
            // A fork keeps the ids of the events that it copies.
            origin: match id.as_deref().filter(|id| is_uuid(id)) {
                Some(id) => Origin::of(&["copilot", &id.to_ascii_lowercase()]),
                None => Origin::of(&["copilot-line", &self.session, &number]),
            },
            id: Some(id.map_or_else(|| format!("{}:{number}", self.session), Cow::into_owned)),
            kind: SourceKind::SessionMessage,
            author,
            association: None,
            session: Some(self.session.clone()),
            at: line.time("timestamp"),
            text,
        };
        let steers = data.is("delivery", &["steering"]);
        let arrival = if steers { Arrival::Interjection } else { Arrival::Turn };
        Ok(Some(Entry::Said(item, Box::default(), arrival)))
    }
}
