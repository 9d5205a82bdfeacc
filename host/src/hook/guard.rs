//! The guard's answer to a prompt or a tool's event.

use std::path::Path;

use serde_json::Value;

use super::event::{Event, Kind};
use super::reply::Reply;
use crate::model::error::{Error, Result};
use crate::ops::guard::look::{self, Kinds};
use crate::ops::guard::state::{self, Tally};
use crate::ops::guard::writes;
use crate::render::guard::notices;
use crate::store::Store;
use crate::text::directive;

#[derive(Default)]
struct Finding {
    /// What stops the prompt or the call, or replaces the output.
    decision: Option<Value>,
    count: Option<fn(&mut Tally) -> &mut u64>,
    /// For the owner, once in a session.
    notice: Option<String>,
}

/// Without a store it still knows the shapes.
pub fn check(home: &Path, store: &Result<Store>, event: &Event, folder: &Path) -> Result<Reply> {
    let Finding { decision, count, notice } = match event.kind() {
        Kind::Prompt => prompt(event, folder, store.as_ref().ok()),
        Kind::BeforeTool => call(event, folder)?,
        Kind::AfterTool | Kind::ToolFailed => output(event)?,
        Kind::SessionStart | Kind::Other => return Ok(Reply::default()),
    };
    let mut notices = Vec::from_iter(notice);
    match store {
        Ok(store) => notices.extend(notices::gaps(store.knowledge())),
        // The owner hears of this at each prompt, since it is true of each turn.
        Err(error) if event.kind() == Kind::Prompt && decision.is_none() => {
            return Ok(failed(home, error, true));
        }
        Err(error) => notices.push(failed(home, error, true).owner),
    }
    // Not every agent shows a notice beside a blocked prompt, so those wait for the next.
    notices.retain(|_| event.kind() != Kind::Prompt || decision.is_none());
    if count.is_some() || !notices.is_empty() {
        state::update(home, |state| {
            count.into_iter().for_each(|count| *count(&mut state.tally) += 1);
            notices.retain(|notice| state.is_news(event.session().unwrap_or_default(), notice));
        });
    }
    Ok(Reply { decision, owner: notices.join("\n"), ..Reply::default() })
}

/// Counts a failure, and gives what the owner is told.
pub fn failed(home: &Path, error: &Error, knew_shapes: bool) -> Reply {
    state::update(home, |state| state.tally.unguarded += 1);
    Reply { owner: notices::unguarded(error, knew_shapes), ..Reply::default() }
}

fn prompt(event: &Event, folder: &Path, store: Option<&Store>) -> Finding {
    let (prompt, format) = (event.prompt().unwrap_or_default(), event.format.guarding);
    let (typed, attached) = (look::in_text(prompt), look::in_attachments(prompt, folder));
    let kinds = &typed | &attached;
    let reason = || {
        let settings = store.map(|store| store.knowledge().settings_in(prompt)).unwrap_or_default();
        notices::blocked(&kinds, &settings, typed.is_empty(), format.saves_prompt)
    };
    match () {
        () if kinds.is_empty() => Finding::default(),
        () if directive::allows(prompt) => {
            Finding { count: Some(|tally| &mut tally.prompts_allowed), ..Finding::default() }
        }
        () => Finding {
            decision: Some((format.block_prompt)(&reason())),
            count: Some(|tally| &mut tally.prompts_blocked),
            notice: None,
        },
    }
}

fn call(event: &Event, folder: &Path) -> Result<Finding> {
    let input = event.tool.input()?;
    Ok(writes::mask_written(&event.tool.name, &input, folder).map_or_else(
        Finding::default,
        |mask| Finding {
            decision: Some((event.format.guarding.refuse_call)(&notices::refused(mask))),
            count: Some(|tally| &mut tally.writes_refused),
            notice: None,
        },
    ))
}

fn output(event: &Event) -> Result<Finding> {
    let (mut output, format) = (event.tool.output()?, event.format.guarding);
    let in_file: Kinds = (format.whole_output)(&output)
        .map(|path| look::in_file(Path::new(path)))
        .unwrap_or_default();
    let kinds = look::mask_output(&mut output);
    Ok(match () {
        () if kinds.is_empty() => Finding {
            notice: (!in_file.is_empty()).then(|| notices::saved(&in_file)),
            ..Finding::default()
        },
        () if event.kind() == Kind::ToolFailed => Finding {
            decision: None,
            count: Some(|tally| &mut tally.unguarded),
            notice: Some(notices::sent(&kinds)),
        },
        () => {
            let is_saved = !in_file.is_empty() || (format.saves_output)(&event.tool.name);
            Finding {
                decision: Some((format.replace_output)(output)),
                count: Some(|tally| &mut tally.outputs_masked),
                notice: Some(notices::masked(&kinds, is_saved)),
            }
        }
    })
}
