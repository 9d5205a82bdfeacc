//! The names and shapes in Codex's rollouts, histories and databases.

use std::sync::LazyLock;

use crate::agents::schema::{Aside, Compaction, Image, Names, Repeats, Schema};
use crate::model::Author::{Assistant, Owner};
use crate::text::json::Object;

const MESSAGE: Names = &["content", "message", "text"];

const REPEATS: &[Repeats] = &[
    Repeats::of(Owner, &["user_message", "UserMessage", "userMessage"], MESSAGE),
    Repeats::of(Assistant, &["agent_message", "AgentMessage", "agentMessage"], MESSAGE),
    Repeats::of(Assistant, &["task_complete", "turn_complete"], &["last_agent_message"]),
];

pub static SCHEMA: LazyLock<Schema> = LazyLock::new(|| Schema {
    settings_types: &["session_meta", "turn_context", "world_state"],
    // The oldest rollouts have their items bare, with no payload around them.
    contents: &["payload", "message", "content"],
    repeats: REPEATS,
    wrappers: &["payload", "item", "replacement_history"],
    images: &[Image { types: &["input_image"], member: "image_url", text_type: "input_text" }],

    call_ids: &["call_id"],
    subagent_ids: &["new_thread_id"],
    inputs: &["input", "arguments"],
    tool_names: &["tool"],
    server_names: &["server", "namespace"],
    inline_results: &["result"],
    commands: &["command"],
    json_strings: &["arguments"],
    free_form: &["structuredContent", "structured_content", "_meta"],
    truncation_marks: &["tokens truncated", "chars truncated"],

    session_members: &["session_id", "threadId", "thread_id", "conversationId"],
    folder_members: &["cwd"],
    time_members: &["timestamp", "ts"],
    prompts: &["text", "thread_name", "title", "name", "first_user_message", "preview"],
    session_columns: &["thread_id", "session_id", "conversation_id"],
    folder_columns: &["cwd"],
    session_tables: &["threads", "sessions"],
    project_tables: &["projects"],

    attachment_folders: &["attachments/"],
    ..Schema::default()
});

pub fn aside<'a>(line: &Object<'a>) -> Aside<'a> {
    let (payload, is_compaction) = (line.object("payload"), line.is("type", &["compacted"]));
    Aside {
        at: line.time("timestamp"),
        may_be_header: !line.has("type"),
        is_foreign: false,
        copies: Vec::new(),
        results: payload.iter().filter_map(|payload| payload.get("output")).collect(),
        repeats_calls: is_compaction,
        is_summary: is_compaction,
        is_trace: false,
        compaction: payload.filter(|_| is_compaction).map(|payload| compaction(&payload)),
    }
}

fn compaction<'a>(payload: &Object<'a>) -> Compaction<'a> {
    let (context, mut retained) = (payload.object("retained_context"), Vec::new());
    for (name, author) in [("user_messages", Owner), ("assistant_messages", Assistant)] {
        let messages = context.as_ref().and_then(|context| context.get(name)?.array());
        let texts = messages.into_iter().flatten().filter_map(|one| one.object()?.get("text"));
        retained.extend(texts.map(|text| (author, text)));
    }
    Compaction { summary: payload.get("message"), retained }
}
