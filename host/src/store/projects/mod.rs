//! Projects, and the sessions and files that sources belong to.

mod learning;
mod merging;
mod registry;
mod sealing;

pub(super) use self::registry::stored_name;
pub use self::registry::{Entry, Registry};
use super::Store;
use crate::model::error::Result;
use crate::model::{GLOBAL, ProjectId, Scope};

impl Store {
    /// The project that holds the global memories, once there are any.
    pub fn global_project(&self) -> Result<Option<ProjectId>> {
        self.value("SELECT id FROM projects WHERE identity = ?1", [GLOBAL])
    }

    pub fn identity(&self, id: ProjectId) -> Result<String> {
        Ok(self.value("SELECT identity FROM projects WHERE id = ?1", [id])?.unwrap_or_default())
    }

    /// Each project's id and identity.
    pub fn projects(&self) -> Result<Vec<(ProjectId, String)>> {
        let sql = "SELECT id, identity FROM projects ORDER BY identity";
        self.rows(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// The folders in which the project was seen, the latest first.
    pub fn checkouts(&self, project: ProjectId) -> Result<Vec<String>> {
        self.values("SELECT path FROM folders WHERE project = ?1 ORDER BY id DESC", [project])
    }

    pub fn ensure_session(
        &self,
        project: ProjectId,
        name: &str,
        agent: Option<&str>,
    ) -> Result<u32> {
        let sql = "SELECT id FROM sessions WHERE name = ?2 AND project = ?1";
        match self.value(sql, (project, name))? {
            Some(id) => Ok(id),
            None => self.insert(
                "INSERT INTO sessions (project, name, agent) VALUES (?1, ?2, ?3)",
                (project, name, agent),
            ),
        }
    }

    pub fn set_branch(&self, session: u32, branch: &str) -> Result<()> {
        let sql = "UPDATE sessions SET branch = ?2 WHERE id = ?1 AND branch IS NOT ?2";
        self.run(sql, (session, branch)).map(drop)
    }

    /// The names of the sessions that begin with `start`, in any letter case.
    pub fn session_names(&self, scope: Scope, start: &str) -> Result<Vec<String>> {
        self.values(
            "SELECT DISTINCT name FROM sessions WHERE (?1 IS NULL OR project = ?1)
               AND lower(substr(name, 1, length(?2))) = lower(?2) ORDER BY name",
            (scope, start),
        )
    }

    pub fn ensure_file(&self, path: &str) -> Result<u32> {
        match self.value("SELECT id FROM files WHERE path = ?1", [path])? {
            Some(id) => Ok(id),
            None => self.insert("INSERT INTO files (path) VALUES (?1)", [path]),
        }
    }
}
