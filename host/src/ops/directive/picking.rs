//! Picking the sentences of a text that are on the matter of a `mem:forget`.

use std::ops::Range;

use crate::text::directive::{Gist, sentences};
use crate::text::terms::phrase;

const PRONOUNS: &[&str] = &["he", "her", "his", "it", "its", "she", "their", "they"];

/// Picks the sentences of a text that are on the matter. It is given them all.
pub(super) type Pick<'a> = &'a dyn Fn(&[&str]) -> Vec<bool>;

/// Each sentence of the request must be in one of the text's.
pub(super) fn holding_all(asked: &[Gist], sentences: &[&str]) -> Vec<bool> {
    let gists: Vec<Gist> = sentences.iter().copied().map(Gist::of).collect();
    let has_all = asked.iter().all(|asked| gists.iter().any(|gist| asked.is_within(gist)));
    gists.iter().map(|gist| has_all && asked.iter().any(|asked| asked.is_within(gist))).collect()
}

/// Most of the words in one sentence, or all of them in two of which the second refers back.
pub(super) fn coming_close(asked: &[Gist], sentences: &[&str]) -> Vec<bool> {
    let is_close = |gist: Gist| asked.iter().any(|asked| asked.resembles(&gist));
    let mut picked: Vec<bool> = sentences.iter().map(|s| is_close(Gist::of(s))).collect();
    if !picked.contains(&true) {
        for (index, pair) in sentences.windows(2).enumerate() {
            if let [only] = asked
                && phrase(pair[1]).split(' ').next().is_some_and(|first| PRONOUNS.contains(&first))
                && only.is_within(&Gist::of(&pair.join(" ")))
            {
                picked[index..index + 2].fill(true);
            }
        }
    }
    picked
}

/// The runs of sentences that `pick` takes, if any, and whether they are all that the text says.
pub(super) fn picked(text: &str, pick: Pick<'_>) -> Option<(Vec<Range<usize>>, bool)> {
    let mut all = sentences(text);
    all.retain(|sentence| !phrase(&text[sentence.clone()]).is_empty());
    let taken = pick(&all.iter().map(|sentence| &text[sentence.clone()]).collect::<Vec<_>>());
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (sentence, _) in all.into_iter().zip(&taken).filter(|(_, taken)| **taken) {
        match runs.last_mut().filter(|run| text[run.end..sentence.start].trim().is_empty()) {
            Some(run) => run.end = sentence.end,
            None => runs.push(sentence),
        }
    }
    (!runs.is_empty()).then(|| (runs, !taken.contains(&false)))
}

pub(super) fn joined(text: &str, spans: &[Range<usize>]) -> String {
    spans.iter().map(|span| &text[span.clone()]).collect::<Vec<_>>().join("\n")
}
