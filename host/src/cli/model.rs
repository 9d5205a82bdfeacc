//! `efface model` and `efface index`.

use std::path::PathBuf;

use clap::Subcommand;

use super::output::{Output, progress};
use crate::model::error::Result;
use crate::ops::model;
use crate::store::Store;

#[derive(Subcommand)]
pub enum Command {
    /// Download the model (23 MB), and check its hashes
    #[command(after_help = "\
This is the only connection that efface opens. HF_ENDPOINT names a mirror.

Examples:
  efface model install
  efface model install --from ~/all-MiniLM-L6-v2")]
    Install {
        /// Take the files from this copy of the model's repository
        #[arg(long, value_name = "DIR")]
        from: Option<PathBuf>,
    },
    /// Show whether it is installed, and how much is indexed
    #[command(after_help = "Example:\n  efface model status")]
    Status,
    /// Remove it, and erase the vectors
    #[command(after_help = "Example:\n  efface model remove")]
    Remove,
}

pub fn run(store: &Store, command: Command, output: Output) -> Result<u8> {
    output.print(&match command {
        Command::Install { from } => {
            let bar = progress("{decimal_bytes} of {decimal_total_bytes}");
            model::install(store, from.as_deref(), &bar)?
        }
        Command::Status => model::status(store)?,
        Command::Remove => model::remove(store)?,
    })
}

pub fn index(store: &Store, output: Output) -> Result<u8> {
    output.print(&model::index(store, &progress("{pos} of {len} sources"))?)
}
