//! The messages on the lines of a rendered session.

use std::borrow::Cow;

use super::rendering::KIND;
use crate::agents::calls::{Call, ToolEvent, exits_badly, objects, output};
use crate::agents::transcripts::{Arrival, Damage, Dialect, Entry, Place};
use crate::agents::words;
use crate::model::{Author, Item, Metadata, Origin, SourceKind};
use crate::text::filler::DROPPED_REASONING;
use crate::text::json::{Object, Value};

/// The types of the parts that hold no speech.
const SILENT: &[&str] = &[
    "tool",
    "reasoning",
    "file",
    "agent",
    "subtask",
    "step-start",
    "step-finish",
    "snapshot",
    "patch",
    "retry",
    "compaction",
];

const UNKNOWN: Damage =
    "the message is damaged or of an unknown kind; a newer efface may be able to read it";

#[derive(Default)]
pub struct Messages {
    prompt: Option<(Place, Item)>,
    /// A compaction of a request that was too long, after which that prompt is written again.
    overflow: Option<Place>,
}

impl Dialect for Messages {
    fn cwd(&self, line: &Object) -> Option<String> {
        line.string("directory").map(Cow::into_owned)
    }

    fn may_hide_speech(&self, line: &Object) -> bool {
        !line.is(KIND, &["session", "message"])
    }

    fn tool_events<'a>(&self, line: &Object<'a>, _: Place) -> Vec<ToolEvent<'a>> {
        let events = |part: Object<'a>| {
            let (state, id) = (part.object("state")?, part.string("callID")?);
            let time = line.object("info")?.object("time").filter(|time| time.has("completed"))?;
            let (session, created) = (line.string("session")?, time.get("created")?.raw());
            let call = Call {
                at: time.time("created"),
                input: state.get("input"),
                parent: line.string("parent").map(Cow::into_owned),
                ..Call::new(&session, created, id.clone(), part.string("tool")?)
            };
            let failed = state.is("status", &["error"])
                || state.object("metadata").is_some_and(|run| exits_badly(&run, "exit"));
            let failure = failed.then(|| output(state.get("error")) + &output(state.get("output")));
            Some([ToolEvent::Call(call), ToolEvent::Outcome { id: Some(id), failure }])
        };
        objects(line.get("parts")).filter_map(events).flatten().collect()
    }

    fn landmarks(&self) -> Vec<Place> {
        self.prompt.iter().map(|(place, _)| *place).chain(self.overflow).collect()
    }

    fn read(&mut self, line: &Object, place: Place) -> Result<Option<Entry>, Damage> {
        if !line.is(KIND, &["message"]) {
            return Ok(None);
        }
        let (info, parent) = (line.object("info").ok_or(UNKNOWN)?, line.string("parent"));
        let time = info.object("time").ok_or(UNKNOWN)?;
        let author = match info.string("role").as_deref() {
            // Another agent writes a subagent's prompts.
            Some("user") if parent.is_some() => return Ok(None),
            Some("user") => Author::Owner,
            // A summary, or a reply that is still being streamed.
            Some("assistant") if info.flag("summary") || !time.has("completed") => return Ok(None),
            Some("assistant") => Author::Assistant,
            _ => return Err(UNKNOWN),
        };
        let parts = line.get("parts").and_then(Value::array).ok_or(UNKNOWN)?;
        let parts: Vec<_> = parts.into_iter().filter_map(Value::object).collect();
        let overflow = parts.iter().any(|part| part.flag("overflow")).then_some(place);
        let is_sent_again =
            author == Author::Owner && std::mem::replace(&mut self.overflow, overflow).is_some();
        let Some(text) = words::join(&texts(&parts)?, |text| text.into()) else { return Ok(None) };
        let id = line.string("id").ok_or(UNKNOWN)?;
        let stamp = |name| time.get(name).map(Value::raw);
        let mut item = Item {
            // A fork gives its copies new ids, and keeps only their times.
            origin: match parent {
                None => {
                    let created = stamp("created").ok_or(UNKNOWN)?;
                    Origin::of(&["opencode", created, stamp("completed").unwrap_or_default()])
                }
                Some(_) => Origin::of(&["opencode-subagent", &id]),
            },
            id: Some(id.into_owned()),
            kind: SourceKind::SessionMessage,
            author,
            association: None,
            session: line.string("session").map(Cow::into_owned),
            at: time.time("created"),
            text,
        };
        match &self.prompt {
            Some((_, first)) if is_sent_again && item.text.starts_with(&first.text) => {
                item.origin = first.origin;
            }
            _ if author == Author::Owner => self.prompt = Some((place, item.clone())),
            _ => {}
        }
        let metadata = Metadata { parent: parent.map(Cow::into_owned), ..Metadata::default() };
        Ok(Some(Entry::Said(item, Box::new(metadata), Arrival::Turn)))
    }
}

/// Without what OpenCode or a plugin added.
fn texts<'a>(parts: &[Object<'a>]) -> Result<Vec<Cow<'a, str>>, Damage> {
    let (texts, others): (Vec<_>, Vec<_>) =
        parts.iter().partition(|part| part.is("type", &["text"]));
    if texts.is_empty() && !others.iter().all(|part| part.is("type", SILENT)) {
        return Err(UNKNOWN);
    }
    let spoken = texts.iter().filter(|part| !part.flag("synthetic") && !part.flag("ignored"));
    Ok(spoken
        .filter_map(|part| part.string("text"))
        .filter(|text| text != DROPPED_REASONING)
        .collect())
}
