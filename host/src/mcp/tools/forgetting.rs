//! `forget_preview` and `forget_apply`. They take refs and never the words, since a call is copied
//! into the agent's transcript.

use rmcp::model::JsonObject;
use serde_json::json;

use crate::mcp::arguments::Arguments;
use crate::mcp::reply::Reply;
use crate::mcp::tool::{Effect, Erasure, Step, Tool, schema};
use crate::model::error::Result;
use crate::ops::Context;
use crate::ops::forget::{self, Report, Request, Target};
use crate::render::dialog::lists::Detail;
use crate::text::page::{Page, say, some_of};

const MOST_IN_RECEIPT: usize = 200;

/// A macro, so that `concat!` takes it.
macro_rules! other_copies {
    () => {
        "This conversation and the agents' own files keep their copies. To reach those, the owner \
         runs `efface forget --text --agents` in a separate terminal, and never types the words in \
         the chat."
    };
}

pub const FORGET_PREVIEW: Tool = Tool {
    name: "forget_preview",
    description: "Show what forgetting these refs would change, with no text.",
    schema: selection_schema,
    effect: Effect::Reads,
    run: preview,
};

pub const FORGET_APPLY: Tool = Tool {
    name: "forget_apply",
    description: "Erase refs for good, only when the owner asks. Give refs, never the words. The \
        dialog is the owner's alone. For the agents' own copies they run `efface forget \
        --text --agents` in a separate terminal.",
    schema: selection_schema,
    effect: Effect::Erases,
    run: |context, arguments| {
        let render = Box::new(|report: &Report| Ok(receipt(report)));
        Ok(Step::Erase(Erasure {
            request: request(arguments)?,
            is_global: is_global(context, arguments)?,
            render,
        }))
    },
};

fn selection_schema() -> JsonObject {
    let properties = json!({
        "sources": {
            "type": "array", "items": {"type": "string"}, "minItems": 1},
        "with_records": {
            "type": "boolean"},
        "reason": {"type": "string"},
    });
    schema(&["sources"], properties)
}

/// One erasure stays on one side of the projects' wall.
fn is_global(context: &Context, arguments: &Arguments) -> Result<bool> {
    arguments.list("sources")?.first().map_or(Ok(false), |first| context.is_global(first))
}

fn request(arguments: &Arguments) -> Result<Request> {
    let mut request = Request::of(Target::Refs(arguments.list("sources")?));
    request.with_records = arguments.flag("with_records")?;
    request.reason = arguments.optional_text("reason")?;
    Ok(request)
}

/// Unlike the terminal's preview, this leaves out the number that the owner is to type.
fn preview(context: &Context, arguments: &Arguments) -> Result<Step> {
    let context = &if is_global(context, arguments)? { context.global() } else { context.clone() };
    let report = forget::preview(context, &request(arguments)?)?;
    if let Some(error) = report.error {
        return Err(error);
    }
    let (mut outcome, mut data) = (Page::plain(), Page::plain());
    say!(outcome, "Preview: nothing was forgotten. It would be {}.", report.preview.totals());
    if !report.earlier.is_empty() {
        say!(outcome, "Forgotten earlier: {}.", some_of(&report.earlier, 50));
    }
    say!(outcome, "forget_apply with the same arguments puts this to the owner.");
    outcome.line(other_copies!());
    report.preview.write(&mut data, Detail::All);
    Ok(Reply { data: data.into_text(), ..Reply::plain(outcome.into_text()) }.into())
}

pub(super) fn receipt(report: &Report) -> Reply {
    if let Some(error) = &report.error {
        return Reply::failure(error);
    }
    // The agent has not seen the dialog, so it gets the lists too.
    let (mut outcome, mut data) = (Page::plain(), Page::plain());
    report.show_verdict(&mut outcome);
    report.advice.iter().for_each(|advice| outcome.line(advice));
    report.preview.write(&mut data, Detail::UpTo(MOST_IN_RECEIPT));
    Reply { data: data.into_text(), ..Reply::plain(outcome.into_text()) }
}
