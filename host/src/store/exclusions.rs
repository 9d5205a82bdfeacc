//! The projects that the owner keeps out of the store.

use std::path::Path;

use serde::Serialize;

use super::Store;
use crate::model::error::Result;
use crate::model::{Project, project_name};

#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Exclusion {
    /// It covers every clone and worktree with this identity.
    pub identity: String,
    /// And whatever lies in this folder, such as a repository inside it.
    pub folder: Option<String>,
}

impl Exclusion {
    pub fn covers(&self, project: &Project) -> bool {
        let folders = self.folder.as_deref().map(Path::new).zip(project.folder.as_deref());
        self.identity == project.identity
            || folders.is_some_and(|(own, other)| other.starts_with(own))
    }
}

impl Store {
    pub fn exclusions(&self) -> Result<Vec<Exclusion>> {
        self.rows("SELECT identity, folder FROM exclusions ORDER BY id", [], |row| {
            Ok(Exclusion { identity: row.get(0)?, folder: row.get(1)? })
        })
    }

    /// A project that was named, or whose folder is gone, is tested by all that the store knows of it.
    pub fn is_excluded(&self, project: &Project) -> Result<bool> {
        let exclusions = self.exclusions()?;
        if exclusions.is_empty() {
            return Ok(false);
        }
        let mut seen = vec![project.clone()];
        match self.find_project(project)?.filter(|_| project.gone || project.folder.is_none()) {
            Some(id) => {
                let identity = self.identity(id)?;
                let folders =
                    self.checkouts(id)?.into_iter().map(|folder| Some(folder.into())).chain([None]);
                seen.extend(folders.map(|folder| Project { folder, ..Project::named(&identity) }));
            }
            None if exclusions.iter().any(|e| project_name(&e.identity) == project.identity) => {
                return Ok(true);
            }
            None => {}
        }
        Ok(seen.iter().any(|project| exclusions.iter().any(|exclusion| exclusion.covers(project))))
    }

    pub fn add_exclusion(&self, Exclusion { identity, folder }: &Exclusion) -> Result<()> {
        self.run("INSERT INTO exclusions (identity, folder) VALUES (?1, ?2)", (identity, folder))
            .map(drop)
    }

    /// Its name may be the last trace of a project, so it is cleared like anything erased.
    pub fn remove_exclusion(&self, Exclusion { identity, folder }: &Exclusion) -> Result<()> {
        self.run(
            "DELETE FROM exclusions WHERE identity = ?1 AND folder IS ?2",
            (identity, folder),
        )?;
        self.mark_clearing_unfinished()
    }
}
