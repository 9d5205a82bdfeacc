//! Made-up transcripts, read through the public reader.

mod agents;
mod files;
mod fuzz;
mod resuming;

use serde_json::{Value, json};

use super::*;

const THREAD: &str = "0199aaaa-0000-7000-8000-000000000001";

fn file(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn reader(bytes: &[u8]) -> Reader<'_> {
    Reader::new(bytes, "stem", "project").unwrap()
}

fn messages(reader: &mut Reader) -> Vec<Message> {
    let message = |line| if let Line::Message(message) = line { Some(message) } else { None };
    reader.map(Result::unwrap).filter_map(message).collect()
}

/// Each yield as `author: text`, `line! why` or `line= text`.
fn told(bytes: impl AsRef<[u8]>) -> Vec<String> {
    let tell = |line| match line {
        Line::Message(Message { item, .. }) => Some(format!("{}: {}", item.author, item.text)),
        Line::Damaged { line, why } => Some(format!("{line}! {why}")),
        Line::Raw { line, text } => Some(format!("{line}= {text}")),
        Line::Action(_) | Line::Blanked(_) | Line::Rollback(_) | Line::Unfamiliar => None,
    };
    reader(bytes.as_ref()).map(Result::unwrap).filter_map(tell).collect()
}

fn turn(role: &str, content: impl Into<Value>) -> Value {
    json!({"type": role, "sessionId": "s", "message": {"role": role, "content": content.into()}})
}

fn with(mut line: Value, name: &str, value: impl Into<Value>) -> Value {
    line[name] = value.into();
    line
}

fn envelope(kind: &str, payload: Value) -> Value {
    json!({"timestamp": "2026-03-01T10:00:00Z", "type": kind, "payload": payload})
}

fn header(id: &str) -> Value {
    envelope("session_meta", json!({"id": id, "cwd": "/garden"}))
}

fn bare(role: &str, text: &str) -> Value {
    json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]})
}

fn item(role: &str, text: &str) -> Value {
    envelope("response_item", bare(role, text))
}

fn event(role: &str, text: &str) -> Value {
    let kind = if role == "user" { "user_message" } else { "agent_message" };
    envelope("event_msg", json!({"type": kind, "message": text}))
}

fn completed(role: &str, text: &str) -> Value {
    let kind = if role == "user" { "UserMessage" } else { "AgentMessage" };
    let item = json!({"type": kind, "content": [{"type": "text", "text": text}]});
    envelope("event_msg", json!({"type": "item_completed", "item": item}))
}
