//! Stored projects that may be the same as this one. Only the owner can say, and merge them.

use std::path::PathBuf;

use serde::Serialize;

use crate::install::quoted;
use crate::model::error::Result;
use crate::model::{GLOBAL, Project, may_be_one_remote, may_be_worktree, project_name};
use crate::os::folders;
use crate::store::{Cover, Entry, Registry, Store};

#[derive(Clone, Serialize)]
pub struct Doubt {
    /// The other project's.
    pub identity: String,
    pub why: &'static str,
    /// What makes the two one.
    pub command: String,
    /// No folder of it is left.
    #[serde(skip)]
    pub is_gone: bool,
}

pub fn doubts(registry: &Registry, project: &Project) -> Vec<Doubt> {
    let (id, traces) = (registry.find(project), &project.traces);
    let own = id.and_then(|id| registry.projects.get(&id));
    let own_folders = own.into_iter().flat_map(Entry::folders);
    let folders: Vec<&PathBuf> =
        project.folder.iter().chain(&traces.root).chain(own_folders).collect();
    let on_disk = traces.remotes.iter().chain(&traces.related).chain(&traces.released);
    let names: Vec<&String> = on_disk.chain(own.into_iter().flat_map(Entry::names)).collect();
    let doubt = |other: &Entry| {
        let is_gone =
            other.folders().next().is_some() && other.folders().all(|f| !folders::is_folder(f));
        let any_folder = |test: fn(&PathBuf, &PathBuf) -> bool| {
            other.folders().any(|theirs| folders.iter().any(|ours| test(theirs, ours)))
        };
        let is_remote = |theirs: &String| {
            !theirs.starts_with('/') && names.iter().any(|ours| may_be_one_remote(theirs, ours))
        };
        let has_history =
            traces.history.is_some() && other.checkouts.iter().any(|c| c.history == traces.history);
        // Format 1 noted nothing by which a moved folder could be told.
        let was_there = id.is_none()
            && other.checkouts.is_empty()
            && traces.born.is_some()
            && traces.born <= other.since;
        let why = match () {
            () if any_folder(|theirs, ours| theirs == ours) => "it was in the same folder",
            () if other.names().any(is_remote) => "it has or had a remote that looks the same",
            () if !is_gone => return None,
            () if has_history => "its folder is gone, and had the same history",
            () if other.remotes.is_empty()
                && any_folder(|theirs, ours| may_be_worktree(theirs, ours)) =>
            {
                "its folder is gone, and is named like a worktree"
            }
            () if any_folder(|theirs, ours| theirs.file_name() == ours.file_name()) => {
                "its folder is gone, and had the same name"
            }
            () if was_there && any_folder(|theirs, ours| theirs.parent() == ours.parent()) => {
                "its folder is gone, and may have been renamed"
            }
            () => return None,
        };
        Some(Doubt::new(other, why, project, own.is_some(), is_gone))
    };
    let others =
        registry.all().filter(|(other, entry)| Some(*other) != id && entry.since.is_some());
    others
        .filter(|(_, entry)| entry.identity != GLOBAL)
        .filter_map(|(_, entry)| doubt(entry))
        .collect()
}

impl Doubt {
    pub fn new(
        other: &Entry,
        why: &'static str,
        project: &Project,
        is_stored: bool,
        is_gone: bool,
    ) -> Self {
        let folder = project.folder.as_ref().filter(|_| !project.gone);
        let into = match folder.filter(|_| !is_stored || project.identity.starts_with('/')) {
            Some(folder) => quoted(&folder.to_string_lossy()),
            None => argument(&project.identity),
        };
        let command = format!("efface project merge {} {into}", argument(&other.identity));
        Self { identity: other.identity.clone(), why, command, is_gone }
    }

    pub fn sentence(&self) -> String {
        format!("The stored project {} may be this one: {}.", self.identity, self.why)
    }
}

/// How a command names the stored project. A path is taken for the folder that is there now.
pub fn argument(identity: &str) -> String {
    let is_taken = identity.starts_with('/') && folders::is_folder(identity.as_ref());
    quoted(&format!("{}{identity}", if is_taken { "=" } else { "" }))
}

/// What to say of a project that is kept out only because it may be an excluded one.
pub fn doubtful_exclusion(store: &Store, project: &Project) -> Result<Option<String>> {
    let Some((exclusion, Cover::Doubtful)) = store.exclusions_of(project)?.into_iter().next()
    else {
        return Ok(None);
    };
    let place =
        project.folder.as_ref().map_or(project.identity.clone(), |f| f.display().to_string());
    let (name, folder) = (project_name(&exclusion.identity), exclusion.folder.as_ref());
    Ok(Some(format!(
        "{place} may belong to the excluded project {name}, so nothing of it is stored. This lifts \
         the exclusion: efface exclude remove {}",
        quoted(folder.unwrap_or(&exclusion.identity))
    )))
}
