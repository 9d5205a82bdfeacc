//! Merging one project into another, and renaming one.

use crate::model::ProjectId;
use crate::model::error::Result;
use crate::store::Store;

/// The tables whose rows move as they are. The log's cannot, since its chain covers their project.
const MOVED: [&str; 11] = [
    "folders",
    "project_names",
    "merged_projects",
    "sessions",
    "sources",
    "cursors",
    "records",
    "checkpoints",
    "windows",
    "forgotten",
    "resume_notes",
];

impl Store {
    /// The keys that name a record in both.
    pub fn shared_keys(&self, a: ProjectId, b: ProjectId) -> Result<Vec<String>> {
        let sql = "SELECT key FROM records WHERE project = ?1 AND key IS NOT NULL
                   INTERSECT SELECT key FROM records WHERE project = ?2";
        self.values(sql, (a, b))
    }

    pub fn merge_projects(&self, from: ProjectId, into: ProjectId) -> Result<()> {
        let twins = "SELECT a.id, b.id FROM sessions a JOIN sessions b USING (name)
                     WHERE a.project = ?1 AND b.project = ?2";
        for (own, kept) in self.rows(twins, (from, into), |row| <(u32, u32)>::try_from(row))? {
            self.run("UPDATE sources SET session = ?2 WHERE session = ?1", (own, kept))?;
            self.run("DELETE FROM sessions WHERE id = ?1", [own])?;
            self.run(
                "UPDATE sources SET turn = new.turn FROM (
                     SELECT id, row_number() OVER (ORDER BY at, id) AS turn FROM sources
                     WHERE session = ?1 AND turn NOT NULL
                 ) new WHERE new.id = sources.id",
                [kept],
            )?;
        }
        // A project has one note, which has a limit, so the other's goes.
        if self.resume_note(into)?.is_some() {
            self.take_resume_note(from)?;
        }
        for table in MOVED {
            self.run(&format!("UPDATE {table} SET project = ?2 WHERE project = ?1"), (from, into))?;
        }
        self.run("UPDATE OR IGNORE replays SET project = ?2 WHERE project = ?1", (from, into))?;
        self.run("DELETE FROM replays WHERE project = ?1", [from])?;
        self.note_name(into, &self.identity(from)?, false)?;
        self.run("INSERT INTO merged_projects (was, project) VALUES (?1, ?2)", (from, into))?;
        self.run("DELETE FROM projects WHERE id = ?1", [from]).map(drop)
    }

    pub fn rename_project(&self, id: ProjectId, identity: &str) -> Result<()> {
        self.note_name(id, &self.identity(id)?, false)?;
        self.run("UPDATE projects SET identity = ?2 WHERE id = ?1", (id, identity)).map(drop)
    }
}
