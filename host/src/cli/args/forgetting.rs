//! The arguments of `forget`, and those that `verify` and `leaks` share with it.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::agents;
use crate::model::Time;

#[derive(Args)]
#[command(group = ArgGroup::new("selection"), after_help = "\
Nothing is erased until you type the number that the dialog asks for.

Examples:
  efface forget --text --agents    Erase a secret wherever it was copied
  efface forget --text --keep-out  And never store it again
  efface forget --about --agents   Find a topic, look it over, and erase it
  efface forget s12 --dry-run      See what would happen
  efface forget s12 r7 --reason 'pasted by mistake'
  efface forget s12:40-71          Cut those bytes and keep the rest
  efface forget s12 --agents       Also blank that turn where the agent keeps it
  efface forget --session ID --private-only --agents
  efface forget --all --project client --agents
  efface forget --forgotten-in laptop.jsonl --agents
  efface forget --older-than 90d")]
pub struct Forget {
    /// Sources, records or cuts, such as s12, r7 or s12:40-71
    #[arg(value_name = "REF", conflicts_with_all = ["session", "key", "all", "older_than", "forgotten_in", "about_file"], required_unless_present = "selection")]
    pub refs: Vec<String>,
    #[command(flatten)]
    pub text: Text,
    /// Secrets that you pick from what `efface leaks` finds
    #[arg(long, group = "selection")]
    pub leaks: bool,
    /// What you tick of a topic, which you type at a prompt
    #[arg(long, group = "selection")]
    pub about: bool,
    /// The topic in this file, or on standard input for -
    #[arg(long, group = "selection", value_name = "FILE")]
    pub about_file: Option<PathBuf>,
    /// Every version of this memory
    #[arg(long, group = "selection")]
    pub key: Option<String>,
    /// Among the global memories: with keys, or with --all
    #[arg(long, conflicts_with_all = ["session", "older_than", "forgotten_in"])]
    pub global: bool,
    /// Every source of this session
    #[arg(long, group = "selection", value_name = "ID")]
    pub session: Option<String>,
    /// All of the project given by --project, with its name and paths
    #[arg(long, group = "selection")]
    pub all: bool,
    /// Older sources, sparing pinned memories and what active records cite
    #[arg(long, group = "selection", value_name = "TIME", value_parser = Time::parse_or_ago)]
    pub older_than: Option<Time>,
    /// What the machine that wrote this export has erased
    #[arg(long, group = "selection", value_name = "EXPORT")]
    pub forgotten_in: Option<PathBuf>,
    /// Only what was said in that session's private windows
    #[arg(long, requires = "session")]
    pub private_only: bool,
    #[command(flatten)]
    pub places: Places,
    /// Leave this file or folder alone, and list it as remaining
    #[arg(long, value_name = "PATH")]
    pub skip: Vec<PathBuf>,
    /// Drop signed or encrypted reasoning that may hold the words
    #[arg(long)]
    pub drop_reasoning: bool,
    /// Never store the words again. This keeps a keyed fingerprint of them
    #[arg(long)]
    pub keep_out: bool,
    /// Also erase the records that would be left with no evidence
    #[arg(long)]
    pub with_records: bool,
    /// Why, for the log. It must not repeat the words
    #[arg(long)]
    pub reason: Option<String>,
    /// Show the preview and stop
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Args)]
#[group(skip)]
pub struct Text {
    /// Words that you type at a hidden prompt
    #[arg(long, group = "selection")]
    pub text: bool,
    /// The words in this file, or on standard input for -
    #[arg(long, group = "selection", value_name = "FILE")]
    pub text_file: Option<PathBuf>,
}

#[derive(Args)]
pub struct Places {
    #[arg(long, help = format!(
        "Also the folders of {}. For words, also those of the other programs that `efface agents` lists",
        agents::titles()
    ))]
    pub agents: bool,
    /// Also the shells' histories
    #[arg(long)]
    pub shells: bool,
    /// Also this folder
    #[arg(long = "in", value_name = "DIR")]
    pub folders: Vec<PathBuf>,
}
