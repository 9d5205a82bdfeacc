//! Reading and replacing the agents' settings files, which may be links into a dotfiles folder.

use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::model::error::{Error, Result};
use crate::model::limit;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// The file's text, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    let size = fs::metadata(path).map_or(0, |file| file.len().try_into().unwrap_or(usize::MAX));
    limit::SETTINGS.check(&path.display().to_string(), size)?;
    match super::open_transcript(path).and_then(io::read_to_string) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(|cause| Error::io("read", path, &cause)),
    }
}

/// New contents, written out beside the file but not yet in its place. Dropping it undoes that.
pub struct Staged {
    file: NamedTempFile,
    target: PathBuf,
}

impl Staged {
    pub fn new(path: &Path, text: &str) -> Result<Self> {
        let target = behind_links(path);
        let stage = || {
            let folder = target.parent().ok_or(ErrorKind::InvalidInput)?;
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            let mut file = NamedTempFile::with_prefix_in(".efface-", folder)?;
            file.write_all(text.as_bytes())?;
            if let Ok(old) = fs::metadata(&target) {
                file.as_file().set_permissions(old.permissions())?;
            }
            file.as_file().sync_all().map(|()| file)
        };
        // tempfile's message names the temporary file, which means nothing to the owner.
        let file = stage().map_err(|e: io::Error| Error::io("write", &target, &e.kind().into()))?;
        Ok(Self { file, target })
    }

    pub fn commit(self) -> Result<()> {
        let Self { file, target } = self;
        file.persist(&target).map(drop).map_err(|cause| Error::io("write", &target, &cause.error))
    }
}

/// Unlike `canonicalize`, this also follows a link to a file that is yet to be made.
pub fn behind_links(path: &Path) -> PathBuf {
    let next = |path: &PathBuf| Some(path.parent()?.join(fs::read_link(path).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), next);
    chain.take(MOST_LINKS).last().unwrap_or_default()
}

pub fn delete(path: &Path) -> Result<()> {
    fs::remove_file(path).map_err(|cause| Error::io("delete", path, &cause))
}

pub fn is_folder(path: &Path) -> bool {
    path.is_dir()
}

pub fn is_link(path: &Path) -> bool {
    path.is_symlink()
}

pub fn is_empty_folder(path: &Path) -> bool {
    fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none())
}

pub fn delete_if_empty(folder: &Path) {
    // The system refuses a folder that holds anything, and a link to one.
    let _ = fs::remove_dir(folder);
}

pub fn is_program(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}
