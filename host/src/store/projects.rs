//! Projects, and the sessions and files that sources belong to.

use super::Store;
use crate::model::error::Result;
use crate::model::{Project, ProjectId, Scope};
use crate::text::mask;

impl Store {
    pub fn find_project(&self, project: &Project) -> Result<Option<ProjectId>> {
        if let Some(folder) = folder_of(project).filter(|_| project.gone) {
            let sql = "SELECT project FROM folders WHERE path = ?1 ORDER BY id DESC";
            if let Some(id) = self.value(sql, [folder])? {
                return Ok(Some(id));
            }
        }
        let identity = mask::clean_name(&project.identity).text;
        self.value("SELECT id FROM projects WHERE identity = ?1", [&*identity])
    }

    /// A project whose folder is gone gets back the identity that its origins were made with.
    pub fn as_stored(&self, project: Project) -> Result<Project> {
        let Some(id) = self.find_project(&project)?.filter(|_| project.gone) else {
            return Ok(project);
        };
        Ok(Project { identity: self.identity(id)?, ..project })
    }

    pub fn identity(&self, id: ProjectId) -> Result<String> {
        Ok(self.value("SELECT identity FROM projects WHERE id = ?1", [id])?.unwrap_or_default())
    }

    /// Every write of new text begins here.
    pub fn ensure_project(&self, project: &Project) -> Result<ProjectId> {
        self.check_mask_is_current()?;
        let id = match self.find_project(project)? {
            Some(id) => id,
            None => {
                let identity = mask::clean_name(&project.identity).text;
                ProjectId(self.insert("INSERT INTO projects (identity) VALUES (?1)", [&*identity])?)
            }
        };
        if let Some(folder) = folder_of(project) {
            self.run(
                "INSERT INTO folders (project, path) SELECT ?1, ?2
                 WHERE NOT EXISTS (SELECT 1 FROM folders WHERE project = ?1 AND path = ?2)",
                (id, folder),
            )?;
        }
        Ok(id)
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

    /// Every stored folder and its project's identity, the latest first.
    pub fn folders(&self) -> Result<Vec<(String, String)>> {
        let sql = "SELECT path, identity FROM folders f JOIN projects p ON p.id = project ORDER BY f.id DESC";
        self.rows(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))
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

fn folder_of(project: &Project) -> Option<String> {
    Some(mask::clean_name(&project.folder.as_ref()?.to_string_lossy()).text.into_owned())
}
