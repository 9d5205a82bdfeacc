//! The one module that turns paths into handles. All other code works through what it grants.

#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "this is the module that holds ambient authority"
)]

pub mod database;
mod git;
pub mod known;
#[cfg(target_os = "linux")]
pub mod mounting;
mod project;
pub mod settings;
mod ssh;
mod walk;

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Component, Path, PathBuf};

use cap_fs_ext::{FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};
use rustix::fs::{StatVfs, StatVfsMountFlags};
use rustix::io::Errno;

pub use project::{marks_around, project_of, recorded_project, recorded_repository, worktrees_of};
pub use walk::Found;

use crate::model::error::{Code, Error, Result};
use crate::model::limit::Limit;

/// A folder that the owner granted. Nothing opened through it lies outside it.
pub struct Folder {
    pub dir: Dir,
    /// Absolute, for showing to the owner.
    pub path: PathBuf,
}

impl Folder {
    pub fn grant(path: &Path) -> io::Result<Self> {
        Ok(Self { dir: Dir::open_ambient_dir(path, ambient_authority())?, path: absolute(path) })
    }

    /// Makes the folder and its parents first, where they are missing.
    pub fn create(path: &Path) -> io::Result<Self> {
        fs::create_dir_all(path)?;
        Self::grant(path)
    }

    /// Makes the folder and its parents first, for their owner alone, where they are missing.
    pub fn create_private(path: &Path) -> io::Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(path)?;
        Self::grant(path)
    }

    /// Opens a regular file inside, and never a link, a device or a pipe that took its place.
    pub fn open_regular(&self, relative: &Path, options: &mut OpenOptions) -> io::Result<File> {
        let file =
            self.dir.open_with(relative, options.follow(FollowSymlinks::No).nonblock(true))?;
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(file.into_std())
    }

    pub fn read(&self, relative: &Path) -> io::Result<File> {
        self.open_regular(relative, OpenOptions::new().read(true))
    }
}

/// A new folder, which is deleted with all in it when this is dropped.
pub struct Temporary(tempfile::TempDir);

impl Temporary {
    pub fn new() -> Result<Self> {
        let failed = |cause| Error::io("make", Path::new("a temporary folder"), &cause);
        tempfile::tempdir().map(Self).map_err(failed)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

/// A file that the owner named.
pub fn open_named(path: &Path) -> Result<File> {
    File::open(path).map_err(|cause| Error::io("read", path, &cause))
}

/// The transcript that an agent named to the hook. A pipe in its place cannot hold the hook up.
pub fn open_transcript(path: &Path) -> io::Result<File> {
    let file = File::options()
        .read(true)
        .custom_flags(rustix::fs::OFlags::NONBLOCK.bits() as i32)
        .open(path)?;
    match file.metadata()?.is_file() {
        true => Ok(file),
        false => Err(io::Error::other("it is not a regular file")),
    }
}

/// The size of a file that the owner named, if it can be read. A pipe is left unopened.
pub fn size_of(path: &Path) -> Result<u64> {
    let metadata = fs::metadata(path).map_err(|cause| Error::io("read", path, &cause))?;
    if metadata.is_file() {
        open_named(path)?;
    }
    Ok(metadata.len())
}

/// All of a file that the owner named, or of standard input for `-`.
pub fn read_named(path: &Path, most_bytes: usize) -> Result<Vec<u8>> {
    match path == Path::new("-") {
        true => read_up_to(Ok(io::stdin()), path, most_bytes),
        false => read_up_to(File::open(path), path, most_bytes),
    }
}

/// All of a regular file. A pipe in its place cannot hold a hook up.
pub fn read_regular(path: &Path, most_bytes: usize) -> Result<Vec<u8>> {
    read_up_to(open_transcript(path), path, most_bytes)
}

fn read_up_to(input: io::Result<impl Read>, path: &Path, most_bytes: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = input.and_then(|input| input.take(most_bytes as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|cause| Error::io("read", path, &cause))?;
    if bytes.len() > most_bytes {
        let message =
            format!("{} is over the limit of {}", path.display(), Limit::bytes(most_bytes));
        return Err(Error::new(
            Code::TooLarge,
            message,
            "Split it, or check that it is the right file.",
        ));
    }
    Ok(bytes)
}

/// The controlling terminal, which neither a pipe nor a redirection stands in for.
pub fn terminal() -> io::Result<File> {
    File::options().read(true).write(true).open("/dev/tty")
}

pub fn disk_is_full(folder: &Path) -> bool {
    let is_writable = |disk: &StatVfs| !disk.f_flag.contains(StatVfsMountFlags::RDONLY);
    rustix::fs::statvfs(folder)
        .is_ok_and(|disk| is_writable(&disk) && disk.f_bavail * disk.f_frsize < 64 << 10)
}

/// The kind of file system that holds the folder, if that is reached over a network.
pub fn network_file_system(folder: &Path) -> Option<&'static str> {
    let disk = rustix::fs::statfs(folder).ok()?;
    #[cfg(target_os = "macos")]
    let kind = {
        let name = disk.f_fstypename.map(i8::cast_unsigned);
        ["nfs", "smbfs", "afpfs", "webdav"].into_iter().find(|it| name.starts_with(it.as_bytes()))
    };
    #[cfg(not(target_os = "macos"))]
    let kind = match i128::from(disk.f_type) & 0xFFFF_FFFF {
        0x6969 => Some("NFS"),
        0x517B | 0xFF53_4D42 | 0xFE53_4D42 => Some("SMB"),
        0x0102_1997 => Some("9P"),
        0x00C3_6400 => Some("Ceph"),
        0x5346_414F | 0x6B41_4653 => Some("AFS"),
        0x0BD0_0BD0 => Some("Lustre"),
        0x6573_5546 => Some("FUSE, which may be remote"),
        _ => None,
    };
    kind
}

pub fn is_writable(path: &Path) -> bool {
    rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok()
}

pub fn is_missing(path: &Path) -> bool {
    matches!(path.try_exists(), Ok(false))
}

/// Whether something other than a regular file is there.
pub fn is_irregular(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

/// What a link leads to, which is not opened. `None` if it dangles or loops.
pub fn link_target(link: &Path) -> io::Result<Option<fs::Metadata>> {
    match fs::metadata(link) {
        Err(cause) => match Errno::from_io_error(&cause) {
            Some(Errno::NOENT | Errno::NOTDIR | Errno::LOOP) => Ok(None),
            _ => Err(cause),
        },
        found => found.map(Some),
    }
}

pub fn is_folder(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.is_dir())
}

/// Absolute and free of links, as far as the path still exists.
pub fn absolute(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolve =
        |base: &Path| Some((fs::canonicalize(base).ok()?, whole.strip_prefix(base).ok()?));
    let Some((mut resolved, rest)) = whole.ancestors().find_map(resolve) else { return whole };
    for part in rest.components() {
        match part {
            Component::ParentDir => drop(resolved.pop()),
            part => resolved.push(part),
        }
        // A `..` can lead back to what exists, and on through a link.
        resolved = canonical(&resolved).unwrap_or(resolved);
    }
    resolved
}

/// Absolute and free of links. Every part of the path must exist.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path)
}

pub fn working_folder() -> Result<PathBuf> {
    std::env::current_dir().map_err(|cause| {
        let message = format!("cannot find the working folder: {cause}");
        Error::new(Code::Io, message, "Change to a folder that exists, or pass --project.")
    })
}

/// The device and inode of whatever has this path now, without opening it.
pub fn identity(path: &Path) -> io::Result<(u64, u64)> {
    fs::symlink_metadata(path).map(|metadata| (metadata.dev(), metadata.ino()))
}
