//! One message in several threads: its alias, its session's parent, and its being rolled back.

use super::Store;
use crate::model::error::Result;
use crate::model::{Author, Origin, Rollback, Scope, SourceId, Time};

impl Store {
    /// The sources that a tombstone with this key would be for.
    pub fn sources_known_as(&self, key: Origin) -> Result<Vec<SourceId>> {
        self.values("SELECT id FROM sources WHERE origin = ?1 UNION SELECT id FROM sources WHERE alias = ?1", [key])
    }

    /// Also of a source that was forgotten.
    pub fn alias(&self, id: SourceId) -> Result<Option<Origin>> {
        let sql = "SELECT alias FROM sources WHERE id = ?1
                   UNION ALL SELECT alias FROM forgotten WHERE ref = 's' || ?1";
        self.value(sql, [id])
    }

    /// Each with its text.
    pub fn sources_with_alias(&self, alias: Origin) -> Result<Vec<(SourceId, String)>> {
        let sql = "SELECT id, text FROM sources WHERE alias = ?1";
        self.rows(sql, [alias], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// Whether the message that has or had this origin is known to be another than `alias`.
    pub fn has_other_alias(&self, origin: Origin, alias: Option<Origin>) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM sources WHERE origin = ?1 AND alias != ?2)
                       OR EXISTS (SELECT 1 FROM forgotten WHERE origin = ?1 AND alias != ?2)";
        Ok(self.count(sql, (origin, alias))? > 0)
    }

    /// A source with these words that format 1 stored in the session, and so has no alias yet.
    pub fn unaliased(&self, session: &str, author: Author, text: &str) -> Result<Option<SourceId>> {
        self.value(
            "SELECT id FROM sources WHERE session IN (SELECT id FROM sessions WHERE name = ?1)
               AND author = ?2 AND text = ?3 AND alias IS NULL ORDER BY turn",
            (session, author, text),
        )
    }

    /// Fills in what format 1 did not store.
    pub fn identify(
        &self,
        id: SourceId,
        alias: Option<Origin>,
        position: Option<u32>,
    ) -> Result<()> {
        self.run(
            "UPDATE sources SET alias = coalesce(alias, ?2), position = coalesce(position, ?3)
             WHERE id = ?1 AND (alias IS NULL AND ?2 NOT NULL OR position IS NULL AND ?3 NOT NULL)",
            (id, alias, position),
        )
        .map(drop)
    }

    /// Moves a source that was stored from a copy to the session and the time of its original.
    pub fn move_to_session(
        &self,
        id: SourceId,
        session: u32,
        at: Option<Time>,
        position: Option<u32>,
    ) -> Result<()> {
        self.run(
            "UPDATE sources SET session = ?2, at = ?3, position = ?4,
                 turn = (SELECT coalesce(max(turn), 0) + 1 FROM sources WHERE session = ?2)
             WHERE id = ?1 AND session != ?2 AND project = (SELECT project FROM sessions WHERE id = ?2)",
            (id, session, at, position),
        )
        .map(drop)
    }

    /// The other sources that are the same message. Only format 1 stored a copy apart.
    pub fn duplicates(&self, scope: Scope, id: SourceId) -> Result<Vec<SourceId>> {
        self.values(
            "SELECT b.id FROM sources a JOIN sources b ON b.alias = a.alias AND b.text = a.text
             WHERE a.id = ?1 AND b.id != ?1 AND (?2 IS NULL OR b.project = ?2)",
            (id, scope),
        )
    }

    pub fn set_parent(&self, session: u32, parent: &str) -> Result<()> {
        let sql = "UPDATE sessions SET parent = ?2 WHERE id = ?1 AND parent IS NULL";
        self.run(sql, (session, Origin::session(parent))).map(drop)
    }

    pub fn subagents(&self, parent: &str) -> Result<Vec<String>> {
        self.values("SELECT name FROM sessions WHERE parent = ?1", [Origin::session(parent)])
    }

    /// The agent's sessions that have not been read since format 1, each with its files.
    /// A first message tells, and the joins' order keeps SQLite from reading every source.
    pub fn unread_sessions(&self, agent: &str) -> Result<Vec<(String, String)>> {
        self.rows(
            "SELECT DISTINCT n.name, f.path FROM sessions n CROSS JOIN sources s ON s.session = n.id
                 CROSS JOIN copies c ON c.source = s.id JOIN files f ON f.id = c.file
             WHERE n.agent = ?1 AND n.parent IS NULL AND (
                 SELECT position IS NULL FROM sources WHERE session = n.id AND turn > 0 ORDER BY turn LIMIT 1
             )",
            [agent],
            |row| Ok((row.get(0)?, row.get(1)?)),
        )
    }

    /// Returns the sources that were not marked before.
    pub fn roll_back(
        &self,
        Rollback { session, positions, before }: &Rollback,
    ) -> Result<Vec<SourceId>> {
        self.values(
            "UPDATE sources SET rolled_back = 1
             WHERE session IN (SELECT id FROM sessions WHERE name = ?1) AND NOT rolled_back
               AND position >= ?2 AND position < ?3 AND (?4 IS NULL OR at < ?4) RETURNING id",
            (session, positions.start, positions.end, before),
        )
    }
}
