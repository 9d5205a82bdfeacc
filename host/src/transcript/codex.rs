//! Codex's rollouts: the bare items of 2025, and the later envelopes with either kind of event.

use std::borrow::Cow;
use std::collections::VecDeque;

use sha2::{Digest, Sha256};

use super::cursor::Place;
use super::fork::Fork;
use super::json::{Object, Value};
use super::{Damage, Dialect, Format, words};
use crate::directive::{self, REQUEST_HEADING};
use crate::model::{Agent, Author, Item, Origin, SourceKind, Time, is_uuid};
use crate::overwrite::is_filler;

const ENVELOPES: &[&str] =
    &["session_meta", "turn_context", "world_state", "response_item", "event_msg", "compacted"];

/// Elements that Codex sends in the owner's name, each at the start of a block.
const INJECTED: &[&str] = &[
    "environment_context",
    "user_instructions",
    "recommended_plugins",
    "turn_aborted",
    "user_shell_command",
    "user_action",
    "subagent_notification",
    "hook_prompt",
    "goal_context",
    "codex_internal_context",
    "skill",
];

/// How its other blocks in the owner's name begin.
const NOTICES: &[&str] = &[
    "# AGENTS.md instructions",
    "Another language model started to solve this problem",
    "You were originally given instructions from a user over one or more turns",
    "Warning: apply_patch was requested via",
    "Warning: The maximum number of unified exec processes",
];

/// How many messages in a row by one author can wait for their second form.
const WINDOW: usize = 16;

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

/// Codex writes a message once for the model and once more for the screen, in either order.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Item,
    Event,
    CompletedEvent,
}

/// A message that was given out, and the lines on which it has appeared.
struct Said {
    author: Author,
    digest: [u8; 32],
    forms: Vec<(Form, Place)>,
}

pub struct Codex {
    thread: String,
    header: Option<Place>,
    /// The prompts of a subagent come from its parent thread.
    is_subagent: bool,
    parent: Option<String>,
    fork: Option<Fork>,
    recent: VecDeque<Said>,
}

impl Codex {
    pub fn new(name: &str) -> Self {
        // A rollout's name ends in its thread's id, so origins survive a damaged header.
        let id = name.get(name.len().saturating_sub(36)..).filter(|tail| is_uuid(tail));
        let thread = id.unwrap_or(name).to_owned();
        Self {
            thread,
            header: None,
            is_subagent: false,
            parent: None,
            fork: None,
            recent: VecDeque::new(),
        }
    }

    /// Only the first header counts. A fork repeats its parent's further down.
    fn read_header(&mut self, line: &Object, header: &Object, place: Place) {
        let fork = Fork::of(line, header, place);
        if self.header.is_some() {
            if let (Some(own), Some(parent)) = (&mut self.fork, fork) {
                own.descend_from(&parent);
            }
            return;
        }
        self.fork = fork;
        self.header = Some(place);
        if let Some(id) = header.string("id") {
            self.thread = id.into_owned();
        }
        let spawn = || header.object("source")?.object("subagent")?.object("thread_spawn");
        let parent_in = |object: &Object| object.string("parent_thread_id").map(Cow::into_owned);
        self.parent = parent_in(header).or_else(|| parent_in(&spawn()?));
        self.is_subagent = header.has("parent_thread_id")
            || header.is("thread_source", &["subagent"])
            || header.object("source").is_some_and(|source| source.has("subagent"));
    }

    /// False for another form of a recent message. The same words in the same form, or after the
    /// other side has spoken, were really said again.
    fn is_new(&mut self, author: Author, text: &str, form: Form, place: Place) -> bool {
        // The forms join a message's blocks with different white space, and so with different filler.
        let words = text.split_whitespace().filter(|word| !is_filler(word));
        let digest = words.fold(Sha256::new(), Digest::chain_update);
        let digest = digest.finalize().into();
        self.recent.retain(|said| said.author == author);
        let lacks_form = |said: &Said| said.forms.iter().all(|&(seen, _)| seen != form);
        if let Some(said) = self.recent.iter_mut().find(|s| s.digest == digest && lacks_form(s)) {
            said.forms.push((form, place));
            return false;
        }
        if self.recent.len() == WINDOW {
            self.recent.pop_front();
        }
        self.recent.push_back(Said { author, digest, forms: vec![(form, place)] });
        true
    }
}

impl Dialect for Codex {
    fn format(&self) -> Format {
        Format::Agent(Agent::Codex)
    }

    fn cwd(&self, line: &Object) -> Option<String> {
        if line.is("type", &["session_meta", "turn_context"]) {
            return line.object("payload")?.string("cwd").map(Cow::into_owned);
        }
        if is_bare_header(line) {
            return line.string("cwd").map(Cow::into_owned);
        }
        // Bare items record the folder only in the context that is sent to the model.
        let (Author::Owner, _, content) = item(line)? else { return None };
        words::blocks(content).ok()?.iter().find_map(|block| {
            let context = words::inside(block, "environment_context")?;
            let labelled =
                || context.lines().find_map(|l| l.strip_prefix("Current working directory: "));
            words::inside(context, "cwd").or_else(labelled).map(str::to_owned)
        })
    }

    fn read(&mut self, line: &Object, place: Place) -> Result<Option<Item>, Damage> {
        let payload = || line.object("payload").ok_or("the line has no `payload` object");
        let found = match line.string("type").as_deref() {
            Some("response_item") => item(&payload()?),
            Some("event_msg") => event(&payload()?),
            Some("session_meta") => {
                self.read_header(line, &payload()?, place);
                None
            }
            None if is_bare_header(line) => {
                self.read_header(line, line, place);
                None
            }
            _ => item(line),
        };
        let Some((author, form, content)) = found else { return Ok(None) };
        let text = match author {
            Author::Owner if self.is_subagent => None,
            Author::Owner => words::join(&words::blocks(content)?, typed),
            _ => words::join(&words::blocks(content)?, replied),
        };
        Ok(text.filter(|text| self.is_new(author, text, form, place)).map(|text| Item {
            origin: Origin::codex_line(&self.thread, place.number()),
            id: Some(format!("{}:{}", self.thread, place.number())),
            kind: SourceKind::SessionMessage,
            author,
            association: None,
            session: Some(self.thread.clone()),
            at: line.time("timestamp").or_else(|| line.time("created_at")),
            text,
        }))
    }

    fn parent(&self) -> Option<String> {
        self.parent.clone()
    }

    fn inherited(&self, at: Option<Time>) -> Option<(Time, Time)> {
        self.fork.as_ref()?.inherited(at)
    }

    fn landmarks(&self) -> Vec<Place> {
        let forms = self.recent.iter().flat_map(|said| &said.forms);
        let ancestry = self.fork.as_ref().map(|fork| fork.landmark);
        forms.map(|&(_, place)| place).chain(self.header).chain(ancestry).collect()
    }
}

/// A message's author, form and content.
type Found<'a> = (Author, Form, Option<Value<'a>>);

fn item<'a>(item: &Object<'a>) -> Option<Found<'a>> {
    if item.has("type") && !item.is("type", &["message"]) || item.is("channel", &["analysis"]) {
        return None;
    }
    let author = match item.string("role")?.as_ref() {
        "user" => Author::Owner,
        "assistant" => Author::Assistant,
        _ => return None,
    };
    Some((author, Form::Item, item.get("content").or_else(|| item.get("message"))))
}

fn event<'a>(event: &Object<'a>) -> Option<Found<'a>> {
    match event.string("type")?.as_ref() {
        "user_message" => Some((Author::Owner, Form::Event, event.get("message"))),
        "agent_message" => Some((Author::Assistant, Form::Event, event.get("message"))),
        "item_completed" => {
            let item = event.object("item")?;
            let author = match item.string("type")?.as_ref() {
                "UserMessage" => Author::Owner,
                "AgentMessage" => Author::Assistant,
                _ => return None,
            };
            Some((author, Form::CompletedEvent, item.get("content")))
        }
        _ => None,
    }
}

pub fn replied(block: &str) -> Cow<'_, str> {
    words::without(block, &["oai-mem-citation"])
}

/// What the owner typed of a block.
pub fn typed(block: &str) -> Cow<'_, str> {
    let mut text = directive::trim(block);
    while let Some(tag) = INJECTED.iter().find(|tag| words::opens_with(text, tag)) {
        let Some((_, rest)) = text.split_once(&format!("</{tag}>")) else { break };
        text = rest.trim_start();
    }
    let frames_image = text == "</image>"
        || words::opens_with(text, "image") && text.find('>') == Some(text.len() - 1);
    if frames_image || NOTICES.iter().any(|notice| text.starts_with(notice)) {
        return "".into();
    }
    match text.split_once(REQUEST_HEADING) {
        Some((_, request)) if text.starts_with("# ") => request.into(),
        _ => text.into(),
    }
}
