//! Whose a recorded working folder is, when the disk alone cannot say: the folder may be gone, with
//! another project's around it, or may have held two projects in turn.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use crate::model::error::Result;
use crate::model::{Project, Time};
use crate::os::folders;
use crate::store::{Entry, Registry, Store};

pub struct Owners {
    pub registry: Registry,
    /// Checkouts that the store need not have seen, such as excluded ones.
    further: Vec<PathBuf>,
    /// The other folders of excluded checkouts, each with the checkout.
    noted: Vec<(PathBuf, PathBuf)>,
    /// Each worktree that git has on record, with its checkout.
    worktrees: OnceCell<Vec<(PathBuf, PathBuf)>>,
}

impl Owners {
    /// `own` is the caller's project.
    pub fn of(store: &Store, own: &Project) -> Result<Self> {
        let (mut further, mut noted) = (Vec::from_iter(own.folder.clone()), Vec::new());
        for exclusion in store.exclusions()? {
            if let Some(root) = exclusion.folder.as_ref().map(PathBuf::from) {
                noted.extend(exclusion.other_folders().map(|other| (other.into(), root.clone())));
                further.push(root);
            }
        }
        Ok(Self { registry: store.registry()?, further, noted, worktrees: OnceCell::new() })
    }

    /// The likeliest project of a session that began in `cwd`, perhaps at a known time and in a
    /// `repository` that it recorded.
    pub fn project(&self, cwd: &str, repository: Option<&str>, at: Option<Time>) -> Project {
        let on_disk = folders::recorded_project(cwd);
        let folder = cwd.starts_with('/').then(|| folders::absolute(Path::new(cwd)));
        let is_there = folder.as_ref().is_some_and(|folder| folders::is_folder(folder));
        let elsewhere = |project: Project| match (&project.folder, &folder) {
            (None, Some(_)) => Project { folder: folder.clone(), gone: true, ..project },
            _ => project,
        };
        let recorded = repository.map(folders::recorded_repository);
        let is_new = is_newcomer(&on_disk, at);
        let project = match recorded.filter(|recorded| !recorded.is_same_as(&on_disk)) {
            Some(recorded) if !is_there || !on_disk.traces.is_repository || is_new => {
                elsewhere(recorded)
            }
            None if is_there && is_new && repository.is_none() => {
                self.predecessor(&on_disk).unwrap_or(on_disk)
            }
            _ => (folder.as_ref().filter(|_| !is_there))
                .and_then(|gone| self.former(gone))
                .unwrap_or(on_disk),
        };
        self.registry.as_stored(project)
    }

    /// Whether the project's folder has been another one's too. One that is known by that path
    /// alone may be the same, as format 1 stored it before it had a remote.
    pub fn is_contested(&self, project: &Project) -> bool {
        let own = self.registry.find(project);
        project.folder.iter().any(|folder| {
            let is_marked = |entry: &Entry| entry.checkouts.iter().any(|c| c.folder == *folder);
            let mut others = self.registry.seen_in(folder).filter(|(id, _)| Some(*id) != own);
            others.any(|(_, entry)| is_marked(entry) || !entry.is_called_by(folder))
        })
    }

    /// The project whose checkout was in the folder before the one that is there now.
    fn predecessor(&self, now: &Project) -> Option<Project> {
        let (folder, own) = (now.folder.as_ref()?, self.registry.find(now));
        let was_there = |entry: &Entry| entry.checkouts.iter().any(|c| c.folder == *folder);
        let mut others = self.registry.seen_in(folder).filter(|(id, _)| Some(*id) != own);
        let (_, entry) = others.find(|(_, entry)| was_there(entry))?;
        Some(Project::named(&entry.identity))
    }

    fn former(&self, gone: &Path) -> Option<Project> {
        let worktrees = self.worktrees.get_or_init(|| {
            let stored = self.registry.all().flat_map(|(_, entry)| entry.folders());
            let of = |root: &PathBuf| {
                Vec::from_iter(folders::worktrees_of(root).into_iter().map(|w| (w, root.clone())))
            };
            stored.chain(&self.further).flat_map(of).chain(self.noted.clone()).collect()
        });
        if let Some((_, root)) = worktrees.iter().find(|(worktree, _)| gone.starts_with(worktree)) {
            return Some(folders::project_of(root));
        }
        // A plain folder is a project by itself; only a checkout takes in its subfolders.
        let is_checkout = |entry: &Entry, folder: &Path| {
            !entry.is_called_by(folder) || entry.checkouts.iter().any(|c| c.history.is_some())
        };
        gone.ancestors().take_while(|folder| !folders::is_folder(folder)).find_map(|folder| {
            let (_, entry) = self
                .registry
                .seen_in(folder)
                .find(|(_, e)| folder == gone || is_checkout(e, folder))?;
            Some(Project::gone_from(&entry.identity, folder.to_owned()))
        })
    }
}

/// Whether the checkout was made after the session, which then ran in another.
fn is_newcomer(project: &Project, at: Option<Time>) -> bool {
    project.traces.is_repository && project.traces.born.zip(at).is_some_and(|(born, at)| born > at)
}
