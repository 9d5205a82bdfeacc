//! Merging records and the versions of memories.

use std::collections::{HashMap, HashSet};

use super::{Fate, Merger};
use crate::model::error::{Error, Result};
use crate::model::{ProjectId, RecordId, Ref};
use crate::ops::restore::Why;
use crate::ops::restore::lines::Entry;
use crate::store::transfer::Row;

/// The rows that belong to a record, and the columns in which they and it say something.
const PARTS: [&str; 2] = ["option", "label"];
const WORDS: &[&str] = &["key", "text", "why"];

/// What the export has besides a record's own row, by its numbers.
#[derive(Default)]
struct Chains<'e> {
    parts: HashMap<(&'static str, u32), Vec<&'e Row>>,
    /// The record here that a successor of each one supersedes. One that was kept out passes on
    /// what it replaced, as an erased one does.
    places: HashMap<u32, Option<u32>>,
    /// The record here whose place each one holds in the export.
    held: HashMap<u32, u32>,
    /// The memories of which no further version may be added, and what becomes of those.
    closed: HashMap<u32, Fate>,
    /// The export's own numbered keys, which a renumbered memory must leave free.
    numbered: HashSet<&'e str>,
}

impl Chains<'_> {
    fn parts(&self, noun: &'static str, record: &Row) -> &[&Row] {
        self.parts.get(&(noun, record.id())).map_or(&[], Vec::as_slice)
    }
}

/// A memory's key of the form `m12`. Every store gives those out, so it says nothing across two.
fn numbered_key(record: &Row) -> Option<&str> {
    let key = record.link("memory").and(record.text("key"))?;
    let digits = key.strip_prefix('m').filter(|digits| !digits.is_empty())?;
    digits.bytes().all(|byte| byte.is_ascii_digit()).then_some(key)
}

impl Merger<'_> {
    /// Returns the records that were added, which are neither indexed nor judged yet.
    pub(super) fn records(&mut self, waiting: &[Entry]) -> Result<Vec<RecordId>> {
        let mut chains = Chains::default();
        for Entry { row, .. } in waiting {
            if let Some(record) = row.link("record") {
                chains.parts.entry((row.table.noun, record)).or_default().push(row);
            }
        }
        let records = || waiting.iter().filter(|entry| entry.row.table.noun == "record");
        chains.numbered.extend(records().filter_map(|entry| numbered_key(&entry.row)));
        let erased = self.erased_memories(records())?;
        chains.closed.extend(erased.into_iter().map(|memory| (memory, Fate::Forgotten(None))));
        let mut added = Vec::new();
        for entry @ Entry { row, .. } in records() {
            self.cut.extend(self.tombstoned_there(row));
            let predecessor = row.link("supersedes").and_then(|id| *chains.places.get(&id)?);
            let fate = match self.record_origins.get(&row.origin()) {
                Some(&here) => self.compare(entry, here, &chains)?,
                None => self.admit(entry, predecessor, &chains)?,
            };
            self.settle(row, fate);
            self.settle_note(row, fate)?;
            let holds = chains.held.get(&row.id()).copied();
            if let Fate::Added(id) = fate {
                added.push(RecordId(id));
                holds.map(|at| self.store.offer_place(RecordId(at), RecordId(id))).transpose()?;
            }
            chains.places.insert(row.id(), fate.here().or(predecessor));
            chains.held.extend(row.link("holder").zip(fate.here().or(holds)));
            let closing = match fate {
                Fate::Forgotten(_) => Some(Fate::Forgotten(None)),
                Fate::Clashed(_) => Some(Fate::Clashed(None)),
                _ => None,
            };
            if let Some((memory, closing)) = row.link("memory").zip(closing) {
                chains.closed.entry(memory).or_insert(closing);
            }
        }
        Ok(added)
    }

    /// The memories of which this store erased any version, whether or not it knew the others.
    fn erased_memories<'e>(
        &self,
        records: impl Iterator<Item = &'e Entry>,
    ) -> Result<HashSet<u32>> {
        let mut erased = HashSet::new();
        for Entry { row, .. } in records {
            let Some((memory, note)) = row.link("memory").zip(row.link("note")) else { continue };
            let note = self.notes.get(&note).map_or(row.origin(), |note| note.row.origin());
            let is_tombstoned =
                self.store.has_tombstone(row.origin())? || self.store.has_tombstone(note)?;
            if is_tombstoned && !self.record_origins.contains_key(&row.origin()) {
                erased.insert(memory);
            }
        }
        Ok(erased)
    }

    /// A note stays out with its version.
    fn settle_note(&mut self, version: &Row, fate: Fate) -> Result<()> {
        let Some(note) = version.link("note").and_then(|id| self.notes.remove(&id)) else {
            return Ok(());
        };
        match fate {
            Fate::Unchanged(_) => drop(self.source(note)?),
            _ => {
                let here = self.store.find_revision(note.row.origin(), None)?.map(|id| id.0);
                let here = here.or(self.erased.get(&note.row.origin()).copied());
                let is_forgotten = matches!(fate, Fate::Forgotten(_));
                if !is_forgotten && here.is_some() {
                    self.tombstones.remove(&note.row.origin());
                }
                let fate = if is_forgotten { Fate::Forgotten(here) } else { Fate::Clashed(here) };
                self.settle(&note.row, fate);
            }
        }
        Ok(())
    }

    fn stored_record(&self, id: u32) -> Result<Row> {
        let found = self.store.rows_with("record", "id", id)?.pop();
        found.ok_or_else(|| Error::internal("a record went missing during an import"))
    }

    /// The store has this record, and keeps it as it is.
    fn compare(&mut self, entry: &Entry, id: u32, chains: &Chains<'_>) -> Result<Fate> {
        let (Entry { line, row, unmasked }, here) = (entry, self.stored_record(id)?);
        let (with, origin) = (Ref::Record(RecordId(id)), row.origin());
        let mut same = (here.agrees(row, &["key"])
            || numbered_key(&here).and(numbered_key(row)).is_some())
            && here.agrees(row, &["why"])
            && (here.agrees(row, &["text"]) || here.text("text") == unmasked.as_deref());
        for noun in PARTS {
            let (ours, theirs) =
                (self.store.rows_with(noun, "record", id)?, chains.parts(noun, row));
            same &= ours.len() == theirs.len()
                && ours.iter().zip(theirs).all(|(ours, theirs)| ours.agrees(theirs, WORDS));
        }
        if !same && self.store.has_tombstone(origin)? {
            return Ok(Fate::Forgotten(Some(id)));
        }
        if !same {
            let was_cut = self.tombstones.remove(&origin).is_some();
            self.clash(*line, with, if was_cut { Why::ForgottenThere } else { Why::Differs });
            return Ok(Fate::Clashed(Some(id)));
        }
        let (ours, theirs) = (self.store.citations(RecordId(id))?, chains.parts("citation", row));
        let is_amended_there = theirs.len() > ours.len()
            || (row.flag("withdrawn") && !here.flag("withdrawn"))
            || theirs.iter().zip(&ours).any(|(t, ours)| t.flag("retracted") && !ours.retracted);
        // All versions share the flag, so the first speaks for them.
        let is_first = row.link("memory").is_none_or(|first| first == row.id());
        if is_amended_there || (is_first && !here.agrees(row, &["retired"])) {
            self.clash(*line, with, Why::Differs);
        }
        Ok(Fate::Unchanged(id))
    }

    /// The store does not have this record.
    fn admit(
        &mut self,
        entry: &Entry,
        predecessor: Option<u32>,
        chains: &Chains<'_>,
    ) -> Result<Fate> {
        let mut row = entry.row.clone();
        if let Some(fate) = row.link("memory").and_then(|memory| chains.closed.get(&memory)) {
            return Ok(*fate);
        }
        if self.store.has_tombstone(row.origin())? {
            return Ok(Fate::Forgotten(None));
        }
        let before = predecessor.map(|id| self.stored_record(id)).transpose()?;
        let project = ("project", row.number("project"));
        let found = self.find(project)?;
        let earlier_version = before.as_ref().filter(|_| row.link("memory").is_some());
        if let (Some(project), Some(key)) = (found.map(ProjectId), numbered_key(&entry.row))
            && earlier_version.is_none()
            && self.store.keyed(project, key)?.is_some()
        {
            row.set_text(
                "key",
                self.store.numbered_key(project, |key| chains.numbered.contains(key))?,
            );
        }
        let obstacle = match (&before, earlier_version) {
            // A chain stays within one project.
            (Some(before), _) if before.link("project") != found => {
                Some((RecordId(before.id()), Why::Differs))
            }
            (_, Some(before)) => {
                let newest = self.store.versions_of(RecordId(before.number("memory")))?.pop();
                newest.filter(|id| id.0 != before.id()).map(|id| (id, Why::Diverged))
            }
            _ => match found.zip(row.text("key")) {
                Some((project, key)) => {
                    self.store.keyed(ProjectId(project), key)?.map(|id| (id, Why::KeyTaken))
                }
                None => None,
            },
        };
        if let Some((with, why)) = obstacle {
            self.clash(entry.line, Ref::Record(with), why);
            return Ok(Fate::Clashed(None));
        }
        if let Some(note) = row.link("note").and_then(|id| self.notes.remove(&id)) {
            let Fate::Added(note) = self.source(note)? else { return Ok(Fate::Clashed(None)) };
            row.set("note", Some(note));
        }
        row.set("project", self.demand(project)?);
        row.set("supersedes", predecessor);
        row.set("holder", None);
        let begins_memory = row.link("memory") == Some(row.id());
        if let Some(before) = earlier_version {
            row.adopt(before, &["memory", "key", "retired"]);
        }
        let id = self.add(row)?;
        begins_memory.then(|| self.store.begin_memory(RecordId(id))).transpose()?;
        Ok(Fate::Added(id))
    }
}
