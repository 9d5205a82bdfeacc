//! Merging sources, and the citations that point into them.

use super::{Fate, Merger};
use crate::model::error::{Error, Result};
use crate::model::{CUT_MARKER, ProjectId, RecordId, Ref, Scope, SourceId, SourceKind};
use crate::ops::restore::Why;
use crate::ops::restore::lines::Entry;
use crate::ops::restore::spans::lost;
use crate::store::transfer::Row;

impl Merger<'_> {
    pub(super) fn source(&mut self, entry: Entry) -> Result<Fate> {
        let Entry { line, row, unmasked } = &entry;
        self.spans.follow(&entry);
        self.cut.extend(self.tombstoned_there(row));
        let revisions = self.revisions(row)?;
        let says_the_same =
            |here: &&Row| here.agrees(row, &["text"]) || here.text("text") == unmasked.as_deref();
        if let Some(same) = revisions.iter().find(says_the_same) {
            return Ok(self.settle(row, Fate::Unchanged(same.id())));
        }
        let (newest, mut is_tombstoned) =
            (revisions.last(), self.store.has_tombstone(row.origin())?);
        // The other store may have read the message from another thread's copy.
        if let Some(alias) = row.hash("alias") {
            let here = self.store.sources_with_alias(alias)?;
            if let Some((same, _)) = here.iter().find(|(_, text)| row.text("text") == Some(text)) {
                return Ok(self.settle(row, Fate::Unchanged(same.0)));
            }
            is_tombstoned |= self.store.has_tombstone(alias)?;
        }
        let uncut = revisions.iter().find(|here| {
            here.number("edition") < row.number("edition") && !self.matched.contains(&here.id())
        });
        let fate = match (uncut, newest) {
            (Some(here), _) => {
                self.tombstones.remove(&row.origin());
                self.clash(*line, Ref::Source(SourceId(here.id())), Why::ForgottenThere);
                Fate::Clashed(Some(here.id()))
            }
            _ if is_tombstoned => {
                Fate::Forgotten(newest.map(Row::id).or(self.erased.get(&row.origin()).copied()))
            }
            (_, Some(here)) if self.is_from_transcript(row) => {
                self.clash(*line, Ref::Source(SourceId(here.id())), Why::Differs);
                Fate::Clashed(Some(here.id()))
            }
            _ => Fate::Added(self.add_source(row, newest)?),
        };
        Ok(self.settle(row, fate))
    }

    /// The item's revisions in its project here. They also show which project and session are the
    /// export's, where words have since been cut from those names.
    fn revisions(&mut self, row: &Row) -> Result<Vec<Row>> {
        let mut revisions = self.store.rows_like(row, &["origin"])?;
        for noun in ["project", "session"] {
            let Some(id) = row.link(noun) else { continue };
            if self.find((noun, id))?.is_none() {
                self.recognise((noun, id), revisions.iter().filter_map(|here| here.link(noun)))?;
            }
            if noun == "project" {
                let project = self.find((noun, id))?;
                revisions.retain(|here| here.link(noun) == project);
            }
        }
        Ok(revisions)
    }

    /// Takes the row of the export for the first of `candidates` that had words cut from its name.
    fn recognise(
        &mut self,
        foreign @ (noun, _): super::Foreign,
        candidates: impl IntoIterator<Item = u32>,
    ) -> Result<()> {
        let was_cut = |row: &Row| {
            let mut names = ["identity", "name", "path"].into_iter().filter_map(|n| row.text(n));
            names.any(|name| name.contains(CUT_MARKER))
        };
        for id in candidates {
            if self.store.rows_with(noun, "id", id)?.iter().any(was_cut) {
                self.fates.insert(foreign, Fate::Unchanged(id));
                break;
            }
        }
        Ok(())
    }

    /// Such a message never has a second revision.
    fn is_from_transcript(&self, row: &Row) -> bool {
        let session = self.on_demand.get(&("session", row.number("session")));
        session.is_some_and(|session| session.text("agent").is_some())
    }

    fn add_source(&mut self, row: &Row, earlier_revision: Option<&Row>) -> Result<u32> {
        let mut row =
            self.linked(row)?.ok_or_else(|| Error::internal("a source lost its project"))?;
        if let Some(earlier) = earlier_revision {
            // Words may have been cut from it here.
            row.adopt(earlier, &["name"]);
        }
        let session =
            row.link("session").filter(|_| row.text("kind") != Some(SourceKind::Action.name()));
        let turn = session.map(|session| self.store.next_turn(session)).transpose()?;
        row.set("turn", turn);
        self.add(row)
    }

    pub(super) fn copy(&mut self, row: &Row) -> Result<()> {
        let file = ("file", row.number("file"));
        match self.fate("source", row.number("source")) {
            Some(Fate::Added(_)) => {
                self.linked(row)?.map(|row| self.add(row)).transpose()?;
            }
            Some(fate) if self.find(file)?.is_none() => {
                let copies = self.store.rows_with("copy", "source", fate.here().unwrap_or(0))?;
                self.recognise(file, copies.iter().map(|copy| copy.number("file")))?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Stores those of the added records. Call after the import is logged.
    pub(super) fn citations<'e>(&mut self, entries: impl Iterator<Item = &'e Entry>) -> Result<()> {
        for entry in entries {
            let (record, source) = (entry.row.number("record"), entry.row.number("source"));
            let fate = self.fate("source", source);
            let mut row = match fate.and_then(Fate::same) {
                Some(here) => self.spans.fit(self.store, entry, SourceId(here))?,
                None => lost(entry.row.clone()),
            };
            let Some(Fate::Added(record)) = self.fate("record", record) else { continue };
            let here = match fate.and_then(Fate::here) {
                Some(here) => here,
                None => self.stand_in(source, RecordId(record))?,
            };
            row.set("record", Some(record));
            row.set("source", Some(here));
            self.add(row)?;
        }
        Ok(())
    }

    /// A ref that reads as forgotten, for a cited source that this store never held.
    fn stand_in(&mut self, source: u32, citing: RecordId) -> Result<u32> {
        let id = self.store.spend_source_id()?;
        let project = self.store.record(Scope::All, citing)?.map_or(ProjectId(0), |r| r.project_id);
        self.store.mark_forgotten(Ref::Source(id), project, None, self.log)?;
        self.fates.insert(("source", source), Fate::Forgotten(Some(id.0)));
        Ok(id.0)
    }
}
