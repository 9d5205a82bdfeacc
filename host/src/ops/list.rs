//! Listing records, sources, sessions and projects.

use serde::Serialize;

use super::Context;
use crate::model::error::{Code, Error, Result};
use crate::model::{RecordKind, Scope, SourceKind, State, Time};
use crate::store::{Holding, Record, RecordFilter, Source, SourceFilter, Store};
use crate::text::page::some_of;

#[derive(Default)]
pub struct Filter<'a> {
    pub session: Option<&'a str>,
    pub since: Option<Time>,
    pub state: Option<State>,
    pub kind: Option<&'a str>,
}

#[derive(Serialize)]
pub struct Records {
    pub records: Vec<Record>,
}

#[derive(Serialize)]
pub struct Sources {
    pub sources: Vec<Source>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Holdings {
    Sessions(Vec<Holding>),
    Projects(Vec<Holding>),
}

pub fn sessions(context: &Context, filter: &Filter<'_>) -> Result<Holdings> {
    let (scope, session) = (context.scope()?, session(context, filter)?);
    context.store.session_holdings(scope, filter.since, session.as_deref()).map(Holdings::Sessions)
}

pub fn projects(context: &Context, filter: &Filter<'_>) -> Result<Holdings> {
    context.store.project_holdings(context.scope()?, filter.since).map(Holdings::Projects)
}

pub fn records(context: &Context, filter: &Filter<'_>) -> Result<Records> {
    let (store, kind) = (&context.store, kind::<RecordKind>(filter)?);
    store.read(|| {
        let (scope, session) = (context.scope()?, session(context, filter)?);
        let filter = RecordFilter {
            session: session.as_deref(),
            since: filter.since,
            state: filter.state,
            kind,
        };
        Ok(Records { records: store.records(scope, &filter)? })
    })
}

pub fn sources(context: &Context, filter: &Filter<'_>) -> Result<Sources> {
    let (store, kind) = (&context.store, kind::<SourceKind>(filter)?);
    store.read(|| {
        let (scope, session) = (context.scope()?, session(context, filter)?);
        let filter = SourceFilter { session: session.as_deref(), since: filter.since, kind };
        Ok(Sources { sources: store.sources(scope, &filter)? })
    })
}

fn kind<T: std::str::FromStr<Err = String>>(filter: &Filter<'_>) -> Result<Option<T>> {
    let parsed = filter.kind.map(str::parse).transpose();
    parsed.map_err(|expected| {
        Error::usage(format!("--kind: {expected}"), "The kinds of sources go with --sources.")
    })
}

/// An unknown session lets nothing through.
fn session(context: &Context, filter: &Filter<'_>) -> Result<Option<String>> {
    let Some(name) = filter.session else { return Ok(None) };
    match session_named(&context.store, context.scope()?, name) {
        Err(error) if error.code == Code::NotFound => Ok(Some(name.to_owned())),
        found => found.map(Some),
    }
}

/// The shortest start of a session's id that stands for it.
const LEAST_START: usize = 8;

/// A session by its id in any letter case, or by a start of it that no other shares.
pub fn session_named(store: &Store, scope: Scope, name: &str) -> Result<String> {
    session_among(store.session_names(scope, name.trim())?, name.trim())
}

/// The one that `name` means, of the sessions whose ids start like it.
pub fn session_among(mut names: Vec<String>, name: &str) -> Result<String> {
    if names.iter().any(|known| known == name) {
        return Ok(name.to_owned());
    }
    if name.len() < LEAST_START || names.iter().any(|known| known.len() == name.len()) {
        names.retain(|known| known.len() == name.len());
    }
    match &names[..] {
        [only] => Ok(only.clone()),
        [] => Err(Error::new(
            Code::NotFound,
            "no session has that id",
            "`efface list --sessions` shows the ids.",
        )),
        _ => Err(Error::usage(format!("that id fits {}", some_of(&names, 5)), "Give more of it.")),
    }
}
