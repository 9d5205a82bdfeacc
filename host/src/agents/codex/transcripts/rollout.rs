//! Codex's rollouts: the bare items of 2025, and the later envelopes with either kind of event.

use std::borrow::Cow;

use super::forms::Forms;
use super::lineage::{Copied, Lineage};
use super::speech::{Found, event, item, replied, typed};
use super::{calls, origins};
use crate::agents::calls::ToolEvent;
use crate::agents::transcripts::{Arrival, Counters, Damage, Dialect, Entry, Place};
use crate::agents::words;
use crate::model::{Author, Item, ReaderVersion, Rollback, SourceKind, is_uuid};
use crate::text::json::Object;

const ENVELOPES: &[&str] =
    &["session_meta", "turn_context", "world_state", "response_item", "event_msg", "compacted"];

/// The events that a thread has even if nobody speaks in it.
const BOOKKEEPING: &[&str] =
    &["task_started", "task_complete", "token_count", "thread_settings_applied", "turn_aborted"];

pub fn shows(line: &Object) -> bool {
    line.is("type", ENVELOPES) && line.has("payload")
        || is_bare_header(line)
        || line.is("record_type", &["state"])
        || line.has("role") && (line.is("type", &["message"]) || line.has("created_at"))
}

fn is_bare_header(line: &Object) -> bool {
    let known = |name| ["id", "timestamp", "instructions", "git", "cwd"].contains(&name);
    line.has("id")
        && line.has("timestamp")
        && (line.names().any(|name| name == "instructions") || line.names().all(known))
}

pub struct Rollout {
    thread: String,
    /// A revert continues the thread in a new file, `<thread>_<segment>`, whose lines count from 1.
    segment: Option<String>,
    header: Option<Place>,
    branch: Option<String>,
    lineage: Lineage,
    forms: Forms,
}

impl Rollout {
    pub fn new(name: &str) -> Self {
        // A rollout's name ends in its thread's id, so origins survive a damaged header.
        let id_in = |name: &str| {
            name.get(name.len().saturating_sub(36)..).filter(|id| is_uuid(id)).map(str::to_owned)
        };
        let segmented = name.rsplit_once('_').and_then(|(a, b)| id_in(a).zip(id_in(b)));
        let (thread, segment) = segmented.unzip();
        Self {
            thread: thread.or_else(|| id_in(name)).unwrap_or_else(|| name.to_owned()),
            segment,
            header: None,
            branch: None,
            lineage: Lineage::default(),
            forms: Forms::default(),
        }
    }

    /// Only the first header counts. A fork repeats its parent's further down.
    fn read_header(&mut self, line: &Object, header: &Object, place: Place) -> Option<Entry> {
        if self.header.is_some() {
            self.lineage.descend(header, place);
            return None;
        }
        self.header = Some(place);
        self.branch = header.object("git").and_then(|git| git.string("branch")).map(String::from);
        if let Some(id) = header.string("id") {
            self.thread = id.into_owned();
        }
        self.lineage.read_header(line, header, place);
        // A segment takes the place of all that the earlier files have from its first ordinal on.
        self.segment.as_ref()?;
        Some(Entry::Rollback(Rollback {
            session: self.thread.clone(),
            positions: line.number("ordinal")?..u32::MAX,
            before: Some(line.time("timestamp")?),
        }))
    }

    fn roll_back(&mut self, event: &Object, position: u32) -> Option<Entry> {
        let prompts = &mut self.lineage.counters.prompts;
        let kept = prompts.len().saturating_sub(event.number("num_turns")? as usize);
        let positions = *prompts.split_off(kept).first()?..position;
        Some(Entry::Rollback(Rollback { session: self.thread.clone(), positions, before: None }))
    }

    fn message(
        &mut self,
        line: &Object,
        found: Found,
        place: Place,
    ) -> Result<Option<Entry>, Damage> {
        let Found { author, form, content, id, is_speech } = found;
        let at = line.time("timestamp").or_else(|| line.time("created_at"));
        let copied = self.lineage.copied(&self.thread, line, at);
        let text = match author {
            // The prompts of a subagent come from its parent thread.
            Author::Owner if self.lineage.is_subagent && copied == Copied::No => None,
            Author::Owner => words::join(&words::blocks(content)?, typed),
            _ => words::join(&words::blocks(content)?, replied),
        };
        let is_summary = || line.object("metadata").is_some_and(|m| m.flag("compaction_output"));
        // What is no speech is paired too, so that its other form is left out with it.
        let Some(text) = text.filter(|text| {
            self.forms.is_new(author, text, form, place) && is_speech && !is_summary()
        }) else {
            return Ok(None);
        };
        let mut metadata = self.lineage.metadata(&self.thread, (author, id.as_deref(), at), copied);
        if author == Author::Owner {
            self.lineage.counters.prompts.push(position(line, place));
        }
        if self.segment.is_some() {
            metadata.former = Some(origins::line(&self.thread, place.number()));
            metadata.reader = ReaderVersion::SECOND;
        }
        let file = self.segment.as_ref().unwrap_or(&self.thread);
        let item = Item {
            origin: origins::line(file, place.number()),
            id: Some(format!("{file}:{}", place.number())),
            kind: SourceKind::SessionMessage,
            author,
            association: None,
            session: Some(self.thread.clone()),
            at,
            text,
        };
        Ok(Some(Entry::Said(item, Box::new(metadata), Arrival::Turn)))
    }
}

fn position(line: &Object, place: Place) -> u32 {
    line.number("ordinal").unwrap_or(place.number().try_into().unwrap_or(u32::MAX))
}

impl Dialect for Rollout {
    fn cwd(&self, line: &Object) -> Option<String> {
        if line.is("type", &["session_meta", "turn_context"]) {
            return line.object("payload")?.string("cwd").map(Cow::into_owned);
        }
        if is_bare_header(line) {
            return line.string("cwd").map(Cow::into_owned);
        }
        // Bare items record the folder only in the context that is sent to the model.
        let Found { content, .. } = item(line).filter(|found| found.author == Author::Owner)?;
        words::blocks(content).ok()?.iter().find_map(|block| {
            let context = words::inside(block, "environment_context")?;
            let labelled =
                || context.lines().find_map(|l| l.strip_prefix("Current working directory: "));
            words::inside(context, "cwd").or_else(labelled).map(str::to_owned)
        })
    }

    fn branch(&self, _: &Object) -> Option<String> {
        self.branch.clone()
    }

    fn tool_events<'a>(&self, line: &Object<'a>, place: Place) -> Vec<ToolEvent<'a>> {
        let own = format!("{}:{}", self.segment.as_ref().unwrap_or(&self.thread), place.number());
        let mut event = calls::event(line, &self.thread, &own);
        if let Some(ToolEvent::Call(call)) = &mut event {
            call.parent.clone_from(&self.lineage.parent);
            call.is_copy = self.lineage.copied(&self.thread, line, call.at) != Copied::No;
        }
        Vec::from_iter(event)
    }

    fn position(&self, line: &Object, place: Place) -> u32 {
        position(line, place)
    }

    fn repository(&self, line: &Object) -> Option<String> {
        let git = match line.is("type", &["session_meta"]) {
            true => line.object("payload")?.object("git")?,
            false => line.object("git")?,
        };
        git.string("repository_url").map(Cow::into_owned)
    }

    fn read(&mut self, line: &Object, place: Place) -> Result<Option<Entry>, Damage> {
        let payload = || line.object("payload").ok_or("the line has no `payload` object");
        let found = match line.string("type").as_deref() {
            Some("response_item") => item(&payload()?),
            Some("event_msg") => {
                let payload = payload()?;
                match payload.string("type").as_deref() {
                    Some("thread_rolled_back") => {
                        return Ok(self.roll_back(&payload, position(line, place)));
                    }
                    Some("task_started" | "turn_started") => {
                        self.lineage.begin_turn(&payload, place)
                    }
                    _ => {}
                }
                event(&payload)
            }
            Some("session_meta") => return Ok(self.read_header(line, &payload()?, place)),
            None if is_bare_header(line) => return Ok(self.read_header(line, line, place)),
            _ => item(line),
        };
        found.map_or(Ok(None), |found| self.message(line, found, place))
    }

    fn may_hide_speech(&self, line: &Object) -> bool {
        let payload_is = |types| line.object("payload").is_some_and(|p| p.is("type", types));
        match line.string("type").as_deref() {
            Some("event_msg") => !payload_is(BOOKKEEPING),
            Some("response_item") => !payload_is(&["message", "additional_tools"]),
            Some(other) => other != "message" && !ENVELOPES.contains(&other),
            None => false,
        }
    }

    fn counters(&self) -> Counters {
        self.lineage.counters.clone()
    }

    fn restore(&mut self, counters: Counters) {
        self.lineage.counters = counters;
    }

    fn landmarks(&self) -> Vec<Place> {
        self.forms.landmarks().chain(self.header).chain(self.lineage.landmarks()).collect()
    }
}
