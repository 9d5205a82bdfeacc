//! Gemini CLI.

use std::cell::Cell;
use std::fs;

use super::{Agent, Turn};
use crate::support::transcripts::TIME;
use crate::support::{Value, World, json, json_lines};

pub const AGENT: Agent = Agent {
    name: "gemini",
    write_session,
    origin: "00dfe4229ae0fa5dbbbb8bedebc4b09e8eab139353a1dacc010cc00bc228aaad",
};

pub const FOLDER: &str = "home/.gemini/tmp/orchard";

fn write_session(world: &World, id: &str, turns: &[Turn]) -> String {
    let chat = Chat::new(world, id);
    turns.iter().for_each(|turn| chat.turn(*turn));
    chat.resume();
    chat.path()
}

/// Appends to a session's files as Gemini CLI does.
pub struct Chat<'a> {
    world: &'a World,
    id: &'a str,
    serial: Cell<usize>,
}

impl<'a> Chat<'a> {
    pub fn new(world: &'a World, id: &'a str) -> Self {
        let root = world.project().to_str().unwrap().to_owned();
        world.write(&format!("{FOLDER}/.project_root"), &root);
        let registry = json!({"projects": {root: "orchard"}});
        world.write("home/.gemini/projects.json", format!("{registry:#}"));
        let chat = Self { world, id, serial: Cell::new(0) };
        chat.push(json!({"sessionId": id, "projectHash": "0".repeat(64), "kind": "main"}));
        let context = parts("<session_context>\nLinux\n</session_context>");
        chat.record(json!({"id": "d".repeat(32), "type": "user", "content": context}));
        chat
    }

    fn file(&self) -> String {
        format!("{FOLDER}/chats/session-2026-01-02T03-04-{}.jsonl", &self.id[..8])
    }

    pub fn path(&self) -> String {
        self.world.path(&self.file()).to_str().unwrap().to_owned()
    }

    pub fn text(&self) -> String {
        fs::read_to_string(self.path()).unwrap_or_default()
    }

    pub fn push(&self, line: Value) {
        self.world.write(&self.file(), self.text() + &json_lines(&[line]));
    }

    pub fn message(&self, kind: &str, content: Value) -> Value {
        self.serial.set(self.serial.get() + 1);
        let id = format!("{}{:04}", &self.id[..32], self.serial.get());
        json!({"id": id, "timestamp": TIME, "type": kind, "content": content})
    }

    pub fn record(&self, message: Value) {
        self.push(message);
        self.push(json!({"$set": {"lastUpdated": TIME}}));
    }

    pub fn prompt(&self, text: &str) {
        self.record(self.message("user", parts(text)));
        let file = format!("{FOLDER}/logs.json");
        let earlier = fs::read(self.world.path(&file)).unwrap_or(b"[]".into());
        let mut log: Vec<Value> = serde_json::from_slice(&earlier).unwrap();
        let number = log.len();
        log.push(json!({
            "sessionId": self.id, "messageId": number, "type": "user", "message": text,
            "timestamp": TIME,
        }));
        self.world.write(&file, format!("{:#}", Value::from(log)));
    }

    pub fn reply(&self, text: &str) -> Value {
        let mut message = self.message("gemini", text.into());
        message["model"] = "gemini-2.5-flash".into();
        self.record(message.clone());
        message
    }

    pub fn turn(&self, (prompt, reply): Turn) {
        self.prompt(prompt);
        self.reply(reply);
    }

    pub fn reopen(&self) {
        self.push(json!({"$set": {"sessionId": self.id}}));
    }

    /// Which writes every reply again, as a list of parts.
    pub fn resume(&self) {
        let lines: Vec<Value> = self.text().lines().map(|line| line.parse().unwrap()).collect();
        let updates = lines.iter().filter_map(|line| {
            Some(json!({"id": line["id"], "content": parts(line["content"].as_str()?)}))
        });
        self.reopen();
        self.record(json!({"$patch": {"updates": updates.collect::<Vec<_>>()}}));
    }
}

pub fn parts(text: &str) -> Value {
    json!([{"text": text}])
}
