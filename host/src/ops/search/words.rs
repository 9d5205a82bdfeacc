//! Scoring by words: BM25, at a cost that does not grow with the store.
//!
//! The index gives each phrase's newest rows. Those with the rarest phrases are then read and
//! scored, records and sources alike.

use std::collections::HashMap;

use super::reach::Reach;
use crate::model::error::Result;
use crate::model::{RecordId, SourceId};
use crate::store::{Store, Weighed};
use crate::text::terms::{Phrase, Query};

/// A phrase with more rows than this is common, and its older rows are found through rarer ones.
const MOST_ROWS: usize = 2000;
/// How many texts are read.
const POOL: usize = 400;
/// How many rows are taken that hold several common phrases together.
const TOGETHER: usize = 100;
const SATURATION: f64 = 1.2;
const LENGTH_SHARE: f64 = 0.75;
/// What a near form counts for.
const NEAR: f64 = 0.7;

#[derive(Clone, Copy, Default)]
pub struct Score {
    pub bm25: f64,
    /// The share of the query that is identifiers which the text has whole.
    pub whole: f64,
}

#[derive(Default)]
pub struct ByWords {
    pub sources: Vec<(Weighed, Score)>,
    pub records: Vec<(RecordId, Score)>,
}

struct Postings {
    phrase: Phrase,
    /// Both newest first.
    sources: Vec<SourceId>,
    records: Vec<RecordId>,
    is_common: bool,
    weight: f64,
}

impl Postings {
    fn of(store: &Store, reach: &Reach, phrase: Phrase, most: usize) -> Result<Self> {
        let sources = store.sources_holding([&phrase], reach.sources.as_ref(), most)?;
        let records = match reach.has_records {
            true => store.records_holding(&phrase, reach.scope, reach.any_state)?,
            false => Vec::new(),
        };
        let is_common = sources.len() == most;
        // The older rows are taken to have it as often as the newer.
        let seen = match sources.last().filter(|_| is_common) {
            Some(oldest) => f64::from(reach.newest.0 - oldest.0 + 1) / f64::from(reach.newest.0),
            None => 1.0,
        };
        let all = reach.count() as f64;
        let holding = (sources.len() as f64 / seen).clamp(1.0, all.max(1.0));
        let weight = (1.0 + (all - holding + 0.5).max(0.5) / (holding + 0.5)).ln();
        Ok(Self { phrase, sources, records, is_common, weight })
    }

    fn is_empty(&self) -> bool {
        self.sources.is_empty() && self.records.is_empty()
    }

    fn count_in_source(&self, id: SourceId, lower: &str) -> u32 {
        match self.sources.binary_search_by(|other| id.cmp(other)) {
            Ok(_) => self.phrase.count_in(lower).max(1),
            Err(at) if self.is_common && at == self.sources.len() => self.phrase.count_in(lower),
            Err(_) => 0,
        }
    }
}

/// The query learns the near forms that were used, so that a hit can show them.
pub fn score(store: &Store, reach: &Reach, query: &mut Query, limit: usize) -> Result<ByWords> {
    let pool = POOL.max(limit.saturating_mul(2));
    let lists = postings(store, reach, query, MOST_ROWS.max(pool))?;
    let mut read = Vec::new();
    for id in likeliest(store, reach, &lists, pool)? {
        read.extend(store.weigh(id, |text| {
            let lower = text.to_ascii_lowercase();
            let counts = Vec::from_iter(lists.iter().map(|list| list.count_in_source(id, &lower)));
            (counts, query.share_whole_in(&lower))
        })?);
    }
    let usual = read.iter().map(|(source, _)| f64::from(source.bytes)).sum::<f64>()
        / read.len().max(1) as f64;
    let bm25 = |counts: &[u32], bytes: usize| {
        let damping =
            SATURATION * (1.0 - LENGTH_SHARE + LENGTH_SHARE * bytes as f64 / usual.max(50.0));
        let term = |(list, count): (&Postings, &u32)| {
            list.weight * f64::from(*count) / (f64::from(*count) + damping)
        };
        lists.iter().zip(counts).map(term).sum()
    };
    let mut found = ByWords::default();
    for (source, (counts, whole)) in read {
        found.sources.push((source, Score { bm25: bm25(&counts, source.bytes as usize), whole }));
    }
    for id in heaviest(lists.iter().map(|list| (&list.records[..], list.weight)), pool) {
        let lower = store.record_words(id)?.to_ascii_lowercase();
        let count = |list: &Postings| match list.records.binary_search_by(|other| id.cmp(other)) {
            Ok(_) => list.phrase.count_in(&lower).max(1),
            Err(_) => 0,
        };
        let bm25 = bm25(&Vec::from_iter(lists.iter().map(count)), lower.len());
        found.records.push((id, Score { bm25, whole: query.share_whole_in(&lower) }));
    }
    Ok(found)
}

/// Rarest first, and none empty.
fn postings(store: &Store, reach: &Reach, query: &mut Query, most: usize) -> Result<Vec<Postings>> {
    let (mut exact, mut near) = (Vec::new(), Vec::new());
    for terms in query.phrases() {
        let list = Postings::of(store, reach, Phrase::exact(terms), most)?;
        if !list.is_empty() {
            exact.push(list);
            continue;
        }
        for form in list.phrase.near_forms() {
            let list = Postings::of(store, reach, form, most)?;
            if !list.is_empty() {
                near.push(Postings { weight: list.weight * NEAR, ..list });
                break;
            }
        }
    }
    // One word in several that only begins like another is chance.
    if !exact.is_empty() || 2 * near.len() >= query.words() {
        near.iter().for_each(|list| query.add_near_form(&list.phrase.terms));
        exact.extend(near);
    }
    exact.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    Ok(exact)
}

fn likeliest(
    store: &Store,
    reach: &Reach,
    lists: &[Postings],
    pool: usize,
) -> Result<Vec<SourceId>> {
    let mut ids = heaviest(lists.iter().map(|list| (&list.sources[..], list.weight)), pool);
    let lists = Vec::from_iter(lists.iter().filter(|list| !list.sources.is_empty()));
    // With fewer than two phrases more, there is nothing that the lists do not show.
    for count in (2..=lists.len().min(4)).filter(|count| lists[count - 1].is_common) {
        let phrases = lists[..count].iter().map(|list| &list.phrase);
        let together = store.sources_holding(phrases, reach.sources.as_ref(), TOGETHER)?;
        let is_all = together.len() < TOGETHER;
        ids.extend(together);
        if is_all {
            break;
        }
    }
    ids.sort_unstable();
    ids.dedup();
    Ok(ids)
}

/// The ids whose lists weigh most together, and of equal ones the newest.
fn heaviest<'a, T: Copy + Ord + std::hash::Hash + 'a>(
    lists: impl Iterator<Item = (&'a [T], f64)>,
    most: usize,
) -> Vec<T> {
    let mut sums: HashMap<T, f64> = HashMap::new();
    for (ids, weight) in lists {
        ids.iter().for_each(|id| *sums.entry(*id).or_default() += weight);
    }
    let mut sums = Vec::from_iter(sums);
    if sums.len() > most {
        sums.select_nth_unstable_by(most, |a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
    }
    sums.into_iter().take(most).map(|(id, _)| id).collect()
}
