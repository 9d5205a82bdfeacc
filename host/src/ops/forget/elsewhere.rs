//! Selecting what another machine has forgotten, and this store still holds.

use std::collections::BTreeSet;

use super::preview::Place;
use super::selected::Selected;
use crate::model::error::{Code, Error, Result};
use crate::model::{ProjectId, RecordId, Ref, Scope, SourceId};
use crate::ops::restore::ForgottenThere;
use crate::store::Store;
use crate::store::transfer::Row;
use crate::text::page::some_of;

const ONLY_CUT: &str = "words were only cut from it there, and an export does not say which: \
    forget them here with `efface forget --text`";
const OTHER_PROJECT: &str = "it was erased or cut there, and an export of another project does not \
    say which: give an export of the whole store";

pub(super) fn select(store: &Store, scope: Scope, there: &ForgottenThere) -> Result<Selected> {
    let (registry, records, gone) =
        (store.registry()?, store.record_origins()?, store.erased_origins()?);
    let is_exported = |project: ProjectId| {
        let entry = registry.projects.get(&project);
        there
            .only
            .as_ref()
            .is_none_or(|names| entry.is_some_and(|e| e.names().any(|name| names.contains(name))))
    };
    let project_of = |what: Ref| match what {
        Ref::Record(id) => Ok(store.record(scope, id)?.map(|record| record.project_id)),
        Ref::Source(id) => Ok(store.source(scope, id)?.map(|source| source.project_id)),
        Ref::Cut(_) => Ok::<_, Error>(None),
    };
    let held = |origin| {
        let record = records.get(&origin).map(|id| Ref::Record(RecordId(*id)));
        Ok::<_, Error>(store.sources_known_as(origin)?.into_iter().map(Ref::Source).chain(record))
    };
    let (mut selected, mut untold, mut cut) =
        (Selected::default(), BTreeSet::new(), BTreeSet::new());
    for &origin in &there.erased {
        for what in held(origin)? {
            match (what, project_of(what)?.map(is_exported)) {
                (Ref::Source(id), Some(true)) => selected.selection.sources.push(id),
                (Ref::Record(id), Some(true)) => selected.selection.records.push(id),
                (_, Some(_)) => _ = untold.insert(what),
                (_, None) => {}
            }
        }
        // So that running this again finishes the work on the agents' files.
        if let Some(what) = gone.get(&origin).map(|id| Ref::Source(SourceId(*id))) {
            selected.earlier.extend(store.forgotten(scope, what)?.map(|_| what));
        }
    }
    for row in &there.cut {
        for what in held(row.origin())?
            .chain(row.hash("alias").map(held).transpose()?.into_iter().flatten())
        {
            if project_of(what)?.is_some() && !says_the_same(store, what, row)? {
                cut.insert(what);
            }
        }
    }
    selected.selection.records.sort_unstable();
    selected.earlier.sort_unstable();
    for (refs, why) in [(cut, ONLY_CUT), (untold, OTHER_PROJECT)] {
        selected.left.extend((!refs.is_empty()).then(|| Place::new(some_of(refs, 200), why)));
    }
    selected.leaves_copies = !selected.left.is_empty();
    let is_empty = selected.selection.sources.is_empty() && selected.selection.records.is_empty();
    if is_empty && selected.earlier.is_empty() && !selected.leaves_copies {
        let message = "this store holds nothing that was forgotten there";
        return Err(Error::new(
            Code::NotFound,
            message,
            "The same words in another message are found by --text.",
        ));
    }
    Ok(selected)
}

/// Whether it says here what it says there, and so has lost the same words.
fn says_the_same(store: &Store, what: Ref, row: &Row) -> Result<bool> {
    let (noun, id) = match what {
        Ref::Record(id) => ("record", id.0),
        Ref::Source(id) => ("source", id.0),
        Ref::Cut(cut) => ("source", cut.source.0),
    };
    let Some(here) = store.rows_with(noun, "id", id)?.pop() else { return Ok(false) };
    // A record's other texts are rows of their own, so it must have been cut here too.
    let is_comparable = noun == "source" || store.has_tombstone(here.origin())?;
    Ok(is_comparable && row.table.noun == noun && here.agrees(row, &["text", "why"]))
}
