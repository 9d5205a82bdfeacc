//! Reading sources and records by ref.

use std::collections::HashSet;

use serde::Serialize;

use super::Context;
use super::context::unknown;
use super::list::session_named;
use crate::model::error::{Code, Error, Result};
use crate::model::*;
use crate::store::{Change, Citation, Conversations, Record, RecordOption, Source, Store};

const MOST_RELATIVES: u32 = 8;

#[derive(Serialize)]
pub struct Reading {
    pub items: Vec<Read>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Read {
    Source(SourceRead),
    Record(Box<RecordRead>),
    Cut {
        #[serde(rename = "ref")]
        cut: Ref,
        text: String,
    },
    Forgotten {
        #[serde(rename = "ref")]
        what: Ref,
        text: (),
        forgotten: Time,
    },
}

#[derive(Serialize)]
pub struct SourceRead {
    #[serde(flatten)]
    pub source: Source,
    pub text: String,
    pub cited_by: Vec<RecordId>,
    /// It was not asked for, but stands near one that was.
    pub is_context: bool,
}

#[derive(Serialize)]
pub struct RecordRead {
    #[serde(flatten)]
    pub record: Record,
    pub text: String,
    pub why: Option<String>,
    pub evidence: Vec<Quoted>,
    pub adoption: Vec<Quoted>,
    pub options: Vec<OptionRead>,
    /// The owner's words behind retractions and a withdrawal.
    pub reasons: Vec<Quoted>,
    pub paths: Vec<String>,
    pub tags: Vec<String>,
    pub changes: Vec<Change>,
    /// The nearest of the records that it replaces, oldest first.
    pub predecessors: Vec<Record>,
    /// Some of those that ask for its place, its holder first.
    pub successors: Vec<Record>,
}

#[derive(Serialize)]
pub struct OptionRead {
    #[serde(flatten)]
    pub option: RecordOption,
    pub evidence: Vec<Quoted>,
}

#[derive(Serialize)]
pub struct Quoted {
    pub source: SourceId,
    pub span: Option<Span>,
    pub quote: Option<String>,
    pub role: Option<Role>,
    pub retracted: bool,
    /// Its words were forgotten.
    pub lost: bool,
}

/// What comes with a source.
#[derive(Clone, Copy, Default)]
pub struct Around {
    /// So many of its session on either side.
    pub turns: u32,
    /// The actions among those, and in a session that is read whole.
    pub actions: bool,
}

pub fn read(context: &Context, names: &[String], around: Around) -> Result<Reading> {
    let store = &context.store;
    store.read(|| {
        let (scope, global) = (context.scope()?, context.global().scope()?);
        let (mut items, mut missing) = (Vec::new(), Vec::new());
        let (asked, mut shown) = (refs_and_sessions(context, names, around)?, HashSet::new());
        let named = HashSet::<Ref>::from_iter(asked.iter().copied());
        let mut sessions = Conversations::default();
        for &what in &asked {
            match one(store, scope, what)?
                .map_or_else(|| one(store, global, what), |own| Ok(Some(own)))?
            {
                Some(Read::Source(read)) if around.turns > 0 || around.actions => {
                    for id in near(store, &read.source, around, &mut sessions)?
                        .into_iter()
                        .filter(|id| shown.insert(*id))
                    {
                        let is_context = !named.contains(&Ref::Source(id));
                        let found = store.source(Scope::All, id)?;
                        items.extend(
                            found.map(|found| source(store, found, is_context)).transpose()?,
                        );
                    }
                }
                Some(item) => items.push(item),
                None => missing.push(what),
            }
        }
        if missing.is_empty() { Ok(Reading { items }) } else { Err(unknown(&missing)) }
    })
}

/// A name that is no ref and no key may be a session's id.
fn refs_and_sessions(context: &Context, names: &[String], around: Around) -> Result<Vec<Ref>> {
    let (store, scope) = (&context.store, context.scope()?);
    let Err(unknown) = context.refs(names) else { return context.refs(names) };
    if unknown.code != Code::NotFound {
        return Err(unknown);
    }
    let mut refs = Vec::new();
    for name in names {
        if let Ok(found) = context.refs(std::slice::from_ref(name)) {
            refs.extend(found);
            continue;
        }
        let session = session_named(store, scope, name)
            .map_err(|error| if error.code == Code::NotFound { unknown.clone() } else { error })?;
        for row in store.session_rows(scope, &session)? {
            let steps =
                store.steps(row)?.into_iter().filter(|it| around.actions || !it.is_action());
            refs.extend(steps.map(|step| Ref::Source(step.id)));
        }
    }
    if refs.is_empty() { Err(unknown) } else { Ok(refs) }
}

/// The source in its surroundings.
fn near(
    store: &Store,
    source: &Source,
    Around { turns, actions }: Around,
    sessions: &mut Conversations,
) -> Result<Vec<SourceId>> {
    let has_actions = actions || source.kind == SourceKind::Action;
    let steps = if has_actions { sessions.around(store, source.id)? } else { None };
    let Some(steps) = steps else { return store.around(source.id, turns) };
    let at = steps.iter().position(|step| step.id == source.id).unwrap_or(0);
    let messages = |range: std::ops::Range<usize>| range.filter(|index| !steps[*index].is_action());
    let first = messages(0..at).rev().take(turns as usize).last().unwrap_or(at);
    let end = messages(at + 1..steps.len()).nth(turns as usize).unwrap_or(steps.len());
    let shown = steps[first..end]
        .iter()
        .filter(|step| actions || !step.is_action() || step.id == source.id);
    Ok(shown.map(|step| step.id).collect())
}

fn one(store: &Store, scope: Scope, what: Ref) -> Result<Option<Read>> {
    let (found, whole) = match what {
        Ref::Record(id) => (store.record(scope, id)?.map(|found| record(store, found)), what),
        Ref::Source(id) => {
            (store.source(scope, id)?.map(|found| source(store, found, false)), what)
        }
        Ref::Cut(cut) => {
            (store.source(scope, cut.source)?.map(|_| part(store, cut)), Ref::Source(cut.source))
        }
    };
    match found {
        Some(found) => found.map(Some),
        None => Ok(store.forgotten(scope, whole)?.map(|forgotten| Read::Forgotten {
            what,
            text: (),
            forgotten,
        })),
    }
}

fn source(store: &Store, source: Source, is_context: bool) -> Result<Read> {
    let (text, cited_by) = (store.source_text(source.id)?, store.citing(source.id)?);
    Ok(Read::Source(SourceRead { source, text, cited_by, is_context }))
}

fn part(store: &Store, cut: Cut) -> Result<Read> {
    let text = words_of(cut, &store.source_text(cut.source)?)?.to_owned();
    Ok(Read::Cut { cut: Ref::Cut(cut), text })
}

/// The bytes of its source's `text` that a cut names.
pub fn words_of(cut: Cut, text: &str) -> Result<&str> {
    let fault = match text.get(cut.span.range()) {
        _ if cut.span.start >= cut.span.end => "it does not end after it starts".to_owned(),
        Some(words) => return Ok(words),
        None if cut.span.end as usize > text.len() => {
            format!("{} has {} bytes", cut.source, text.len())
        }
        None => "it starts or ends inside a character".to_owned(),
    };
    Err(Error::usage(
        format!("{cut} is no part of the text: {fault}"),
        "A cut counts bytes from 0, and its end is the first byte that stays.",
    ))
}

fn record(store: &Store, record: Record) -> Result<Read> {
    let citations = store.citations(record.id)?;
    let quoted = |purpose, option| {
        let wanted =
            citations.iter().filter(|c| (c.cites.purpose, c.cites.option) == (purpose, option));
        wanted.map(|citation| quote(store, citation)).collect::<Result<Vec<_>>>()
    };
    let mut options = Vec::new();
    for (position, option) in (0..).zip(store.options(record.id)?) {
        options.push(OptionRead { option, evidence: quoted(Purpose::Option, Some(position))? });
    }
    Ok(Read::Record(Box::new(RecordRead {
        text: record.text.clone(),
        why: record.why.clone(),
        evidence: quoted(Purpose::Evidence, None)?,
        adoption: quoted(Purpose::Adoption, None)?,
        options,
        reasons: quoted(Purpose::Reason, None)?,
        paths: store.labels(record.id, LabelKind::Path)?,
        tags: store.labels(record.id, LabelKind::Tag)?,
        changes: store.changes(record.id)?,
        predecessors: predecessors(store, &record)?,
        successors: store.successors_of(&record, MOST_RELATIVES)?,
        record,
    })))
}

fn predecessors(store: &Store, record: &Record) -> Result<Vec<Record>> {
    let (mut chain, mut next) = (Vec::new(), record.supersedes);
    while let Some(id) = next.filter(|_| chain.len() < MOST_RELATIVES as usize) {
        let found = store.record(Scope::All, id)?;
        next = found.as_ref().and_then(|record| record.supersedes);
        chain.extend(found);
    }
    chain.reverse();
    Ok(chain)
}

fn quote(store: &Store, &Citation { cites, retracted, lost }: &Citation) -> Result<Quoted> {
    let span = (!lost).then_some(cites.span);
    let text = store.source_text(cites.source)?;
    let quote = span.and_then(|span| text.get(span.range())).map(str::to_owned);
    Ok(Quoted { source: cites.source, span, quote, role: cites.role, retracted, lost })
}
