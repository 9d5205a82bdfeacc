//! What the store can tell of where its items were shown. A read leaves no trace, so this is worked
//! out from what capturing and forgetting keep anyway.

use super::Store;
use crate::model::error::Result;
use crate::model::{Origin, ProjectId, Ref, Time};

impl Store {
    /// The item's project, and when it was stored.
    pub fn stored_since(&self, what: Ref) -> Result<Option<(ProjectId, Time)>> {
        let source = "SELECT project, stored_at FROM sources WHERE id = ?1";
        let (sql, id) = match what {
            Ref::Source(id) => (source, id.0),
            Ref::Cut(cut) => (source, cut.source.0),
            Ref::Record(id) => ("SELECT project, at FROM records WHERE id = ?1", id.0),
        };
        self.row(sql, [id], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// The project's transcripts, followed or imported, that were in use since then. Latest first.
    pub fn transcripts_since(&self, project: ProjectId, since: Time) -> Result<Vec<String>> {
        let sql = "SELECT path FROM (
                       SELECT path, seen_at AS at FROM cursors WHERE project = ?1 AND seen_at >= ?2
                       UNION ALL
                       SELECT path, at FROM sources
                           JOIN copies ON source = sources.id JOIN files ON files.id = file
                       WHERE project = ?1 AND at >= ?2
                           AND session IN (SELECT id FROM sessions WHERE agent IS NOT NULL)
                   ) GROUP BY path ORDER BY max(at) DESC, path";
        self.values(sql, (project, since))
    }

    /// All that went in one erasure with this ref, such as a memory's note and its other versions.
    pub fn forgotten_with(&self, what: Ref) -> Result<Vec<Ref>> {
        let sql =
            "SELECT ref FROM forgotten WHERE log = (SELECT log FROM forgotten WHERE ref = ?1)";
        Ok(parsed(self.values(sql, [what])?))
    }

    /// What was forgotten in the project, or in one that is itself forgotten and so has no name.
    pub fn forgotten_in(&self, project: Option<ProjectId>) -> Result<Vec<Ref>> {
        let sql = "SELECT ref FROM forgotten
                   WHERE project = ?1 OR project NOT IN (SELECT id FROM projects)";
        Ok(parsed(self.values(sql, [project])?))
    }

    pub fn forgotten_origins(&self) -> Result<Vec<(Origin, Ref)>> {
        let sql = "SELECT origin, ref FROM forgotten WHERE origin IS NOT NULL";
        let rows = self.rows(sql, [], |row| Ok((row.get(0)?, row.get::<_, String>(1)?)))?;
        Ok(rows
            .into_iter()
            .filter_map(|(origin, what)| Some((origin, Ref::parse(&what)?)))
            .collect())
    }
}

fn parsed(refs: Vec<String>) -> Vec<Ref> {
    refs.iter().filter_map(|what| Ref::parse(what)).collect()
}
