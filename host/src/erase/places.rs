//! The folders and files that the owner granted, and the listing of what they hold.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_fs_ext::DirExt;
use cap_std::fs::{Metadata, MetadataExt};

use super::obstacle::Obstacle;
use crate::agents::files::{AgentPlaces, COMMON_ROLES, Pattern, Role, Unread};
use crate::agents::programs::Row;
use crate::agents::stores::{Located, Reach};
use crate::agents::{self, Agent};
use crate::model::error::{Error, Result};
use crate::os::folders::known::{Copies, Names};
use crate::os::folders::{self, Folder, Found};
use crate::store;

/// What SQLite appends to a database's name for the files that it keeps beside it.
pub const SIDE_FILES: [&str; 3] = ["-wal", "-journal", "-shm"];

#[derive(Clone, Default)]
pub struct Places {
    roots: Vec<Root>,
    /// Agents' places that cannot be reached, and why.
    pub closed: BTreeSet<(PathBuf, Obstacle)>,
    /// Every known store of another program, whose rules hold however its files were granted.
    stores: Vec<(PathBuf, &'static Row)>,
    skip: Vec<PathBuf>,
    store_home: Option<PathBuf>,
}

#[derive(Clone)]
struct Root {
    folder: Arc<Folder>,
    pick: Pick,
    agent: Option<&'static dyn Agent>,
}

#[derive(Clone)]
enum Pick {
    All,
    /// With the files that SQLite would keep beside it.
    File(OsString),
    Named(Names),
    /// Other programs' stores, by their paths from the folder. There can be more of them than a
    /// process may open folders.
    Stores(Vec<PathBuf>),
}

/// An entry, as it is reached through a granted folder.
#[derive(Clone)]
pub struct Target {
    pub folder: Arc<Folder>,
    pub relative: PathBuf,
    /// `None` in a folder that the owner named, where any agent's files may lie.
    pub agent: Option<&'static dyn Agent>,
    /// The row of the program that keeps it, if that is only swept.
    pub program: Option<&'static Row>,
}

pub type Listing = BTreeMap<PathBuf, (Target, Found)>;

impl Places {
    pub fn grant(
        folders: &[PathBuf],
        agents: bool,
        skip: &[PathBuf],
        store_home: &Path,
    ) -> Result<Self> {
        let mut places = Self {
            skip: skip.iter().map(|path| folders::absolute(path)).collect(),
            store_home: Some(folders::absolute(store_home)),
            ..Self::default()
        };
        for path in folders {
            places.roots.push(Root::at(path).map_err(|cause| Error::io("read", path, &cause))?);
        }
        if agents {
            for &agent in agents::ALL {
                places.add_agent(agent)?;
            }
        }
        // Where they overlap, the outermost root speaks for a file.
        places.roots.sort_by(|a, b| a.folder.path.cmp(&b.folder.path));
        Ok(places)
    }

    /// One folder, with no exception for a store.
    pub(super) fn only(folder: &Path) -> Self {
        let mut places = Self::default();
        places.add(Copies::At(folder.to_owned()), None);
        places
    }

    /// Without the folders that the owner named.
    pub(super) fn only_agents(&self) -> Self {
        let roots = self.roots.iter().filter(|root| root.agent.is_some()).cloned().collect();
        Self { roots, ..self.clone() }
    }

    pub fn know_stores(&mut self, stores: &[Located]) {
        let stores = stores.iter().filter(|store| !matches!(store.reach, Reach::Everything));
        self.stores = stores.map(|store| (store.path.clone(), store.row)).collect();
    }

    pub fn add_stores<'a>(&mut self, stores: impl Iterator<Item = &'a Located>) {
        let mut bounds: BTreeMap<&Path, Vec<_>> = BTreeMap::new();
        for Located { path, reach, .. } in stores {
            match reach {
                Reach::Below(bound) => {
                    let relative = path.strip_prefix(bound).map(Path::to_owned);
                    bounds.entry(bound).or_default().extend(relative);
                }
                Reach::Unreadable(kind) => self.close(path, *kind),
                Reach::Refused(_) | Reach::Everything => {}
            }
        }
        for (bound, stores) in bounds {
            match Root::new(bound, Pick::Stores(stores)) {
                Ok(root) => self.roots.push(root),
                Err(cause) => self.close(bound, cause.kind()),
            }
        }
    }

    fn close(&mut self, path: &Path, kind: ErrorKind) {
        let why = Obstacle::reading(&kind.into());
        self.closed.extend(why.map(|why| (folders::absolute(path), why)));
    }

    pub fn add_agent(&mut self, agent: &'static dyn Agent) -> Result<()> {
        let AgentPlaces { copies, unread } = agent.places()?;
        self.closed.extend(unread.map(|(path, why)| match why {
            Unread::TooLarge => (path, Obstacle::SettingsTooLarge),
            Unread::Invalid => (path, Obstacle::SettingsInvalid),
        }));
        copies.into_iter().for_each(|copies| self.add(copies, Some(agent)));
        Ok(())
    }

    pub(super) fn add(&mut self, copies: Copies, agent: Option<&'static dyn Agent>) {
        let (root, path) = match copies {
            Copies::At(path) => (Root::at(&path), path),
            Copies::Among(path, names) => (Root::new(&path, Pick::Named(names)), path),
        };
        match root.map_err(|cause| cause.kind()) {
            Ok(root) => self.roots.push(Root { agent, ..root }),
            Err(ErrorKind::NotADirectory) => {}
            Err(kind) => self.close(&path, kind),
        }
    }

    pub fn skips(&self, path: &Path) -> bool {
        self.skip.iter().any(|skipped| path.starts_with(skipped))
    }

    /// The folders that were granted whole.
    pub(super) fn trees(&self) -> impl Iterator<Item = &Folder> {
        self.roots.iter().filter(|root| matches!(root.pick, Pick::All)).map(|root| &*root.folder)
    }

    /// The device and inode of each of the store's files, under whatever name they turn up.
    pub(super) fn store_files(&self) -> Vec<(u64, u64)> {
        let Some(Ok(home)) = self.store_home.as_deref().map(Folder::grant) else { return vec![] };
        let names = with_side_files(OsStr::new(store::FILE_NAME));
        let files = names.filter_map(|name| home.dir.metadata(name).ok());
        files.map(|file| (file.dev(), file.ino())).collect()
    }

    /// Every entry once, by its absolute path.
    pub fn list(&self) -> Listing {
        let mut listing = Listing::new();
        for Root { folder, pick, agent } in &self.roots {
            let (folder, relative) = (folder.clone(), PathBuf::new());
            let top = Target { folder, relative, agent: *agent, program: None };
            match pick {
                Pick::All => list_tree(&top, &mut listing),
                Pick::File(name) => {
                    with_side_files(name).for_each(|name| list_entry(&top, name, &mut listing));
                }
                Pick::Stores(stores) => {
                    let paths = stores.iter().flat_map(|path| with_side_files(path.as_os_str()));
                    paths.for_each(|path| list_store(&top, path, &mut listing));
                }
                Pick::Named(names) => {
                    if let Err(cause) = list_named(&top, *names, &mut listing) {
                        insert(&top, PathBuf::new(), Found::Unreadable(cause), &mut listing);
                    }
                }
            }
        }
        for (path, row) in &self.stores {
            with_side_files(path.as_os_str()).for_each(|top| assign(row, top.into(), &mut listing));
        }
        if let Some(home) = &self.store_home {
            for name in with_side_files(OsStr::new(store::FILE_NAME)) {
                listing.remove(&home.join(name));
            }
        }
        listing
    }
}

impl Root {
    fn new(folder: &Path, pick: Pick) -> io::Result<Self> {
        Ok(Self { folder: Arc::new(Folder::grant(folder)?), pick, agent: None })
    }

    fn at(path: &Path) -> io::Result<Self> {
        let path = folders::absolute(path);
        match (folders::is_folder(&path), path.parent(), path.file_name()) {
            (false, Some(parent), Some(name)) => {
                let root = Self::new(parent, Pick::File(name.to_owned()))?;
                root.folder.dir.metadata(name).map(|_| root)
            }
            _ => Self::new(&path, Pick::All),
        }
    }
}

impl Target {
    pub fn path(&self) -> PathBuf {
        self.folder.path.iter().chain(&self.relative).collect()
    }

    pub fn is(&self, role: Role) -> bool {
        let (granted, relative) = (&self.folder.path, &self.relative);
        has(COMMON_ROLES, role, granted, relative)
            || self.agents().any(|agent| has(agent.roles(), role, granted, relative))
    }

    /// The same, by its path from an agent's own folder, whichever folder was granted.
    pub fn is_in_home(&self, role: Role) -> bool {
        let path = self.path();
        agents::ALL.iter().any(|agent| {
            let Ok(home) = agent.home().map(|home| folders::absolute(&home)) else { return false };
            path.strip_prefix(&home).is_ok_and(|rest| has(agent.roles(), role, &home, rest))
        })
    }

    /// Its agent, or else each one.
    pub fn agents(&self) -> impl Iterator<Item = &'static dyn Agent> {
        agents::ALL.iter().copied().filter(|agent| self.agent.is_none_or(|own| own == *agent))
    }

    pub fn is_shell_history(&self) -> bool {
        self.program.is_some_and(|row| row.kind.is_shell())
    }

    pub fn open(&self) -> io::Result<File> {
        self.folder.read(&self.relative)
    }

    pub fn metadata(&self) -> io::Result<Metadata> {
        self.folder.dir.symlink_metadata(&self.relative)
    }

    pub fn with_suffix(&self, suffix: &str) -> Self {
        let mut side = self.clone();
        side.relative.as_mut_os_string().push(suffix);
        side
    }
}

pub fn has(roles: &[(Role, &[Pattern])], role: Role, granted: &Path, relative: &Path) -> bool {
    let mut patterns = roles.iter().filter(|row| row.0 == role).flat_map(|row| row.1);
    patterns.any(|pattern| pattern.matches(granted, relative))
}

fn with_side_files(name: &OsStr) -> impl Iterator<Item = OsString> {
    [""].into_iter().chain(SIDE_FILES).map(move |end| [name, OsStr::new(end)].into_iter().collect())
}

fn insert(top: &Target, relative: PathBuf, found: Found, listing: &mut Listing) {
    let target = Target { relative, ..top.clone() };
    let (listed, _) = listing.entry(target.path()).or_insert((target, found));
    // In a folder that two agents share, a file may be either's.
    listed.agent.take_if(|first| top.agent.is_some_and(|agent| agent != *first));
}

/// Where rows overlap, a store that is not safe to change stays so.
fn assign(row: &'static Row, top: PathBuf, listing: &mut Listing) {
    let below = listing.range_mut(top.clone()..).take_while(|(path, _)| path.starts_with(&top));
    for (_, (target, _)) in below {
        if target.program.is_none_or(|first| first.remedy.is_none()) {
            target.program = Some(row);
        }
    }
}

fn list_tree(top: &Target, listing: &mut Listing) {
    // Backwards, so that a folder's failure to be listed wins over its plain entry.
    for entry in top.folder.walk().into_iter().rev() {
        insert(top, entry.path, entry.found, listing);
    }
    insert(top, PathBuf::new(), Found::Folder, listing);
}

fn list_named(top: &Target, names: Names, listing: &mut Listing) -> io::Result<()> {
    for entry in top.folder.dir.entries()? {
        let name = entry?.file_name();
        if names(&name.to_string_lossy()) {
            list_entry(top, name, listing);
        }
    }
    Ok(())
}

/// Like [`list_entry`], but it keeps no folder open.
fn list_store(top: &Target, path: OsString, listing: &mut Listing) {
    let Ok(dir) = top.folder.dir.open_dir_nofollow(&path) else {
        return list_entry(top, path, listing);
    };
    let path = PathBuf::from(path);
    for entry in (Folder { dir, path: top.folder.path.join(&path) }).walk().into_iter().rev() {
        insert(top, path.iter().chain(&entry.path).collect(), entry.found, listing);
    }
    insert(top, path, Found::Folder, listing);
}

fn list_entry(top: &Target, name: OsString, listing: &mut Listing) {
    let found = match top.folder.dir.symlink_metadata(&name) {
        Ok(entry) if entry.is_dir() => match top.folder.dir.open_dir_nofollow(&name) {
            Ok(dir) => {
                let folder = Arc::new(Folder { dir, path: top.folder.path.join(name) });
                return list_tree(&Target { folder, ..top.clone() }, listing);
            }
            Err(cause) => Found::Unreadable(cause),
        },
        Ok(entry) if entry.is_file() => Found::File { bytes: entry.len() },
        Ok(entry) if entry.is_symlink() => Found::Link,
        Ok(_) => Found::Special,
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::InvalidFilename) => {
            return;
        }
        Err(cause) => Found::Unreadable(cause),
    };
    insert(top, name.into(), found, listing);
}
