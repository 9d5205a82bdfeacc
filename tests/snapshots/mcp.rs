//! The replies of the MCP tools, and the form that the owner sees in the chat.

use super::recorder::Recorder;
use super::scenes::two_sessions;
use crate::support::mcp::{Client, Era, Reply};
use crate::support::{Value, json};

fn start() -> (Recorder, Client) {
    let recorder = Recorder::new();
    two_sessions(&recorder.world);
    let client = Client::start(recorder.call("mcp"), Era::Handshake);
    (recorder, client)
}

fn log(recorder: &mut Recorder, tool: &str, arguments: &Value, reply: &Reply) {
    let error = if reply.is_error { "[error]\n" } else { "" };
    recorder.log(&format!("> {tool} {arguments}"), &format!("{error}{}", reply.text));
}

#[test]
fn reading_and_writing() {
    let (mut recorder, client) = start();
    recorder.world.write("orchard/gate.py", "def open_gate():\n    return True\n");
    let record = json!({
        "key": "gate", "kind": "finding", "text": "The gate opens.",
        "evidence": [{"quote": "The gate is open."}],
    });
    for (tool, arguments) in [
        ("status", json!({})),
        ("search", json!({"query": "pears", "sources": true})),
        ("search", json!({"query": "shed", "sources": true, "no_text": true})),
        ("search", json!({"query": "quince"})),
        ("read", json!({"refs": ["pruning", "s3"]})),
        ("read", json!({"refs": ["s99"]})),
        ("record_save", json!({"records": [record]})),
        ("excerpt", json!({"file": "gate.py:1-2"})),
        ("remember", json!({"key": "port", "text": "Staging is on port 5433."})),
        ("revise", json!({"key": "port", "text": "Staging is on port 5434."})),
        ("history", json!({"key": "port"})),
        ("forget", json!({"key": "port", "reason": "stale"})),
        ("resume_note", json!({"text": "The pears are next."})),
    ] {
        log(&mut recorder, tool, &arguments, &client.call(tool, arguments.clone()));
    }
    recorder.assert_matches("mcp_tools");
}

#[test]
fn forgetting() {
    let (mut recorder, client) = start();
    recorder.world.json(&["remember", "Staging is on port 5433.", "--key", "port"]);
    let selection = json!({"sources": ["s1", "s2:11-27"]});
    let declined =
        client.call_answering("forget_apply", selection.clone(), json!({"action": "decline"}));
    recorder.log("[form, declined]", &client.dialogs()[0]);
    log(&mut recorder, "forget_apply", &selection, &declined);
    for (tool, arguments) in [
        ("forget_preview", selection.clone()),
        ("forget_apply", selection),
        ("forget", json!({"key": "port", "purge": true})),
    ] {
        let asked = client.dialogs().len();
        let reply = client.call(tool, arguments.clone());
        for form in &client.dialogs()[asked..] {
            recorder.log("[form, confirmed]", form);
        }
        log(&mut recorder, tool, &arguments, &reply);
    }
    recorder.assert_matches("mcp_forget");
}
