//! Writing the store out as JSON Lines. `docs/export.md` describes them.

use serde_json::{Map, Value, json};

use super::Context;
use crate::model::error::{Code, Error, Result};
use crate::model::{Scope, Time};
use crate::store::transfer::TABLES;

/// The field of the first line that holds [`FORMAT`].
pub(super) const HEADER: &str = "efface_export";
pub(super) const FORMAT: u64 = 2;
/// The `type` of the last line.
pub(super) const TRAILER: &str = "end";

/// Hands each line to `emit`, all from one snapshot.
pub fn export(context: &Context, mut emit: impl FnMut(&Value) -> Result<()>) -> Result<()> {
    let store = &context.store;
    store.read(|| {
        let scope = context.scope()?;
        let project = match scope {
            Scope::All => None,
            Scope::EMPTY => {
                let hint = "`efface list --projects` shows those it has.";
                return Err(Error::new(Code::NotFound, "the store has no such project", hint));
            }
            Scope::Only(project) => Some(store.identity(project)?),
        };
        let version = env!("CARGO_PKG_VERSION");
        emit(&json!({HEADER: FORMAT, "efface": version, "at": Time::now().0, "project": project}))?;
        let mut counts = Map::new();
        for table in TABLES {
            let mut count = 0_u64;
            store.each_row(table, scope, |row| {
                count += 1;
                emit(&row.into_json())
            })?;
            counts.insert(table.noun.to_owned(), count.into());
        }
        emit(&json!({"type": TRAILER, "counts": counts}))
    })
}
