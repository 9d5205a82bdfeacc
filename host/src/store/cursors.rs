//! The transcripts that the hook follows.

use rusqlite::Row;

use super::Store;
use crate::model::error::Result;
use crate::model::{ProjectId, Scope, Time};

pub struct Followed {
    pub path: String,
    pub inode: u64,
    /// The file's length when it was last read.
    pub length: u64,
    /// Where reading stopped, as the reader wrote it down.
    pub position: String,
}

fn followed(row: &Row<'_>) -> rusqlite::Result<Followed> {
    let (inode, length): (i64, i64) = (row.get(1)?, row.get(2)?);
    Ok(Followed {
        path: row.get(0)?,
        inode: inode.cast_unsigned(),
        length: length.cast_unsigned(),
        position: row.get(3)?,
    })
}

impl Store {
    pub fn followed(&self, path: &str) -> Result<Option<Followed>> {
        self.row(
            "SELECT path, inode, length, position FROM cursors WHERE path = ?1",
            [path],
            followed,
        )
    }

    /// The project's transcripts, those seen last first.
    pub fn followed_lately(&self, project: ProjectId, limit: u32) -> Result<Vec<Followed>> {
        let sql = "SELECT path, inode, length, position FROM cursors
                   WHERE project = ?1 ORDER BY seen_at DESC LIMIT ?2";
        self.rows(sql, (project, limit), followed)
    }

    pub fn follow(&self, project: ProjectId, file: &Followed) -> Result<()> {
        self.run(
            "INSERT INTO cursors (id, project, path, inode, length, position, seen_at)
             VALUES ((SELECT id FROM cursors WHERE path = ?2), ?1, ?2, ?3, ?4, ?5, ?6)
             ON CONFLICT (id) DO UPDATE
             SET project = ?1, inode = ?3, length = ?4, position = ?5, seen_at = ?6",
            (
                project,
                &file.path,
                file.inode.cast_signed(),
                file.length.cast_signed(),
                &file.position,
                Time::now(),
            ),
        )
        .map(drop)
    }

    /// A transcript that is missing or empty is followed, but has given nothing.
    pub fn last_capture(&self, scope: Scope) -> Result<Option<Time>> {
        let sql =
            "SELECT max(seen_at) FROM cursors WHERE length > 0 AND (?1 IS NULL OR project = ?1)";
        self.value(sql, [scope])
    }
}
