//! The names and shapes in pi's transcripts.

use std::sync::LazyLock;

use crate::agents::schema::{Aside, Image, Repeats, Schema, Seal};
use crate::model::Author::Owner;
use crate::text::json::Object;

/// How the names of its files in the temporary folder begin that take a tool's long output.
pub const OUTPUTS: &[&str] =
    &["pi-bash-", "pi-powershell-", "pi-output-", "pi-mcp-", "pi-codemode-"];

const REPEATS: &[Repeats] = &[Repeats::of(Owner, &["session_info"], &["name"])];

const SEALS: &[Seal] =
    &[Seal::at("thoughtSignature"), Seal { ids: &["{", "msg_"], ..Seal::at("textSignature") }];

pub static SCHEMA: LazyLock<Schema> = LazyLock::new(|| Schema {
    settings_types: &["session", "model_change", "thinking_level_change"],
    contents: &["message", "content", "summary", "replacement"],
    repeats: REPEATS,
    seals: SEALS,
    wrappers: &["message"],
    images: &[Image { types: &["image"], member: "mimeType", text_type: "text" }],

    call_ids: &["toolCallId"],
    inputs: &["arguments"],
    commands: &["command"],
    file_paths: &["path"],
    free_form: &["details", "data"],
    tool_keys: &["command", "path", "content", "edits", "oldText", "newText"],

    project_parents: &["sessions"],
    project_prefixes: &["--"],
    output_marks: OUTPUTS,
    ..Schema::default()
});

pub fn aside<'a>(line: &Object<'a>) -> Aside<'a> {
    let has_role = |role| line.object("message").is_some_and(|said| said.is("role", &[role]));
    let result = line.get("message").filter(|_| has_role("toolResult"));
    Aside {
        at: line.time("timestamp"),
        may_be_header: has_role("system"),
        is_foreign: line.is("type", &["message"]),
        // An extension can give the model another text in place of a message.
        results: result.into_iter().chain(line.get("replacement")).collect(),
        is_summary: line.is("type", &["compaction", "branch_summary"]),
        ..Aside::default()
    }
}
