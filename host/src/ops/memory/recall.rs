//! Searches for callers that keep memories, lessons and messages apart.

use crate::model::LabelKind;
use crate::model::error::Result;
use crate::model::limit::QUERY;
use crate::ops::Context;
use crate::ops::search::{self, Hit, What};
use crate::store::{Record, Source};
use crate::text::mask;
use crate::text::terms::Query;

/// How many hits are looked through for messages, since records and their notes match too.
const CANDIDATES: u32 = 400;

pub struct Recalled {
    pub record: Record,
    labels: Vec<(LabelKind, String)>,
}

impl Recalled {
    pub fn labels(&self, wanted: LabelKind) -> impl Iterator<Item = &str> {
        self.labels.iter().filter(move |(kind, _)| *kind == wanted).map(|(_, label)| label.as_str())
    }
}

/// The best of the active records that are `wanted`, however many others match better.
pub fn records(
    context: &Context,
    query: &str,
    limit: usize,
    wanted: impl Fn(&Record) -> bool,
) -> Result<Vec<Recalled>> {
    QUERY.check("the query", query.len())?;
    let (store, query) = (&context.store, Query::parse(&mask::clean(query).text));
    store.catch_up()?;
    store.read(|| {
        let (scope, mut found) = (context.scope()?, Vec::new());
        for id in store.match_records(&query, scope, false, u32::MAX)? {
            if found.len() == limit {
                break;
            }
            if let Some(record) = store.record(scope, id)?.filter(&wanted) {
                found.push(Recalled { record, labels: store.all_labels(id)? });
            }
        }
        Ok(found)
    })
}

/// The best sources with their texts, but for the notes, which only repeat their memories.
pub fn messages(context: &Context, query: &str, limit: usize) -> Result<Vec<(Source, String)>> {
    let request = search::Request { query, sources: true, limit: CANDIDATES, ..Default::default() };
    let mut found = Vec::new();
    for Hit { what, text, .. } in search::search(context, &request)?.hits {
        if let (What::Source(source), Some(text)) = (what, text)
            && found.len() < limit
            && context.store.version_noted_in(source.id)?.is_none()
        {
            found.push((source, text));
        }
    }
    Ok(found)
}
