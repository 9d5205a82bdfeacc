//! The commands for private windows, and what a write prints inside one.

use clap::Subcommand;
use serde_json::{Value, json};

use super::args::{self, Global};
use super::memory;
use super::output::Output;
use crate::model::error::Result;
use crate::ops::Counts;
use crate::ops::import::Imported;
use crate::ops::private::{note, window};
use crate::ops::record::Saved;

#[derive(Subcommand)]
pub enum Command {
    /// Open a window over the whole store
    #[command(after_help = "Example:\n  efface private start --note 'Next: the retry tests'")]
    Start {
        /// Where the work stood, for this project's next session
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        note: Option<String>,
    },
    /// Close the newest window over the whole store
    #[command(after_help = "Example:\n  efface private stop")]
    Stop {
        /// Close the windows that phrases left open in this session instead
        #[arg(long, value_name = "ID")]
        session: Option<String>,
    },
    /// Run a command whose writes to the agents' folders vanish (Linux)
    #[command(after_help = format!(
        "Example:\n  efface private run --cover ~/notes -- {}", args::agents::names()[0]
    ))]
    Run(super::private_run::Args),
    /// Show the open windows
    #[command(after_help = "Example:\n  efface private status")]
    Status,
    /// Leave a note that this project's next session is given once
    #[command(after_help = "Example:\n  efface private note 'Next: the retry tests'")]
    Note {
        /// Where the work stands
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
}

pub fn run(global: &Global, command: Command, output: Output) -> Result<u8> {
    let context = || global.context();
    match command {
        Command::Start { note } => output.print(&window::start(&context()?, note.as_deref())?),
        Command::Stop { session: None } => output.print(&window::stop(&context()?)?),
        Command::Stop { session: Some(id) } => {
            output.print(&window::stop_session(&context()?, &id)?)
        }
        Command::Run(args) => super::private_run::run(global, &args),
        Command::Status => output.print(&window::status(&context()?)?),
        Command::Note { text } => output.print(&note::leave(&context()?, &text)?),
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
            "replayed": false,
        }),
        _ => json!({}),
    }
}
