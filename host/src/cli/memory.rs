//! The commands for memories and checkpoints.

use clap::{Args, Subcommand};

use super::output::Output;
use crate::model::LabelKind;
use crate::model::error::Result;
use crate::ops::Context;
use crate::ops::memory::{self, Conditions, Remember, Value, checkpoint, history};

#[derive(Subcommand)]
pub enum Command {
    /// Save a memory
    #[command(
        after_help = "Example:\n  efface remember 'Staging is on port 5433' --key staging-port --pin"
    )]
    Remember {
        /// What to remember
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// Its name [default: a numbered one]
        #[arg(long)]
        key: Option<String>,
        /// Hand it over at every session's start
        #[arg(long)]
        pin: bool,
        /// Save it as a lesson, not a fact
        #[arg(long)]
        lesson: bool,
        /// A word to find it by
        #[arg(long = "tag", value_name = "TAG")]
        tags: Vec<String>,
        #[command(flatten)]
        when: When,
    },
    /// Save a new version of a memory
    #[command(after_help = "Example:\n  efface revise staging-port 'Staging is on port 6000'")]
    Revise {
        /// Its key
        key: String,
        /// What to remember
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// Why, for the log
        #[arg(long)]
        reason: Option<String>,
        #[command(flatten)]
        when: When,
    },
    /// Take a memory or a record out of every search and brief, keeping its text
    #[command(after_help = "Example:\n  efface retire staging-port --reason 'staging is gone'")]
    Retire {
        /// Its key
        key: String,
        /// Why, for the log
        #[arg(long)]
        reason: String,
        #[command(flatten)]
        when: When,
    },
    /// Bring back what was retired
    #[command(after_help = "Example:\n  efface unretire staging-port")]
    Unretire {
        /// Its key
        key: String,
        #[command(flatten)]
        when: When,
    },
    /// Show a memory's versions, and what was done to it
    #[command(after_help = "Example:\n  efface history staging-port")]
    History {
        /// Its key
        key: String,
        /// A memory for every project
        #[arg(long)]
        global: bool,
    },
    /// Mark the state of a project's memories, and go back to it
    #[command(
        subcommand,
        after_help = "Examples:\n  efface checkpoint create\n  efface checkpoint diff 1"
    )]
    Checkpoint(Checkpoint),
}

#[derive(Subcommand)]
pub enum Checkpoint {
    /// Note which version each memory is at
    #[command(after_help = "Example:\n  efface checkpoint create 'before the cleanup'")]
    Create {
        /// A name to know it by
        label: Option<String>,
        #[command(flatten)]
        once: Once,
    },
    /// List the checkpoints
    #[command(after_help = "Example:\n  efface checkpoint list")]
    List,
    /// Show what changed since a checkpoint
    #[command(after_help = "Examples:\n  efface checkpoint diff 3\n  efface checkpoint diff 3 5")]
    Diff {
        /// The checkpoint's number
        id: u32,
        /// A later checkpoint to compare with [default: now]
        to: Option<u32>,
    },
    /// Bring back the memories that were revised or retired since
    #[command(
        after_help = "Example:\n  efface checkpoint rollback 3 --reason 'bad bulk edit' --dry-run"
    )]
    Rollback {
        /// The checkpoint's number
        id: u32,
        /// Why, for the log
        #[arg(long)]
        reason: String,
        /// Show the preview and stop
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        once: Once,
    },
}

#[derive(Args)]
pub struct When {
    /// Fail unless the memory is at this version
    #[arg(long, value_name = "VERSION")]
    expected_version: Option<String>,
    /// A memory for every project
    #[arg(long)]
    global: bool,
    #[command(flatten)]
    once: Once,
}

#[derive(Args)]
pub struct Once {
    /// Write only once, however often the call is repeated with this key
    #[arg(long, value_name = "KEY")]
    idempotency_key: Option<String>,
}

impl From<When> for Conditions {
    fn from(when: When) -> Self {
        Self { expected_version: when.expected_version, ..when.once.into() }
    }
}

impl From<Once> for Conditions {
    fn from(Once { idempotency_key }: Once) -> Self {
        Self { expected_version: None, idempotency_key }
    }
}

pub fn run(context: &Context, command: Command, output: Output) -> Result<u8> {
    let context = &match &command {
        Command::Remember { when, .. } if when.global => context.global_for_writing()?,
        Command::Revise { key, when, .. } if when.global || context.is_global(key)? => {
            context.global_for_writing()?
        }
        Command::Retire { when: When { global: true, .. }, .. }
        | Command::Unretire { when: When { global: true, .. }, .. }
        | Command::History { global: true, .. } => context.global(),
        Command::Retire { key, .. }
        | Command::Unretire { key, .. }
        | Command::History { key, .. } => context.around(key)?,
        _ => context.clone(),
    };
    match command {
        Command::Remember { text, key, pin, lesson, tags, when } => {
            let value = Value {
                labels: tags.into_iter().map(|tag| (LabelKind::Tag, tag)).collect(),
                ..Value::text(text)
            };
            let request =
                Remember { value, key, lesson, pin, replace: false, conditions: when.into() };
            output.print(&memory::remember(context, &request)?)
        }
        Command::Revise { key, text, reason, when } => output.print(&memory::revise(
            context,
            &key,
            &Value::text(text),
            reason.as_deref(),
            &when.into(),
        )?),
        Command::Retire { key, reason, when } => {
            output.print(&memory::retire(context, &key, &reason, &when.into())?)
        }
        Command::Unretire { key, when } => {
            output.print(&memory::unretire(context, &key, &when.into())?)
        }
        Command::History { key, .. } => output.print(&history::history(context, &key)?),
        Command::Checkpoint(Checkpoint::Create { label, once }) => {
            output.print(&checkpoint::create(context, label.as_deref(), &once.into())?)
        }
        Command::Checkpoint(Checkpoint::List) => output.print(&checkpoint::list(context)?),
        Command::Checkpoint(Checkpoint::Diff { id, to }) => {
            output.print(&checkpoint::diff(context, id, to)?)
        }
        Command::Checkpoint(Checkpoint::Rollback { id, reason, dry_run, once }) => {
            output.print(&checkpoint::rollback(context, id, &reason, dry_run, &once.into())?)
        }
    }
}
