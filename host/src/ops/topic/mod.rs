//! Gathering what may be about a topic, for the owner to look over. The topic is never stored.

mod candidate;
mod exchange;
mod leads;
mod sense;

use std::collections::HashSet;
use std::io::{self, Read};

use aho_corasick::AhoCorasick;
use serde::Serialize;

pub use self::candidate::Candidate;
use self::candidate::MemoryLine;
use self::sense::Sense;
use super::Context;
use super::places::Grants;
use crate::erase;
use crate::meaning::{Encoder, Use};
use crate::model::error::{Error, Result};
use crate::model::{Ref, limit};
use crate::store::RecordFilter;
use crate::text::mask;
use crate::text::terms::{Query, is_stop_word};

/// A record or a memory file's line has no vector, so the newest of them are embedded on the spot:
/// so many times the breadth.
const EMBEDDED: usize = 10;

#[derive(Serialize)]
pub struct Gathered {
    /// Best first.
    pub candidates: Vec<Candidate>,
    #[serde(flatten)]
    pub coverage: Coverage,
}

/// What a search could not see.
#[derive(Clone, Copy, Serialize)]
pub struct Coverage {
    pub by_meaning: bool,
    pub not_indexed: u64,
}

pub struct Topic {
    pub text: String,
    encoder: Option<Encoder>,
    /// The store's count from before the first search. After another erasure, a cut may name other words.
    pub erasures: i64,
    /// For a hook, which must answer soon, and offers only what is near the words themselves.
    pub is_quick: bool,
}

impl Topic {
    pub fn new(context: &Context, text: &str) -> Result<Self> {
        limit::QUERY.check("the topic", text.len())?;
        let text = mask::clean(text.trim()).text.into_owned();
        if Query::parse(&text).words() == 0 {
            return Err(Error::input(
                "the topic has no words",
                "Nothing was changed. Name it in a few words.",
            ));
        }
        let encoder = Encoder::load(context.store.home(), Use::Bulk).ok().flatten();
        Ok(Self { text, encoder, erasures: context.store.erasures()?, is_quick: false })
    }

    /// With `like`, what resembles those candidates too.
    pub fn gather(
        &self,
        context: &Context,
        grants: &Grants,
        like: &[&Candidate],
    ) -> Result<Gathered> {
        let (store, scope) = (&context.store, context.scope()?);
        store.catch_up()?;
        let gists = Vec::from_iter(like.iter().map(|candidate| &*candidate.gist));
        let mut sense = Sense::new(&self.text, &gists, self.encoder.as_ref())?;
        // Embedding takes a while, and no read is open meanwhile.
        let find = |sense: &mut Sense<'_>| {
            store.read(|| leads::find(store, scope, sense, &gists, self.breadth()))
        };
        let mut leads = find(&mut sense)?;
        if !self.is_quick && sense.learn_from(&Vec::from_iter(leads.iter().map(|it| &*it.text)))? {
            leads.extend(find(&mut sense)?);
        }
        let (records, not_indexed) = store.read(|| {
            Ok((
                store.records(scope, &RecordFilter::default())?,
                store.unembedded(scope)?.len() as u64,
            ))
        })?;
        let mut candidates = exchange::candidates(store, &sense, leads, self.breadth())?;

        let mut others = Vec::new();
        for record in records.iter().rev() {
            let text = store.record_passages(record.id)?.join("\n");
            let kind = if record.memory.is_some() { "memory" } else { "record" };
            let candidate = Candidate {
                refs: vec![Ref::Record(record.id)],
                at: Some(record.at),
                project: Some(record.project.clone()),
                ..Candidate::saying(kind, text)
            };
            others.push((record.memory, candidate));
        }
        let records = others.len();
        if grants.agents {
            let is_own = |id: &str| store.session_rows(scope, id).is_ok_and(|it| !it.is_empty());
            let is_own = context.confined.then_some(&is_own as &dyn Fn(&str) -> bool);
            let lines = erase::memory_lines(&grants.open(store.home())?, is_own).into_iter();
            others.extend(lines.map(|(file, line, text)| {
                let line = Some(MemoryLine { file, line });
                (None, Candidate { line, ..Candidate::saying("line of a memory file", text) })
            }));
        }
        let most = EMBEDDED * self.breadth();
        let is_weighed = |at: usize| at < most || (records..records + most).contains(&at);
        let mut others = Vec::from_iter(
            others
                .into_iter()
                .enumerate()
                .filter(|(at, it)| is_weighed(*at) || sense.has_words(&it.1.gist))
                .map(|it| it.1),
        );
        let weights = sense.weigh(&Vec::from_iter(others.iter().map(|(_, it)| &*it.gist)))?;
        for ((_, candidate), weight) in others.iter_mut().zip(weights) {
            (candidate.score, candidate.has_words) = (weight.score, weight.has_words);
        }
        others.retain(|(_, it)| it.has_words || it.score >= sense::RELATED);
        // Any version of a memory stands for them all.
        let mut memories = HashSet::new();
        others.retain(|(memory, _)| memory.is_none_or(|first| memories.insert(first)));
        candidates.extend(others.into_iter().map(|(_, candidate)| candidate));
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(Gathered {
            candidates,
            coverage: Coverage { by_meaning: self.has_model(), not_indexed },
        })
    }

    /// How many exchanges are offered for their meaning.
    fn breadth(&self) -> usize {
        if self.is_quick { 10 } else { 60 }
    }

    pub fn has_model(&self) -> bool {
        self.encoder.is_some()
    }

    pub fn is_repeated_in(&self, text: &str) -> bool {
        !Query::parse(&self.text).matches_in(text).is_empty()
    }

    /// Also inside another word, since a file's escapes run into what follows them.
    pub fn is_in_file(&self, file: impl Read) -> io::Result<bool> {
        let words = self.text.split(|c: char| !c.is_alphanumeric());
        let words = words.filter(|word| word.len() > 2 && !is_stop_word(&word.to_lowercase()));
        let finder = AhoCorasick::builder().ascii_case_insensitive(true).build(words);
        let finder = finder.map_err(io::Error::other)?;
        Ok(finder.stream_find_iter(file).next().transpose()?.is_some())
    }
}

impl Coverage {
    pub fn caveat(self) -> String {
        let rest = match self {
            Self { by_meaning: false, .. } => {
                "No model was available, so only words were used: see `efface model install`."
                    .to_owned()
            }
            Self { not_indexed: 0, .. } => "Every source was indexed.".to_owned(),
            Self { not_indexed, .. } => format!(
                "Not yet indexed, and so searched only by words: {not_indexed} of the sources. `efface index` adds them."
            ),
        };
        format!(
            "This was a search and no proof: more may be on the topic, and another run offers the next best. {rest}"
        )
    }
}
