//! Finding a quote that was not copied exactly.

use regex::{Regex, RegexBuilder};

use crate::model::error::Result;
use crate::model::{Author, ProjectId, Scope, SourceId};
use crate::ops::search::reach::Reach;
use crate::ops::search::words;
use crate::store::{SourceFilter, Store};
use crate::text::directive::sentences;
use crate::text::page::shorten;
use crate::text::terms::Query;

/// The words in any letter case, with any white space between them.
pub(super) fn pattern(words: &str) -> Option<Regex> {
    let words = Vec::from_iter(words.split_whitespace().map(regex::escape));
    RegexBuilder::new(&words.join(r"\s+")).case_insensitive(true).build().ok()
}

/// The newest source that has them so, and before all others one by `preferred`.
pub(super) fn newest(
    store: &Store,
    project: ProjectId,
    words: &str,
    preferred: Option<Author>,
) -> Result<Option<SourceId>> {
    let (Some(pattern), mut best) = (pattern(words), None) else { return Ok(None) };
    let all = (SourceId(0), u32::MAX);
    store.each_source(Scope::Only(project), &SourceFilter::default(), all, |source, text| {
        if pattern.is_match(text) {
            best = best.max(Some((Some(source.author) == preferred, source.at, source.id)));
        }
    })?;
    Ok(best.map(|(.., id)| id))
}

/// The sentence that has most of the words, if it has half of them, in a row that a forget can find again.
pub(super) fn nearest(store: &Store, project: ProjectId, words: &str) -> Result<Option<String>> {
    store.index_pending()?;
    let reach = Reach::of(store, Scope::Only(project), &SourceFilter::default(), false)?;
    let mut query = Query::parse(words);
    let mut found = words::score(store, &reach, &mut query, 1)?.sources;
    found.retain(|(source, _)| source.project == project);
    found.sort_by(|a, b| b.1.bm25.total_cmp(&a.1.bm25));
    let mut best = None;
    for (source, _) in found.iter().take(10).rev() {
        if store.version_noted_in(source.id)?.is_some() {
            continue;
        }
        let text = store.source_text(source.id)?;
        for sentence in sentences(&text).into_iter().map(|at| &text[at]) {
            let shared = query.matches_in(sentence).len();
            if 2 * shared >= query.words() && best.as_ref().is_none_or(|(most, _)| shared >= *most)
            {
                best =
                    Some((shared, format!("{}  nearest | {}", source.id, shorten(sentence, 300))));
            }
        }
    }
    Ok(best.map(|(_, row)| row))
}
