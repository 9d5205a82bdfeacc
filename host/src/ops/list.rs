//! Listing records, sources, sessions and projects.

use serde::Serialize;

use super::Context;
use crate::model::error::{Code, Error, Result};
use crate::model::{RecordKind, Scope, SourceId, SourceKind, State, Time};
use crate::store::{Holding, Record, RecordFilter, Source, SourceFilter, Store};
use crate::text::page::some_of;

#[derive(Default)]
pub struct Filter<'a> {
    pub session: Option<&'a str>,
    pub since: Option<Time>,
    pub state: Option<State>,
    pub kind: Option<&'a str>,
    pub no_text: bool,
}

/// The sources in one part of a list.
const PART: u32 = 2000;
const START_BYTES: usize = 400;

#[derive(Serialize)]
pub struct Records {
    pub records: Vec<Record>,
    #[serde(skip)]
    pub no_text: bool,
}

#[derive(Serialize)]
pub struct Sources {
    pub sources: Vec<Source>,
    /// The start of each one's text, unless none is wanted.
    #[serde(skip)]
    pub starts: Vec<String>,
    /// The id after which more may follow.
    #[serde(skip)]
    pub next: Option<SourceId>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Holdings {
    Sessions(Vec<Holding>),
    Projects(Vec<Holding>),
}

pub fn sessions(context: &Context, filter: &Filter<'_>) -> Result<Holdings> {
    let (scope, session) = (context.scope()?, session(context, filter.session)?);
    let mut held = context.store.session_holdings(scope, filter.since, session.as_deref())?;
    held.iter_mut().filter(|_| filter.no_text).for_each(|held| held.opening = None);
    Ok(Holdings::Sessions(held))
}

pub fn projects(context: &Context, filter: &Filter<'_>) -> Result<Holdings> {
    context.store.project_holdings(context.scope()?, filter.since).map(Holdings::Projects)
}

pub fn records(context: &Context, filter: &Filter<'_>) -> Result<Records> {
    let (store, kind) = (&context.store, kind::<RecordKind>(filter)?);
    store.read(|| {
        let (scope, session) = (context.scope()?, session(context, filter.session)?);
        let no_text = filter.no_text;
        let filter = RecordFilter {
            session: session.as_deref(),
            since: filter.since,
            state: filter.state,
            kind,
        };
        Ok(Records { records: store.records(scope, &filter)?, no_text })
    })
}

/// One part of them. Actions are listed only by their kind.
pub fn sources(context: &Context, filter: &Filter<'_>, after: SourceId) -> Result<Sources> {
    let (store, kind) = (&context.store, kind::<SourceKind>(filter)?);
    store.read(|| {
        let (scope, session) = (context.scope()?, session(context, filter.session)?);
        let other_than = kind.is_none().then_some(SourceKind::Action);
        let (session, since) = (session.as_deref(), filter.since);
        let wanted = SourceFilter { session, since, kind, other_than, ..SourceFilter::default() };
        let (mut sources, mut starts) = (Vec::new(), Vec::new());
        store.each_source(scope, &wanted, (after, PART), |source, text| {
            sources.push(source);
            let start = &text[..text.floor_char_boundary(START_BYTES)];
            starts.extend((!filter.no_text).then(|| start.to_owned()));
        })?;
        let next = sources.get(PART as usize - 1).map(|last| last.id);
        Ok(Sources { sources, starts, next })
    })
}

fn kind<T: std::str::FromStr<Err = String>>(filter: &Filter<'_>) -> Result<Option<T>> {
    let parsed = filter.kind.map(str::parse).transpose();
    parsed.map_err(|expected| {
        Error::usage(format!("--kind: {expected}"), "The kinds of sources go with --sources.")
    })
}

/// An unknown session lets nothing through.
pub(super) fn session(context: &Context, name: Option<&str>) -> Result<Option<String>> {
    let Some(name) = name else { return Ok(None) };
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
