//! Whose a recorded working folder is, when the disk alone cannot say: the folder may be gone, with
//! another project's around it, or may have held two projects in turn.

use std::path::{Path, PathBuf};

use crate::model::Project;
use crate::model::error::Result;
use crate::os::folders;
use crate::store::Store;

/// Each stored folder, with the identity of a project that was seen in it. The latest come first.
pub struct Owners(Vec<(PathBuf, String)>);

impl Owners {
    pub fn of(store: &Store) -> Result<Self> {
        Ok(Self(
            store
                .folders()?
                .into_iter()
                .map(|(folder, identity)| (folder.into(), identity))
                .collect(),
        ))
    }

    /// The likeliest project, and whether the folder has been another one's too.
    pub fn project(&self, cwd: &str) -> (Project, bool) {
        let mut project = folders::recorded_project(cwd);
        if cwd.starts_with('/') && !folders::is_folder(Path::new(cwd)) {
            let cwd = folders::absolute(Path::new(cwd));
            // A plain folder is a project by itself; only a checkout takes in its subfolders.
            let holds = |(folder, identity): &&(PathBuf, String)| {
                cwd == *folder
                    || (cwd.starts_with(folder)
                        && folder != Path::new(identity)
                        && !folders::is_folder(folder))
            };
            let nearest = self
                .0
                .iter()
                .rev()
                .filter(holds)
                .max_by_key(|(folder, _)| folder.as_os_str().len());
            if let Some((folder, identity)) = nearest.cloned() {
                project = Project { identity, folder: Some(folder), gone: true };
            }
        }
        let is_rival = |(folder, identity): &(PathBuf, String)| {
            Some(folder) == project.folder.as_ref()
                && *identity != project.identity
                && folder != Path::new(identity)
        };
        let is_contested = self.0.iter().any(is_rival);
        (project, is_contested)
    }
}
