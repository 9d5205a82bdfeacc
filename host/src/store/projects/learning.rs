//! Finding a project, and noting the folders and remotes that it is seen with.

use std::time::Duration;

use super::registry::{Checkout, Entry, Registry, stored_name};
use crate::model::error::Result;
use crate::model::{CUT_MARKER, Origin, Project, ProjectId, Scope, remote_key};
use crate::store::Store;

impl Store {
    pub fn registry(&self) -> Result<Registry> {
        self.registry_of(Scope::All)
    }

    fn entry(&self, id: ProjectId) -> Result<Option<Entry>> {
        Ok(self.registry_of(Scope::Only(id))?.projects.remove(&id))
    }

    pub fn entry_of(&self, project: &Project) -> Result<Option<Entry>> {
        Ok(self.find_project(project)?.map(|id| self.entry(id)).transpose()?.flatten())
    }

    fn registry_of(&self, scope: Scope) -> Result<Registry> {
        // A range, unlike `?1 IS NULL OR`, is looked up in the index.
        let ids = match scope {
            Scope::All => [0, u32::MAX],
            Scope::Only(id) => [id.0; 2],
        };
        let sql = "SELECT id, identity, (SELECT stored_at FROM sources WHERE project = p.id ORDER BY at LIMIT 1)
                   FROM projects p WHERE id BETWEEN ?1 AND ?2";
        let entry = |row: &rusqlite::Row<'_>| {
            Ok((
                row.get(0)?,
                Entry { identity: row.get(1)?, since: row.get(2)?, ..Entry::default() },
            ))
        };
        let mut registry = Registry { projects: self.rows(sql, ids, entry)?.into_iter().collect() };
        let mut fill = |sql, add: fn(&mut Entry, &rusqlite::Row<'_>) -> rusqlite::Result<()>| {
            self.each(sql, ids, |row| {
                registry.projects.get_mut(&row.get(0)?).map(|entry| add(entry, row)).transpose()?;
                Ok(Ok(()))
            })
        };
        fill(
            "SELECT project, is_remote, identity FROM project_names WHERE project BETWEEN ?1 AND ?2 ORDER BY id",
            |entry, row| {
                let names =
                    if row.get(1)? { &mut entry.remotes } else { &mut entry.former_identities };
                row.get(2).map(|name| names.push(name))
            },
        )?;
        fill(
            "SELECT project, id, path FROM folders WHERE project BETWEEN ?1 AND ?2 ORDER BY id",
            |entry, row| {
                entry.folders.push((row.get(1)?, row.get::<_, String>(2)?.into()));
                Ok(())
            },
        )?;
        let sql = "SELECT f.project, mark, path, history, now.identity, before.identity
                   FROM checkouts c JOIN folders f ON f.id = c.folder
                   LEFT JOIN project_names now ON now.id = remote
                   LEFT JOIN project_names before ON before.id = former
                   WHERE f.project BETWEEN ?1 AND ?2 ORDER BY c.id";
        fill(sql, |entry, row| {
            let key = |column| {
                row.get::<_, Option<String>>(column).map(|name| name.as_deref().map(remote_key))
            };
            let (mark, folder) = (row.get(1)?, row.get::<_, String>(2)?.into());
            entry.checkouts.push(Checkout {
                mark,
                folder,
                history: row.get(3)?,
                remote: key(4)?,
                former: key(5)?,
            });
            Ok(())
        })?;
        Ok(registry)
    }

    pub fn find_project(&self, project: &Project) -> Result<Option<ProjectId>> {
        self.unchanged(project)?
            .map_or_else(|| Ok(self.registry()?.find(project)), |id| Ok(Some(id)))
    }

    /// The project under the identity that it has here, or would get.
    pub fn as_stored(&self, project: Project) -> Result<Project> {
        match self.unchanged(&project)? {
            Some(id) => Ok(Project { identity: self.identity(id)?, ..project }),
            None => Ok(self.registry()?.as_stored(project)),
        }
    }

    /// The usual case, in one query: it is stored just as it is seen.
    fn unchanged(&self, project: &Project) -> Result<Option<ProjectId>> {
        let (traces, sql) = (
            &project.traces,
            "SELECT f.project FROM checkouts c JOIN folders f ON f.id = c.folder
             WHERE mark = ?1 AND path = ?2 AND history IS ?3
               AND (?4 IS NULL OR ?4 = (SELECT identity FROM project_names WHERE id = remote))",
        );
        match &project.folder {
            Some(folder) if !project.gone => {
                let remote = traces.remotes.first().map(stored_name);
                self.value(sql, (traces.mark, stored_name(folder), traces.history, remote))
            }
            None if traces.remotes.is_empty() => self.value(
                "SELECT id FROM projects WHERE identity = ?1",
                [stored_name(&project.identity)],
            ),
            _ => Ok(None),
        }
    }

    /// Every write of new text begins here.
    pub fn ensure_project(&self, project: &Project) -> Result<ProjectId> {
        self.check_mask_is_current()?;
        if let Some(id) = self.unchanged(project)? {
            return Ok(id);
        }
        let registry = self.registry()?;
        let id = match registry.find(project) {
            Some(id) => id,
            None => {
                let identity = stored_name(registry.as_stored(project.clone()).identity);
                ProjectId(self.insert("INSERT INTO projects (identity) VALUES (?1)", [identity])?)
            }
        };
        // What a server saw when it started may be out of date, so it only adds a checkout.
        let has = |mark| {
            registry.projects.get(&id).is_some_and(|e| e.checkouts.iter().any(|c| c.mark == mark))
        };
        match project.traces.mark.is_some_and(has) {
            true => self.note_folder(id, project).map(drop)?,
            false => self.note_checkout(id, project)?,
        }
        if let Some(cloned) =
            project.traces.cloned.as_deref().filter(|c| registry.find(c).is_none())
        {
            self.note_checkout(id, cloned)?;
        }
        Ok(id)
    }

    /// Notes how a stored project looks on the disk now. A store that is busy or read-only can
    /// learn that the next time.
    pub fn notice(&self, project: &Project) -> Result<()> {
        if project.traces.mark.is_none()
            || self.notice_excluded(project)?
            || self.unchanged(project)?.is_some()
        {
            return Ok(());
        }
        // Words that were cut from its names must not come back by a mere look.
        let found = || {
            let registry = self.registry()?;
            let is_whole = |entry: &Entry| {
                let folders = entry.folders().map(|folder| folder.to_string_lossy().into_owned());
                !entry.names().cloned().chain(folders).any(|name| name.contains(CUT_MARKER))
            };
            Ok(registry.find(project).filter(|id| registry.projects.get(id).is_some_and(is_whole)))
        };
        if found()?.is_some() {
            let note = || found()?.map_or(Ok(()), |id| self.note_checkout(id, project));
            let _ = self.waiting(Duration::ZERO, || self.write(note));
        }
        Ok(())
    }

    fn note_checkout(&self, id: ProjectId, project: &Project) -> Result<()> {
        let traces = &project.traces;
        let remotes = traces.remotes.iter().map(|name| self.note_name(id, name, true));
        let remote = remotes.collect::<Result<Vec<u32>>>()?.first().copied();
        let Some((folder, mark)) =
            self.note_folder(id, project)?.zip(traces.mark.filter(|_| !project.gone))
        else {
            return Ok(());
        };
        let stale = "DELETE FROM checkouts WHERE mark = ?3
                     OR mark = ?1 AND folder NOT IN (SELECT id FROM folders WHERE project = ?2)";
        self.run(stale, (mark, id, traces.plain_mark))?;
        let (before, former) = self.remotes_of(mark)?.unwrap_or((remote, None));
        let former = if remote.is_some() && remote != before { before } else { former };
        self.run("DELETE FROM checkouts WHERE mark = ?1 AND folder = ?2", (mark, folder))?;
        self.run("INSERT INTO checkouts (mark, folder) VALUES (?1, ?2)", (mark, folder))?;
        let sql = "UPDATE checkouts SET history = ?2, remote = ?3, former = ?4 WHERE mark = ?1";
        self.run(sql, (mark, traces.history, remote.or(before), former)).map(drop)
    }

    fn remotes_of(&self, mark: Origin) -> Result<Option<(Option<u32>, Option<u32>)>> {
        self.row("SELECT remote, former FROM checkouts WHERE mark = ?1", [mark], |row| {
            row.try_into()
        })
    }

    fn note_folder(&self, id: ProjectId, project: &Project) -> Result<Option<u32>> {
        let Some(path) = project.folder.as_ref().map(stored_name) else { return Ok(None) };
        match self.value("SELECT id FROM folders WHERE project = ?1 AND path = ?2", (id, &path))? {
            None => self
                .insert("INSERT INTO folders (project, path) VALUES (?1, ?2)", (id, path))
                .map(Some),
            known => Ok(known),
        }
    }

    pub(super) fn note_name(&self, id: ProjectId, name: &str, is_remote: bool) -> Result<u32> {
        let row = (id, stored_name(name), is_remote);
        let known =
            "SELECT id FROM project_names WHERE project = ?1 AND identity = ?2 AND is_remote = ?3";
        match self.value(known, row.clone())? {
            Some(known) => Ok(known),
            None => self.insert(
                "INSERT INTO project_names (project, identity, is_remote) VALUES (?1, ?2, ?3)",
                row,
            ),
        }
    }
}
