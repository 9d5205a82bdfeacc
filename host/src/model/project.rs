//! Projects, and how much of the store a caller may see.

use std::path::{Path, PathBuf};

use super::{Origin, ProjectId, Time};

/// The identity of the project that holds the memories of all projects.
pub const GLOBAL: &str = "(global)";

/// A project as the disk or a transcript shows it. The store may not know it yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Project {
    /// The store's name for it. A new one is called by its git `origin`, else by its folder's path.
    pub identity: String,
    /// The top of the checkout or folder through which it was found.
    pub folder: Option<PathBuf>,
    /// That folder no longer exists, or holds something else by now.
    pub gone: bool,
    pub traces: Traces,
}

/// What tells which stored project a folder is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Traces {
    /// Of `origin`, as `host/path`. Git fetches from the first.
    pub remotes: Vec<String>,
    /// Where it pushes to, and any remote if none is `origin`. These may be another project's.
    pub related: Vec<String>,
    /// The identity that store format 1 gave it.
    pub released: Option<String>,
    /// The identity of a repository around it that format 1 let claim it.
    pub claimed_by: Option<String>,
    /// The main work tree, or the folder itself.
    pub root: Option<PathBuf>,
    pub is_repository: bool,
    /// The inode and birth of its git folder, else of the folder: a move keeps it, and a copy does not.
    pub mark: Option<Origin>,
    /// The mark that it had before `git init`.
    pub plain_mark: Option<Origin>,
    /// The first line of its reflog, which a copy keeps.
    pub history: Option<Origin>,
    pub born: Option<Time>,
    /// The checkout on this disk that is its `origin`.
    pub cloned: Option<Box<Project>>,
}

impl Project {
    /// A project with no folder.
    pub fn named(identity: impl Into<String>) -> Self {
        Self { identity: identity.into(), folder: None, gone: false, traces: Traces::default() }
    }

    pub fn gone_from(identity: impl Into<String>, folder: PathBuf) -> Self {
        Self { folder: Some(folder), gone: true, ..Self::named(identity) }
    }

    /// Its folder, if that is gone and nothing says what it was.
    pub fn stray(&self) -> Option<&Path> {
        self.folder.as_deref().filter(|folder| self.gone && *folder == Path::new(&self.identity))
    }

    /// Whether the disk alone shows that the two are one.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let keys = |project: &Self| {
            Vec::from_iter(project.traces.remotes.iter().map(|r| super::remote_key(r)))
        };
        self.identity == other.identity || keys(self).iter().any(|key| keys(other).contains(key))
    }
}

/// The short name of the project with this identity.
pub fn project_name(identity: &str) -> &str {
    identity.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(identity)
}

/// Whether `folder` lies where people put a worktree of `root`: in `shop-fix` beside `shop`, or in
/// `shop` among `worktrees`.
pub fn may_be_worktree(folder: &Path, root: &Path) -> bool {
    let Some(name) = root.file_name().and_then(|name| name.to_str()) else { return false };
    let is_alike = |part: &str| {
        part.strip_prefix(name)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '_', '.']))
    };
    let parts =
        |path: &Path| Vec::from_iter(path.iter().map(|part| part.to_string_lossy().into_owned()));
    let beside = root.parent().and_then(|parent| folder.strip_prefix(parent).ok()).map(parts);
    let all = parts(folder);
    let mut among = all.iter().skip_while(|part| !part.to_lowercase().contains("worktree"));
    folder != root
        && (beside.is_some_and(|parts| parts.first().is_some_and(|part| is_alike(part)))
            || among.any(|part| is_alike(part)))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    All,
    Only(ProjectId),
}

impl Scope {
    /// The scope of a project that holds nothing yet. Ids start at 1.
    pub const EMPTY: Self = Self::Only(ProjectId(0));

    pub fn allows(self, project: ProjectId) -> bool {
        self == Self::All || self == Self::Only(project)
    }
}
