//! The names and shapes in Gemini CLI's chats, prompt logs and saved conversations.

use std::sync::LazyLock;

use super::speech;
use crate::agents::schema::{Aside, Repeats, Schema, Seal};
use crate::model::Author::{Assistant, Owner};
use crate::text::json::{Object, Value};

const REPEATS: &[Repeats] = &[
    Repeats::of(Owner, &["user"], &["content"]),
    Repeats::of(Assistant, &["gemini"], &["content"]),
];

pub static SCHEMA: LazyLock<Schema> = LazyLock::new(|| Schema {
    contents: &["content", "toolCalls", "thoughts", "$patch", "$set"],
    repeats: REPEATS,
    seals: const { &[Seal::at("thoughtSignature")] },
    restates_history: true,
    framed: &["displayContent"],
    message_lists: &["messages"],
    wrappers: &["$set", "messages"],

    call_ids: &["callId"],
    subagent_ids: &["agentId"],
    inputs: &["args"],
    inline_results: &["result"],
    commands: &["command"],
    file_paths: &["file_path", "absolute_path"],
    free_form: &["response"],
    tool_keys: &["output", "error", "command", "file_path"],

    session_members: &["sessionId"],
    time_members: &["timestamp"],
    prompts: &["message"],
    project_tables: &["projects"],
    configured: &["mcpServers"],

    project_parents: &["tmp", "history"],
    ..Schema::default()
});

pub fn aside<'a>(line: &Object<'a>) -> Aside<'a> {
    let set = line.object("$set");
    let updates = line.object("$patch").and_then(|patch| patch.get("updates")?.array());
    let updates = updates.into_iter().flatten().chain(line.get("$patch")).filter_map(Value::object);
    Aside {
        // An update names no author. Resuming rewrites the text of replies alone.
        copies: updates.filter_map(|update| Some((Assistant, update.get("content")?))).collect(),
        at: line.time("timestamp").or_else(|| set.as_ref()?.time("lastUpdated")),
        may_be_header: line.has("projectHash"),
        results: line.get("$set").into_iter().collect(),
        repeats_calls: true,
        is_summary: speech::acknowledges_summary(line)
            || set.is_some_and(|set| set.has("summary") || set.has("memoryScratchpad")),
        ..Aside::default()
    }
}
