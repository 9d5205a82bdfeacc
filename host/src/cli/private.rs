//! The commands for private windows, and what a write prints inside one.

use serde_json::{Value, json};

use super::args::{self, Global, Private};
use super::memory;
use super::output::Output;
use crate::model::error::Result;
use crate::ops::Counts;
use crate::ops::import::Imported;
use crate::ops::private::{note, window};
use crate::ops::record::Saved;

pub fn run(global: &Global, command: Private, output: Output) -> Result<u8> {
    let context = || global.context();
    match command {
        Private::Start { note } => output.print(&window::start(&context()?, note.as_deref())?),
        Private::Stop { session: None } => output.print(&window::stop(&context()?)?),
        Private::Stop { session: Some(id) } => {
            output.print(&window::stop_session(&context()?, &id)?)
        }
        Private::Run(args) => super::private_run::run(global, &args),
        Private::Status => output.print(&window::status(&context()?)?),
        Private::Note { text } => output.print(&note::leave(&context()?, &text)?),
    }
}

/// The fields of a write's usual result with nothing in them, so that a script can still read it.
pub fn empty_result(command: &args::Command) -> Value {
    use args::Command::*;
    use memory::{Checkpoint, Command as Plain};
    let counted = |mut fields: Value| {
        let counts = json!(Counts::default());
        for (name, zero) in counts.as_object().into_iter().flatten() {
            fields[name] = zero.clone();
        }
        fields
    };
    match command {
        Import(_) => json!(Imported::default()),
        Record { .. } => json!(Saved::default()),
        Harvest { .. } => counted(json!({"pull_request": null, "sources": [], "warnings": []})),
        Excerpt { .. } => counted(json!({"ref": null, "id": null})),
        Memory(Plain::Checkpoint(Checkpoint::Rollback { .. })) => json!({
            "id": null, "dry_run": false, "restored": 0, "not_restored": 0, "newer": 0,
            "memories": [], "replayed": false,
        }),
        Memory(Plain::Checkpoint(_)) => {
            json!({"id": null, "label": null, "at": null, "project": null, "memories": 0})
        }
        Memory(_) => json!({
            "outcome": "not_kept", "ref": null, "key": null, "version": null, "pinned": false,
            "global": false, "replayed": false,
        }),
        _ => json!({}),
    }
}
