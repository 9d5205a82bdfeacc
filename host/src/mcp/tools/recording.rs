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
    description: "Save what later sessions should know: a decision or constraint as soon as the \
        owner makes it, and findings, dead ends, questions, facts and lessons. Every record quotes \
        its evidence. Copy a few words exactly from a message, this turn's included, and leave \
        `source` out: the quote is looked up. A decision or constraint is active only with an \
        `adoption` too, the owner's words that settled it, which may be the same quote. Records are \
        never edited: save a new one with `supersedes`. All of a call is saved or none. Never put a \
        secret in a record. Example: {\"records\": [{\"key\": \"invoice-day\", \"kind\": \
        \"decision\", \"stance\": \"do\", \"text\": \"Invoices go out on Mondays\", \"evidence\": \
        [{\"quote\": \"send invoices on Mondays\"}], \"adoption\": [{\"quote\": \"send invoices on \
        Mondays\"}]}]}",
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
    let text = |description: &str| json!({"type": "string", "description": description});
    let one_of = |names: &[&str]| json!({"type": "string", "enum": names});
    let list = |items: &Value| json!({"type": "array", "items": items});
    let object = |required: &[&str], properties: Value| json!({"type": "object", "properties": properties, "required": required});
    let (words, source) = (text("Exact words"), text("A ref such as s12. Optional"));
    let role = one_of(Role::NAMES);
    let quote = object(&["quote"], json!({"quote": words, "source": source}));
    let evidence =
        list(&object(&["quote"], json!({"quote": words, "source": source, "role": role})));
    let option = json!({
        "text": text("An alternative that was weighed"),
        "outcome": one_of(OptionOutcome::NAMES),
        "why": {"type": "string"},
        "evidence": evidence,
    });
    let record = json!({
        "key": text("A short name, new in this project"),
        "kind": one_of(RecordKind::NAMES),
        "text": text("The statement, in a sentence that stands alone"),
        "why": text("Its reason"),
        "stance": one_of(Stance::NAMES),
        "evidence": evidence,
        "adoption": list(&quote),
        "options": list(&object(&["text", "outcome"], option)),
        "supersedes": text("The key or ref of the record that this replaces"),
        "paths": list(&text("A file that it applies to")),
    });
    let operations = ["add_evidence", "adopt", "retract_evidence", "retract_adoption", "withdraw"];
    let amendment = json!({
        "op": one_of(&operations),
        "record": text("Its key or ref"),
        "quote": text("For add_evidence and adopt"),
        "source": text("The quote's source, or the one to retract"),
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
    description: "Store a pull request of this project as sources: its body, comments, reviews, \
        commits and linked issues, fetched with the gh program. It gives their refs, which `read` \
        shows and record_save can cite. Calling it again stores only what is new or edited.",
    schema: || {
        let pr = json!({"type": "string", "description": "Its number, owner/repo#12 or its URL"});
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
    description: "Store some lines of a file in this project as a source, and get its ref. Use it \
        when a record rests on code: an implementation needs evidence with the role `implements` \
        from an excerpt or a commit message.",
    schema: || {
        let properties = json!({
            "file": {
                "type": "string",
                "description": "From the project's top folder, with its lines (src/main.rs:10-25) unless `from` is given",
            },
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
