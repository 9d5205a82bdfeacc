//! `search`, `read` and `status`.

use serde_json::json;

use crate::mcp::arguments::Arguments;
use crate::mcp::reply::{Reply, rendered};
use crate::mcp::tool::{Effect, Step, Tool, schema};
use crate::model::error::Result;
use crate::ops::{self, Context};
use crate::text::page::counted;

const USUAL_HITS: u32 = 10;

pub const SEARCH: Tool = Tool {
    name: "search",
    description: "Search this project's memory by words. Use it before you choose an approach, and \
        when the owner refers to earlier work. It gives active records (decisions, constraints, \
        findings), and the messages themselves when no record matches or with `sources`. `read` \
        shows a hit in full. To find something that is to be forgotten, search by the words around \
        it, with `sources` and `no_text`: a query and its hits are copied into this conversation.",
    schema: || {
        let properties = json!({
            "query": {"type": "string", "description": "Plain words. A hit has at least one"},
            "sources": {"type": "boolean", "description": "Give messages even when a record matches"},
            "all": {"type": "boolean", "description": "Give records in any state"},
            "limit": {"type": "integer", "minimum": 1, "default": USUAL_HITS},
            "no_text": {"type": "boolean", "description": "Give refs and dates, and none of the text"},
        });
        schema(&["query"], properties)
    },
    effect: Effect::Reads,
    run: search,
};

fn search(context: &Context, arguments: &Arguments) -> Result<Step> {
    let request = ops::search::Request {
        query: &arguments.text("query")?,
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

pub const READ: Tool = Tool {
    name: "read",
    description: "Show sources and records in full, a record with its evidence, its state and the \
        changes of that state. Never read something that is to be forgotten: that makes a new copy \
        of it in this conversation.",
    schema: || {
        let properties = json!({"refs": {
            "type": "array", "items": {"type": "string"}, "minItems": 1,
            "description": "Refs such as s12, r7 or s12:40-71 (those bytes of s12), or records' keys",
        }, "context": {
            "type": "integer", "minimum": 0,
            "description": "Also this many turns before and after each message",
        }});
        schema(&["refs"], properties)
    },
    effect: Effect::Reads,
    run: |context, arguments| {
        let turns = arguments.number("context", 0)?.unwrap_or(0);
        let reading = ops::read::read(context, &arguments.list("refs")?, turns)?;
        Ok(Reply::showing(&format!("{}.", counted(reading.items.len(), "item")), &reading).into())
    },
};

pub const STATUS: Tool = Tool {
    name: "status",
    description: "Show how much this project's memory holds, and whether a forget is unfinished.",
    schema: || schema(&[], json!({})),
    effect: Effect::Reads,
    run: |context, _| Ok(Reply::plain(rendered(&ops::status::status(context)?)).into()),
};
