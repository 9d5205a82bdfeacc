//! Where the last sessions began and stopped.

use std::path::Path;

use serde::Serialize;

use super::Context;
use crate::model::error::Result;
use crate::model::{Scope, SourceId, Time, action, project_name};
use crate::store::{Session, Store};

const MOST_FILES: usize = 8;

#[derive(Serialize)]
pub struct Recent {
    pub sessions: Vec<Summary>,
}

#[derive(Serialize)]
pub struct Summary {
    pub session: String,
    pub agent: Option<String>,
    pub branch: Option<String>,
    pub project: String,
    pub last: Option<Time>,
    pub first_prompt: Option<Quote>,
    /// Those that it changed come first, and then the latest.
    pub files: Vec<Quote>,
    pub last_words: Option<Quote>,
}

/// The start of a source's text, or a file that an action names.
#[derive(Serialize)]
pub struct Quote {
    #[serde(rename = "ref")]
    pub id: SourceId,
    pub text: String,
}

pub fn recent(context: &Context, limit: u32, agent: Option<&str>) -> Result<Recent> {
    let is_wanted = |session: &Session| agent.is_none() || session.agent.as_deref() == agent;
    let store = &context.store;
    store.read(|| Ok(Recent { sessions: summaries(store, context.scope()?, limit, is_wanted)? }))
}

pub fn summaries(
    store: &Store,
    scope: Scope,
    limit: u32,
    is_wanted: impl Fn(&Session) -> bool,
) -> Result<Vec<Summary>> {
    let quote = |found: Option<(SourceId, String)>| found.map(|(id, text)| Quote { id, text });
    let summary = |Session { row, name, agent, branch, identity, last }| {
        Ok(Summary {
            first_prompt: quote(store.first_prompt(row)?),
            files: files(store, row)?,
            last_words: quote(store.last_message(row)?),
            project: project_name(&identity).to_owned(),
            session: name,
            agent,
            branch,
            last,
        })
    };
    store.latest_sessions(scope, limit as usize, is_wanted)?.into_iter().map(summary).collect()
}

fn files(store: &Store, session: u32) -> Result<Vec<Quote>> {
    let actions = store.actions_in(session)?;
    let Some(source) =
        actions.first().map(|(id, _)| store.source(Scope::All, *id)).transpose()?.flatten()
    else {
        return Ok(Vec::new());
    };
    let tops = store.checkouts(source.project_id)?;
    let mut named =
        Vec::from_iter(actions.iter().flat_map(|(id, text)| {
            action::files(text).map(|(file, changes)| (!changes, *id, file))
        }));
    named.sort_by_key(|(is_only_read, ..)| *is_only_read);
    let mut files: Vec<Quote> = Vec::new();
    for (_, id, file) in named {
        let inside = tops.iter().find_map(|top| Path::new(file).strip_prefix(top).ok()?.to_str());
        let text = inside.unwrap_or(file).to_owned();
        if files.len() < MOST_FILES
            && !text.is_empty()
            && files.iter().all(|known| known.text != text)
        {
            files.push(Quote { id, text });
        }
    }
    Ok(files)
}
