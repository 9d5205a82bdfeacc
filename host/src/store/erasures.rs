//! When and in which sessions something was erased, under each version of the transcript reader.

use super::{LogRow, Store};
use crate::model::error::Result;
use crate::model::{Operation, Origin, ReaderVersion, Scope, SourceId, Time};

/// Whether a row of the log reports a forget, or a merge that brought another store's tombstones.
pub fn may_erase(operation: Operation, tombstones: u64) -> bool {
    operation == Operation::Forget || operation == Operation::Import && tombstones > 0
}

impl Store {
    pub fn note_erasure(&self, reader: ReaderVersion, at: Time) -> Result<()> {
        self.run("DELETE FROM erasure_times WHERE reader = ?1 AND at < ?2", (reader.0, at))?;
        let sql = "INSERT OR IGNORE INTO erasure_times (reader, at) VALUES (?1, ?2)";
        self.run(sql, (reader.0, at)).map(drop)
    }

    pub fn note_erased_session(&self, reader: ReaderVersion, session: &str) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO erased_sessions (origin, reader) VALUES (?1, ?2)";
        self.run(sql, (Origin::session(session), reader.0)).map(drop)
    }

    /// Call while the source is still there.
    pub(super) fn note_erased_source(&self, id: SourceId) -> Result<()> {
        // The first reader stored no position, and any later reading of the message fills it in.
        let sql = "SELECT n.name, n.agent IS NOT NULL AND s.position IS NULL
                   FROM sources s JOIN sessions n ON n.id = s.session WHERE s.id = ?1";
        let found =
            self.row(sql, [id], |row| Ok((row.get::<_, String>(0)?, row.get::<_, bool>(1)?)))?;
        let Some((session, is_unread_since)) = found else { return Ok(()) };
        if !is_unread_since {
            return self.note_erased_session(ReaderVersion::CURRENT, &session);
        }
        self.note_erasure(ReaderVersion::FIRST, Time::now())?;
        self.note_erased_session(ReaderVersion::FIRST, &session)
    }

    /// The last erasure under a reader older than this one.
    pub fn last_erasure_before(&self, reader: ReaderVersion) -> Result<Option<Time>> {
        self.value("SELECT max(at) FROM erasure_times WHERE reader < ?1", [reader.0])
    }

    pub fn was_erased_before(&self, reader: ReaderVersion, session: &str) -> Result<bool> {
        let sql = "SELECT count(*) FROM erased_sessions WHERE origin = ?1 AND reader < ?2";
        Ok(self.count(sql, (Origin::session(session), reader.0))? > 0)
    }

    /// The reader under which the item was erased or cut, if it was.
    pub fn erased_under(&self, origin: Origin) -> Result<Option<ReaderVersion>> {
        let sql = "SELECT coalesce(reader, 1) FROM tombstones WHERE origin = ?1";
        Ok(self.value(sql, [origin])?.map(ReaderVersion))
    }

    /// Format 1 noted no session of an erasure, but a cut or a missing turn shows one. Where only the
    /// last turns went, the importer finds their tombstones.
    pub(super) fn infer_first_erasures(&self) -> Result<()> {
        let erases = |row: &&LogRow| {
            may_erase(row.operation, row.counts.get("tombstones").copied().unwrap_or(0))
        };
        let log = self.log_rows(Scope::All, u32::MAX)?;
        let Some(last) = log.iter().filter(erases).map(|row| row.at).max() else { return Ok(()) };
        self.note_erasure(ReaderVersion::FIRST, last)?;
        let sql =
            "SELECT n.name FROM sessions n LEFT JOIN sources s ON s.session = n.id GROUP BY n.id
                   HAVING count(s.id) IS NOT max(s.turn) OR max(s.edition) > 0";
        let sessions: Vec<String> = self.values(sql, [])?;
        sessions.iter().try_for_each(|name| self.note_erased_session(ReaderVersion::FIRST, name))
    }
}
