//! The passages that are worth a closer look, from the vectors and the index.

use std::collections::BTreeMap;
use std::ops::Range;

use super::sense::Sense;
use crate::model::error::Result;
use crate::model::{Scope, SourceId};
use crate::ops::search::closeness::Closeness;
use crate::ops::search::reach::Reach;
use crate::ops::search::words;
use crate::store::{SourceFilter, Store};
use crate::text::directive::sentences;
use crate::text::terms::{Phrase, Query, is_stop_word};

/// A word in no more sources than this may be a name that belongs to the topic.
const RARE: usize = 12;
/// What a source gains for such a word of an example, and for one with a capital.
const BY_RARE_WORD: [f32; 2] = [0.08, 0.3];

pub struct Lead {
    pub id: SourceId,
    pub passage: Range<usize>,
    pub text: String,
    /// What the passage alone does not show.
    pub bonus: f32,
}

pub fn find(
    store: &Store,
    scope: Scope,
    sense: &mut Sense<'_>,
    examples: &[&str],
    breadth: usize,
) -> Result<Vec<Lead>> {
    let reach = Reach::of(store, scope, &SourceFilter::default(), true)?;
    let mut found: BTreeMap<(SourceId, usize), Lead> = BTreeMap::new();
    let mut add = |id, passage: Range<usize>, bonus: f32| {
        // A note is its memory, which is weighed with the records.
        if store.version_noted_in(id)?.is_none() && store.source(scope, id)?.is_some() {
            let text = store.source_text(id)?.get(passage.clone()).unwrap_or_default().to_owned();
            let lead =
                found.entry((id, passage.start)).or_insert(Lead { id, passage, text, bonus });
            lead.bonus = lead.bonus.max(bonus);
        }
        Result::Ok(())
    };
    for (at, vector) in sense.vectors.iter().enumerate().take(breadth / 2) {
        let most = if at == 0 { 2 * breadth } else { breadth / 6 };
        for closest in Closeness::to(&sense.away_from_work(vector), store, &reach)?.best(most) {
            add(closest.id, closest.span(store)?.range(), 0.0)?;
        }
    }
    let mut by_words = words::score(store, &reach, &mut sense.query, 0)?.sources;
    by_words.sort_by(|a, b| b.1.bm25.total_cmp(&a.1.bm25).then(b.0.id.cmp(&a.0.id)));
    for (source, _) in by_words.iter().take(5 * breadth) {
        add(source.id, sentence_with(&sense.query, &store.source_text(source.id)?), 0.0)?;
    }
    for word in examples.iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric()).skip(1))
    {
        let query = Query::parse(word);
        let Some(terms) = query.phrases().last().filter(|_| word.chars().count() > 3) else {
            continue;
        };
        let holding =
            store.sources_holding([&Phrase::exact(terms)], reach.sources.as_ref(), RARE + 1)?;
        for &id in holding.iter().filter(|_| holding.len() <= RARE && !is_stop_word(terms)) {
            let is_name = word.starts_with(char::is_uppercase) || word.len() > 8;
            add(
                id,
                sentence_with(&query, &store.source_text(id)?),
                BY_RARE_WORD[usize::from(is_name)],
            )?;
        }
    }
    Ok(found.into_values().collect())
}

/// The first with most of the words.
fn sentence_with(query: &Query, text: &str) -> Range<usize> {
    let matches = query.matches_in(text);
    let count = |at: &Range<usize>| {
        matches.partition_point(|it| it.start < at.end)
            - matches.partition_point(|it| it.start < at.start)
    };
    sentences(text).into_iter().rev().max_by_key(count).unwrap_or_default()
}
