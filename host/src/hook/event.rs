//! The event that an agent writes to a hook's standard input.

use std::path::Path;

pub use crate::agents::hooks::{Event, HookFormat, Kind, Start};
use crate::agents::{self, Agent};
use crate::model::error::{Error, Result};
use crate::os::folders;
use crate::text::decode;

const MOST_BYTES: usize = 64 << 20;

pub fn read(agent: Option<&dyn Agent>) -> Result<Event> {
    let format = agent.map(|agent| agent.hook_format()).unwrap_or_default();
    let text = decode::text(&folders::read_named(Path::new("-"), MOST_BYTES)?)?;
    let mut event = (format.event)(&text)
        .ok_or_else(|| Error::input("the event is not a hook's JSON", "Run efface setup again."))?;
    let sender = agent.or_else(|| agents::ALL.iter().copied().find(|it| it.is_sender_of(&event)));
    event.format = sender.map_or(format, |agent| agent.hook_format());
    // The default format is the first agent's.
    event.sender = sender.unwrap_or(agents::ALL[0]).name();
    if let Some(agent) = agent {
        event.transcript = agent.event_transcript(&event);
    }
    Ok(event)
}
