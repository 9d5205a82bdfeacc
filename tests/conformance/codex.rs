//! Codex.

use super::{Agent, Turn, append, said_at};
use crate::support::transcripts::{Codex, Shape};
use crate::support::{World, json};

pub const AGENT: Agent = Agent {
    name: "codex",
    write_session,
    origin: "6bfb4411e365b11e9d4f41f24a0c6e963db5a34a5fc211e15a1fd3f5b536ae2d",
};

fn write_session(world: &World, id: &str, turns: &[Turn]) -> String {
    let mut thread = Codex::with_id(world, Shape::Paginated, id);
    for (prompt, reply) in turns {
        thread = thread.user(prompt).assistant(reply);
        let entry = json!({"session_id": id, "ts": said_at().as_second(), "text": prompt});
        append(world, "codex/history.jsonl", entry);
    }
    thread.save(world)
}
