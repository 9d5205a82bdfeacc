//! The arguments that decide what enters the store.

use std::path::PathBuf;

use clap::{ArgGroup, Args, Subcommand};

use super::agents;
use crate::model::Time;

#[derive(Args)]
#[command(group = ArgGroup::new("input").required(true).multiple(true), after_help = "\
Examples:
  efface import --agents --dry-run
  efface import --agents --since 90d
  efface import session.jsonl notes/")]
pub struct Import {
    /// Files, folders of .jsonl files, or - for standard input
    #[arg(group = "input", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[arg(long, group = "input", help = format!("Read the session folders of {}", agents::titles()))]
    pub agents: bool,
    /// Only what was said since then: a date, or a span such as 90d
    #[arg(long, value_name = "TIME", value_parser = Time::parse_or_ago)]
    pub since: Option<Time>,
    /// Show what each project would gain, and store nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Subcommand)]
pub enum Exclude {
    /// Store nothing from this project from now on
    #[command(after_help = "Example:\n  efface exclude add ~/work/client")]
    Add {
        /// Its folder, or a stored project's name
        dir: String,
    },
    /// Store this project again
    #[command(after_help = "Example:\n  efface exclude remove ~/work/client")]
    Remove {
        /// Its folder or its name
        dir: String,
    },
    /// List the excluded projects, and what is still stored of them
    #[command(after_help = "Example:\n  efface exclude list")]
    List,
}
