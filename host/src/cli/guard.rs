//! `efface guard`.

use std::path::{Path, PathBuf};

use clap::Subcommand;

use super::output::{Output, warn};
use crate::model::error::{Error, Result};
use crate::ops::guard::{kept_out, switch, watch};
use crate::store::{Knowledge, Patience, Store};

#[derive(Subcommand)]
pub enum Command {
    /// Turn it on, in every agent that is set up
    #[command(after_help = "Example:\n  efface guard on")]
    On,
    /// Turn it off, and take its hooks out again
    #[command(after_help = "Example:\n  efface guard off")]
    Off,
    /// Show whether it is on, what it knows, and how often it has acted
    #[command(after_help = "Example:\n  efface guard status")]
    Status,
    /// Treat the secret values in these files as secrets. Only the paths are stored
    #[command(after_help = "Example:\n  efface guard watch .env ~/.netrc")]
    Watch {
        /// A .env, JSON, YAML, TOML, INI, netrc or key file
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Stop watching these files
    #[command(after_help = "Example:\n  efface guard unwatch .env")]
    Unwatch {
        /// A watched file
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// List the fingerprints that `forget --keep-out` has left
    #[command(after_help = "Example:\n  efface guard list")]
    List,
    /// Remove a fingerprint, down to the bytes
    #[command(after_help = "Example:\n  efface guard drop k1")]
    Drop {
        /// As `efface guard list` shows it
        id: String,
    },
}

pub fn run(home: &Path, command: Command, output: Output) -> Result<u8> {
    let (opened, nothing) = (Store::open(home, Patience::NORMAL), Knowledge::default());
    let store = || opened.as_ref().map_err(Error::clone);
    // The guard runs without the store, so it can be turned off without it too.
    let known = || {
        let unknown = |error| warn(&format!("warning: {error}, so only the shapes are guarded"));
        store().map_err(unknown).map_or(&nothing, Store::knowledge)
    };
    match command {
        Command::On => output.print(&switch::switch(home, known(), true)?),
        Command::Off => output.print(&switch::switch(home, known(), false)?),
        Command::Status => output.print(&switch::status(home, known())),
        Command::Watch { files } => output.print(&watch::watch(store()?, &files)?),
        Command::Unwatch { files } => output.print(&watch::unwatch(store()?, &files)?),
        Command::List => output.print(&kept_out::list(store()?)),
        Command::Drop { id } => output.print(&kept_out::drop(store()?, &id)?),
    }
}
