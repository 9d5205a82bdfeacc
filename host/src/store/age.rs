//! Finding the sources that are old enough to go.

use super::Store;
use crate::model::error::Result;
use crate::model::{Scope, SourceId, Time};

impl Store {
    /// The sources from before `time` that may go, and how many others from then are spared.
    ///
    /// Erasing a source takes its other revisions, and a note its whole memory, so one that must
    /// stay keeps all of those.
    pub fn older_than(&self, scope: Scope, time: Time) -> Result<(Vec<SourceId>, usize)> {
        let sql = "
            WITH cited AS MATERIALIZED (
                SELECT c.source FROM records r JOIN citations c ON c.record = r.id
                WHERE NOT c.lost AND (r.pinned OR (r.state = 'active' AND NOT (r.retired AND r.note IS NOT NULL)))
            ), kept AS NOT MATERIALIZED (
                SELECT id, origin FROM sources WHERE coalesce(at, stored_at) >= ?2 OR +id IN cited
            )
            SELECT id, EXISTS (SELECT 1 FROM kept WHERE origin = old.origin)
                    OR id IN (SELECT note FROM records WHERE memory IN (
                        SELECT memory FROM records r CROSS JOIN kept ON kept.id = r.note))
            FROM sources old WHERE (?1 IS NULL OR project = ?1) AND coalesce(at, stored_at) < ?2 ORDER BY id";
        let old = self.rows(sql, (scope, time), |row| Ok((row.get(0)?, row.get::<_, bool>(1)?)))?;
        let due: Vec<SourceId> =
            old.iter().filter(|(_, is_spared)| !is_spared).map(|(id, _)| *id).collect();
        let spared = old.len() - due.len();
        Ok((due, spared))
    }
}
