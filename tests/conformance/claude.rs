//! Claude Code.

use super::{Agent, Turn, append, said_at};
use crate::support::transcripts::Claude;
use crate::support::{World, json};

pub const AGENT: Agent = Agent {
    name: "claude",
    write_session,
    origin: "90468f9bfe80125069701057cefae8c14cfa174c79a7f4e12f17c2382fc1ae86",
};

fn write_session(world: &World, id: &str, turns: &[Turn]) -> String {
    let uuid = |line: usize| json!({"uuid": format!("{}{line:04}", &id[..32])});
    let mut session = Claude::with_id(world, id);
    for (index, (prompt, reply)) in turns.iter().enumerate() {
        session = session.user(*prompt).marked(uuid(2 * index + 1));
        session = session.assistant(reply).marked(uuid(2 * index + 2));
        let entry = json!({
            "display": prompt, "pastedContents": {}, "timestamp": said_at().as_millisecond(),
            "project": world.project(), "sessionId": id,
        });
        append(world, "claude/history.jsonl", entry);
    }
    session.save(world)
}
