//! Searching records and sources. Neither the query nor its vector is stored.

pub mod closeness;
mod dates;
mod hits;
mod rank;
pub mod reach;
pub mod words;

use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;

use self::closeness::Closeness;
use self::dates::Named;
pub use self::hits::{Hit, Overturned, What};
use self::rank::Ranking;
use self::reach::Reach;
use super::{Context, list};
use crate::meaning::{Encoder, Use, Vector};
use crate::model::error::Result;
use crate::model::{Ref, Scope, SourceId, State, Time, action, limit};
use crate::store::{SourceFilter, Store};
use crate::text::mask;
use crate::text::terms::Query;

/// A query of only these words, and one of the first three, asks where the work stood.
const OF_LAST_TIME: [&str; 13] = [
    "last", "previous", "off", "time", "session", "sessions", "left", "leave", "work", "working",
    "worked", "done", "happened",
];

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    pub query: &'a str,
    /// Keep half the hits for sources, and give memories' notes too.
    pub sources: bool,
    /// Records in any state.
    pub all: bool,
    pub limit: u32,
    pub no_text: bool,
    pub filter: SourceFilter<'a>,
    /// Only the sessions that touched this file.
    pub file: Option<&'a str>,
}

#[derive(Serialize)]
pub struct Found {
    pub hits: Vec<Hit>,
    #[serde(skip)]
    pub query: Query,
}

pub fn search(context: &Context, request: &Request<'_>) -> Result<Found> {
    search_with(context, request, |text| vector_of(context.store.home(), text))
}

/// `None` with no model, or a damaged one, which `doctor` reports.
pub fn vector_of(home: &Path, text: &str) -> Option<Vector> {
    Encoder::load(home, Use::Query).ok()??.encode(text).ok()
}

pub fn search_with(
    context: &Context,
    request: &Request<'_>,
    encode: impl FnOnce(&str) -> Option<Vector>,
) -> Result<Found> {
    let store = &context.store;
    limit::QUERY.check("the query", request.query.len())?;
    // Stored text is masked, so a pasted key is looked for as what it became: nothing.
    let text = mask::clean(request.query).text;
    let mut query = Query::parse(&text);
    store.catch_up()?;
    let vector = (query.words() > 0 && store.has_vectors()?).then(|| encode(&text)).flatten();
    let hits = store.read(|| {
        let (scope, limit) = (context.scope()?, request.limit as usize);
        let session = list::session(context, request.filter.session)?;
        let filter = SourceFilter { session: session.as_deref(), ..request.filter };
        let mut reach = Reach::of(store, scope, &filter, request.all)?;
        let touched = request.file.map(|path| touching(context, &reach, path)).transpose()?;
        if let Some(touched) = &touched {
            reach.narrow_to_sessions(store, touched)?;
        }
        let meaning =
            vector.map(|it| Closeness::to(&it, store, &reach)).transpose()?.unwrap_or_default();
        let mut ranked = match touched.filter(|_| text.trim().is_empty()) {
            Some(actions) => actions.into_iter().map(Ref::Source).collect(),
            None => {
                let words = words::score(store, &reach, &mut query, limit)?;
                let (date, own) = (Named::in_query(&text, Time::now()), context.project_id()?);
                let is_question = query.words() > 2;
                Ranking { store, reach: &reach, date, own, limit, is_question }
                    .rank(words, &meaning)?
            }
        };
        if asks_for_last_time(&query) {
            let ends =
                last_sessions(store, &reach, context.project_id()?.map_or(scope, Scope::Only))?;
            ranked.retain(|what| !ends.contains(what));
            ranked.splice(0..0, ends);
        }
        let mut hits = take(store, scope, request, ranked)?;
        for hit in &mut hits {
            if let What::Source(source) = &hit.what
                && let Some(closest) = meaning.of(source.id)
            {
                hit.closest = closest.span(store)?.start as usize;
            }
        }
        Ok(hits)
    })?;
    Ok(Found { hits, query })
}

fn take(store: &Store, scope: Scope, request: &Request<'_>, ranked: Vec<Ref>) -> Result<Vec<Hit>> {
    let (limit, SourceFilter { since, until, .. }) = (request.limit as usize, request.filter);
    let sources = ranked.iter().filter(|what| matches!(what, Ref::Source(_))).count();
    let mut room_for_records =
        limit - if request.sources { sources.min(limit.div_ceil(2)) } else { 0 };
    let mut hits = Vec::new();
    for what in ranked {
        if hits.len() == limit {
            break;
        }
        let is_wanted = match what {
            Ref::Source(id) => is_shown(store, id, request)?,
            Ref::Record(id) if room_for_records > 0 => store
                .record(Scope::All, id)?
                .is_some_and(|it| Some(it.at) >= since && until.is_none_or(|until| it.at < until)),
            _ => false,
        };
        if is_wanted {
            room_for_records -= usize::from(matches!(what, Ref::Record(_)));
            hits.extend(Hit::of(store, scope, what, !request.no_text)?);
        }
    }
    Ok(hits)
}

/// A memory's note only says the memory again, and is found only where that would be.
fn is_shown(store: &Store, id: SourceId, request: &Request<'_>) -> Result<bool> {
    let Some(version) = store.version_noted_in(id)? else { return Ok(true) };
    let version = store.record(Scope::All, version)?;
    Ok(request.sources
        && version.is_some_and(|it| !it.retired && (request.all || it.state == State::Active)))
}

/// Each session's last action on the file, newest first.
fn touching(context: &Context, reach: &Reach, path: &str) -> Result<Vec<SourceId>> {
    let path = mask::clean_name(path.trim()).text;
    // A command names it from the project's folder, which may have been elsewhere then.
    let inside =
        context.project.folder.as_ref().and_then(|top| Path::new(&*path).strip_prefix(top).ok());
    let path = inside.and_then(Path::to_str).unwrap_or(&path).trim_start_matches("./");
    let (mut actions, mut seen) = (context.store.actions_with(reach.scope, path)?, HashSet::new());
    actions.retain(|(id, session, text)| {
        !path.is_empty() && reach.has(*id) && action::touches(text, path) && seen.insert(*session)
    });
    Ok(actions.into_iter().map(|(id, ..)| id).collect())
}

fn asks_for_last_time(query: &Query) -> bool {
    let phrases = query.phrases();
    phrases.len() > 1
        && phrases.iter().all(|word| OF_LAST_TIME.contains(&&**word))
        && phrases.iter().any(|word| OF_LAST_TIME[..3].contains(&&**word))
}

/// How the last few ended and began. The newest may be the one that asks.
fn last_sessions(store: &Store, reach: &Reach, scope: Scope) -> Result<Vec<Ref>> {
    let mut ends = Vec::new();
    for session in store.latest_sessions(scope, 3, |_| true)? {
        let both = [store.last_message(session.row)?, store.first_prompt(session.row)?];
        ends.extend(
            both.into_iter()
                .flatten()
                .map(|(id, _)| id)
                .filter(|id| reach.has(*id))
                .map(Ref::Source),
        );
    }
    ends.dedup();
    Ok(ends)
}
