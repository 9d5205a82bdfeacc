//! Where efface itself has shown what a forget takes.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::Request;
use super::preview::Place;
use super::redact::Guard;
use super::repeats::each_passage;
use super::selected::Selected;
use crate::erase::Items;
use crate::model::error::Result;
use crate::model::plan::Plan;
use crate::model::{ProjectId, Ref, Scope, SourceId, Time};
use crate::store::Store;
use crate::text::page::counted;

const MAY_BE_SHOWN: &str = "a brief or a search may have shown it here; --agents blanks that";
const MOST_NAMED: usize = 20;

/// What the agents' files are looked through for. Call on the snapshot that the plan was made from.
pub(super) fn items(
    store: &Store,
    guard: &Guard,
    selected: &Selected,
    plan: &Plan,
) -> Result<Items> {
    let (mut items, mut earlier) = (Items::default(), HashSet::new());
    each_passage(store, plan, |_, passage, _| items.add_text(passage))?;
    for &what in &selected.earlier {
        if earlier.insert(what) {
            earlier.extend(store.forgotten_with(what)?);
        }
    }
    if let Some(whole) = &selected.whole {
        earlier.extend(store.forgotten_in(whole.id)?);
    } else if selected.session.is_some() {
        for (origin, what) in store.forgotten_origins()? {
            items.add_candidate(origin, what);
        }
    }
    let refs: Vec<Ref> = refs(plan).chain(earlier).collect();
    refs.iter().for_each(|&what| items.add(what));
    // A memory's version loses the same words as its note.
    let cut = |what: &Ref| if let Ref::Cut(cut) = what { Some(cut.source) } else { None };
    let cut: Vec<SourceId> = refs.iter().filter_map(cut).collect();
    store.records_of_notes(&cut)?.into_iter().for_each(|id| items.add(Ref::Record(id)));
    for cuts in plan.cuts.chunk_by(|a, b| a.source == b.source) {
        items.add_text(&store.source_text(cuts[0].source)?);
    }
    for &id in &plan.records {
        let Some(record) = store.record(Scope::All, id)? else { continue };
        // A memory's key outlives it, and other projects can have the same one.
        let key = record.key.filter(|key| record.memory.is_none() || guard.repeats(key));
        key.iter().for_each(|key| items.add_text(key));
    }
    Ok(items)
}

/// The transcripts that were not granted, and whose sessions could have been shown the items: those
/// of the items' own projects that were in use since the items were stored.
pub(super) fn unreached(
    store: &Store,
    request: &Request,
    guard: &Guard,
    plan: &Plan,
    listed: &[Place],
) -> Result<Vec<Place>> {
    let mut since = BTreeMap::<ProjectId, Time>::new();
    for what in refs(plan) {
        if let Some((project, at)) = store.stored_since(what)? {
            since.entry(project).and_modify(|since| *since = at.min(*since)).or_insert(at);
        }
    }
    let (mut places, mut named) =
        (Vec::new(), listed.iter().map(|place| place.place.clone()).collect::<HashSet<_>>());
    for (project, since) in since {
        let paths = store.transcripts_since(project, since)?.into_iter();
        let paths = paths.filter(|path| !request.grants.covers(Path::new(path)));
        let paths = paths.map(|path| guard.path(&path)).filter(|path| named.insert(path.clone()));
        places.extend(paths.map(|path| Place::new(path, MAY_BE_SHOWN)));
    }
    if places.len() > MOST_NAMED {
        let more = counted(places.drain(MOST_NAMED..).count(), "more transcript");
        places.push(Place::new(more, MAY_BE_SHOWN));
    }
    Ok(places)
}

fn refs(plan: &Plan) -> impl Iterator<Item = Ref> {
    let sources = plan.sources.iter().map(|&id| Ref::Source(id));
    let records = plan.records.iter().map(|&id| Ref::Record(id));
    sources.chain(records).chain(plan.cuts.iter().map(|&cut| Ref::Cut(cut)))
}
