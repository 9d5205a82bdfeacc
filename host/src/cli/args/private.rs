//! The arguments of `private`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::agents;

#[derive(Subcommand)]
pub enum Private {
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
        "Example:\n  efface private run --cover ~/notes -- {}", agents::names()[0]
    ))]
    Run(PrivateRun),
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

#[derive(Args)]
pub struct PrivateRun {
    /// Cover this folder too
    #[arg(long, value_name = "DIR")]
    pub cover: Vec<PathBuf>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,
}
