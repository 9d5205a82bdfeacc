//! Listing everything below a granted folder, without following a link.

use std::io;
use std::path::{Path, PathBuf};

use super::Folder;

pub struct Entry {
    /// Relative to the folder.
    pub path: PathBuf,
    pub found: Found,
}

pub enum Found {
    Folder,
    File {
        bytes: u64,
    },
    Link,
    /// A device, a pipe or a socket.
    Special,
    Unreadable(io::Error),
}

impl Folder {
    /// Every entry at any depth, in the order of their paths.
    pub fn walk(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        let mut pending = vec![PathBuf::new()];
        while let Some(folder) = pending.pop() {
            let first = entries.len();
            if let Err(cause) = self.list(&folder, &mut entries) {
                entries.push(Entry { path: folder, found: Found::Unreadable(cause) });
            }
            let folders = entries[first..].iter().filter(|e| matches!(e.found, Found::Folder));
            pending.extend(folders.map(|entry| entry.path.clone()));
        }
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        entries
    }

    fn list(&self, folder: &Path, entries: &mut Vec<Entry>) -> io::Result<()> {
        for entry in self.dir.read_dir(Path::new(".").join(folder))? {
            let entry = entry?;
            let found = match entry.metadata() {
                Ok(metadata) if metadata.is_dir() => Found::Folder,
                Ok(metadata) if metadata.is_file() => Found::File { bytes: metadata.len() },
                Ok(metadata) if metadata.is_symlink() => Found::Link,
                Ok(_) => Found::Special,
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => continue,
                Err(cause) => Found::Unreadable(cause),
            };
            entries.push(Entry { path: folder.join(entry.file_name()), found });
        }
        Ok(())
    }
}
