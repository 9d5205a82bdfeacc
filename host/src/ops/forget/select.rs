//! From what the owner named to the ids and spans that the guest plans from.

use super::preview::Place;
use super::selected::Selected;
use super::subagents::with_subagents;
use super::{Picked, Request, Target, bulk, elsewhere, private};
use crate::erase;
use crate::model::error::{Code, Error, Result};
use crate::model::{CUT_MARKER, Cut, Operation, RecordId, Ref, Scope, Span};
use crate::ops::Context;
use crate::ops::context::unknown;
use crate::ops::list::session_among;
use crate::ops::memory::{self, Conditions};
use crate::ops::read::words_of;
use crate::ops::record::says_something;
use crate::ops::texts::{Held, Sought};
use crate::ops::topic::Candidate;
use crate::store::{Source, SourceFilter, Store};
use crate::text::mask;

pub(super) fn select(context: &Context, request: &Request) -> Result<Selected> {
    let mut selected = match &request.target {
        Target::Refs(names) => by_refs(&context.store, context.scope()?, context.refs(names)?)?,
        Target::Key(key, conditions) => by_key(context, key, conditions)?,
        Target::Words(sought) => by_text(&context.store, sought)?,
        Target::About(picked) => by_topic(context, request, picked)?,
        Target::Project => bulk::project(context, &request.grants)?,
        Target::ForgottenIn(there) => elsewhere::select(&context.store, context.scope()?, there)?,
        Target::OlderThan(time) => bulk::older_than(&context.store, context.scope()?, *time)?,
        Target::Session(name) => by_session(context, request, name)?,
    };
    if matches!(
        request.target,
        Target::Refs(_) | Target::About(_) | Target::Session(_) | Target::ForgottenIn(_)
    ) {
        let (sources, scope) = (&mut selected.selection.sources, context.scope()?);
        for id in sources.clone() {
            sources.extend(context.store.duplicates(scope, id)?);
        }
        sources.sort_unstable();
        sources.dedup();
    }
    if matches!(request.target, Target::Refs(_) | Target::About(_)) {
        let sources = &mut selected.selection.sources;
        sources.extend(context.store.actions_of(sources)?);
        sources.sort_unstable();
        sources.dedup();
    }
    selected.selection.with_records = request.with_records;
    Ok(selected)
}

/// What the selection would take now, though it was not there to be confirmed.
pub(super) fn arrived_since(
    context: &Context,
    request: &Request,
    session: Option<&str>,
) -> Result<Vec<Place>> {
    let places: Vec<String> = match &request.target {
        Target::Refs(_)
        | Target::About(_)
        | Target::Key(..)
        | Target::OlderThan(_)
        | Target::ForgottenIn(_) => Vec::new(),
        Target::Project => context
            .project_id()?
            .iter()
            .map(|_| "the project, with what is new in it".to_owned())
            .collect(),
        Target::Session(_) => {
            let whole = session.filter(|_| !request.private_only);
            let sources = whole.map(|id| in_session(context, id)).transpose()?;
            sources.iter().flatten().map(|source| source.id.to_string()).collect()
        }
        Target::Words(sought) => {
            sought.in_store(&context.store)?.iter().map(|hit| hit.0.place()).collect()
        }
    };
    Ok(places
        .iter()
        .map(|place| Place::new(place, "it arrived while the dialog was open; run this again"))
        .collect())
}

fn by_key(context: &Context, key: &str, conditions: &Conditions) -> Result<Selected> {
    let (store, mut selected) = (&context.store, Selected::default());
    let project = context.project_id()?.ok_or_else(memory::not_found)?;
    // The key may name a new memory by now, which a repeated call must leave alone.
    if let Some(first) = conditions.earlier_call(store, project, Operation::Forget)? {
        let is_same =
            store.log_row(first.log)?.is_some_and(|row| match (Ref::parse(key), row.key) {
                (Some(named), _) => row.refs.contains(&named.to_string()),
                (None, Some(purged)) => purged == key.trim(),
                // The key repeated the value, so the log does not have it.
                (None, None) => memory::named(context, key).is_err(),
            });
        if !is_same {
            return Err(memory::other_arguments());
        }
        selected.earlier.push(Ref::Record(RecordId(first.subject)));
        return Ok(selected);
    }
    match memory::named(context, key) {
        Ok(record) => {
            conditions.check_version(Some(&record))?;
            conditions.check_key_against(store, &record)?;
            selected.selection.records.push(record.id);
        }
        Err(error) => {
            let last = store
                .log_of_key(project, key.trim())?
                .into_iter()
                .filter_map(|row| row.record)
                .max();
            let was_erased = |id: &RecordId| {
                store.forgotten(Scope::All, Ref::Record(*id)).is_ok_and(|f| f.is_some())
            };
            selected.earlier.push(Ref::Record(last.filter(was_erased).ok_or(error)?));
        }
    }
    Ok(selected)
}

fn by_topic(
    context: &Context,
    request: &Request,
    Picked { topic, candidates, .. }: &Picked,
) -> Result<Selected> {
    if request.reason.as_deref().is_some_and(|reason| topic.is_repeated_in(reason)) {
        let hint = "Nothing was forgotten. Say why in other words, or give no reason.";
        return Err(Error::input("the reason names the topic, and the log would keep it", hint));
    }
    if context.store.erasures()? != topic.erasures {
        let hint = "Nothing was forgotten. Run this again.";
        return Err(Error::new(Code::Conflict, "another forget changed the store meanwhile", hint));
    }
    let mut selected = Selected::default();
    for Candidate { refs, line, texts, .. } in candidates {
        for &what in refs {
            match what {
                Ref::Source(id) => selected.selection.sources.push(id),
                Ref::Record(id) => selected.selection.records.push(id),
                Ref::Cut(cut) => selected.selection.cuts.push(cut),
            }
        }
        line.iter().for_each(|it| {
            selected.memory_lines.entry(it.file.clone()).or_default().extend(texts.clone())
        });
    }
    selected.spelled.clone_from(&selected.selection.cuts);
    selected.selection.records.sort_unstable();
    selected.selection.records.dedup();
    Ok(selected)
}

fn by_text(store: &Store, sought: &Sought) -> Result<Selected> {
    let mut selected = Selected::default();
    for (cell, Held { spans, pieces }) in sought.in_store(store)? {
        match cell.source() {
            Some(source) => {
                let cuts = spans.into_iter().map(|span| Cut { source, span: span.into() });
                selected.selection.cuts.extend(cuts);
                selected.pieces.insert(source, pieces);
            }
            None => selected.cells.push(cell),
        }
    }
    Ok(selected)
}

/// The agents can have a session that the store has never seen.
fn by_session(context: &Context, request: &Request, name: &str) -> Result<Selected> {
    let (store, name) = (&context.store, name.trim());
    let places = request.grants.open(store.home())?;
    let mut names = erase::sessions_starting(&places, name);
    names.extend(store.session_names(context.scope()?, name)?);
    if names.is_empty() && !store.subagents(name)?.is_empty() {
        names.extend([name.to_owned()]);
    }
    let id = session_among(names.into_iter().collect(), name)?;
    let (mut sources, mut selected) = (in_session(context, &id)?, Selected::default());
    if request.private_only {
        let turns = private::turns(store, &places, &id)?;
        sources = private::stored(store, sources, &turns)?;
        selected.private = Some(turns);
        selected.warnings = private::warnings(store, &places, &id)?;
    }
    selected.selection.sources = sources.iter().map(|source| source.id).collect();
    Ok(Selected { session: Some(id), ..selected })
}

fn in_session(context: &Context, id: &str) -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    for id in with_subagents(&context.store, id)? {
        let filter = SourceFilter { session: Some(&id), ..SourceFilter::default() };
        sources.extend(context.store.sources(context.scope()?, &filter)?);
    }
    Ok(sources)
}

fn by_refs(store: &Store, scope: Scope, mut refs: Vec<Ref>) -> Result<Selected> {
    refs.sort_unstable();
    refs.dedup();
    let (mut selected, mut missing) = (Selected::default(), Vec::new());
    let Selected { selection, earlier, spelled, warnings, .. } = &mut selected;
    for what in refs {
        let whole = if let Ref::Cut(cut) = what { Ref::Source(cut.source) } else { what };
        match what {
            Ref::Source(id) if store.source(scope, id)?.is_some() => selection.sources.push(id),
            Ref::Record(id) if store.record(scope, id)?.is_some() => selection.records.push(id),
            Ref::Cut(cut) if store.source(scope, cut.source)?.is_some() => selection.cuts.push(cut),
            _ if store.forgotten(scope, whole)?.is_some() => earlier.push(what),
            _ => missing.push(what),
        }
    }
    if !missing.is_empty() {
        return Err(unknown(&missing));
    }
    for cut in std::mem::take(&mut selection.cuts) {
        let text = store.source_text(cut.source)?;
        if store.forgotten(scope, Ref::Cut(cut))?.is_some() {
            // A cut shifts the text, so the same numbers may name innocent words by now.
            if !text.get(cut.span.start as usize..).is_some_and(|rest| rest.starts_with(CUT_MARKER))
            {
                warnings.push(format!(
                    "{cut} was cut before, and the text has moved since. To cut what stands there now, \
                     give a span that differs by a byte."
                ));
            }
            earlier.push(Ref::Cut(cut));
        } else if is_only_markers(words_of(cut, &text)?) {
            earlier.push(Ref::Cut(cut));
        } else {
            selection.cuts.push(Cut { span: over_whole_markers(cut.span, &text), ..cut });
            spelled.push(cut);
        }
    }
    Ok(selected)
}

fn is_only_markers(words: &str) -> bool {
    words.contains(CUT_MARKER) && !says_something(words)
}

/// Half of a marker would read as words.
fn over_whole_markers(span: Span, text: &str) -> Span {
    let split = mask::markers(text).map(Span::from).filter(|marker| marker.overlaps(span));
    split.fold(span, |span, marker| Span {
        start: span.start.min(marker.start),
        end: span.end.max(marker.end),
    })
}
