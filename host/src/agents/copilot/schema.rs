//! The names and shapes in Copilot's events and its database of sessions.

use std::sync::LazyLock;

use super::events;
use crate::agents::schema::{Aside, Compaction, Repeats, Schema, Seal};
use crate::model::Author::{Assistant, Owner};
use crate::text::json::Object;

/// In the name of each temporary file that takes a long output.
pub const OUTPUT: &str = "copilot-tool-output-";

const REPEATS: &[Repeats] = &[
    Repeats::of(Owner, &["user.message"], &["data.content"]),
    Repeats::of(Assistant, &["assistant.message"], &["data.content"]),
    Repeats {
        is_early: |_| true,
        ..Repeats::of(Owner, &["hook.start"], &["data.input.prompt", "data.input.initialPrompt"])
    },
];

const SEALS: &[Seal] = &[
    Seal::at("reasoningOpaque"),
    Seal { within: Some("assistant."), ..Seal::at("encryptedContent") },
];

pub static SCHEMA: LazyLock<Schema> = LazyLock::new(|| Schema {
    settings_types: &[
        "session.start",
        "session.resume",
        "session.shutdown",
        "session.context_changed",
        "session.model_change",
        "session.usage_record",
        "session.usage_checkpoint",
        "system.message",
    ],
    contents: &["data"],
    repeats: REPEATS,
    seals: SEALS,
    framed: &["data.transformedContent"],

    call_ids: &["toolCallId", "tool_call_id"],
    inputs: &["arguments"],
    tool_names: &["toolName"],
    commands: &["command"],
    file_paths: &["path"],
    json_strings: &["arguments"],
    free_form: &["structuredContent", "toolArgs", "_meta"],
    tool_keys: &["command", "description", "path"],

    folder_members: &["cwd"],
    prompts: &["summary", "user_message"],
    joins_turns: true,
    session_columns: &["session_id"],
    folder_columns: &["cwd"],
    session_tables: &["sessions"],

    result_folders: &["checkpoints/"],
    // A long paste is saved as a file too, and the prompt has only its path.
    output_marks: &[OUTPUT, "paste-"],
    ..Schema::default()
});

pub fn aside<'a>(line: &Object<'a>) -> Aside<'a> {
    let at = line.time("timestamp");
    let Some(data) = line.object("data") else { return Aside { at, ..Aside::default() } };
    let kind = line.string("type").unwrap_or_default();
    let (summary, is_foreign) = (data.get("summaryContent"), events::is_foreign(line, &data));
    let relayed =
        ["content", "transformedContent"].map(|name| data.get(name).filter(|_| is_foreign));
    Aside {
        at,
        is_foreign,
        results: relayed.into_iter().chain([data.get("result")]).flatten().collect(),
        is_summary: summary.is_some(),
        // The notice of a fork quotes the titles, which are made of the first prompt.
        is_trace: kind.starts_with("model.") || data.is("infoType", &["fork"]),
        compaction: summary.map(|_| Compaction { summary, retained: Vec::new() }),
        ..Aside::default()
    }
}
