//! An export of format 1 does not say when and in which sessions something was erased. Its rows show
//! that, as those of a store of format 1 do.

use std::collections::HashMap;

use crate::model::error::Result;
use crate::model::{ReaderVersion, Time};
use crate::store::transfer::Row;
use crate::store::{Store, may_erase};

#[derive(Default)]
pub struct FirstErasures {
    last: Option<Time>,
    sessions: HashMap<u32, Session>,
}

#[derive(Default)]
struct Session {
    name: String,
    sources: u32,
    last_turn: Option<u32>,
    was_cut: bool,
}

impl FirstErasures {
    pub fn follow(&mut self, row: &Row) {
        match row.table.noun {
            "session" => {
                let name = row.text("name").unwrap_or_default().to_owned();
                self.sessions.insert(row.id(), Session { name, ..Session::default() });
            }
            "source" => {
                if let Some(session) = self.sessions.get_mut(&row.number("session")) {
                    session.sources += 1;
                    session.last_turn = session.last_turn.max(row.link("turn"));
                    session.was_cut |= row.number("edition") > 0;
                }
            }
            "log" => {
                let mut counts = row.text("counts").unwrap_or_default().split(' ');
                let tombstones =
                    counts.find_map(|pair| pair.strip_prefix("tombstones=")?.parse().ok());
                let operation = row.text("operation").and_then(|name| name.parse().ok());
                if operation.is_some_and(|operation| may_erase(operation, tombstones.unwrap_or(0)))
                {
                    self.last = self.last.max(row.time("at"));
                }
            }
            _ => {}
        }
    }

    pub fn write(&self, store: &Store) -> Result<()> {
        let Some(last) = self.last else { return Ok(()) };
        store.note_erasure(ReaderVersion::FIRST, last)?;
        let mut erased =
            self.sessions.values().filter(|s| s.was_cut || s.last_turn != Some(s.sources));
        erased
            .try_for_each(|session| store.note_erased_session(ReaderVersion::FIRST, &session.name))
    }
}
