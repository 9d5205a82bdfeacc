//! `search`, `read` and `status`.

use serde_json::json;

use crate::agents;
use crate::mcp::arguments::Arguments;
use crate::mcp::reply::{Reply, rendered};
use crate::mcp::tool::{Effect, Step, Tool, schema};
use crate::model::error::Result;
use crate::model::{Author, Time};
use crate::ops::{self, Context};
use crate::store::SourceFilter;
use crate::text::page::counted;

const USUAL_HITS: u32 = 10;
const USUAL_SESSIONS: u32 = 5;

pub const SEARCH: Tool = Tool {
    name: "search",
    description: "Search records, messages and tool calls, before you choose an approach or when the \
        owner refers to earlier work. `file` gives the sessions that touched one. To find \
        what is to be forgotten, use the words around it and `no_text`.",
    schema: || {
        let properties = json!({
            "query": {"type": "string"},
            "sources": {"type": "boolean"},
            "all": {"type": "boolean"},
            "limit": {"type": "integer", "minimum": 1, "default": USUAL_HITS},
            "no_text": {"type": "boolean"},
            "since": {"type": "string", "description": "A date, or 7d"},
            "until": {"type": "string"},
            "author": {"type": "string", "enum": Author::NAMES},
            "agent": {"type": "string"},
            "session": {"type": "string"},
            "file": {"type": "string"},
        });
        schema(&[], properties)
    },
    effect: Effect::Reads,
    run: search,
};

fn search(context: &Context, arguments: &Arguments) -> Result<Step> {
    let (session, file) = (arguments.optional_text("session")?, arguments.optional_text("file")?);
    let query = match file {
        Some(_) => arguments.optional_text("query")?.unwrap_or_default(),
        None => arguments.text("query")?,
    };
    let request = ops::search::Request {
        query: &query,
        file: file.as_deref(),
        filter: SourceFilter {
            session: session.as_deref(),
            agent: agent(arguments)?,
            author: arguments.parsed("author", str::parse)?,
            since: arguments.parsed("since", Time::parse_or_ago)?,
            until: arguments.parsed("until", Time::parse_end)?,
            ..SourceFilter::default()
        },
        sources: arguments.flag("sources")?,
        all: arguments.flag("all")?,
        limit: arguments.positive("limit")?.unwrap_or(USUAL_HITS),
        no_text: arguments.flag("no_text")?,
    };
    let found = ops::search::search(context, &request)?;
    Ok(Step::Done(match found.hits.len() {
        0 => Reply::plain(rendered(&found)),
        hits => Reply::showing(&format!("{}, best first.", counted(hits, "hit")), &found),
    }))
}

fn agent(arguments: &Arguments) -> Result<Option<&'static str>> {
    let names = Vec::from_iter(agents::ALL.iter().map(|agent| agent.name()));
    arguments.parsed("agent", |name| {
        let found = names.iter().find(|own| own.eq_ignore_ascii_case(name.trim()));
        found.copied().ok_or_else(|| format!("give one of {}", names.join(", ")))
    })
}

pub const RECENT: Tool = Tool {
    name: "recent",
    description: "The last sessions: first prompt, files and last words.",
    schema: || schema(&[], json!({"limit": {"type": "integer"}, "agent": {"type": "string"}})),
    effect: Effect::Reads,
    run: |context, arguments| {
        let limit = arguments.positive("limit")?.unwrap_or(USUAL_SESSIONS);
        let recent = ops::recent::recent(context, limit, agent(arguments)?)?;
        let outcome = format!("{}, newest first.", counted(recent.sessions.len(), "session"));
        Ok(Reply::showing(&outcome, &recent).into())
    },
};

pub const READ: Tool = Tool {
    name: "read",
    description: "Show refs, keys or a session in full, with `context` turns around. Never read what \
        is to be forgotten.",
    schema: || {
        let properties = json!({"refs": {
            "type": "array", "items": {"type": "string"}, "minItems": 1}, "context": {
            "type": "integer", "minimum": 0}, "actions": {"type": "boolean"}});
        schema(&["refs"], properties)
    },
    effect: Effect::Reads,
    run: |context, arguments| {
        let turns = arguments.number("context", 0)?.unwrap_or(0);
        let around = ops::read::Around { turns, actions: arguments.flag("actions")? };
        let reading = ops::read::read(context, &arguments.list("refs")?, around)?;
        Ok(Reply::showing(&format!("{}.", counted(reading.items.len(), "item")), &reading).into())
    },
};

pub const STATUS: Tool = Tool {
    name: "status",
    description: "Show what the memory holds, and any unfinished forget.",
    schema: || schema(&[], json!({})),
    effect: Effect::Reads,
    run: |context, _| Ok(Reply::plain(rendered(&ops::status::status(context)?)).into()),
};
