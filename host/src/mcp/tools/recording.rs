//! `record_save`, and the tools that store sources for it to cite.

use rmcp::model::JsonObject;
use serde_json::{Value, json};

use crate::mcp::arguments::Arguments;
use crate::mcp::reply::{Reply, rendered};
use crate::mcp::tool::{Effect, Step, Tool, schema};
use crate::model::error::Result;
use crate::model::{OptionOutcome, RecordKind, Role, Stance};
use crate::ops::record::Document;
use crate::ops::{self, Context};
use crate::text::page::counted;

pub const RECORD_SAVE: Tool = Tool {
    name: "record_save",
    description: "Save a decision or constraint as soon as the owner makes it, or a finding or dead \
        end. Each `quote` is a few exact words of a message, this turn's too; `source` is \
        optional. A decision or constraint also needs `adoption`: the owner's words that \
        settled it. To change one, save another with `supersedes`.",
    schema: document_schema,
    effect: Effect::Adds,
    run: record_save,
};

fn record_save(context: &Context, arguments: &Arguments) -> Result<Step> {
    let lists = json!({"records": arguments.value("records"), "amend": arguments.value("amend")});
    let document = Document::from_value(lists)?;
    let saved = ops::record::save_with_running_turn(context, &document)?;
    Ok(Reply::showing(&format!("Saved {}.", counted(saved.records.len(), "record")), &saved).into())
}

fn document_schema() -> JsonObject {
    let text = json!({"type": "string"});
    let one_of = |names: &[&str]| json!({"type": "string", "enum": names});
    let list = |items: &Value| json!({"type": "array", "items": items});
    let object = |required: &[&str], properties: Value| json!({"type": "object", "properties": properties, "required": required});
    let role = one_of(Role::NAMES);
    let quote = object(&["quote"], json!({"quote": text, "source": text}));
    let evidence = list(&object(&["quote"], json!({"quote": text, "source": text, "role": role})));
    let option = json!({
        "text": text,
        "outcome": one_of(OptionOutcome::NAMES),
        "why": {"type": "string"},
        "evidence": evidence,
    });
    let record = json!({
        "key": text,
        "kind": one_of(RecordKind::NAMES),
        "text": text,
        "why": text,
        "stance": one_of(Stance::NAMES),
        "evidence": evidence,
        "adoption": list(&quote),
        "options": list(&object(&["text", "outcome"], option)),
        "supersedes": text,
        "paths": list(&text),
    });
    let operations = ["add_evidence", "adopt", "retract_evidence", "retract_adoption", "withdraw"];
    let amendment = json!({
        "op": one_of(&operations),
        "record": text,
        "quote": text,
        "source": text,
        "role": role,
        "reason": quote,
    });
    let properties = json!({
        "records": list(&object(&["key", "kind", "text", "evidence"], record)),
        "amend": list(&object(&["op", "record"], amendment)),
    });
    schema(&[], properties)
}

pub const HARVEST: Tool = Tool {
    name: "harvest",
    description: "Store a pull request's discussion as sources to cite. `pr` is a number or URL.",
    schema: || {
        let pr = json!({"type": "string"});
        schema(&["pr"], json!({"pr": pr}))
    },
    effect: Effect::Fetches,
    run: |context, arguments| {
        let harvested = ops::harvest::harvest(context, &arguments.text("pr")?)?;
        let outcome =
            format!("The pull request has {}.", counted(harvested.sources.len(), "source"));
        Ok(Reply::showing(&outcome, &harvested).into())
    },
};

pub const EXCERPT: Tool = Tool {
    name: "excerpt",
    description: "Store lines of a file (src/a.rs:10-25) as a source to cite.",
    schema: || {
        let properties = json!({
            "file": {
                "type": "string"},
            "from": {"type": "integer", "minimum": 1},
            "to": {"type": "integer", "minimum": 1},
        });
        schema(&["file"], properties)
    },
    effect: Effect::AddsOnce,
    run: excerpt,
};

fn excerpt(context: &Context, arguments: &Arguments) -> Result<Step> {
    let file = arguments.text("file")?;
    let spec = match (arguments.positive("from")?, arguments.positive("to")?) {
        (None, None) => file,
        (Some(line), None) => format!("{file}:{line}"),
        (from, Some(to)) => format!("{file}:{}-{to}", from.unwrap_or(1)),
    };
    Ok(Reply::plain(rendered(&ops::excerpt::excerpt(context, &spec)?)).into())
}
