//! The messages on the lines of a Gemini CLI chat, which is a log of changes to its history.
//!
//! A message is read where it is first said. It is written again under its id when a tool call
//! joins it, and under a new id and time when the history is replaced, as by a compression.

use std::collections::HashSet;
use std::path::Path;

use crate::agents::calls::{Call, ToolEvent, objects, output};
use crate::agents::gemini::{projects, speech};
use crate::agents::transcripts::{Arrival, Damage, Dialect, Entry, Place};
use crate::agents::words;
use crate::model::{Author, Item, Origin, SourceKind, is_uuid};
use crate::text::json::Object;

const KNOWN_TYPES: &[&str] = &["user", "gemini", "info", "warning", "error"];
const UNCONFIRMED: Damage =
    "the message before it may be a prompt or a summary; a newer efface may be able to read it";

pub struct Chat {
    session: String,
    folder: Option<String>,
    /// Its prompts are another agent's, and it does not show its parent's private windows.
    is_subagent: bool,
    phase: Phase,
    replies: HashSet<Origin>,
    last_reply: Option<Place>,
}

/// Each has the lines that led to it.
enum Phase {
    Live,
    /// The file was just opened again, to resume or to compress.
    Reopened(Place),
    /// The message after that is a prompt if the chat's date is set next, and else a summary.
    Undecided([Place; 2], Box<Item>),
    /// A history is being written whole.
    Replacing(Vec<Place>),
}

impl Chat {
    pub fn of(header: &Object) -> Option<Self> {
        Some(Self {
            session: header.string("sessionId").filter(|_| header.has("projectHash"))?.into_owned(),
            folder: None,
            is_subagent: header.is("kind", &["subagent"]),
            phase: Phase::Live,
            replies: HashSet::new(),
            last_reply: None,
        })
    }

    /// Follows a line that is no message. It gives the prompt that this confirms.
    fn change(&mut self, line: &Object, place: Place) -> Option<Entry> {
        let sets = |name| line.object("$set").is_some_and(|set| set.has(name));
        let is_replacing = matches!(self.phase, Phase::Replacing(_));
        let next = match () {
            () if sets("sessionId") => Phase::Reopened(place),
            () if is_replacing && line.has("$set") && !sets("messages") => return None,
            () => Phase::Live,
        };
        match std::mem::replace(&mut self.phase, next) {
            Phase::Undecided([_, at], prompt) => Some(Entry::Earlier(at, *prompt)),
            _ => None,
        }
    }

    fn item(&self, line: &Object, author: Author, place: Place) -> Result<Option<Item>, Damage> {
        let mut texts = speech::texts(line.get("content"))?;
        // The content of a custom command is the prompt that it stands for.
        if let Ok(shown) = speech::texts(line.get("displayContent"))
            && shown.first().is_some_and(|text| text.starts_with('/'))
        {
            texts = shown;
        }
        let Some(text) = speech::spoken(author, &texts) else { return Ok(None) };
        let id = line.string("id").map_or_else(|| place.number().to_string(), String::from);
        let (origin, id) = match is_uuid(&id) {
            true => (Origin::of(&["gemini", &id.to_ascii_lowercase()]), id),
            false => {
                (Origin::of(&["gemini-line", &self.session, &id]), format!("{}:{id}", self.session))
            }
        };
        Ok(Some(Item {
            origin,
            id: Some(id),
            kind: SourceKind::SessionMessage,
            author,
            association: None,
            session: Some(self.session.clone()),
            at: line.time("timestamp"),
            text,
        }))
    }

    fn prompt(&mut self, line: &Object, place: Place) -> Result<Option<Item>, Damage> {
        if restarts_history(line, place) {
            self.phase = Phase::Replacing(vec![place]);
        }
        match self.phase {
            Phase::Live => return self.item(line, Author::Owner, place),
            Phase::Reopened(reopened) => {
                if let Some(item) = self.item(line, Author::Owner, place)? {
                    self.phase = Phase::Undecided([reopened, place], Box::new(item));
                }
            }
            Phase::Undecided(..) => return Err(UNCONFIRMED),
            Phase::Replacing(_) => {}
        }
        Ok(None)
    }

    fn reply(&mut self, line: &Object, place: Place) -> Result<Option<Item>, Damage> {
        if speech::is_generated_reply(line) {
            if let Phase::Reopened(reopened) | Phase::Undecided([reopened, _], _) = self.phase {
                self.phase = Phase::Replacing(vec![reopened, place]);
            }
            return Ok(None);
        }
        if let Phase::Undecided(..) = std::mem::replace(&mut self.phase, Phase::Live) {
            return Err(UNCONFIRMED);
        }
        let reply = self.item(line, Author::Assistant, place)?;
        let reply = reply.filter(|reply| self.replies.insert(reply.origin));
        Ok(reply.inspect(|_| self.last_reply = Some(place)))
    }
}

impl Dialect for Chat {
    fn locate(&mut self, transcript: &Path) {
        self.folder = projects::root_of(transcript).map(|root| root.to_string_lossy().into_owned());
    }

    fn cwd(&self, _line: &Object) -> Option<String> {
        self.folder.clone()
    }

    fn read(&mut self, line: &Object, place: Place) -> Result<Option<Entry>, Damage> {
        let item = match speech::author(line) {
            _ if self.is_subagent => None,
            Some(Author::Owner) => self.prompt(line, place)?,
            Some(_) => self.reply(line, place)?,
            None if line.has("type") => None,
            None => return Ok(self.change(line, place)),
        };
        Ok(item.map(|item| Entry::Said(item, Box::default(), Arrival::Turn)))
    }

    fn tool_events<'a>(&self, line: &Object<'a>, _: Place) -> Vec<ToolEvent<'a>> {
        let events = |call: Object<'a>| {
            let (id, tool) = (call.string("id")?, call.string("name")?);
            let made = Call::new(&self.session, &line.string("id")?, id.clone(), tool);
            let made = Call { at: line.time("timestamp"), input: call.get("args"), ..made };
            let text = output(call.get("result"));
            let code = text.lines().rev().take(5).find_map(|it| it.strip_prefix("Exit Code: "));
            let failed = call.is("status", &["error"])
                || call.object("args").is_some_and(|args| args.has("command"))
                    && code.is_some_and(|code| code != "0");
            let outcome = ToolEvent::Outcome { id: Some(id), failure: failed.then_some(text) };
            let is_over = call.is("status", &["success", "error", "cancelled"]);
            Some([ToolEvent::Call(made)].into_iter().chain(is_over.then_some(outcome)))
        };
        let is_live = !self.is_subagent && matches!(self.phase, Phase::Live);
        objects(line.get("toolCalls").filter(|_| is_live)).filter_map(events).flatten().collect()
    }

    fn may_hide_speech(&self, line: &Object) -> bool {
        let is_change =
            ["projectHash", "$set", "$patch", "$rewindTo"].iter().any(|it| line.has(it));
        !is_change && !line.is("type", KNOWN_TYPES)
    }

    fn landmarks(&self) -> Vec<Place> {
        let places: &[Place] = match &self.phase {
            Phase::Live => &[],
            Phase::Reopened(place) => std::slice::from_ref(place),
            Phase::Undecided(places, _) => places,
            Phase::Replacing(places) => places,
        };
        places.iter().copied().chain(self.last_reply).collect()
    }
}

/// Every history opens with a description of the session. That is a chat's first message, and its
/// id is no UUID, unless it is a copy.
fn restarts_history(line: &Object, place: Place) -> bool {
    let texts = speech::texts(line.get("content")).unwrap_or_default();
    place.number() > 2
        && line.string("id").is_some_and(|id| is_uuid(&*id))
        && texts.first().is_some_and(|text| words::opens_with(text, speech::SESSION_CONTEXT))
        && speech::spoken(Author::Owner, &texts).is_none()
}
