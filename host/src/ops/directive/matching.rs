//! `mem:forget`: finding in the store what the owner means, as entries.

use std::collections::HashSet;
use std::ops::Range;

use super::entry::{Entry, LEAST_REPEATED, Part, SAME_TURN, Stored, group};
use super::picking::{Pick, coming_close, holding_all, joined, picked};
use crate::model::error::Result;
use crate::model::{Author, Cut, RecordId, Ref, Scope, SourceId};
use crate::ops::Context;
use crate::ops::places::Grants;
use crate::ops::topic::{Candidate, Topic};
use crate::store::{Record, RecordFilter, Store};
use crate::text::directive::{Gist, sentences};
use crate::text::mask;
use crate::text::terms::{Echo, Query};

/// How many of the index's best sources, and records, are read.
const CANDIDATES: u32 = 500;
/// Repeats are looked for only while the entries are few enough to choose from.
const MOST_FOLLOWED: usize = 8;
const MOST_NEAR: usize = 5;

pub struct Matches {
    pub entries: Vec<Entry>,
    /// False if nothing has all the words, and these only come close.
    pub exact: bool,
}

pub fn matching(context: &Context, wording: &str) -> Result<Matches> {
    let (store, wording) = (&context.store, &*mask::clean(wording).text);
    let mut asked: Vec<Gist> =
        sentences(wording).into_iter().map(|s| Gist::of_request(&wording[s])).collect();
    asked.retain(|gist| !gist.is_empty());
    store.catch_up()?;
    let matches = store.read(|| {
        let scope = context.scope()?;
        let shelf =
            Shelf { store, scope, records: store.records(scope, &RecordFilter::default())? };
        let mut parts = shelf.parts(wording, &|sentences| holding_all(&asked, sentences))?;
        let exact = !parts.is_empty();
        if !exact {
            parts = shelf.parts(wording, &|sentences| coming_close(&asked, sentences))?;
        }
        let mut entries = group(parts);
        if entries.len() <= MOST_FOLLOWED {
            for index in 0..entries.len() {
                shelf.add_replies(&mut entries, index)?;
                shelf.add_repeats(&mut entries, index)?;
            }
        }
        entries.iter_mut().for_each(|entry| entry.hide_keys(&asked));
        Ok(Matches { entries, exact })
    })?;
    if matches.entries.is_empty() && !asked.is_empty() {
        near_in_meaning(context, wording)
    } else {
        Ok(matches)
    }
}

fn near_in_meaning(context: &Context, wording: &str) -> Result<Matches> {
    let mut candidates = Vec::new();
    if let Ok(mut topic) = Topic::new(context, wording)
        && topic.has_model()
    {
        topic.is_quick = true;
        candidates = topic.gather(context, &Grants::default(), &[])?.candidates;
    }
    let entry = |Candidate { refs, kind, at, .. }| {
        let (text, stored) = (String::new(), Stored::Near);
        Entry(vec![Part { refs, what: kind, key: None, at, gist: Gist::of(&text), text, stored }])
    };
    let near = candidates.into_iter().filter(Candidate::is_near).take(MOST_NEAR);
    Ok(Matches { entries: near.map(entry).collect(), exact: false })
}

/// What the project has stored.
struct Shelf<'a> {
    store: &'a Store,
    scope: Scope,
    records: Vec<Record>,
}

impl Shelf<'_> {
    /// Memories, then sources in the order of arrival, then other records.
    fn parts(&self, query: &str, pick: Pick<'_>) -> Result<Vec<Part>> {
        let (store, query) = (self.store, Query::parse(query));
        let indexed: HashSet<RecordId> =
            store.match_records(&query, self.scope, true, CANDIDATES)?.into_iter().collect();
        let (mut parts, mut seen) = (Vec::new(), HashSet::new());
        // What is retired is in no search, but is still there to forget.
        for record in self.records.iter().rev().filter(|r| r.retired || indexed.contains(&r.id)) {
            let part = self.record(record, pick)?;
            parts.extend(part.filter(|_| seen.insert(record.memory.unwrap_or(record.id))));
        }
        let mut ids = store.match_sources(&query, self.scope, CANDIDATES)?;
        ids.sort_unstable();
        for id in ids {
            parts.extend(self.source(id, pick)?);
        }
        parts.sort_by_key(|part| match part.stored {
            Stored::Record { is_memory: true, .. } => 0,
            Stored::Source(_) => 1,
            Stored::Record { .. } | Stored::Near => 2,
        });
        Ok(parts)
    }

    fn record(&self, record: &Record, pick: Pick<'_>) -> Result<Option<Part>> {
        let text = self.store.record_passages(record.id)?.join("\n");
        let Some((spans, _)) = picked(&text, pick) else { return Ok(None) };
        let is_memory = record.memory.is_some();
        // All of a memory goes, and so should whatever repeats any of it.
        let text = if is_memory { text } else { joined(&text, &spans) };
        let mut cites = Vec::new();
        for citation in self.store.citations(record.id)? {
            cites.extend(self.store.source(self.scope, citation.cites.source)?);
        }
        Ok(Some(Part {
            refs: vec![Ref::Record(record.id)],
            what: if is_memory { "memory" } else { "record" },
            key: record.key.clone(),
            at: Some(record.at),
            gist: Gist::of(&text),
            text,
            stored: Stored::Record {
                identity: record.memory.unwrap_or(record.id),
                is_memory,
                cites,
            },
        }))
    }

    fn source(&self, id: SourceId, pick: Pick<'_>) -> Result<Option<Part>> {
        let text = self.store.source_text(id)?;
        let Some((spans, is_all)) = picked(&text, pick) else { return Ok(None) };
        // A note goes with its memory.
        let is_note = !self.store.records_of_notes(&[id])?.is_empty();
        let Some(source) = self.store.source(self.scope, id)?.filter(|_| !is_note) else {
            return Ok(None);
        };
        let cut = |span: &Range<usize>| Ref::Cut(Cut { source: id, span: span.clone().into() });
        let text = joined(&text, &spans);
        Ok(Some(Part {
            refs: if is_all { vec![Ref::Source(id)] } else { spans.iter().map(cut).collect() },
            what: match (source.author == Author::Assistant, is_all) {
                (false, true) => "message",
                (false, false) => "part of a message",
                (true, true) => "reply",
                (true, false) => "part of a reply",
            },
            key: None,
            at: source.at,
            gist: Gist::of(&text),
            text,
            stored: Stored::Source(source),
        }))
    }

    /// Adds what the assistant took up of a message in answering it. That way the entry is the same
    /// whether the request gave a few of the message's words or quoted all of them.
    fn add_replies(&self, entries: &mut [Entry], index: usize) -> Result<()> {
        let mut replies = Vec::new();
        for part in &entries[index].0 {
            let Some(said) = part.message() else { continue };
            let takes_up = |sentence: &&str| Gist::of(sentence).shared(&part.gist) >= 2;
            for id in (1..=SAME_TURN).map(|later| SourceId(said.id.0.saturating_add(later))) {
                match self.store.source(self.scope, id)?.filter(|s| s.session == said.session) {
                    Some(next) if next.author != Author::Assistant => break,
                    Some(_) => {
                        replies.extend(self.source(id, &|all| all.iter().map(takes_up).collect())?)
                    }
                    None => {}
                }
            }
        }
        for reply in replies {
            if !entries.iter().flat_map(|entry| &entry.0).any(|part| part.is_same(&reply)) {
                entries[index].0.push(reply);
            }
        }
        Ok(())
    }

    /// Adds the replies and records that repeat an entry without the words that were asked for.
    fn add_repeats(&self, entries: &mut [Entry], index: usize) -> Result<()> {
        let (mut echo, text) = (Echo::default(), entries[index].0[0].text.clone());
        echo.add(&text, LEAST_REPEATED);
        echo.seal();
        for part in
            self.parts(&text, &|sentences| sentences.iter().map(|s| echo.is_in(s)).collect())?
        {
            let is_named = entries.iter().flat_map(|entry| &entry.0).any(|p| p.is_same(&part));
            let is_derived = match &part.stored {
                Stored::Record { is_memory, .. } => !is_memory,
                Stored::Source(source) => source.author == Author::Assistant,
                Stored::Near => false,
            };
            if is_derived && !is_named {
                entries[index].0.push(part);
            }
        }
        Ok(())
    }
}
