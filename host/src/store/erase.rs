//! Writing a confirmed plan. This is the only code that removes a source or a record.

use super::log::OF_PROJECT;
use super::{Index, Store};
use crate::model::error::{Error, Result};
use crate::model::plan::Plan;
use crate::model::*;
use crate::os::fail_point;

impl Store {
    /// Call under the write lock, and [`Self::clear`] after the commit.
    pub fn erase(&self, plan: &Plan, log: u32) -> Result<()> {
        for id in &plan.lost {
            // A retracted one keeps its span, since what a cut leaves of its words stays retracted.
            let sql = "UPDATE citations SET lost = 1, start = start * retracted, end = end * retracted WHERE id = ?1";
            self.run(sql, [id])?;
        }
        // Any other write between two rows would make the index flush a segment for each.
        self.removing(Index::Records, plan.records.len(), || {
            plan.records.iter().try_for_each(|id| self.unindex_record(*id))?;
            plan.records.iter().try_for_each(|id| self.erase_record(*id, log))
        })?;
        fail_point::reach("forget-records-erased");
        let cuts: Vec<&[Cut]> = plan.cuts.chunk_by(|a, b| a.source == b.source).collect();
        let cut = || cuts.iter().map(|cuts| cuts[0].source);
        let changed = || plan.sources.iter().copied().chain(cut());
        self.removing(Index::Sources, plan.sources.len() + cuts.len(), || {
            changed().try_for_each(|id| self.unindex_source(id))?;
            plan.sources.iter().try_for_each(|id| self.erase_source(*id, log))?;
            cuts.iter().try_for_each(|cuts| self.cut_source(cuts))?;
            cut().try_for_each(|id| self.index_source(id))
        })?;
        self.drop_vectors(changed())?;
        fail_point::reach("forget-sources-erased");
        for effect in &plan.effects {
            self.apply(effect, false, Cause::Forget, log)?;
        }
        self.note_erasure(ReaderVersion::CURRENT, Time::now())?;
        self.mark_clearing_unfinished()
    }

    /// Removes the project's name, paths and labels, unless something has arrived in it meanwhile.
    /// Part of the erasure that `log` reports. Tombstones stay, and so do the times of its private
    /// windows, so that what was said in those stays out.
    pub fn erase_project(&self, id: ProjectId, log: u32) -> Result<()> {
        let scope = Scope::Only(id);
        if self.count_sources(scope)?
            + self.count_actions(scope)?
            + self.count_records(scope, None)?
            > 0
        {
            return Ok(());
        }
        self.run(
            "DELETE FROM checkouts WHERE folder IN (SELECT id FROM folders WHERE project = ?1)",
            [id],
        )?;
        for table in [
            "folders",
            "project_names",
            "sessions",
            "cursors",
            "checkpoints",
            "replays",
            "resume_notes",
        ] {
            self.run(&format!("DELETE FROM {table} WHERE project = ?1"), [id])?;
        }
        self.run("UPDATE windows SET project = NULL, prompted = 0 WHERE project = ?1", [id])?;
        self.run(
            &format!("DELETE FROM log_texts WHERE id IN (SELECT id FROM log WHERE {OF_PROJECT} AND id < ?2)"),
            (id, log),
        )?;
        self.run("DELETE FROM merged_projects WHERE project = ?1", [id])?;
        self.run("DELETE FROM projects WHERE id = ?1", [id]).map(drop)
    }

    fn erase_record(&self, id: RecordId, log: u32) -> Result<()> {
        self.tombstone_record(id)?;
        for table in ["options", "labels", "citations", "changes", "checkpoint_versions"] {
            self.run(&format!("DELETE FROM {table} WHERE record = ?1"), [id])?;
        }
        let project = self.value("SELECT project FROM records WHERE id = ?1", [id])?;
        self.run("DELETE FROM records WHERE id = ?1", [id])?;
        self.mark_forgotten(Ref::Record(id), project.ok_or_else(|| missing(id))?, None, log)
    }

    fn erase_source(&self, id: SourceId, log: u32) -> Result<()> {
        let (project, origin, _) = self.tombstone_source(id)?;
        let (alias, session) = (self.alias(id)?, self.session_of(id)?);
        self.run("DELETE FROM sources WHERE id = ?1", [id])?;
        let emptied = "UPDATE sessions SET branch = NULL
                       WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM sources WHERE session = ?1)";
        self.run(emptied, [session])?;
        self.run("UPDATE citations SET start = 0, end = 0 WHERE source = ?1", [id])?;
        let files: Vec<u32> = self.values("SELECT file FROM copies WHERE source = ?1", [id])?;
        self.run("DELETE FROM copies WHERE source = ?1", [id])?;
        for file in files {
            // The cursor has the path too. Without one the hook reads from the start, and adds nothing.
            let cursor = "DELETE FROM cursors WHERE path = (SELECT path FROM files WHERE id = ?1)
                            AND NOT EXISTS (SELECT 1 FROM copies WHERE file = ?1)";
            self.run(cursor, [file])?;
            let unused = "DELETE FROM files WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM copies WHERE file = ?1)";
            self.run(unused, [file])?;
        }
        self.mark_forgotten(Ref::Source(id), project, Some(origin), log)?;
        self.run("UPDATE forgotten SET alias = ?2 WHERE ref = ?1", (Ref::Source(id), alias))
            .map(drop)
    }

    /// `cuts` are all in one source, sorted and apart.
    fn cut_source(&self, cuts: &[Cut]) -> Result<()> {
        let Some(id) = cuts.first().map(|cut| cut.source) else { return Ok(()) };
        let (_, _, whole) = self.tombstone_source(id)?;
        cuts.iter().try_for_each(|cut| {
            whole.get(cut.span.range()).map(drop).ok_or_else(|| missing(cut))
        })?;
        let text = with_cuts(&whole, cuts.iter().map(|cut| cut.span.range()));
        for cut in cuts.iter().rev() {
            let shift = CUT_MARKER.len() as i64 - cut.span.range().len() as i64;
            self.run(
                "UPDATE citations SET
                     start = CASE WHEN start >= ?3 THEN start + ?4 ELSE min(start, ?2) END,
                     end = CASE WHEN end > ?2 THEN max(end, ?3) + ?4 ELSE end END
                 WHERE source = ?1",
                (id, cut.span.start, cut.span.end, shift),
            )?;
        }
        self.run("UPDATE sources SET text = ?2, edition = edition + 1 WHERE id = ?1", (id, &text))?;
        // A memory's version says what its note says.
        if let Some(record) = self.version_noted_in(id)? {
            self.unindex_record(record)?;
            self.tombstone_record(record)?;
            self.run("UPDATE records SET text = ?2 WHERE id = ?1", (record, &text))?;
            self.index_record(record)?;
        }
        Ok(())
    }

    /// Keeps an older copy of the record from being restored.
    pub(super) fn tombstone_record(&self, id: RecordId) -> Result<()> {
        self.value("SELECT origin FROM records WHERE id = ?1", [id])?
            .map_or(Ok(()), |origin| self.add_tombstone(origin))
    }

    /// Keeps a source's item from being stored again.
    fn tombstone_source(&self, id: SourceId) -> Result<(ProjectId, Origin, String)> {
        let sql = "SELECT project, origin, text FROM sources WHERE id = ?1";
        let found =
            self.row(sql, [id], |row| Ok((row.get(0)?, row.get(1)?, row.get::<_, String>(2)?)))?;
        let (project, origin, text) = found.ok_or_else(|| missing(id))?;
        self.alias(id)?.into_iter().chain([origin]).try_for_each(|key| self.add_tombstone(key))?;
        self.note_erased_source(id)?;
        Ok((project, origin, text))
    }
}

fn missing(what: impl std::fmt::Display) -> Error {
    Error::internal(format!("the plan names {what}, which the store does not hold"))
}
