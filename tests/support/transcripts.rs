//! Made-up transcripts in the shapes that Claude Code and Codex write.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::records::with;
use super::{Output, World, json_lines};

pub const TIME: &str = "2026-03-04T05:06:07.000Z";

/// A time after all that has happened so far, and before all that follows.
pub fn now() -> Value {
    let at = Timestamp::now() + SignedDuration::from_millis(2);
    while Timestamp::now() < at + SignedDuration::from_millis(2) {}
    json!({"timestamp": at.to_string()})
}

pub fn uuid() -> String {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    format!("7e57ab1e-0000-4000-8000-{:012x}", NEXT.fetch_add(1, Ordering::Relaxed))
}

/// A Claude Code session in the world's project.
#[derive(Clone)]
pub struct Claude {
    pub session: String,
    cwd: PathBuf,
    lines: Vec<Value>,
}

impl Claude {
    pub fn new(world: &World) -> Self {
        Self { session: uuid(), cwd: world.project(), lines: Vec::new() }
    }

    pub fn with_id(world: &World, session: &str) -> Self {
        Self { session: session.into(), ..Self::new(world) }
    }

    pub fn working_in(folder: &str) -> Self {
        Self { session: uuid(), cwd: folder.into(), lines: Vec::new() }
    }

    /// Adds a line of the chain: the usual fields, then `fields` over them.
    pub fn line(mut self, fields: Value) -> Self {
        let usual = json!({
            "parentUuid": self.lines.last().map(|line| &line["uuid"]), "isSidechain": false,
            "cwd": self.cwd, "sessionId": self.session, "version": "2.1.0", "gitBranch": "main",
            "uuid": uuid(), "timestamp": TIME,
        });
        self.lines.push(with(usual, fields));
        self
    }

    /// `content` is a string or a list of blocks.
    pub fn user(self, content: impl Into<Value>) -> Self {
        self.line(json!({"type": "user", "message": {"role": "user", "content": content.into()}}))
    }

    pub fn assistant(self, text: &str) -> Self {
        self.assistant_block(json!({"type": "text", "text": text}))
    }

    pub fn assistant_block(self, block: Value) -> Self {
        let message = json!({"id": "msg_1", "role": "assistant", "content": [block]});
        self.line(json!({"type": "assistant", "message": message}))
    }

    /// The owner's answer to a question of the assistant's.
    pub fn answer(self, words: &str) -> Self {
        let content = format!("Answered: \"Which one?\"=\"{words}\".");
        self.user(json!([{"type": "tool_result", "tool_use_id": "toolu_ask", "content": content}]))
            .marked(json!({"toolUseResult": {"questions": [], "answers": {"Which one?": words}}}))
    }

    /// Sets fields of the last line.
    pub fn marked(mut self, fields: Value) -> Self {
        let last = self.lines.pop().unwrap();
        self.lines.push(with(last, fields));
        self
    }

    pub fn text(&self) -> String {
        json_lines(&self.lines)
    }

    /// Writes the file where Claude Code keeps it, and gives its path.
    pub fn save(&self, world: &World) -> String {
        world.write(&self.place(), self.text())
    }

    /// Adds to the file what lies beyond its end, as the agent does, and gives its path.
    pub fn append(&self, world: &World) -> String {
        let path = world.path(&self.place());
        let Ok(mut file) = File::options().append(true).open(&path) else {
            return self.save(world);
        };
        let written = file.metadata().unwrap().len() as usize;
        file.write_all(&self.text().as_bytes()[written..]).unwrap();
        path.to_str().unwrap().to_owned()
    }

    /// Brings the file up to date, and runs the hook for the event `name` with further `fields`.
    #[track_caller]
    pub fn hook(&self, world: &World, name: &str, fields: Value) -> Output {
        let event = json!({
            "hook_event_name": name, "session_id": self.session,
            "transcript_path": self.append(world), "cwd": self.cwd,
        });
        world.call(&["hook"]).stdin(with(event, fields).to_string()).run().exits(0)
    }

    fn place(&self) -> String {
        let project = self.cwd.to_str().unwrap().replace(|c: char| !c.is_alphanumeric(), "-");
        format!("claude/projects/{project}/{}.jsonl", self.session)
    }
}

/// How a Codex rollout spells a turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// Bare items after a header.
    Old,
    /// An item and a `user_message` or `agent_message` event.
    Legacy,
    /// An item and an `item_completed` event.
    Paginated,
    /// An item with no event.
    ItemsOnly,
}

/// A Codex thread in the world's project.
pub struct Codex {
    pub thread: String,
    shape: Shape,
    lines: Vec<Value>,
}

impl Codex {
    pub fn new(world: &World, shape: Shape) -> Self {
        Self::with_id(world, shape, &uuid())
    }

    pub fn with_id(world: &World, shape: Shape, thread: &str) -> Self {
        let thread = thread.to_owned();
        let header = json!({"id": thread, "timestamp": TIME, "instructions": null});
        let mut rollout = Self { thread, shape, lines: Vec::new() };
        if shape == Shape::Old {
            rollout.lines = vec![header, json!({"record_type": "state"})];
            return rollout;
        }
        let mut meta = with(header, json!({"cwd": world.project()}));
        if shape == Shape::Paginated {
            meta["history_mode"] = json!("paginated");
        }
        rollout.line("session_meta", meta)
    }

    pub fn in_repository(mut self, cwd: &str, url: &str) -> Self {
        let header = &mut self.lines[0]["payload"];
        (header["cwd"], header["git"]) = (json!(cwd), json!({"repository_url": url}));
        self
    }

    pub fn line(mut self, kind: &str, payload: Value) -> Self {
        self.lines.push(match self.shape {
            Shape::Old => payload,
            _ => json!({"timestamp": TIME, "type": kind, "payload": payload}),
        });
        self
    }

    /// A message item with no event, which is how context is injected.
    pub fn item(self, role: &str, text: &str) -> Self {
        let block = if role == "assistant" { "output_text" } else { "input_text" };
        let content = json!([{"type": block, "text": text}]);
        self.line("response_item", json!({"type": "message", "role": role, "content": content}))
    }

    pub fn user(self, text: &str) -> Self {
        self.item("user", text).event("user_message", "UserMessage", text)
    }

    pub fn assistant(self, text: &str) -> Self {
        self.event("agent_message", "AgentMessage", text).item("assistant", text)
    }

    fn event(self, legacy: &str, paginated: &str, text: &str) -> Self {
        let payload = match self.shape {
            Shape::Old | Shape::ItemsOnly => return self,
            Shape::Legacy => json!({"type": legacy, "message": text}),
            Shape::Paginated => {
                let item = json!({"type": paginated, "content": [{"type": "text", "text": text}]});
                json!({"type": "item_completed", "thread_id": self.thread, "item": item})
            }
        };
        self.line("event_msg", payload)
    }

    pub fn text(&self) -> String {
        json_lines(&self.lines)
    }

    /// Writes the file where Codex keeps it, and gives its path.
    pub fn save(&self, world: &World) -> String {
        world.write(&self.place(), self.text())
    }

    pub fn save_compressed(&self, world: &World) -> String {
        let packed = zstd::encode_all(self.text().as_bytes(), 0).unwrap();
        world.write(&format!("{}.zst", self.place()), packed)
    }

    fn place(&self) -> String {
        format!("codex/sessions/2026/03/04/rollout-2026-03-04T05-06-07-{}.jsonl", self.thread)
    }
}
