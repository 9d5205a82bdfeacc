//! The event that an agent writes to a hook's standard input.

use std::path::Path;

pub use crate::agents::hooks::{Event, HookFormat, Kind, Start};
use crate::model::error::{Error, Result};
use crate::os::folders;
use crate::text::decode;

const MOST_BYTES: usize = 64 << 20;

pub fn read(format: HookFormat) -> Result<Event> {
    let text = decode::text(&folders::read_named(Path::new("-"), MOST_BYTES)?)?;
    (format.event)(&text)
        .ok_or_else(|| Error::input("the event is not a hook's JSON", "Run efface setup again."))
}
