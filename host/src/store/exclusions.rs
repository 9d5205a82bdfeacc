//! The projects that the owner keeps out of the store.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Store;
use super::projects::Entry;
use crate::model::error::Result;
use crate::model::{Origin, Project, may_be_one_remote, may_be_worktree, project_name, remote_key};
use crate::os::folders;

#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Exclusion {
    /// It covers every clone and worktree with this identity.
    pub identity: String,
    /// And whatever lies in this folder, such as a repository inside it.
    pub folder: Option<String>,
    /// By which it follows the folder when that moves.
    #[serde(skip)]
    pub mark: Option<Origin>,
    /// The project's other names, one on each line.
    #[serde(skip)]
    pub remotes: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cover {
    /// Doubt keeps out too, and the owner is told.
    Doubtful,
    Certain,
}

/// All that a project can be recognised by.
#[derive(Default)]
pub struct Looks<'a> {
    names: Vec<&'a str>,
    related: Vec<&'a str>,
    folders: Vec<&'a Path>,
    marks: Vec<Origin>,
    /// Its folder, if that is gone and nothing says what it was.
    stray: Option<&'a Path>,
}

impl<'a> Looks<'a> {
    pub fn of_name(name: &'a str) -> Self {
        Self { names: vec![name], ..Self::default() }
    }

    pub fn of_entry(entry: &'a Entry) -> Self {
        let folders = entry.folders().map(PathBuf::as_path).collect();
        let marks = entry.checkouts.iter().map(|checkout| checkout.mark).collect();
        Self {
            names: entry.names().map(String::as_str).collect(),
            folders,
            marks,
            ..Self::default()
        }
    }

    fn add(&mut self, project: &'a Project) {
        let traces = &project.traces;
        self.names.extend(
            [&project.identity]
                .into_iter()
                .chain(&traces.remotes)
                .chain(&traces.released)
                .map(String::as_str),
        );
        self.related.extend(traces.related.iter().map(String::as_str));
        self.folders.extend(project.folder.iter().chain(&traces.root).map(PathBuf::as_path));
        let around =
            project.folder.iter().filter(|_| !project.gone).flat_map(|f| folders::marks_around(f));
        self.marks.extend(around.chain(traces.mark));
        traces.cloned.iter().for_each(|cloned| self.add(cloned));
    }
}

impl Exclusion {
    pub fn covers(&self, looks: &Looks<'_>) -> Option<Cover> {
        let folder = self.folder.as_deref().map(Path::new);
        if folder.is_some_and(|own| looks.folders.iter().any(|other| other.starts_with(own)))
            || self.mark.is_some_and(|mark| looks.marks.contains(&mark))
        {
            return Some(Cover::Certain);
        }
        // The excluded checkout may have another remote by now.
        let has_remote =
            looks.names.iter().chain(&looks.related).any(|name| !name.starts_with('/'));
        let now = folder.filter(|_| has_remote).map(folders::project_of);
        let now = now.filter(|now| now.folder.as_deref() == folder && now.traces.mark == self.mark);
        let known = self.remotes.iter().flat_map(|names| names.lines()).chain([&*self.identity]);
        let own: Vec<&str> = known
            .chain(now.iter().flat_map(|now| &now.traces.remotes).map(String::as_str))
            .collect();
        let any = |names: &[&str], test: fn(&str, &str) -> bool| {
            own.iter().any(|own| names.iter().any(|name| test(own, name)))
        };
        let is_worktree =
            looks.stray.zip(folder).is_some_and(|(stray, own)| may_be_worktree(stray, own));
        match () {
            () if any(&looks.names, |a, b| remote_key(a) == remote_key(b)) => Some(Cover::Certain),
            () if any(&looks.names, may_be_one_remote)
                || any(&looks.related, may_be_one_remote) =>
            {
                Some(Cover::Doubtful)
            }
            () => is_worktree.then_some(Cover::Doubtful),
        }
    }
}

impl Store {
    pub fn exclusions(&self) -> Result<Vec<Exclusion>> {
        self.rows("SELECT identity, folder, mark, remotes FROM exclusions ORDER BY id", [], |row| {
            Ok(Exclusion {
                identity: row.get(0)?,
                folder: row.get(1)?,
                mark: row.get(2)?,
                remotes: row.get(3)?,
            })
        })
    }

    pub fn is_excluded(&self, project: &Project) -> Result<bool> {
        Ok(!self.exclusions_of(project)?.is_empty())
    }

    /// Those that cover it, the certain ones first. It is tested by all the names that the store has
    /// for it, and by those folders too if it has none of its own.
    pub fn exclusions_of(&self, project: &Project) -> Result<Vec<(Exclusion, Cover)>> {
        let exclusions = self.exclusions()?;
        if exclusions.is_empty() {
            return Ok(Vec::new());
        }
        let entry = self.find_project(project)?.map(|id| self.entry(id)).transpose()?.flatten();
        let mut looks = entry.as_ref().map(Looks::of_entry).unwrap_or_default();
        if !project.gone && project.folder.is_some() {
            looks.folders.clear();
        }
        looks.add(project);
        let is_stray = |folder: &&Path| project.gone && *folder == Path::new(&project.identity);
        looks.stray = project.folder.as_deref().filter(is_stray);
        let is_named =
            |own: &Exclusion| entry.is_none() && project_name(&own.identity) == project.identity;
        let cover = |own: Exclusion| {
            let cover = own.covers(&looks).max(is_named(&own).then_some(Cover::Certain))?;
            Some((own, cover))
        };
        let mut covering: Vec<_> = exclusions.into_iter().filter_map(cover).collect();
        covering.sort_by_key(|(_, cover)| std::cmp::Reverse(*cover));
        Ok(covering)
    }

    /// It takes the place of one with this identity and folder.
    pub fn add_exclusion(
        &self,
        Exclusion { identity, folder, mark, remotes }: &Exclusion,
    ) -> Result<()> {
        let row = (identity, folder, mark, remotes);
        let sql =
            "UPDATE exclusions SET mark = ?3, remotes = ?4 WHERE identity = ?1 AND folder IS ?2";
        if self.run(sql, row)? == 0 {
            self.run(
                "INSERT INTO exclusions (identity, folder, mark, remotes) VALUES (?1, ?2, ?3, ?4)",
                row,
            )?;
        }
        Ok(())
    }

    /// Its name may be the last trace of a project, so it is cleared like anything erased.
    pub fn remove_exclusion(&self, Exclusion { identity, folder, .. }: &Exclusion) -> Result<()> {
        self.run(
            "DELETE FROM exclusions WHERE identity = ?1 AND folder IS ?2",
            (identity, folder),
        )?;
        self.mark_clearing_unfinished()
    }

    /// Format 1 knew an excluded folder by its path alone.
    pub(super) fn mark_first_exclusions(&self) -> Result<()> {
        for exclusion in self.exclusions()? {
            let now = exclusion
                .folder
                .as_deref()
                .map(|folder| (folders::project_of(Path::new(folder)), folder));
            if let Some((now, _)) =
                now.filter(|(now, folder)| now.folder.as_deref() == Some(Path::new(folder)))
            {
                self.add_exclusion(&Exclusion { mark: now.traces.mark, ..exclusion })?;
            }
        }
        Ok(())
    }
}
