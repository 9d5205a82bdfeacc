//! Made-up Codex threads with ids and turns, and the subagents, forks and reverts that descend from them.

use std::sync::atomic::{AtomicI64, Ordering};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::records::with;
use super::{World, json_lines};

/// How much a rollout tells of its messages.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marks {
    /// Ordinals, and ids of turns and messages. A copy has no events.
    Paginated,
    /// Ids of turns. A reply's event comes first, and has no id.
    Legacy,
    Nothing,
}

pub const MARKS: [Marks; 3] = [Marks::Paginated, Marks::Legacy, Marks::Nothing];

#[derive(Clone)]
pub struct Thread {
    pub id: String,
    file: String,
    marks: Marks,
    first_ordinal: usize,
    lines: Vec<Value>,
}

/// A time in March 2026, a minute after the one before, and a UUID of version 7 with that date.
fn tick() -> (String, String) {
    static NOW: AtomicI64 = AtomicI64::new(1_772_600_000_000);
    let at = NOW.fetch_add(60_000, Ordering::Relaxed);
    let id = format!("{:08x}-{:04x}-7000-8000-000000000000", at >> 16, at & 0xffff);
    (Timestamp::from_millisecond(at).unwrap().to_string(), id)
}

impl Thread {
    pub fn new(world: &World, marks: Marks) -> Self {
        Self::begin(marks, json!({"cwd": world.project()}))
    }

    fn begin(marks: Marks, header: Value) -> Self {
        let (at, id) = tick();
        let header = with(header, json!({"id": id, "timestamp": at}));
        let thread = Self { file: id.clone(), id, marks, first_ordinal: 0, lines: Vec::new() };
        thread.line(json!({"timestamp": at, "type": "session_meta", "payload": header}))
    }

    fn line(mut self, mut line: Value) -> Self {
        if self.marks == Marks::Paginated {
            line["ordinal"] = json!(self.next_ordinal());
        }
        self.lines.push(line);
        self
    }

    pub fn next_ordinal(&self) -> usize {
        self.first_ordinal + self.lines.len()
    }

    pub fn event(self, payload: Value) -> Self {
        self.line(json!({"timestamp": tick().0, "type": "event_msg", "payload": payload}))
    }

    /// A message's item, with `fields` over its payload.
    pub fn item(self, role: &str, text: &str, fields: Value) -> Self {
        let content = json!([{"type": "input_text", "text": text}]);
        let payload = with(json!({"type": "message", "role": role, "content": content}), fields);
        self.line(json!({"timestamp": tick().0, "type": "response_item", "payload": payload}))
    }

    /// Sets fields of the last line.
    pub fn marked(mut self, fields: Value) -> Self {
        let last = self.lines.pop().unwrap();
        self.lines.push(with(last, fields));
        self
    }

    pub fn turn(mut self, prompt: &str, reply: &str) -> Self {
        let marks = self.marks;
        if marks != Marks::Nothing {
            self = self.event(json!({"type": "task_started", "turn_id": tick().1}));
        }
        let id = || (marks != Marks::Nothing).then(|| format!("msg_{}", tick().1));
        let (asked, replied) = (id(), id());
        let event = |legacy: &str, paginated: &str, id: &Option<String>, text: &str| match marks {
            Marks::Paginated => {
                let item = json!({"type": paginated, "id": id, "content": [{"text": text}]});
                json!({"type": "item_completed", "item": item})
            }
            _ => json!({"type": legacy, "message": text}),
        };
        self.item("user", prompt, json!({"id": asked}))
            .event(event("user_message", "UserMessage", &id(), prompt))
            .event(event("agent_message", "AgentMessage", &replied, reply))
            .item("assistant", reply, json!({"id": replied}))
    }

    pub fn fork(&self) -> Self {
        self.child(json!({}))
    }

    pub fn subagent(&self) -> Self {
        self.child(json!({"parent_thread_id": self.id, "thread_source": "subagent"}))
    }

    fn child(&self, header: Value) -> Self {
        let cwd = &self.lines[0]["payload"]["cwd"];
        let child =
            Self::begin(self.marks, with(header, json!({"cwd": cwd, "forked_from_id": self.id})));
        let date = json!({"timestamp": child.lines[0]["timestamp"]});
        let copied = self.lines.iter().filter(|line| line["payload"]["type"] != "item_completed");
        copied.fold(child, |child, line| child.line(with(line.clone(), date.clone())))
    }

    /// The thread's next file, which takes the place of all from `ordinal` on.
    pub fn reverted_to(&self, ordinal: usize) -> Self {
        let (at, segment) = tick();
        let base =
            json!({"history_base": {"thread_id": self.id, "end_ordinal_exclusive": ordinal}});
        let header = with(self.lines[0]["payload"].clone(), base);
        let file = format!("{}_{segment}", self.id);
        Self { file, first_ordinal: ordinal, lines: Vec::new(), ..self.clone() }
            .line(json!({"timestamp": at, "type": "session_meta", "payload": header}))
    }

    /// Writes the file where Codex keeps it, and gives its path.
    pub fn save(&self, world: &World) -> String {
        let place =
            format!("codex/sessions/2026/03/04/rollout-2026-03-04T05-06-07-{}.jsonl", self.file);
        world.write(&place, json_lines(&self.lines))
    }

    #[track_caller]
    pub fn import(&self, world: &World) -> Value {
        world.json(&["import", &self.save(world)])
    }

    #[track_caller]
    pub fn capture(&self, world: &World) {
        let event = json!({
            "hook_event_name": "Stop", "session_id": self.id,
            "transcript_path": self.save(world), "cwd": world.project(),
        });
        world.call(&["hook"]).stdin(event.to_string()).run().exits(0);
    }
}
