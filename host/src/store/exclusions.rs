//! The projects that the owner keeps out of the store.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::Store;
use super::projects::{Entry, stored_name};
use crate::model::error::Result;
use crate::model::{
    CUT_MARKER, Origin, Project, may_be_one_remote, may_be_worktree, project_name, remote_key,
};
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
    /// What else the project is known by, one on each line: its other names, the hash of its
    /// history, and its other checkouts' folders, which end in a slash.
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
    history: Option<Origin>,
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
        self.history = self.history.or(traces.history);
        traces.cloned.iter().for_each(|cloned| self.add(cloned));
    }
}

impl Exclusion {
    /// `entry` is what the store has of the project.
    pub fn of(project: &Project, entry: Option<&Entry>) -> Self {
        let traces = &project.traces;
        let folder = project.folder.as_ref().map(|folder| folder.to_string_lossy().into_owned());
        let pushed = traces.related.iter().filter(|_| !traces.remotes.is_empty());
        let names =
            traces.remotes.iter().chain(pushed).chain(entry.into_iter().flat_map(Entry::names));
        let history = traces.history.map(|history| hex::encode(history.0));
        Self { identity: project.identity.clone(), folder, mark: traces.mark, remotes: None }
            .knowing(names.cloned().chain(history))
    }

    fn knowing(self, more: impl Iterator<Item = String>) -> Self {
        let known = self.known().map(str::to_owned).chain(more);
        let lines = BTreeSet::from_iter(known.filter(|line| *line != self.identity));
        Self { remotes: (!lines.is_empty()).then(|| Vec::from_iter(lines).join("\n")), ..self }
    }

    fn known(&self) -> impl Iterator<Item = &str> {
        self.remotes.iter().flat_map(|lines| lines.lines())
    }

    /// The worktrees and clones that it was seen in, outside its own folder.
    pub fn other_folders(&self) -> impl Iterator<Item = &Path> {
        self.known().filter_map(|line| line.strip_suffix('/')).map(Path::new)
    }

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
        let known = self.known().filter(|line| !line.ends_with('/')).chain([&*self.identity]);
        let own: Vec<&str> = known
            .chain(now.iter().flat_map(|now| &now.traces.remotes).map(String::as_str))
            .collect();
        let any = |names: &[&str], test: fn(&str, &str) -> bool| {
            own.iter().any(|own| names.iter().any(|name| test(own, name)))
        };
        let is_worktree =
            looks.stray.zip(folder).is_some_and(|(stray, own)| may_be_worktree(stray, own));
        let is_copy = looks.history.is_some_and(|history| own.contains(&&*hex::encode(history.0)));
        match () {
            () if any(&looks.names, |a, b| remote_key(a) == remote_key(b)) => Some(Cover::Certain),
            () if any(&looks.names, may_be_one_remote)
                || any(&looks.related, may_be_one_remote) =>
            {
                Some(Cover::Doubtful)
            }
            () => (is_worktree || is_copy).then_some(Cover::Doubtful),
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
        let entry = self.entry_of(project)?;
        let mut looks = entry.as_ref().map(Looks::of_entry).unwrap_or_default();
        if !project.gone && project.folder.is_some() {
            looks.folders.clear();
        }
        looks.add(project);
        looks.stray = project.stray();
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

    /// Whether the project is excluded. Nothing else is stored of it then, so its exclusion notes
    /// the folder and a new remote, for the day when the disk no longer shows whose they were.
    pub(super) fn notice_excluded(&self, project: &Project) -> Result<bool> {
        let covering = self.exclusions_of(project)?;
        for (own, _) in covering.iter().filter(|(_, cover)| *cover == Cover::Certain) {
            let is_outside = |folder: &&PathBuf| own.folder.iter().all(|f| !folder.starts_with(f));
            let folder = project.folder.iter().filter(is_outside);
            let folder = folder.filter(|_| project.traces.is_repository);
            let remotes = project.traces.remotes.iter().filter(|_| own.mark == project.traces.mark);
            let lines =
                folder.map(|f| format!("{}/", stored_name(f))).chain(remotes.map(stored_name));
            let now = own.clone().knowing(lines);
            if now != *own && !own.known().any(|line| line.contains(CUT_MARKER)) {
                let _ = self.waiting(Duration::ZERO, || self.write(|| self.update_exclusion(&now)));
            }
        }
        Ok(!covering.is_empty())
    }

    fn update_exclusion(
        &self,
        Exclusion { identity, folder, mark, remotes }: &Exclusion,
    ) -> Result<bool> {
        let sql =
            "UPDATE exclusions SET mark = ?3, remotes = ?4 WHERE identity = ?1 AND folder IS ?2";
        Ok(self.run(sql, (identity, folder, mark, remotes))? > 0)
    }

    /// It takes the place of one with this identity and folder.
    pub fn add_exclusion(
        &self,
        exclusion @ Exclusion { identity, folder, mark, remotes }: &Exclusion,
    ) -> Result<()> {
        if !self.update_exclusion(exclusion)? {
            self.run(
                "INSERT INTO exclusions (identity, folder, mark, remotes) VALUES (?1, ?2, ?3, ?4)",
                (identity, folder, mark, remotes),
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
