//! The arguments of `search` and `list`.

use clap::Args;

use crate::agents::Agent;
use crate::model::{Author, State, Time};

#[derive(Args)]
#[command(after_help = "\
Examples:
  efface search when do invoices go out
  efface search --since 2w --author owner 42P05
  efface search --file src/auth/index.ts
  efface search --no-text staging login")]
pub struct Search {
    /// Any text
    #[arg(required_unless_present = "file")]
    pub query: Vec<String>,
    /// Keep half the hits for sources, and give memories' notes too
    #[arg(long)]
    pub sources: bool,
    /// Give records in any state, not only active ones
    #[arg(long)]
    pub all: bool,
    /// Give at most this many hits
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    pub limit: u32,
    /// Give refs and dates, and none of the text
    #[arg(long)]
    pub no_text: bool,
    /// Only since then: a date, or a span such as 90d
    #[arg(long, value_name = "TIME", value_parser = Time::parse_or_ago)]
    pub since: Option<Time>,
    /// Only until then; a date counts whole
    #[arg(long, value_name = "TIME", value_parser = Time::parse_end)]
    pub until: Option<Time>,
    /// Only what the owner, the assistant or another said
    #[arg(long, value_name = "WHO")]
    pub author: Option<Author>,
    /// Only in this agent's sessions
    #[arg(long, value_name = "NAME", value_parser = super::agents::parse)]
    pub agent: Option<&'static dyn Agent>,
    /// Only in this session
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// The sessions that touched this file, or with a query, only in those
    #[arg(long, value_name = "PATH")]
    pub file: Option<String>,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  efface list --projects
  efface list --state active --kind decision
  efface list --sources --since 2026-03-01")]
pub struct List {
    /// List sources instead of records
    #[arg(long, group = "what")]
    pub sources: bool,
    /// List sessions, with dates and counts
    #[arg(long, group = "what", conflicts_with = "kind")]
    pub sessions: bool,
    /// List projects, with dates and counts
    #[arg(long, group = "what", conflicts_with_all = ["kind", "session"])]
    pub projects: bool,
    /// Only this session's sources, or the records that cite them
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// Only since then: a date, or a span such as 90d
    #[arg(long, value_name = "TIME", value_parser = Time::parse_or_ago)]
    pub since: Option<Time>,
    /// Only records that are active, candidate, superseded or withdrawn
    #[arg(long, conflicts_with = "what")]
    pub state: Option<State>,
    /// Only this kind, such as decision, session_message or action
    #[arg(long)]
    pub kind: Option<String>,
    /// Without the start of each text
    #[arg(long)]
    pub no_text: bool,
}
