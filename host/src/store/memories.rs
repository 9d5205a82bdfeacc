//! Memories: records that share a key, each citing a note of its own. And what makes a repeated
//! write harmless.

use sha2::{Digest, Sha256};

use super::Store;
use crate::model::error::Result;
use crate::model::{Operation, ProjectId, RecordId, RecordKind, SourceId};

/// What a write with an idempotency key did. Its arguments are not kept, nor any hash of them.
#[derive(Clone, Copy)]
pub struct Replay {
    pub operation: Operation,
    /// The id of the record or the checkpoint.
    pub subject: u32,
    /// Its row in the audit log.
    pub log: u32,
}

fn digest(key: &str) -> [u8; 32] {
    Sha256::digest(key).into()
}

impl Store {
    /// Makes a record that was just added a version of the memory that `first` began.
    pub fn make_version(
        &self,
        id: RecordId,
        first: RecordId,
        note: SourceId,
        pinned: bool,
        is_json: bool,
    ) -> Result<()> {
        let sql =
            "UPDATE records SET memory = ?2, note = ?3, pinned = ?4, is_json = ?5 WHERE id = ?1";
        self.run(sql, (id, first, note, pinned, is_json)).map(drop)
    }

    /// Sets the flag on a record, and on all versions if it is one.
    pub fn set_retired(&self, id: RecordId, retired: bool) -> Result<()> {
        let sql = "UPDATE records SET retired = ?2
                   WHERE id = ?1 OR memory = (SELECT memory FROM records WHERE id = ?1)";
        self.run(sql, (id, retired)).map(drop)
    }

    pub fn pin(&self, id: RecordId) -> Result<()> {
        self.run("UPDATE records SET pinned = 1 WHERE id = ?1", [id]).map(drop)
    }

    /// Oldest first.
    pub fn versions_of(&self, first: RecordId) -> Result<Vec<RecordId>> {
        self.values("SELECT id FROM records WHERE memory = ?1 ORDER BY id", [first])
    }

    /// The newest version of each of the project's memories that is not retired.
    pub fn current_versions(&self, project: ProjectId) -> Result<Vec<RecordId>> {
        let sql =
            "SELECT max(id) FROM records WHERE memory IS NOT NULL AND project = ?1 AND NOT retired
                   GROUP BY memory ORDER BY 1";
        self.values(sql, [project])
    }

    pub fn memory_saying(
        &self,
        project: ProjectId,
        kind: RecordKind,
        text: &str,
        is_json: bool,
    ) -> Result<Option<RecordId>> {
        let sql = "SELECT id FROM records WHERE memory IS NOT NULL AND project = ?1 AND text = ?2
                     AND kind = ?3 AND is_json = ?4 AND state = 'active' AND NOT retired";
        self.value(sql, (project, text, kind, is_json))
    }

    /// The next key of the form `m12` that is free in the project and not `reserved`.
    pub fn numbered_key(
        &self,
        project: ProjectId,
        reserved: impl Fn(&str) -> bool,
    ) -> Result<String> {
        let mut number = self.next_record_id()?;
        loop {
            let key = format!("m{number}");
            if !reserved(&key) && self.keyed(project, &key)?.is_none() {
                return Ok(key);
            }
            number += 1;
        }
    }

    /// The version of a memory whose note this source is.
    pub fn version_noted_in(&self, source: SourceId) -> Result<Option<RecordId>> {
        self.value("SELECT id FROM records WHERE note = ?1", [source])
    }

    pub fn next_record_id(&self) -> Result<u64> {
        Ok(self.count("SELECT seq FROM sqlite_sequence WHERE name = 'records'", [])? + 1)
    }

    pub fn replay(&self, project: ProjectId, key: &str) -> Result<Option<Replay>> {
        let sql = "SELECT operation, subject, log FROM replays WHERE project = ?1 AND digest = ?2";
        self.row(sql, (project, digest(key)), |row| {
            Ok(Replay { operation: row.get(0)?, subject: row.get(1)?, log: row.get(2)? })
        })
    }

    pub fn add_replay(
        &self,
        project: ProjectId,
        key: &str,
        Replay { operation, subject, log }: Replay,
    ) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO replays (project, digest, operation, subject, log) VALUES (?1, ?2, ?3, ?4, ?5)";
        self.run(sql, (project, digest(key), operation, subject, log)).map(drop)
    }
}
