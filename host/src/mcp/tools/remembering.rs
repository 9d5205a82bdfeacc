//! `remember`, `revise`, `history` and `forget`: plain memories, by key. Also `resume_note`.

use rmcp::model::JsonObject;
use serde_json::json;

use super::forgetting::receipt;
use crate::mcp::arguments::Arguments;
use crate::mcp::reply::{Reply, rendered};
use crate::mcp::tool::{Crossing, Effect, Erasure, Step, Tool, conditional, schema};
use crate::model::LabelKind;
use crate::model::error::Result;
use crate::ops::Context;
use crate::ops::forget::{Report, Request, Target};
use crate::ops::memory::{self, Done, Remember, Value, Written};
use crate::ops::private::note;
use crate::ops::record::valid_key;
use crate::render::dialog::form::GlobalChange;
use crate::text::mask;
use crate::text::page::counted;

pub const REMEMBER: Tool = Tool {
    name: "remember",
    description: "Save a plain fact or `lesson` that the owner asks you to keep. `pin` gives it to \
        every session. Never a secret.",
    schema: || {
        let properties = json!({
            "text": {"type": "string"},
            "key": {"type": "string"},
            "pin": {"type": "boolean"},
            "lesson": {"type": "boolean"},
            "tags": {"type": "array", "items": {"type": "string"}},
        });
        write_schema(&["text"], properties)
    },
    effect: Effect::AddsOnce,
    run: |context, arguments| {
        let request = Remember {
            value: value(arguments)?,
            key: arguments.optional_text("key")?,
            lesson: arguments.flag("lesson")?,
            pin: arguments.flag("pin")?,
            replace: false,
            conditions: arguments.conditions()?,
        };
        if !arguments.flag("global")? {
            return Ok(written(&memory::remember(context, &request)?).into());
        }
        let global = context.global_for_writing()?;
        let verb = if request.pin { "save and pin" } else { "save" };
        let (key, value) = (request.key.clone(), request.value.cleaned()?);
        cross(global, ("remember", verb), key, (value, None), move |global| {
            memory::remember(global, &request)
        })
    },
};

pub const REVISE: Tool = Tool {
    name: "revise",
    description: "Save a memory's next version. The old text stays in its history.",
    schema: || {
        let properties = json!({
            "key": key_schema(),
            "text": {"type": "string"},
            "tags": {"type": "array", "items": {"type": "string"}},
            "reason": {"type": "string"},
        });
        write_schema(&["key", "text"], properties)
    },
    effect: Effect::Adds,
    run: |context, arguments| {
        let (key, reason) = (arguments.text("key")?, arguments.optional_text("reason")?);
        let (value, conditions) = (value(arguments)?, arguments.conditions()?);
        let (name, shown): (String, _) = (key.clone(), (value.cleaned()?, reason.clone()));
        let revise = move |context: &Context| {
            memory::revise(context, &key, &value, reason.as_deref(), &conditions)
        };
        if !is_global(context, arguments)? {
            return Ok(written(&revise(context)?).into());
        }
        let global = context.global_for_writing()?;
        memory::named(&global, &name)?;
        cross(global, ("revise", "change"), Some(name), shown, revise)
    },
};

pub const RESUME_NOTE: Tool = Tool {
    name: "resume_note",
    description: "On going off the record, leave the next session a note with nothing private in it.",
    schema: || {
        let text = json!({"type": "string"});
        schema(&["text"], json!({"text": text}))
    },
    effect: Effect::AddsOnce,
    run: |context, arguments| {
        Ok(Reply::plain(rendered(&note::leave(context, &arguments.text("text")?)?)).into())
    },
};

pub const HISTORY: Tool = Tool {
    name: "history",
    description: "Show a memory's versions.",
    schema: || schema(&["key"], json!({"key": key_schema()})),
    effect: Effect::Reads,
    run: |context, arguments| {
        let key = arguments.text("key")?;
        let history = memory::history::history(&context.around(&key)?, &key)?;
        let outcome = format!("{} stored.", counted(history.versions.len(), "version"));
        Ok(Reply::showing(&outcome, &history).into())
    },
};

pub const FORGET: Tool = Tool {
    name: "forget",
    description: "Retire a stale memory, with a `reason`; its text stays. `purge` erases it for good, \
        only when the owner asks, in their dialog.",
    schema: || {
        let properties = json!({
            "key": key_schema(),
            "reason": {"type": "string"},
            "purge": {"type": "boolean", "default": false},
        });
        write_schema(&["key"], properties)
    },
    effect: Effect::Erases,
    run: forget,
};

fn forget(context: &Context, arguments: &Arguments) -> Result<Step> {
    let (key, conditions) = (arguments.text("key")?, arguments.conditions()?);
    let is_global = is_global(context, arguments)?;
    if !arguments.flag("purge")? {
        let (name, reason) = (key.clone(), arguments.text("reason")?);
        let why = Some(reason.clone());
        let retire = move |context: &Context| memory::retire(context, &key, &reason, &conditions);
        if !is_global {
            return Ok(written(&retire(context)?).into());
        }
        let shown = Value::text(memory::named(&context.global(), &name)?.text);
        return cross(context.global(), ("retire", "retire"), Some(name), (shown, why), retire);
    }
    let reason = arguments.optional_text("reason")?;
    let request = Request { reason, ..Request::of(Target::Key(key, conditions)) };
    Ok(Step::Erase(Erasure {
        request,
        is_global,
        render: Box::new(|report: &Report| Ok(receipt(report))),
    }))
}

fn is_global(context: &Context, arguments: &Arguments) -> Result<bool> {
    Ok(arguments.flag("global")? || context.is_global(&arguments.text("key")?)?)
}

fn cross(
    global: Context,
    (command, verb): (&'static str, &'static str),
    key: Option<String>,
    (value, reason): (Value, Option<String>),
    write: impl FnOnce(&Context) -> Result<Written> + 'static,
) -> Result<Step> {
    let old = key.as_ref().and_then(|key| memory::named(&global, key).ok());
    let key =
        old.as_ref().map_or(key.as_deref().map(valid_key).transpose()?, |old| old.key.clone());
    let tags = value.labels.into_iter().map(|(_, tag)| tag).collect();
    let reason = reason.map(|reason| mask::clean(&reason).text.into_owned());
    Ok(Step::Cross(Crossing {
        change: GlobalChange { verb, key, text: value.text, tags, reason },
        version: old.map(|old| old.id),
        command,
        carry_out: Box::new(move || Ok(written(&write(&global)?))),
    }))
}

fn key_schema() -> serde_json::Value {
    json!({"type": "string"})
}

fn write_schema(required: &[&str], mut properties: serde_json::Value) -> JsonObject {
    properties["global"] = json!({"type": "boolean"});
    schema(required, conditional(properties))
}

fn value(arguments: &Arguments) -> Result<Value> {
    let tags = arguments.separated("tags")?.into_iter().map(|tag| (LabelKind::Tag, tag));
    Ok(Value { labels: tags.collect(), ..Value::text(arguments.text("text")?) })
}

fn written(written: &Written) -> Reply {
    let outcome = match written.outcome {
        Done::Forgotten => "Nothing was written: that memory has been forgotten.",
        Done::Retired => "Retired. The text is still stored: `forget` with `purge` erases it.",
        _ if written.replayed => "Done by an earlier call.",
        Done::Pinned => "It was saved already, and is pinned now.",
        Done::Unchanged => "Nothing needed to change.",
        Done::Saved | Done::Revised | Done::Unretired => "Saved.",
    };
    Reply::showing(outcome, written)
}
