//! Mounting over folders, which Linux does by path.

use std::ffi::CStr;
use std::io;
use std::path::Path;

use cap_std::fs::MetadataExt;
use rustix::fs::{AtFlags, CWD, Gid, Mode, StatxFlags, Uid, chmodat, chownat, statx};
use rustix::mount::{self, MountFlags, MountPropagationFlags, UnmountFlags};

use super::Folder;

pub fn mount(source: &str, at: &Path, file_system: &str, options: &CStr) -> io::Result<()> {
    Ok(mount::mount(source, at, file_system, MountFlags::NOSUID | MountFlags::NODEV, options)?)
}

/// Shows `from`, with the mounts below it, at `at` as well.
pub fn bind(from: &Path, at: &Path) -> io::Result<()> {
    Ok(mount::mount_bind_recursive(from, at)?)
}

pub fn detach(at: &Path) -> io::Result<()> {
    Ok(mount::unmount(at, UnmountFlags::DETACH)?)
}

/// Keeps later mounts from spreading to other namespaces.
pub fn make_private() -> io::Result<()> {
    Ok(mount::mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?)
}

pub fn mount_id(path: &Path) -> Option<u64> {
    statx(CWD, path, AtFlags::empty(), StatxFlags::MNT_ID).ok().map(|found| found.stx_mnt_id)
}

pub fn enter(folder: &Path) -> io::Result<()> {
    std::env::set_current_dir(folder)
}

/// Gives `name` in `memory` the owner and mode of `real`.
pub fn imitate(real: &Folder, memory: &Folder, name: &'static str) -> io::Result<()> {
    let model = real.dir.dir_metadata()?;
    let (user, group) = (Uid::from_raw(model.uid()), Gid::from_raw(model.gid()));
    // Only root can give a folder away. For anyone else it stays their own.
    let _ = chownat(&memory.dir, name, Some(user), Some(group), AtFlags::empty());
    Ok(chmodat(&memory.dir, name, Mode::from_raw_mode(model.mode()), AtFlags::empty())?)
}
