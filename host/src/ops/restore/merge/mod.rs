//! Into a store that has content: what is new gets new numbers, and nothing here is overwritten.
//!
//! Messages are stored as they are read. Records and their notes wait for the end of the file,
//! because a memory's versions decide together whether any of them may be written.

mod records;
mod sources;

use std::collections::{BTreeMap, HashMap, HashSet};

use super::lines::{Entry, Rows};
use super::rules::is_bare_note;
use super::spans::Spans;
use super::{Clash, Restored, Tally, Why};
use crate::model::error::Result;
use crate::model::{Cause, Operation, Origin, RecordId, Ref};
use crate::ops::Context;
use crate::ops::judging::judge_again;
use crate::store::transfer::{Merge, Row};
use crate::store::{self, LogEntry, Registry, Store};

/// A row of the export: its type and its number there.
type Foreign = (&'static str, u32);

/// What became of a row of the export. The numbers are this store's.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Added(u32),
    Unchanged(u32),
    /// With what stands for it here, if anything does.
    Forgotten(Option<u32>),
    Clashed(Option<u32>),
}

impl Fate {
    /// The row here that says the same.
    fn same(self) -> Option<u32> {
        if let Self::Added(id) | Self::Unchanged(id) = self { Some(id) } else { None }
    }

    fn here(self) -> Option<u32> {
        if let Self::Forgotten(id) | Self::Clashed(id) = self { id } else { self.same() }
    }

    fn count(self, tally: &mut Tally) {
        *match self {
            Self::Added(_) => &mut tally.added,
            Self::Unchanged(_) => &mut tally.unchanged,
            Self::Forgotten(_) => &mut tally.forgotten,
            Self::Clashed(_) => &mut tally.clashed,
        } += 1;
    }
}

struct Merger<'a> {
    store: &'a Store,
    registry: Registry,
    /// The export's projects, until all their names are read.
    projects: BTreeMap<u32, store::Entry>,
    done: Restored,
    fates: HashMap<Foreign, Fate>,
    on_demand: HashMap<Foreign, Row>,
    /// The export's tombstones. They are stored last, so that they keep none of its own rows out.
    tombstones: BTreeMap<Origin, Entry>,
    /// Those of them whose item the export holds too, since it only had words cut from it.
    cut: HashSet<Origin>,
    notes: BTreeMap<u32, Entry>,
    /// The sources here that say the same as one of the export's.
    matched: HashSet<u32>,
    /// The number here of each record, and that which each erased source had.
    record_origins: HashMap<Origin, u32>,
    erased: HashMap<Origin, u32>,
    spans: Spans,
    /// The number that this import's row in the log will get.
    log: u32,
    rows_added: usize,
}

pub fn merge(context: &Context, rows: &mut Rows<'_>) -> Result<Restored> {
    let store = &context.store;
    let mut merger = Merger {
        store,
        registry: store.registry()?,
        projects: BTreeMap::new(),
        done: Restored::default(),
        fates: HashMap::new(),
        on_demand: HashMap::new(),
        tombstones: BTreeMap::new(),
        cut: HashSet::new(),
        notes: BTreeMap::new(),
        matched: HashSet::new(),
        record_origins: store.record_origins()?,
        erased: store.erased_origins()?,
        spans: Spans::default(),
        log: store.next_log_id()?,
        rows_added: 0,
    };
    let mut waiting = Vec::new();
    while let Some(entry) = rows.next()? {
        waiting.extend(merger.take(entry)?);
    }
    merger.recognise_projects();
    let added = merger.records(&waiting)?;
    for note in std::mem::take(&mut merger.notes).into_values() {
        merger.source(note)?;
    }
    for entry in waiting.iter().filter(|entry| entry.row.table.merge != Merge::Special) {
        merger.plain(&entry.row)?;
    }
    store.index_records(&added)?;
    merger.store_tombstones()?;
    merger.log(context, &added)?;
    let citations = waiting.iter().filter(|entry| entry.row.table.noun == "citation");
    merger.citations(citations)?;
    judge_again(store, &added, &added.iter().copied().collect(), Cause::Imported, merger.log)?;
    merger.done.clashes.sort_by_key(|clash| clash.line);
    crate::os::fail_point::reach("restore-written");
    Ok(merger.done)
}

impl Merger<'_> {
    /// Hands the entry back if it has to wait for the records.
    fn take(&mut self, entry: Entry) -> Result<Option<Entry>> {
        let (table, id) = (entry.row.table, entry.row.id());
        match table.noun {
            "project" | "project_name" => {
                let name = entry.row.text("identity").unwrap_or_default().to_owned();
                let theirs =
                    self.projects.entry(entry.row.link("project").unwrap_or(id)).or_default();
                match (table.noun, entry.row.flag("is_remote")) {
                    ("project", _) => theirs.identity = name,
                    (_, true) => theirs.remotes.push(name),
                    (_, false) => theirs.former_identities.push(name),
                }
            }
            _ => self.recognise_projects(),
        }
        match (table.noun, table.merge) {
            ("tombstone", _) => drop(self.tombstones.insert(entry.row.origin(), entry)),
            ("source", _) if is_bare_note(&entry.row) => {
                self.cut.extend(self.tombstoned_there(&entry.row));
                self.notes.insert(id, entry);
            }
            ("source", _) => drop(self.source(entry)?),
            ("copy", _) => self.copy(&entry.row)?,
            ("log", _) => self.done.log_left_out += 1,
            (_, Merge::Never) => {}
            (noun, Merge::OnDemand(_)) => drop(self.on_demand.insert((noun, id), entry.row)),
            _ => return Ok(Some(entry)),
        }
        Ok(None)
    }

    /// A project that was renamed or merged in one store alone is still one project.
    fn recognise_projects(&mut self) {
        for (id, theirs) in std::mem::take(&mut self.projects) {
            if let Some(here) = self.registry.counterpart(&theirs) {
                self.fates.insert(("project", id), Fate::Unchanged(here.0));
            } else if let Some(row) = self.on_demand.get_mut(&("project", id)) {
                let mut names = [&theirs.identity].into_iter().chain(theirs.remotes.iter().rev());
                let free = names.find(|name| self.registry.called(name).is_none());
                row.set_text("identity", free.unwrap_or(&theirs.identity).clone());
            }
        }
    }

    fn fate(&self, noun: &'static str, id: u32) -> Option<Fate> {
        self.fates.get(&(noun, id)).copied()
    }

    fn settle(&mut self, row: &Row, fate: Fate) -> Fate {
        match row.table.noun {
            "source" => {
                fate.count(&mut self.done.sources);
                self.matched.extend(fate.same());
            }
            "record" => fate.count(&mut self.done.records),
            _ => {}
        }
        self.fates.insert((row.table.noun, row.id()), fate);
        fate
    }

    fn clash(&mut self, line: u64, with: Ref, why: Why) {
        self.done.clashes.push(Clash { line, with, why });
    }

    fn tombstoned_there(&self, row: &Row) -> Option<Origin> {
        Some(row.origin()).filter(|origin| self.tombstones.contains_key(origin))
    }

    /// The number here of a row of the export, if the store has such a row.
    fn find(&mut self, foreign @ (noun, id): Foreign) -> Result<Option<u32>> {
        if let Some(fate) = self.fate(noun, id) {
            return Ok(fate.here());
        }
        let Some(mut row) = self.on_demand.get(&foreign).cloned() else { return Ok(None) };
        for (name, noun, id) in row.links() {
            let Some(here) = self.find((noun, id))? else { return Ok(None) };
            row.set(name, Some(here));
        }
        let Merge::OnDemand(names) = row.table.merge else { return Ok(None) };
        let found = self.store.rows_like(&row, names)?.first().map(Row::id);
        self.fates.extend(found.map(|here| (foreign, Fate::Unchanged(here))));
        Ok(found)
    }

    /// The same, adding the row if it is one that comes on demand.
    fn demand(&mut self, foreign: Foreign) -> Result<Option<u32>> {
        let found = self.find(foreign)?;
        let (None, Some(row)) = (found, self.on_demand.get(&foreign).cloned()) else {
            return Ok(found);
        };
        let added = self.linked(&row)?.map(|row| self.add(row)).transpose()?;
        self.fates.extend(added.map(|here| (foreign, Fate::Added(here))));
        Ok(added)
    }

    /// The row with this store's numbers in its links, or `None` if it links to what was kept out.
    fn linked(&mut self, row: &Row) -> Result<Option<Row>> {
        let (mut row, links) = (row.clone(), row.links());
        let is_out = |fate: Fate| fate.here().is_none();
        if links.iter().any(|&(_, noun, id)| self.fate(noun, id).is_some_and(is_out)) {
            return Ok(None);
        }
        for (name, noun, id) in links {
            let Some(here) = self.demand((noun, id))? else { return Ok(None) };
            row.set(name, Some(here));
        }
        Ok(Some(row))
    }

    fn add(&mut self, row: Row) -> Result<u32> {
        self.done.masked += row.masked as u64;
        self.rows_added += 1;
        self.store.add_row(row)
    }

    /// Merges a row by its table's rule. Returns whether it was added.
    fn plain(&mut self, row: &Row) -> Result<bool> {
        let owner_is_new = |column| {
            row.links().iter().any(|&(name, noun, id)| {
                name == column && matches!(self.fate(noun, id), Some(Fate::Added(_)))
            })
        };
        let distinct = match row.table.merge {
            Merge::With(column) if owner_is_new(column) => None,
            Merge::Distinct(names) => Some(names),
            _ => return Ok(false),
        };
        let Some(linked) = self.linked(row)? else { return Ok(false) };
        let twins = distinct.map(|names| self.store.rows_like(&linked, names)).transpose()?;
        let fate = match twins.unwrap_or_default().first() {
            Some(twin) => Fate::Unchanged(twin.id()),
            None => Fate::Added(self.add(linked)?),
        };
        Ok(matches!(self.settle(row, fate), Fate::Added(_)))
    }

    /// Stores the export's tombstones, apart from those of items that are still whole here.
    fn store_tombstones(&mut self) -> Result<()> {
        for (origin, Entry { line, row, .. }) in std::mem::take(&mut self.tombstones) {
            let source = self.store.find_revision(origin, None)?.map(Ref::Source);
            let record = self.record_origins.get(&origin).map(|id| Ref::Record(RecordId(*id)));
            match source.or(record).filter(|_| !self.cut.contains(&origin)) {
                Some(live) => self.clash(line, live, Why::ForgottenThere),
                None => self.done.tombstones += u64::from(self.plain(&row)?),
            }
        }
        Ok(())
    }

    /// Another store's log cannot join this one's chain, so one row stands for all that arrived.
    fn log(&self, context: &Context, added: &[RecordId]) -> Result<()> {
        if self.rows_added == 0 {
            return Ok(());
        }
        let refs: Vec<Ref> = added.iter().copied().map(Ref::Record).collect();
        let counts = [
            ("sources", self.done.sources.added as usize),
            ("records", added.len()),
            ("tombstones", self.done.tombstones as usize),
            ("clashes", self.done.clashes.len()),
        ];
        let entry = LogEntry::new(context.via, Operation::Import, None, &refs);
        self.store.log(&LogEntry { counts: &counts, ..entry }).map(drop)
    }
}
