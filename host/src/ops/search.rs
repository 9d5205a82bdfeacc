//! Searching records and sources. The query is never stored.

use std::collections::HashMap;

use serde::Serialize;

use super::Context;
use crate::model::error::Result;
use crate::model::{Scope, SourceId, limit};
use crate::store::{Record, Source, SourceMatch};
use crate::text::terms::Query;

/// How many of BM25's best sources are ranked again by their surroundings.
const CANDIDATES: u32 = 200;
/// What a message gains from the matches at these distances in its session. An answer often shares
/// few words with a question, and the turn before it many.
const NEIGHBOURS: [(i64, f64); 4] = [(-1, 0.3), (1, 0.15), (-2, 0.15), (2, 0.15)];
const SESSION_SHARE: f64 = 0.5;
/// BM25 favours short messages, which rarely hold the answer.
const LENGTH_POWER: f64 = 0.25;

pub struct Request<'a> {
    pub query: &'a str,
    /// Give sources even when a record matches.
    pub sources: bool,
    /// Records in any state.
    pub all: bool,
    pub limit: u32,
    pub no_text: bool,
}

#[derive(Serialize)]
pub struct Found {
    pub hits: Vec<Hit>,
    #[serde(skip)]
    pub query: Query,
}

#[derive(Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub what: What,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum What {
    Record(Record),
    Source(Source),
}

pub fn search(context: &Context, request: &Request<'_>) -> Result<Found> {
    let store = &context.store;
    limit::QUERY.check("the query", request.query.len())?;
    // Stored text is masked, so a pasted key is looked for as what it became: nothing.
    let query = Query::parse(&crate::text::mask::clean(request.query).text);
    store.catch_up()?;
    let hits = store.read(|| {
        let (scope, limit) = (context.scope()?, request.limit as usize);
        let mut records = store.match_records(&query, scope, request.all, request.limit)?;
        let mut sources = Vec::new();
        if request.sources || records.is_empty() {
            sources = rank(store.match_sources(
                &query,
                scope,
                request.all,
                request.limit.max(CANDIDATES),
            )?);
        }
        // When both kinds match, neither crowds the other out.
        records.truncate(limit.saturating_sub(sources.len()).max(limit / 2));
        sources.truncate(limit - records.len());
        let mut hits = Vec::new();
        for id in records {
            hits.extend(store.record(Scope::All, id)?.map(|record| Hit {
                text: (!request.no_text).then(|| record.text.clone()),
                what: What::Record(record),
            }));
        }
        for id in sources {
            let text = (!request.no_text).then(|| store.source_text(id)).transpose()?;
            hits.extend(
                store.source(scope, id)?.map(|source| Hit { what: What::Source(source), text }),
            );
        }
        Ok(hits)
    })?;
    Ok(Found { hits, query })
}

fn rank(matches: Vec<SourceMatch>) -> Vec<SourceId> {
    let mut at: HashMap<(u32, i64), f64> = HashMap::new();
    let mut best: HashMap<u32, f64> = HashMap::new();
    for found in &matches {
        if let Some((session, turn)) = found.position {
            at.insert((session, turn.into()), found.score);
            best.entry(session)
                .and_modify(|best| *best = best.max(found.score))
                .or_insert(found.score);
        }
    }
    let score = |found: &SourceMatch| {
        let (near, session) = found.position.map_or((0.0, found.score), |(session, turn)| {
            let gain =
                |(distance, share)| Some(at.get(&(session, i64::from(turn) + distance))? * share);
            (NEIGHBOURS.into_iter().filter_map(gain).sum(), best[&session])
        });
        (found.score + near + SESSION_SHARE * session) * f64::from(found.bytes).powf(LENGTH_POWER)
    };
    let mut ranked: Vec<(f64, SourceId)> =
        matches.iter().map(|found| (score(found), found.id)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    ranked.into_iter().map(|(_, id)| id).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ranks matches given as score, session, turn and size, and names them by their places from 0.
    fn order(matches: &[(f64, u32, u32, u32)]) -> Vec<u32> {
        let found = |(id, &(score, session, turn, bytes))| SourceMatch {
            id: SourceId(id),
            score,
            position: Some((session, turn)),
            bytes,
        };
        rank((0..).zip(matches).map(found).collect()).into_iter().map(|id| id.0).collect()
    }

    #[test]
    fn the_turn_after_a_match_gains_most_and_a_far_one_nothing() {
        let weak = [6, 4, 9].map(|turn| (1.0, 1, turn, 100));
        assert_eq!(order(&[&[(9.0, 1, 5, 100)], &weak[..]].concat()), [0, 1, 2, 3]);
    }

    #[test]
    fn a_match_gains_from_the_best_in_its_session() {
        assert_eq!(order(&[(9.0, 1, 1, 100), (1.0, 1, 50, 100), (2.0, 2, 1, 100)]), [0, 1, 2]);
    }

    #[test]
    fn of_two_equal_matches_the_longer_comes_first_and_then_the_newer() {
        assert_eq!(order(&[(1.0, 1, 1, 400), (1.0, 2, 1, 100), (1.0, 3, 1, 100)]), [0, 2, 1]);
    }
}
