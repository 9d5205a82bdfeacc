//! One order for records and sources, from their words, meaning, surroundings and dates.
//! `docs/search.md` has the formula.

use std::collections::{BTreeMap, HashMap};

use super::closeness::{Closeness, Closest};
use super::dates::Named;
use super::reach::Reach;
use super::words::{ByWords, Score};
use crate::model::error::Result;
use crate::model::{ProjectId, RecordId, Ref, Scope, SourceId, State, Time};
use crate::store::{Citation, Store, Weighed};

/// How many of the best by words, and by meaning, are ranked.
const CANDIDATES: usize = 200;
/// The neighbours of this many of them are ranked too.
const FOLLOWED: usize = 20;
const MEANING_SHARE: f64 = 0.6;
/// Every query has a closest text. Without a word in common, one must be this close to be a hit.
pub const CLOSE_ENOUGH: f32 = 0.36;
/// What a message gains from those at these distances in its session. An answer often shares few
/// words with a question, and the turn before it many.
const NEIGHBOURS: [(i64, f64); 4] = [(-1, 0.3), (1, 0.15), (-2, 0.15), (2, 0.15)];
/// The size at which a message is likeliest to state a fact.
const BEST_BYTES: f64 = 300.0;
/// A record that matches best counts as a message of that size whose neighbours match too.
const RECORD: f64 = 2.5;
const ON_THE_DATE: f64 = 2.0;
const OWN_PROJECT: f64 = 4.0;
/// For a query that is all identifiers, in a text that has them all whole.
const WHOLE: f64 = 9.0;

pub struct Ranking<'a> {
    pub store: &'a Store,
    pub reach: &'a Reach,
    pub date: Option<Named>,
    /// The working folder's.
    pub own: Option<ProjectId>,
    pub limit: usize,
    /// Whether the query has several words, and so may be a question.
    pub is_question: bool,
}

struct Candidate {
    source: Weighed,
    /// By words and meaning, from 0 to 1.6.
    base: f64,
    whole: f64,
    /// It has a word of the query, or is close enough.
    matches: bool,
}

impl Ranking<'_> {
    /// Best first.
    pub fn rank(&self, mut words: ByWords, meaning: &Closeness) -> Result<Vec<Ref>> {
        let most = CANDIDATES.max(self.limit);
        let scores = words.sources.iter().map(|it| it.1).chain(words.records.iter().map(|it| it.1));
        let best_words = scores.map(|score| score.bm25).fold(f64::MIN_POSITIVE, f64::max);
        let (closest, mean) = (meaning.best(most), meaning.mean());
        // Among a few texts that are all unrelated, the closest must not count as close.
        let top = closest.first().map_or(0.0, |it| it.cosine).max(CLOSE_ENOUGH);
        let by_meaning =
            |it: Closest| f64::from(((it.cosine - mean) / (top - mean).max(0.05)).max(0.0));
        let base =
            |words: f64, it: Option<Closest>| words + MEANING_SHARE * it.map_or(words, by_meaning);
        // What only stands near a match may take a weak match's place, but never fills an empty one.
        let is_crowded = self.is_question && words.sources.len() >= self.limit;

        let lifted =
            |it: &(Weighed, Score)| it.1.bm25 * self.lift(it.0.project, it.0.at, it.1.whole);
        words.sources.sort_by_cached_key(|it| std::cmp::Reverse((lifted(it).to_bits(), it.0.id)));
        let mut sources = BTreeMap::new();
        for (source, score) in words.sources.into_iter().take(most) {
            let base = base(score.bm25 / best_words, meaning.of(source.id));
            sources
                .insert(source.id, Candidate { source, base, whole: score.whole, matches: true });
        }
        for &it in closest.iter().filter(|it| is_crowded || it.cosine >= CLOSE_ENOUGH) {
            if !sources.contains_key(&it.id)
                && let Some((source, ())) = self.store.weigh(it.id, |_| ())?
            {
                let (base, matches) = (base(0.0, Some(it)), it.cosine >= CLOSE_ENOUGH);
                sources.insert(it.id, Candidate { source, base, whole: 0.0, matches });
            }
        }
        if is_crowded {
            self.add_neighbours(&mut sources)?;
        }

        let mut records: HashMap<RecordId, (f64, f64, Option<Closest>)> = HashMap::new();
        records.extend(
            words.records.iter().map(|(id, it)| (*id, (it.bm25 / best_words, it.whole, None))),
        );
        for &it in closest.iter().take(FOLLOWED).rev().filter(|it| it.cosine >= CLOSE_ENOUGH) {
            for id in self.resting_on(it)? {
                records.entry(id).or_default().2 = Some(it);
            }
        }
        let mut ranked = self.score_sources(&sources);
        for (id, (words, whole, closest)) in records {
            let Some(record) = self.store.record(Scope::All, id)? else { continue };
            if !record.retired && (self.reach.any_state || record.state == State::Active) {
                let lift = self.lift(record.project_id, Some(record.at), whole);
                let merit =
                    1.0 + (RECORD - 1.0) * closest.map_or(0.0, by_meaning).max(words).powi(2);
                ranked.push((base(words, closest) * merit * lift, Ref::Record(id)));
            }
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
        Ok(ranked.into_iter().map(|(_, what)| what).collect())
    }

    fn lift(&self, project: ProjectId, at: Option<Time>, whole: f64) -> f64 {
        let is_then = self.date.as_ref().zip(at).is_some_and(|(date, at)| date.holds(at));
        let lifts = [(is_then, ON_THE_DATE), (Some(project) == self.own, OWN_PROJECT)];
        lifts.iter().filter(|it| it.0).map(|it| it.1).product::<f64>()
            * (1.0 + WHOLE * whole.powi(3))
    }

    fn add_neighbours(&self, sources: &mut BTreeMap<SourceId, Candidate>) -> Result<()> {
        let mut best =
            Vec::from_iter(sources.values().filter(|it| it.matches).map(|it| (it.base, it.source)));
        best.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (session, turn) in
            best.iter().take(FOLLOWED).filter_map(|(_, it)| it.session.zip(it.turn))
        {
            for source in
                self.store.beside(session, turn)?.into_iter().filter(|it| self.reach.has(it.id))
            {
                sources.entry(source.id).or_insert(Candidate {
                    source,
                    base: 0.0,
                    whole: 0.0,
                    matches: false,
                });
            }
        }
        Ok(())
    }

    fn score_sources(&self, sources: &BTreeMap<SourceId, Candidate>) -> Vec<(f64, Ref)> {
        let (mut at_turn, mut best) = (HashMap::new(), HashMap::<u32, f64>::new());
        for Candidate { source, base, .. } in sources.values() {
            if let Some(session) = source.session {
                at_turn.extend(source.turn.map(|turn| ((session, i64::from(turn)), *base)));
                best.entry(session).and_modify(|best| *best = best.max(*base)).or_insert(*base);
            }
        }
        let score = |Candidate { source, base, whole, .. }: &Candidate| {
            let gain = |(distance, share): (i64, f64)| {
                Some(at_turn.get(&(source.session?, i64::from(source.turn?) + distance))? * share)
            };
            let near: f64 = NEIGHBOURS.into_iter().filter_map(gain).sum();
            let session = source.session.and_then(|session| best.get(&session)).unwrap_or(base);
            let size = f64::from(source.bytes) / BEST_BYTES;
            let size = size.powf(if size <= 1.0 { 0.25 } else { -0.2 });
            (base + near + session) * size * self.lift(source.project, source.at, *whole)
        };
        sources.values().map(|it| (score(it), Ref::Source(it.source.id))).collect()
    }

    /// A record has no vector, and is as close as the words that it cites.
    fn resting_on(&self, closest: Closest) -> Result<Vec<RecordId>> {
        let mut resting = Vec::new();
        for id in self.store.citing(closest.id)?.into_iter().filter(|_| self.reach.has_records) {
            let passage = closest.span(self.store)?;
            let cites =
                |it: &Citation| it.cites.source == closest.id && it.cites.span.overlaps(passage);
            resting.extend(self.store.citations(id)?.iter().any(cites).then_some(id));
        }
        Ok(resting)
    }
}
