//! Finding what else in the store repeats the words that a forget by ref takes.

use std::collections::HashSet;
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;

use super::preview::Place;
use crate::model::error::Result;
use crate::model::plan::Plan;
use crate::model::{RecordId, Ref, Scope, SourceId, SourceKind};
use crate::ops::memory::json::strings_in;
use crate::store::{Index, Store};
use crate::text::terms::{Echo, Probes, Reach};

/// Past this many look-ups in the index, reading every text is quicker.
const MOST_PROBES: usize = 5000;
/// Finding every five words takes time in proportion to the bytes that go times the rows that there
/// are. Past this, about 25 ms, only long repeats are looked up, unless the text is short.
const MOST_EXACT_WORK: u64 = 12_000_000;
const ALWAYS_EXACT_BYTES: u64 = 160;
/// So many bytes of text are compared at a time, on all cores.
const BATCH_BYTES: usize = 4 << 20;
/// The shortest whole text that can be repeated, and the shortest cut: a cut is aimed, so it counts sooner.
const LEAST_WHOLE: usize = 8;
const LEAST_CUT: usize = 4;

/// The folders of a file that an action touched, which every neighbouring file repeats.
static FOLDERS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^(\S+ )/\S*/").expect("the pattern is valid"));

const IN_RECORD: &str = "this record repeats the words in its own text";
const IN_SOURCE: &str = "this source repeats the words";

/// As [`each_text`], and also each string inside a record's text that is JSON.
pub(super) fn each_passage(
    store: &Store,
    plan: &Plan,
    mut visit: impl FnMut(Ref, &str, usize),
) -> Result<()> {
    each_text(store, plan, |what, text, least_chars| {
        match is_action(store, what, text) {
            true => visit(what, &FOLDERS.replace_all(text, "$1"), least_chars),
            false => visit(what, text, least_chars),
        }
        if matches!(what, Ref::Record(_)) {
            strings_in(text).iter().for_each(|string| visit(what, string, least_chars));
        }
    })
}

/// Only a text with a path is looked up.
fn is_action(store: &Store, what: Ref, text: &str) -> bool {
    let Ref::Source(id) = what else { return false };
    let source = FOLDERS.is_match(text).then(|| store.source(Scope::All, id).ok()?);
    source.flatten().is_some_and(|source| source.kind == SourceKind::Action)
}

/// Visits each text that the plan removes, with the length from which a short one counts.
pub(super) fn each_text(
    store: &Store,
    plan: &Plan,
    mut visit: impl FnMut(Ref, &str, usize),
) -> Result<()> {
    for &id in &plan.sources {
        visit(Ref::Source(id), &store.source_text(id)?, LEAST_WHOLE);
    }
    for cuts in plan.cuts.chunk_by(|a, b| a.source == b.source) {
        let text = store.source_text(cuts[0].source)?;
        for &cut in cuts {
            visit(Ref::Cut(cut), text.get(cut.span.range()).unwrap_or_default(), LEAST_CUT);
        }
    }
    for &id in &plan.records {
        store
            .record_passages(id)?
            .iter()
            .for_each(|text| visit(Ref::Record(id), text, LEAST_WHOLE));
    }
    Ok(())
}

/// The look-ups for one index.
struct Search {
    /// None when reading every text is quicker.
    probes: Option<Probes>,
    reach: Reach,
}

impl Search {
    fn over(rows: u32, store: &Store, plan: &Plan) -> Result<Self> {
        let mut bytes = 0;
        each_passage(store, plan, |_, passage, _| bytes += passage.len() as u64)?;
        let is_cheap = bytes <= ALWAYS_EXACT_BYTES || bytes * u64::from(rows) <= MOST_EXACT_WORK;
        let (reach, mut probes) = (if is_cheap { Reach::All } else { Reach::Long }, Probes::new());
        each_passage(store, plan, |_, passage, least_chars| {
            if probes.len() <= MOST_PROBES && rows > 0 {
                Echo::probe(passage, least_chars, reach, &mut probes);
            }
        })?;
        Ok(match probes.len() <= MOST_PROBES {
            true => Self { probes: Some(probes), reach },
            false => Self { probes: None, reach: Reach::All },
        })
    }
}

/// The places that repeat the words, and what was not searched for them.
pub(super) fn find(
    store: &Store,
    scope: Scope,
    plan: &Plan,
    echo: &Echo,
) -> Result<(Vec<Place>, Option<String>)> {
    let (newest_source, newest_record) = store.newest()?;
    let (in_records, in_sources) =
        (Search::over(newest_record.0, store, plan)?, Search::over(newest_source.0, store, plan)?);
    let mut places = Vec::new();
    for id in records(store, scope, plan, echo, in_records.probes.as_ref())? {
        places.push(Place::new(id, IN_RECORD));
    }
    for id in sources(store, scope, plan, echo, in_sources.probes.as_ref())? {
        places.push(Place::new(id, IN_SOURCE));
    }
    // The reasons and labels about an erased record are scrubbed with it.
    let repeats = |text: &str| echo.is_in_label(text) || echo.shares_long_word(text);
    for row in store.log_reasons(scope)? {
        if !row.is_about(&plan.records) && row.reason.as_deref().is_some_and(repeats) {
            places.push(Place::new(format!("log row {}", row.id), "its reason repeats the words"));
        }
    }
    for checkpoint in store.checkpoints(scope, None)? {
        let (id, label) = (checkpoint.id, checkpoint.label.as_deref());
        if label.is_some_and(repeats) && !store.checkpoint_holds(id, &plan.records)? {
            places.push(Place::new(format!("checkpoint {id}"), "its label repeats the words"));
        }
    }
    let is_partial = [in_records.reach, in_sources.reach].contains(&Reach::Long);
    Ok((places, is_partial.then(|| "the store, for repeats of under 15 plain words".to_owned())))
}

/// The repeats among what was stored after `newest`: the conversation goes on during the dialog.
pub(super) fn since(
    store: &Store,
    scope: Scope,
    newest: (SourceId, RecordId),
    echo: &Echo,
) -> Result<Vec<Place>> {
    let mut places = Vec::new();
    store.each_source_text(scope, newest.0, |id, text| {
        places.extend(echo.is_in(text).then(|| Place::new(id, IN_SOURCE)))
    })?;
    for id in store.record_ids(scope, newest.1)? {
        places.extend(echo.is_in(&store.record_words(id)?).then(|| Place::new(id, IN_RECORD)));
    }
    Ok(places)
}

fn records(
    store: &Store,
    scope: Scope,
    plan: &Plan,
    echo: &Echo,
    probes: Option<&Probes>,
) -> Result<Vec<RecordId>> {
    let erased = |id: RecordId| plan.records.binary_search(&id).is_ok();
    let mut candidates = match probes {
        Some(probes) => store
            .probe(Index::Records, probes, |id| erased(RecordId(id)))?
            .into_iter()
            .map(RecordId)
            .collect(),
        None => store.record_ids(scope, RecordId(0))?,
    };
    // A memory's version loses the same words as its note.
    let cut: Vec<SourceId> = plan.cuts.iter().map(|cut| cut.source).collect();
    let follows: HashSet<RecordId> = store.records_of_notes(&cut)?.into_iter().collect();
    candidates.retain(|id| !erased(*id) && !follows.contains(id));
    let mut found = Vec::new();
    for id in candidates {
        if store.record(scope, id)?.is_some() && echo.is_in(&store.record_words(id)?) {
            found.push(id);
        }
    }
    Ok(found)
}

fn sources(
    store: &Store,
    scope: Scope,
    plan: &Plan,
    echo: &Echo,
    probes: Option<&Probes>,
) -> Result<Vec<SourceId>> {
    let erased = |id: SourceId| plan.sources.binary_search(&id).is_ok();
    let repeating = |batch: Vec<(SourceId, String)>| -> Vec<SourceId> {
        batch.into_par_iter().filter(|(_, text)| echo.is_in(text)).map(|(id, _)| id).collect()
    };
    let (mut found, mut batch, mut bytes) = (Vec::new(), Vec::new(), 0);
    let mut check = |id: SourceId, text: &str| {
        if !erased(id) {
            batch.push((id, plan.after_cuts(id, text)));
            bytes += text.len();
        }
        if bytes >= BATCH_BYTES {
            found.extend(repeating(std::mem::take(&mut batch)));
            bytes = 0;
        }
    };
    match probes {
        None => store.each_source_text(scope, SourceId(0), check)?,
        Some(probes) => {
            for id in store.probe(Index::Sources, probes, |id| erased(SourceId(id)))? {
                if store.source(scope, SourceId(id))?.is_some() {
                    check(SourceId(id), &store.source_text(SourceId(id))?);
                }
            }
        }
    }
    // A rest this small does not repay starting the threads.
    found.extend(batch.into_iter().filter(|(_, text)| echo.is_in(text)).map(|(id, _)| id));
    Ok(found)
}
