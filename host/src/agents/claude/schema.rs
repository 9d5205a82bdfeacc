//! The names and shapes in Claude Code's transcripts and histories.

use std::sync::LazyLock;

use crate::agents::schema::{Aside, Image, Pastes, Repeats, Schema};
use crate::model::Author::Owner;
use crate::text::json::Object;

const REPEATS: &[Repeats] = &[
    Repeats {
        is_early: |queued| !queued.is("operation", &["remove"]),
        ..Repeats::of(Owner, &["queue-operation"], &["content"])
    },
    Repeats::of(Owner, &["queued_command"], &["prompt"]),
    Repeats::of(Owner, &["last-prompt"], &["lastPrompt"]),
    Repeats::of(
        Owner,
        &["summary", "ai-title", "custom-title"],
        &["summary", "aiTitle", "customTitle"],
    ),
];

pub static SCHEMA: LazyLock<Schema> = LazyLock::new(|| Schema {
    contents: &["message", "toolUseResult", "attachment", "content"],
    repeats: REPEATS,
    wrappers: &["message", "attachment"],
    images: &[Image { types: &["image", "document"], member: "source", text_type: "text" }],

    call_ids: &["tool_use_id"],
    subagent_ids: &["agentId"],
    inputs: &["input"],
    commands: &["command"],
    file_paths: &["file_path", "filePath", "filename", "notebook_path"],
    free_form: &["toolUseResult", "structuredContent", "answers", "_meta"],
    tool_keys: &[
        "type",
        "text",
        "content",
        "command",
        "description",
        "stdout",
        "stderr",
        "interrupted",
        "file",
        "file_path",
        "filePath",
        "structuredPatch",
        "questions",
        "answers",
    ],
    tool_types: &["text", "image", "create", "update"],
    truncation_marks: &["characters truncated", "lines truncated"],
    answer_quotes: &["content", "text", "message", "userFeedback", "toolUseResult", "notes"],
    answer_lists: &["answers"],

    session_members: &["sessionId"],
    folder_members: &["project", "projectPath"],
    time_members: &["timestamp"],
    prompts: &["display"],
    typed_prompts: &["display"],
    pastes: Some(Pastes {
        opening: "[Pasted text #",
        closing: ']',
        list: "pastedContents",
        text: "content",
        hash: "contentHash",
    }),
    project_tables: &["projects"],
    configured: &["mcpServers"],

    project_parents: &["projects"],
    project_prefixes: &["-"],
    result_folders: &["tool-results/", "tasks/"],
    plan_folders: &["plans/"],
    plan_names: &["slug"],
    subagent_prefixes: &["agent-"],
    memory_indexes: &["MEMORY.md"],
    ..Schema::default()
});

pub fn aside<'a>(line: &Object<'a>) -> Aside<'a> {
    let message = line.get("message").filter(|_| line.is("type", &["user"]));
    Aside {
        at: line.time("timestamp"),
        may_be_header: !line.has("type"),
        is_foreign: line.is("type", &["user", "assistant"]),
        copies: Vec::new(),
        results: message.into_iter().chain(line.get("toolUseResult")).collect(),
        repeats_calls: line.is("type", &["api-request-blob"]),
        is_summary: line.flag("isCompactSummary"),
        is_trace: false,
        compaction: None,
    }
}
