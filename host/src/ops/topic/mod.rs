//! Gathering what may be about a topic, for the owner to look over. The topic is never stored.

mod exchange;
mod leads;
mod sense;

use std::collections::HashSet;
use std::path::PathBuf;

use serde::Serialize;

use self::sense::Sense;
use super::Context;
use super::places::Grants;
use crate::erase;
use crate::meaning::{Encoder, Use};
use crate::model::error::{Error, Result};
use crate::model::{Ref, Time, limit};
use crate::store::RecordFilter;
use crate::text::mask;
use crate::text::terms::Query;

/// A record or a memory file's line has no vector, so the newest of them are embedded on the spot:
/// so many times the breadth.
const EMBEDDED: usize = 10;

/// An exchange or a part of it, a memory, a record, or a line of an agent's memory file.
#[derive(Clone, Default, Serialize)]
pub struct Candidate {
    pub refs: Vec<Ref>,
    pub kind: &'static str,
    pub at: Option<Time>,
    pub project: Option<String>,
    #[serde(flatten)]
    pub line: Option<MemoryLine>,
    /// Whether it has a word of the topic.
    pub has_words: bool,
    /// If `refs` are only a part of an exchange: all of it.
    #[serde(skip)]
    pub whole: Vec<Ref>,
    /// What each of `refs` says, or the line.
    #[serde(skip)]
    pub texts: Vec<String>,
    /// Its passage that is closest to the topic.
    #[serde(skip)]
    pub gist: String,
    #[serde(skip)]
    score: f32,
}

#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct MemoryLine {
    pub file: PathBuf,
    pub line: usize,
}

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
    /// How many of the closest sources are looked at.
    pub breadth: usize,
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
        Ok(Self { text, encoder, erasures: context.store.erasures()?, breadth: 60 })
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
        let (leads, records, not_indexed) = store.read(|| {
            let leads = leads::find(store, scope, &mut sense, &gists, self.breadth)?;
            let missing = store.unembedded(scope)?.len() as u64;
            Ok((leads, store.records(scope, &RecordFilter::default())?, missing))
        })?;
        // Embedding takes a while, and no read is open meanwhile.
        let mut candidates = exchange::candidates(store, &sense, leads, self.breadth)?;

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
            let lines = erase::memory_lines(&grants.open(store.home())?).into_iter();
            others.extend(lines.map(|(file, line, text)| {
                let line = Some(MemoryLine { file, line });
                (None, Candidate { line, ..Candidate::saying("line of a memory file", text) })
            }));
        }
        let most = EMBEDDED * self.breadth;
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

    pub fn has_model(&self) -> bool {
        self.encoder.is_some()
    }

    pub fn is_repeated_in(&self, text: &str) -> bool {
        !Query::parse(&self.text).matches_in(text).is_empty()
    }
}

impl Candidate {
    fn saying(kind: &'static str, text: String) -> Self {
        Self { kind, gist: text.clone(), texts: vec![text], ..Self::default() }
    }

    /// Close enough to be offered without being looked over.
    pub fn is_near(&self) -> bool {
        self.score >= 2.0 * sense::RELATED
    }

    /// Whether it has anything that the other lacks.
    pub fn adds_to(&self, other: &Self) -> bool {
        self.line != other.line || self.refs.iter().any(|what| !other.refs.contains(what))
    }

    /// Takes all of its exchange.
    pub fn widen(&mut self, context: &Context) -> Result<()> {
        if !self.whole.is_empty() {
            (self.refs, self.kind) = (std::mem::take(&mut self.whole), exchange::WHOLE);
            self.texts.clear();
            for what in &self.refs {
                if let Ref::Source(id) = what {
                    self.texts.push(context.store.source_text(*id)?);
                }
            }
        }
        Ok(())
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
        format!("This was a search and no proof: more may be on the topic. {rest}")
    }
}
