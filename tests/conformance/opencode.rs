//! OpenCode.

use super::{Agent, Turn, append};
use crate::support::opencode::{DATABASE, Session};
use crate::support::{World, json};

pub const AGENT: Agent = Agent {
    name: "opencode",
    write_session,
    origin: "add1fd53de879445a4872b9adaa5c84572fac533d39e93685751cf9a9a4903f3",
};

fn write_session(world: &World, id: &str, turns: &[Turn]) -> String {
    let mut session = Session::new(world, id, i64::from_str_radix(&id[..2], 16).unwrap());
    for (prompt, reply) in turns {
        session.turn(prompt, reply);
        let entry = json!({"input": prompt, "parts": [], "mode": "normal"});
        append(world, "home/state/opencode/prompt-history.jsonl", entry);
    }
    world.path(DATABASE).to_str().unwrap().to_owned()
}
