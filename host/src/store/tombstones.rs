//! What is kept of forgotten things: that they were forgotten, and when.

use super::Store;
use crate::model::error::Result;
use crate::model::{Origin, ProjectId, ReaderVersion, Ref, Scope, Time};

impl Store {
    pub fn has_tombstone(&self, origin: Origin) -> Result<bool> {
        Ok(self.value::<bool>("SELECT 1 FROM tombstones WHERE origin = ?1", [origin])?.is_some())
    }

    pub fn add_tombstone(&self, origin: Origin) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO tombstones (origin, reader) VALUES (?1, ?2)";
        self.run(sql, (origin, ReaderVersion::CURRENT.0)).map(drop)
    }

    /// When it was forgotten, if it was.
    pub fn forgotten(&self, scope: Scope, what: Ref) -> Result<Option<Time>> {
        self.value(
            "SELECT at FROM forgotten WHERE ref = ?1 AND (?2 IS NULL OR project = ?2)",
            (what, scope),
        )
    }

    pub fn mark_forgotten(
        &self,
        what: Ref,
        project: ProjectId,
        origin: Option<Origin>,
        log: u32,
    ) -> Result<()> {
        self.run(
            "REPLACE INTO forgotten (ref, project, at, log, origin)
             VALUES (?1, ?2, (SELECT at FROM log WHERE id = ?3), ?3, ?4)",
            (what, project, log, origin),
        )
        .map(drop)
    }

    /// How many sources and records were erased whole.
    pub fn count_forgotten(&self, scope: Scope) -> Result<u64> {
        let sql = "SELECT count(*) FROM forgotten WHERE (?1 IS NULL OR project = ?1) AND NOT instr(ref, ':')";
        self.count(sql, [scope])
    }
}
