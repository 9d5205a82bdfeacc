//! What efface's own replies and calls put into the agents' files, and how forgetting reaches it.

mod by_ref;
mod by_text;
mod untouched;

use std::fs;

use crate::support::databases::open;
use crate::support::decode::lines;
use crate::support::mcp::Client;
use crate::support::transcripts::{Claude, Codex, Shape};
use crate::support::{Value, World, json};

const KEPT: &str = "Bins go out on Tuesday";

#[track_caller]
fn forget(world: &World, args: &[&str], exit: i32) -> Value {
    let call = world.call(&[&["forget", "--json", "--agents"], args].concat());
    call.on_terminal().confirm().exits(exit).json()
}

fn text(path: &str) -> String {
    lines(path);
    fs::read_to_string(path).unwrap()
}

fn context(world: &World, event: &str, fields: Value) -> String {
    let reply = Claude::new(world).hook(world, event, fields).json();
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned()
}

fn brief(world: &World) -> String {
    context(world, "SessionStart", json!({"source": "startup"}))
}

/// Claude Code saves a hook's context four times.
fn briefed(claude: Claude, context: &str) -> Claude {
    let stdout = json!({"hookSpecificOutput": {"additionalContext": context}}).to_string();
    let added = json!({"type": "hook_additional_context", "content": [context]});
    let rendered =
        json!([{"content": format!("<system-reminder>\nhook: {context}\n</system-reminder>")}]);
    let blob = json!({"role": "system", "content": [{"type": "text", "text": context}]});
    claude
        .line(
            json!({"type": "attachment", "attachment": {"type": "hook_success", "stdout": stdout}}),
        )
        .line(json!({"type": "attachment", "attachment": added, "rendered": rendered}))
        .line(json!({"type": "api-request-blob", "message": blob}))
}

fn called(claude: Claude, tool: &str, input: &Value, reply: &str) -> Claude {
    let (id, content) =
        (format!("toolu_{}", claude.text().len()), json!([{"type": "text", "text": reply}]));
    claude
        .line(json!({"type": "call-started", "toolUseId": id, "name": tool, "input": input}))
        .assistant_block(json!({"type": "tool_use", "id": id, "name": tool, "input": input}))
        .user(json!([{"type": "tool_result", "tool_use_id": id, "content": content}]))
        .marked(json!({"toolUseResult": content}))
}

/// A call from a script, whose reply is JSON inside a string. The item also goes into a database.
fn scripted(world: &World, codex: Codex, tool: &str, arguments: &Value, reply: &str) -> Codex {
    let (id, result) = (
        format!("call_{}", codex.text().len()),
        json!({"content": [{"type": "text", "text": reply}]}),
    );
    let script = format!("text(await tools.mcp__efface__{tool}({arguments}))");
    let item = json!({"type": "McpToolCall", "id": format!("exec-{id}"), "server": "efface", "tool": tool,
        "arguments": arguments, "result": result});
    let db = open(format!("{}/thread_history_1.sqlite", world.folder("codex")));
    db.execute_batch(
        "PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS thread_items (thread_id, item_json)",
    )
    .unwrap();
    db.execute("INSERT INTO thread_items VALUES (?1, ?2)", (&codex.thread, item.to_string()))
        .unwrap();
    let output = json!([{"type": "input_text", "text": result.to_string()}]);
    codex
        .line(
            "response_item",
            json!({"type": "custom_tool_call", "call_id": id, "name": "exec", "input": script}),
        )
        .line("event_msg", json!({"type": "item_completed", "item": item}))
        .line(
            "response_item",
            json!({"type": "custom_tool_call_output", "call_id": id, "output": output}),
        )
}

/// Makes the calls, and saves a session of each agent in which they were made.
fn sessions(world: &World, server: &Client, calls: &[(&str, Value)]) -> [String; 2] {
    let (mut claude, mut codex) = (Claude::new(world), Codex::new(world, Shape::Paginated));
    for (tool, arguments) in calls {
        let reply = server.call(tool, arguments.clone()).ok();
        claude = called(claude, &format!("mcp__memory__{tool}"), arguments, &reply);
        codex = scripted(world, codex, tool, arguments, &reply);
    }
    [claude.save(world), codex.save(world)]
}

/// A session in which a shell command printed `output`.
fn printed(world: &World, command: &str, output: &str) -> String {
    called(Claude::new(world), "Bash", &json!({"command": command}), output).save(world)
}
