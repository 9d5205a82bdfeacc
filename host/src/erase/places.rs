//! The folders and files that the owner granted, and the listing of what they hold.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_fs_ext::DirExt;
use cap_std::fs::{Metadata, MetadataExt};

use super::agents::{agent_copies, default_copies, settings_file};
use super::edit::sqlite::SIDE_FILES;
use super::failure::unreadable;
use super::group::{Group, is_login};
use crate::model::Agent;
use crate::model::error::{Code, Error, Result};
use crate::os::folders::known::{self, Copies, Names};
use crate::os::folders::{self, Folder, Found};
use crate::store;

const UNREAD_SETTINGS: &str = "it is too large to be read as settings, so the folders that it \
                               names were not searched: shorten it and run this again";

pub struct Places {
    roots: Vec<Root>,
    /// Agents' places that cannot be reached, and why.
    closed: Vec<(PathBuf, String)>,
    skip: Vec<PathBuf>,
    store_home: Option<PathBuf>,
}

struct Root {
    folder: Arc<Folder>,
    pick: Pick,
}

enum Pick {
    All,
    /// With the files that SQLite would keep beside it.
    File(OsString),
    Named(Names),
}

/// An entry, as it is reached through a granted folder.
#[derive(Clone)]
pub struct Target {
    pub folder: Arc<Folder>,
    pub relative: PathBuf,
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
            roots: Vec::new(),
            closed: Vec::new(),
            skip: skip.iter().map(|path| folders::absolute(path)).collect(),
            store_home: Some(folders::absolute(store_home)),
        };
        for path in folders {
            places.roots.push(Root::at(path).map_err(|cause| Error::io("read", path, &cause))?);
        }
        if agents {
            for agent in known::AGENTS {
                places.add_agent(agent)?;
            }
        }
        // Where they overlap, the outermost root speaks for a file.
        places.roots.sort_by(|a, b| a.folder.path.cmp(&b.folder.path));
        Ok(places)
    }

    /// One folder, with no exception for a store.
    pub(super) fn only(folder: &Path) -> Self {
        let mut places = Self { roots: vec![], closed: vec![], skip: vec![], store_home: None };
        places.add(Copies::At(folder.to_owned()));
        places
    }

    fn add_agent(&mut self, agent: Agent) -> Result<()> {
        let copies = match agent_copies(agent) {
            Err(error) if error.code == Code::TooLarge => {
                self.closed.push((settings_file(agent)?, UNREAD_SETTINGS.to_owned()));
                default_copies(agent)?
            }
            copies => copies?,
        };
        copies.into_iter().for_each(|copies| self.add(copies));
        Ok(())
    }

    pub(super) fn add(&mut self, copies: Copies) {
        let (root, path) = match copies {
            Copies::At(path) => (Root::at(&path), path),
            Copies::Among(path, names) => (Root::new(&path, Pick::Named(names)), path),
        };
        match root.map_err(|cause| cause.kind()) {
            Ok(root) => self.roots.push(root),
            Err(ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            Err(kind) => self.closed.push((folders::absolute(&path), unreadable(&kind.into()))),
        }
    }

    pub fn closed(&self) -> &[(PathBuf, String)] {
        &self.closed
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
        for Root { folder, pick } in &self.roots {
            match pick {
                Pick::All => list_tree(folder, &mut listing),
                Pick::File(name) => {
                    with_side_files(name).for_each(|name| list_entry(folder, name, &mut listing));
                }
                Pick::Named(names) => {
                    if let Err(cause) = list_named(folder, *names, &mut listing) {
                        insert(folder, PathBuf::new(), Found::Unreadable(cause), &mut listing);
                    }
                }
            }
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
        Ok(Self { folder: Arc::new(Folder::grant(folder)?), pick })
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

    pub fn group(&self) -> Group {
        if is_login(&self.path()) {
            return Group::Login;
        }
        Group::of(&Path::new(self.folder.path.file_name().unwrap_or_default()).join(&self.relative))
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

fn with_side_files(name: &OsStr) -> impl Iterator<Item = OsString> {
    [""].into_iter().chain(SIDE_FILES).map(move |end| [name, OsStr::new(end)].into_iter().collect())
}

fn insert(folder: &Arc<Folder>, relative: PathBuf, found: Found, listing: &mut Listing) {
    let target = Target { folder: folder.clone(), relative };
    listing.entry(target.path()).or_insert((target, found));
}

fn list_tree(folder: &Arc<Folder>, listing: &mut Listing) {
    // Backwards, so that a folder's failure to be listed wins over its plain entry.
    for entry in folder.walk().into_iter().rev() {
        insert(folder, entry.path, entry.found, listing);
    }
    insert(folder, PathBuf::new(), Found::Folder, listing);
}

fn list_named(folder: &Arc<Folder>, names: Names, listing: &mut Listing) -> io::Result<()> {
    for entry in folder.dir.entries()? {
        let name = entry?.file_name();
        if names(&name.to_string_lossy()) {
            list_entry(folder, name, listing);
        }
    }
    Ok(())
}

fn list_entry(folder: &Arc<Folder>, name: OsString, listing: &mut Listing) {
    let found = match folder.dir.symlink_metadata(&name) {
        Ok(entry) if entry.is_dir() => match folder.dir.open_dir_nofollow(&name) {
            Ok(dir) => {
                return list_tree(&Arc::new(Folder { dir, path: folder.path.join(name) }), listing);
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
    insert(folder, name.into(), found, listing);
}
