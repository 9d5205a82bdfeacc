//! pi.

use super::{Agent, Turn};
use crate::support::World;
use crate::support::pi::Pi;

pub const AGENT: Agent = Agent {
    name: "pi",
    write_session,
    origin: "36dfee8ad80c0d5cc429c5e81ee508402d9ae214f660a2509ee7f5ec12c8fc0e",
};

fn write_session(world: &World, id: &str, turns: &[Turn]) -> String {
    let session = Pi::new(world, id);
    turns.iter().fold(session, |session, (prompt, reply)| session.turn(prompt, reply)).save(world)
}
