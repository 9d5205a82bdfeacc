//! Sessions as pi writes them.

use super::records::with;
use super::transcripts::TIME;
use super::{Output, Value, World, json, json_lines};

#[derive(Clone)]
pub struct Pi {
    id: String,
    pub lines: Vec<Value>,
}

impl Pi {
    pub fn new(world: &World, id: &str) -> Self {
        let header = json!({
            "type": "session", "version": 3, "id": id, "timestamp": TIME, "cwd": world.project(),
        });
        Self { id: id.to_owned(), lines: vec![header] }
    }

    pub fn entry(mut self, fields: Value) -> Self {
        let parent = self.lines[1..].last().map(|line| line["id"].clone());
        let id = format!("{}{:04x}", &self.id[..4], self.lines.len());
        self.lines.push(with(json!({"id": id, "parentId": parent, "timestamp": TIME}), fields));
        self
    }

    pub fn message(self, fields: Value) -> Self {
        let session = u64::from_str_radix(&self.id[..4], 16).unwrap();
        let begun = 1_772_600_000_000 + session * 100 + self.lines.len() as u64;
        self.entry(json!({"type": "message", "message": with(json!({"timestamp": begun}), fields)}))
    }

    pub fn user(self, text: &str) -> Self {
        self.message(json!({"role": "user", "content": [{"type": "text", "text": text}]}))
    }

    pub fn assistant(self, block: Value) -> Self {
        self.message(json!({"role": "assistant", "content": [block], "stopReason": "stop"}))
    }

    pub fn turn(self, prompt: &str, reply: &str) -> Self {
        self.user(prompt).assistant(json!({"type": "text", "text": reply}))
    }

    /// What `/clone` makes of it.
    pub fn cloned(&self, world: &World, id: &str) -> Self {
        let mut lines = self.lines.clone();
        lines[0]["id"] = json!(id);
        lines[0]["parentSession"] = json!(world.path(&self.place(world)));
        Self { id: id.to_owned(), lines }
    }

    pub fn name(&self) -> String {
        format!("2026-03-04T05-06-07-000Z_{}.jsonl", self.id)
    }

    pub fn save(&self, world: &World) -> String {
        world.write(&self.place(world), json_lines(&self.lines))
    }

    /// Saves it, and sends what the extension sends for the event `name`.
    #[track_caller]
    pub fn hook(&self, world: &World, name: &str, fields: Value) -> Output {
        let event = json!({
            "hook_event_name": name, "session_id": self.id,
            "transcript_path": self.save(world), "cwd": world.project(),
        });
        world.call(&["hook", "--agent", "pi"]).stdin(with(event, fields).to_string()).run().exits(0)
    }

    fn place(&self, world: &World) -> String {
        let project = world.project().to_str().unwrap()[1..].replace('/', "-");
        format!("home/.pi/agent/sessions/--{project}--/{}", self.name())
    }
}
