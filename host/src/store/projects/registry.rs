//! All that the store knows its projects by, and the rule that tells which one a folder is.
//! `docs/projects.md` has the rule in words.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::model::{Origin, Project, ProjectId, Time, remote_key};
use crate::os::folders;
use crate::text::mask;

/// A snapshot, which still answers after a project's names are erased.
#[derive(Default)]
pub struct Registry {
    pub projects: BTreeMap<ProjectId, Entry>,
}

#[derive(Default)]
pub struct Entry {
    pub identity: String,
    /// From before a rename or a merge.
    pub former_identities: Vec<String>,
    pub remotes: Vec<String>,
    /// Each with its row, which rises with time.
    pub folders: Vec<(u32, PathBuf)>,
    /// Oldest first.
    pub checkouts: Vec<Checkout>,
    /// When its earliest source was stored. `None` if it has none.
    pub since: Option<Time>,
}

/// A checkout in one of the folders that it has been in.
pub struct Checkout {
    pub mark: Origin,
    pub folder: PathBuf,
    pub history: Option<Origin>,
    /// The keys of its `origin` now, and before that last changed.
    pub remote: Option<String>,
    pub former: Option<String>,
}

impl Checkout {
    /// Its `origin` and the one before, counting a change that only the disk shows so far.
    fn remotes(&self) -> [Option<String>; 2] {
        let now = folders::project_of(&self.folder).traces;
        let key = now.remotes.first().filter(|_| now.mark == Some(self.mark));
        match key.map(|name| remote_key(&stored_name(name))) {
            Some(key) if Some(&key) != self.remote.as_ref() => [Some(key), self.remote.clone()],
            _ => [self.remote.clone(), self.former.clone()],
        }
    }
}

impl Entry {
    pub fn identities(&self) -> impl Iterator<Item = &String> + Clone {
        [&self.identity].into_iter().chain(&self.former_identities)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> + Clone {
        self.identities().chain(&self.remotes)
    }

    pub fn folders(&self) -> impl Iterator<Item = &PathBuf> + Clone {
        self.folders.iter().map(|(_, folder)| folder)
    }

    /// When it was first seen in the folder, as a number that rises with time.
    pub fn seen_in(&self, folder: &Path) -> Option<u32> {
        self.folders.iter().find(|(_, own)| own == folder).map(|(row, _)| *row)
    }

    pub fn is_called_by(&self, folder: &Path) -> bool {
        self.identities().any(|identity| Path::new(identity) == folder)
    }

    /// Those that were seen in the folder, and in no other since.
    fn last_in(&self, folder: &Path) -> impl Iterator<Item = &Checkout> {
        let is_last =
            |at: usize| self.checkouts[at + 1..].iter().all(|c| c.mark != self.checkouts[at].mark);
        let there = self
            .checkouts
            .iter()
            .enumerate()
            .filter(move |(at, c)| c.folder == folder && is_last(*at));
        there.map(|(_, checkout)| checkout)
    }

    /// Its checkouts have gone on to another remote, so a new clone of this one may be a template's.
    fn has_left(&self, key: &str) -> bool {
        let remotes = Vec::from_iter(self.checkouts.iter().map(Checkout::remotes));
        let has = |which: usize| remotes.iter().any(|pair| pair[which].as_deref() == Some(key));
        has(1) && !has(0)
    }
}

/// As the store would hold it.
pub fn stored_name(name: impl AsRef<Path>) -> String {
    mask::clean_name(&name.as_ref().to_string_lossy()).text.into_owned()
}

impl Registry {
    pub fn find(&self, project: &Project) -> Option<ProjectId> {
        let traces = &project.traces;
        let folder = project.folder.as_ref().map(|folder| PathBuf::from(stored_name(folder)));
        let keys: Vec<String> =
            traces.remotes.iter().map(|name| remote_key(&stored_name(name))).collect();
        let by_remote = || self.with_remote(project, &keys);
        let Some(folder) = folder.filter(|_| !project.gone || keys.is_empty()) else {
            return if keys.is_empty() { self.called(&project.identity) } else { by_remote() };
        };
        if project.gone {
            return self
                .seen_in(&folder)
                .next()
                .map(|(id, _)| id)
                .or_else(|| self.called(&project.identity));
        }
        if let Some((id, entry, own)) = self.checkout(project, &folder, keys.first()) {
            // Two clones that leave one remote for two others were a template's.
            let parts = |other: &Checkout| {
                other.mark != own.mark
                    && other.former == own.remote
                    && other.remote.is_some()
                    && other.remote.as_ref() != keys.first()
            };
            let has_moved = keys.first().is_some_and(|key| Some(key) != own.remote.as_ref());
            return if has_moved && entry.checkouts.iter().any(parts) {
                by_remote()
            } else {
                Some(id)
            };
        }
        (traces.cloned.as_ref().and_then(|cloned| self.find(cloned)))
            .or_else(by_remote)
            .or_else(|| Some(self.marked(traces.plain_mark?)?.0))
            .or_else(|| self.claiming(project, &folder))
    }

    /// The project with this identity, or else one that had it.
    pub fn called(&self, identity: &str) -> Option<ProjectId> {
        let identity = stored_name(identity);
        let having = |has: &dyn Fn(&Entry) -> bool| self.all().rev().find(|(_, entry)| has(entry));
        (having(&|entry| entry.identity == identity))
            .or_else(|| having(&|entry| entry.former_identities.contains(&identity)))
            .map(|(id, _)| id)
    }

    /// Which of these is another store's project. Two that each went on to a remote that the
    /// other never had came from one template.
    pub fn counterpart(&self, theirs: &Entry) -> Option<ProjectId> {
        let has = |entry: &Entry, name: &str| {
            entry.names().any(|own| remote_key(own) == remote_key(name))
        };
        let went_on = |entry: &Entry, other: &Entry| {
            entry.remotes.last().is_some_and(|last| !has(other, last))
        };
        let parted = |ours: &Entry| {
            ours.remotes.iter().any(|name| has(theirs, name))
                && went_on(ours, theirs)
                && went_on(theirs, ours)
        };
        theirs.names().find_map(|name| {
            let called = self.called(name).and_then(|id| Some((id, self.projects.get(&id)?)));
            let mut having =
                called.into_iter().chain(self.all().rev().filter(|(_, ours)| has(ours, name)));
            having.find(|(_, ours)| !parted(ours)).map(|(id, _)| id)
        })
    }

    /// The project under the identity that it has in the store, or would get there.
    pub fn as_stored(&self, project: Project) -> Project {
        if let Some(entry) = self.find(&project).and_then(|id| self.projects.get(&id)) {
            return Project { identity: entry.identity.clone(), ..project };
        }
        let path = project.traces.root.iter().map(|root| root.to_string_lossy().into_owned());
        let numbered = (2..).map(|number| format!("{} {number}", project.identity));
        let mut names = [project.identity.clone()].into_iter().chain(path).chain(numbered);
        let identity = names.find(|name| self.called(name).is_none()).unwrap_or_default();
        Project { identity, ..project }
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = (ProjectId, &Entry)> {
        self.projects.iter().map(|(id, entry)| (*id, entry))
    }

    /// The latest first.
    pub fn seen_in(&self, folder: &Path) -> impl Iterator<Item = (ProjectId, &Entry)> + use<'_> {
        let mut found =
            Vec::from_iter(self.all().filter(|(_, entry)| entry.seen_in(folder).is_some()));
        found.sort_by_key(|(_, entry)| entry.seen_in(folder));
        found.into_iter().rev()
    }

    fn marked(&self, mark: Origin) -> Option<(ProjectId, &Entry, &Checkout)> {
        self.all().find_map(|(id, entry)| {
            Some((id, entry, entry.checkouts.iter().rfind(|c| c.mark == mark)?))
        })
    }

    /// The same checkout, or a copy that has taken its place, as from a backup.
    fn checkout(
        &self,
        project: &Project,
        folder: &Path,
        key: Option<&String>,
    ) -> Option<(ProjectId, &Entry, &Checkout)> {
        let history = project.traces.history;
        let is_copied =
            |c: &&Checkout| history.is_some() && c.history == history && c.remote.as_ref() == key;
        (project.traces.mark.and_then(|mark| self.marked(mark))).or_else(|| {
            self.seen_in(folder)
                .find_map(|(id, entry)| Some((id, entry, entry.last_in(folder).find(is_copied)?)))
        })
    }

    fn with_remote(&self, project: &Project, keys: &[String]) -> Option<ProjectId> {
        let key = keys.first()?;
        let released =
            project.traces.released.as_ref().filter(|name| !name.starts_with('/')).map(stored_name);
        let is_released =
            |entry: &Entry| entry.identities().any(|name| Some(name) == released.as_ref());
        let has_it = |entry: &Entry| {
            is_released(entry) || entry.names().any(|name| keys.contains(&remote_key(name)))
        };
        // A session that is over ran when the remote was still the project's.
        let found =
            self.all().filter(|(_, entry)| has_it(entry) && (project.gone || !entry.has_left(key)));
        found
            .max_by_key(|(id, entry)| (!entry.has_left(key), is_released(entry), *id))
            .map(|(id, _)| id)
    }

    /// A project that was in this folder, where nothing shows that another thing has taken its place.
    fn claiming(&self, project: &Project, folder: &Path) -> Option<ProjectId> {
        let traces = &project.traces;
        let root = PathBuf::from(stored_name(traces.root.as_deref().unwrap_or(folder)));
        let released =
            PathBuf::from(stored_name(traces.released.as_deref().unwrap_or(&project.identity)));
        let claims = |(_, entry): &(ProjectId, &Entry)| {
            if entry.checkouts.iter().any(|c| c.folder == folder || c.folder == root) {
                // A plain folder has nothing but its path to go by.
                return !traces.is_repository
                    && entry.last_in(folder).any(|c| c.remote.is_none() && c.history.is_none());
            }
            let was_there = traces.born.zip(entry.since).is_some_and(|(born, since)| born <= since);
            (entry.is_called_by(&released) && traces.remotes.is_empty())
                || (was_there && traces.is_repository)
        };
        let called = self.all().filter(|(_, entry)| entry.is_called_by(&released));
        called.chain(self.seen_in(folder)).chain(self.seen_in(&root)).find(claims).map(|(id, _)| id)
    }
}
