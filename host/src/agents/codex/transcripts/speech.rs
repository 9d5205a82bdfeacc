//! The words of one item or event, without what Codex adds in the owner's name.

use std::borrow::Cow;

use super::forms::Form;
use crate::agents::words;
use crate::model::Author;
use crate::text::directive;
use crate::text::filler::is_filler;
use crate::text::json::{Object, Value};

/// An editor puts open files and the selection in front of this heading.
const REQUEST_HEADING: &str = "## My request for Codex:";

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

/// One form of a message.
pub struct Found<'a> {
    pub author: Author,
    pub form: Form,
    pub content: Option<Value<'a>>,
    /// The id that its item has, if this form tells.
    pub id: Option<Cow<'a, str>>,
    /// False if Codex marks all of it as context of its own.
    pub is_speech: bool,
}

pub fn item<'a>(item: &Object<'a>) -> Option<Found<'a>> {
    if item.has("type") && !item.is("type", &["message"]) || item.is("channel", &["analysis"]) {
        return None;
    }
    let author = match item.string("role")?.as_ref() {
        "user" => Author::Owner,
        "assistant" => Author::Assistant,
        _ => return None,
    };
    let kinds = || {
        let marks = item.object("internal_chat_message_metadata_passthrough")?;
        marks.get("content_item_kinds")?.array().filter(|kinds| !kinds.is_empty())
    };
    let is_owners = |kind: &Value| {
        // Earlier versions blanked the kinds of a private prompt, whose phrases must still count.
        let is_open = |kind: &str| kind == "unknown" || is_filler(kind);
        kind.string().is_none_or(|kind| kind.starts_with("user.") || is_open(&kind))
    };
    Some(Found {
        author,
        form: Form::Item,
        content: item.get("content").or_else(|| item.get("message")),
        id: item.string("id"),
        is_speech: author != Author::Owner || kinds().is_none_or(|all| all.iter().any(is_owners)),
    })
}

pub fn event<'a>(event: &Object<'a>) -> Option<Found<'a>> {
    let (author, form, content, id) = match event.string("type")?.as_ref() {
        "user_message" => (Author::Owner, Form::Event, event.get("message"), None),
        "agent_message" => (Author::Assistant, Form::Event, event.get("message"), None),
        "item_completed" => {
            let item = event.object("item")?;
            // A prompt's event has an id of its own, which no copy repeats.
            let (author, id) = match item.string("type")?.as_ref() {
                "UserMessage" => (Author::Owner, None),
                "AgentMessage" => (Author::Assistant, item.string("id")),
                _ => return None,
            };
            (author, Form::CompletedEvent, item.get("content"), id)
        }
        _ => return None,
    };
    Some(Found { author, form, content, id, is_speech: true })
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
