//! The list of commands, and the options that all of them take.

pub mod agents;
mod finding;
mod forgetting;
mod groups;
mod private;
mod storing;

use std::path::PathBuf;

use clap::{ArgGroup, Args, Parser, Subcommand};

pub use self::finding::{List, Search};
pub use self::forgetting::{Forget, Places, Text};
pub use self::groups::grouped;
pub use self::private::{Private, PrivateRun};
pub use self::storing::{Exclude, Import};
use crate::agents::Agent;

/// Local memory for coding agents that can really forget
#[derive(Parser)]
#[command(
    name = "efface",
    version,
    max_term_width = 80,
    after_help = "\
Examples:
  efface demo                      See the whole story on a throwaway store
  efface import --agents           Read your agents' earlier sessions
  efface search staging login      Find what was said or decided
  efface forget s12                Show what rests on s12, ask, and erase it
  efface forget --text --agents    Erase a secret wherever it was copied"
)]
pub struct Cli {
    #[command(flatten)]
    pub global: Global,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// The store's folder [default: $EFFACE_HOME, else the data folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub home: Option<PathBuf>,
    /// Read only this project, and write to it
    #[arg(long, global = true, value_name = "NAME|DIR")]
    pub project: Option<String>,
    /// Print one JSON document, on failure too
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Args, Default)]
pub struct Hook {
    /// The agent whose event and reply these are, if it has a format of its own
    #[arg(long, value_name = "NAME", value_parser = agents::parse)]
    pub agent: Option<&'static dyn Agent>,
    /// Only guard, and capture nothing
    #[arg(long)]
    pub guard: bool,
    /// Run as the plugin's hook, which does nothing beside those from `efface setup`
    #[arg(long, conflicts_with = "guard")]
    pub plugin: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show the whole story on a throwaway store
    #[command(after_help = "Example:\n  efface demo")]
    Demo,
    /// Store what was said in transcripts or source lines, or restore an export
    Import(Import),
    /// Print the store as JSON Lines, for a backup or another machine
    #[command(after_help = "\
An export is a copy that no forget reaches.

Examples:
  efface export > backup.jsonl
  efface export --project shop | gzip > shop.jsonl.gz
  efface import backup.jsonl")]
    Export,
    /// Store a pull request's discussion and its linked issues, through gh
    #[command(after_help = "Examples:\n  efface harvest 12\n  efface harvest acme/shop#12")]
    Harvest {
        /// A number, owner/repo#12 or a URL
        pr: String,
    },
    /// Store lines of a file in the project, for a record to cite
    #[command(after_help = "Example:\n  efface excerpt src/billing.rs:10-25")]
    Excerpt {
        /// The file and its lines, counted from 1
        #[arg(value_name = "FILE:FROM-TO")]
        lines: String,
    },
    /// Save records and amendments from a JSON file, all or nothing
    #[command(after_help = r#"Example:
  echo '{"records": [{"key": "invoice-day", "kind": "decision", "stance": "do",
    "text": "Invoices go out on Mondays",
    "evidence": [{"quote": "invoices on Mondays", "role": "states"}],
    "adoption": [{"quote": "invoices on Mondays"}]}]}' | efface record -"#)]
    Record {
        /// The file, or - for standard input
        file: PathBuf,
    },
    #[command(flatten)]
    Memory(super::memory::Command),
    /// Find what was said, done and decided
    Search(Search),
    /// Show the last sessions: how each began, its files, and where it stopped
    #[command(after_help = "Examples:\n  efface recent\n  efface recent --project . --limit 20")]
    Recent {
        /// So many sessions
        #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
        limit: u32,
        /// Only this agent's
        #[arg(long, value_name = "NAME", value_parser = agents::parse)]
        agent: Option<&'static dyn Agent>,
    },
    /// Install or remove the model for search by meaning
    #[command(subcommand, after_help = "Example:\n  efface model install")]
    Model(super::model::Command),
    /// Make new sources searchable by meaning; it can be stopped and run again
    #[command(after_help = "Example:\n  efface index")]
    Index,
    /// List records, sources, sessions or projects
    List(List),
    /// Show sources, records or a session in full
    #[command(
        after_help = "Examples:\n  efface read s12 r7\n  efface read s12 --context 2\n  efface read invoice-day"
    )]
    Read {
        /// Refs such as s12, r7 or s12:40-71, records' keys, or a session's id
        #[arg(required = true, value_name = "REF")]
        refs: Vec<String>,
        /// Also this many turns before and after each message
        #[arg(long = "context", value_name = "N", default_value_t = 0)]
        turns: u32,
        /// With the tool calls among those turns, or in the session
        #[arg(long)]
        actions: bool,
    },
    /// Browse and search all that is held, and mark things to forget
    #[command(after_help = "Examples:\n  efface ui\n  efface ui --agents")]
    Ui {
        /// Forget in the agents' own files too, and look for leaks there
        #[arg(long)]
        agents: bool,
    },
    /// Show what the store holds, and anything unfinished
    #[command(after_help = "Example:\n  efface status")]
    Status,
    /// Show what depends on something, ask, and erase it down to the bytes
    Forget(Forget),
    /// Show where given words still are, without changing anything
    #[command(group = ArgGroup::new("selection").required(true), after_help = "\
Exits 1 if a copy or a piece was found, 4 if a place could not be read, and otherwise 0.
Traces, which `forget` would leave, are listed and do not change the exit.

Example:
  efface verify --text --agents")]
    Verify {
        #[command(flatten)]
        text: Text,
        #[command(flatten)]
        places: Places,
    },
    /// Look for credentials of known shapes, without showing them
    #[command(after_help = "Example:\n  efface leaks --agents")]
    Leaks(Places),
    /// Show, rename or merge projects
    #[command(subcommand, after_help = "Example:\n  efface project show")]
    Project(super::project::Command),
    /// Keep a project out of the store, with its clones and worktrees
    #[command(subcommand, after_help = "Example:\n  efface exclude add ~/work/client")]
    Exclude(Exclude),
    /// Stop secrets before they reach the model
    #[command(subcommand, after_help = "Examples:\n  efface guard on\n  efface guard watch .env")]
    Guard(super::guard::Command),
    /// Show the audit log, which holds refs, counts and reasons
    #[command(after_help = "Examples:\n  efface log --limit 20\n  efface log --check")]
    Log {
        /// Check its hash chain; exits 1 if a row was changed or removed
        #[arg(long)]
        check: bool,
        /// Only the newest rows
        #[arg(long, value_name = "N", conflicts_with = "check")]
        limit: Option<u32>,
    },
    /// Keep reading the memory, and store nothing new for a while
    #[command(subcommand, after_help = "Examples:\n  efface private start\n  efface private stop")]
    Private(Private),
    /// Show the Wasm component that judges and plans, or write it out for another runtime
    #[command(
        after_help = "Examples:\n  efface component\n  efface component --write vendor/efface"
    )]
    Component {
        /// Write both components, their WIT and the conformance cases into this folder
        #[arg(long, value_name = "DIR")]
        write: Option<PathBuf>,
    },
    /// Print what a new session in this project is told
    #[command(after_help = "Example:\n  efface brief")]
    Brief,
    /// Serve an agent's tools over standard input and output, for one project
    #[command(after_help = "\
Examples:
  efface mcp --project ~/work/shop
  efface mcp --tools agentmemory")]
    Mcp {
        /// Let a tool's cwd name another project
        #[arg(long)]
        any_project: bool,
        /// Offer another memory tool's calls in place of efface's own
        #[arg(long, value_name = "NAME", ignore_case = true)]
        tools: Option<crate::mcp::Dialect>,
        /// Run as this agent's plugin, which offers no tools beside a server from `efface setup`
        #[arg(long, value_name = "AGENT", value_parser = agents::parse)]
        plugin: Option<&'static dyn Agent>,
    },
    /// Capture a session's new turns; agents run this, with an event on standard input
    #[command(after_help = "Example:\n  efface hook < event.json")]
    Hook(Hook),
    /// Print one line for an agent's status line: capturing, off the record, or a fault
    #[command(after_help = "\
Reads the agent's JSON about the session from standard input, if there is any.
Always exits 0.

Example:
  efface statusline")]
    Statusline,
    /// Show which agents are installed, how much each holds, and what efface does for it
    #[command(after_help = "Example:\n  efface agents")]
    Agents,
    /// Add the MCP server, the hooks and the skills to your agents
    #[command(after_help = format!(
        "Examples:\n  efface setup\n  efface setup {}\n  efface setup {} --remove", agents::names()[0], agents::names()[1]
    ))]
    Setup {
        #[arg(help = format!("{} [default: each one that is installed]", agents::choice()), value_parser = agents::parse)]
        agent: Option<&'static dyn Agent>,
        /// Take them out again. The store stays
        #[arg(long)]
        remove: bool,
        /// Also turn the guard on, which stops secrets before they reach the model
        #[arg(long, conflicts_with = "remove")]
        guard: bool,
    },
    /// Check the store, the agents' settings and capture, and say how to mend each fault
    #[command(after_help = "Example:\n  efface doctor")]
    Doctor,
    /// Print a script that completes efface's commands in a shell
    #[command(after_help = "\
Examples:
  efface completions bash > ~/.local/share/bash-completion/completions/efface
  efface completions zsh > ~/.zfunc/_efface
  efface completions fish > ~/.config/fish/completions/efface.fish")]
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Print the man page
    #[command(after_help = "Example:\n  efface man > ~/.local/share/man/man1/efface.1")]
    Man,
}
