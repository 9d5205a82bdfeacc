//! Mounting the overlay for this process, and leaving it again.

use std::ffi::{CString, OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use cap_std::fs::{DirBuilder, DirBuilderExt};
use rustix::process::{getegid, geteuid};
use rustix::thread::{UnshareFlags, unshare_unsafe};

use super::mountinfo::{self, SOURCE};
use super::screen::{Screen, by_descriptor, files_in};
use super::{Outcome, Plan, child};
use crate::model::error::{Code, Error, Result};
use crate::os::folders::mounting::{self, imitate, mount};
use crate::os::folders::{self, Folder};

#[derive(Default)]
pub struct Overlay {
    screens: Vec<Screen>,
    /// Each covered folder, and the layer that takes its writes.
    layers: Vec<(PathBuf, Folder)>,
    /// In the order of mounting.
    mounted: Vec<PathBuf>,
}

impl Overlay {
    /// The process must have one thread.
    pub fn mount(plan: &Plan) -> Result<Self> {
        child::check_descriptors(plan)?;
        check_mounts_within(plan)?;
        let working = folders::working_folder()?;
        own_mounts().map_err(|cause| {
            let hint = "Allow unprivileged user namespaces, or use `efface private start`.";
            Error::new(Code::Io, format!("cannot make a mount namespace: {cause}"), hint)
        })?;
        let mut overlay = Self::default();
        match overlay.mount_all(plan, &working) {
            Ok(()) => Ok(overlay),
            Err(error) => {
                // The command has not started, so a failure here can expose nothing.
                let _ = overlay.step_out();
                Err(error)
            }
        }
    }

    pub fn run(&self, program: &OsStr, arguments: &[OsString]) -> Result<ExitStatus> {
        child::run(program, arguments)
            .map_err(|cause| Error::io("start", Path::new(program), &cause))
    }

    /// A process that the command left running stays covered.
    pub fn unmount(self, plan: &Plan) -> Outcome {
        let mut outcome = Outcome::default();
        let written = self.layers.iter().map(|(path, layer)| (path.clone(), files_in(layer)));
        outcome.discarded.extend(written.filter(|(_, files)| *files > 0));
        self.screens.iter().for_each(|screen| screen.settle(plan, &mut outcome));
        outcome.discarded.sort();
        if let Err(cause) = self.step_out() {
            outcome
                .warnings
                .push(format!("the adapters stop with the folders still covered: {cause}"));
        }
        outcome
    }

    fn mount_all(&mut self, plan: &Plan, working: &Path) -> Result<()> {
        for path in &plan.screens {
            let (real, memory) = self.mount_memory(path).map_err(|cause| refusal(path, &cause))?;
            self.screens
                .push(Screen::fill(real, memory, plan).map_err(|cause| refusal(path, &cause))?);
        }
        for path in &plan.overlays {
            self.overlay(path).map_err(|cause| refusal(path, &cause))?;
            for inner in plan.emptied().filter_map(|folder| folder.strip_prefix(path).ok()) {
                empty(path, inner).map_err(|cause| refusal(&path.join(inner), &cause))?;
            }
        }
        // Until it is entered again, the working folder is the one beneath the mounts.
        mounting::enter(working).map_err(|cause| Error::io("enter", working, &cause))
    }

    /// Mounts an empty folder in memory at `path`. Gives the folder beneath it, and the new one.
    fn mount_memory(&mut self, path: &Path) -> io::Result<(Folder, Folder)> {
        let real = Folder::grant(path)?;
        mount(SOURCE, path, "tmpfs", c"mode=700")?;
        self.mounted.push(path.to_owned());
        let memory = Folder::grant(path)?;
        imitate(&real, &memory, ".")?;
        Ok((real, memory))
    }

    /// The layers lie hidden under the overlay itself, so they need no folder on the disk.
    fn overlay(&mut self, path: &Path) -> io::Result<()> {
        let (real, memory) = self.mount_memory(path)?;
        memory.dir.create_dir("upper")?;
        memory.dir.create_dir("work")?;
        imitate(&real, &memory, "upper")?;
        let layer = Folder { dir: memory.dir.open_dir("upper")?, path: path.to_owned() };
        let (lower, memory_at) = (by_descriptor(&real), by_descriptor(&memory));
        // Without `userxattr`, deleting a folder fails in a user namespace.
        let options = format!(
            "lowerdir={lower},upperdir={memory_at}/upper,workdir={memory_at}/work,userxattr"
        );
        mount(SOURCE, path, "overlay", CString::new(options)?.as_c_str())?;
        self.mounted.push(path.to_owned());
        self.layers.push((path.to_owned(), layer));
        Ok(())
    }

    /// Unmounts in a copy of the namespace: in the original, that would uncover the others in it.
    fn step_out(&self) -> io::Result<()> {
        let working = std::env::current_dir();
        unshare(UnshareFlags::NEWNS)?;
        self.mounted.iter().rev().try_for_each(|path| mounting::detach(path))?;
        mounting::enter(&working.unwrap_or_else(|_| "/".into()))
    }
}

/// Deletes the entries of `inner` in the overlay, which leaves the real ones. A mount over it would
/// keep a nested run from using the overlay as a layer.
fn empty(overlay: &Path, inner: &Path) -> io::Result<()> {
    let (overlay, inner) = (Folder::grant(overlay)?.dir, Path::new(".").join(inner));
    // One that is missing is made, to stand in front of any that a server outside makes later.
    overlay.create_dir_with(&inner, DirBuilder::new().recursive(true).mode(0o700))?;
    let folder = overlay.open_dir(&inner)?;
    for entry in folder.entries()? {
        let entry = entry?;
        match entry.file_type()?.is_dir() {
            true => folder.remove_dir_all(entry.file_name())?,
            false => entry.remove_file()?,
        }
    }
    Ok(())
}

/// Root needs no user namespace, and would lose its hold on other users' files in one.
fn own_mounts() -> io::Result<()> {
    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    if unshare(UnshareFlags::NEWNS).is_err() {
        unshare(UnshareFlags::NEWUSER | UnshareFlags::NEWNS)?;
        let process = Folder::grant(Path::new("/proc/self"))?.dir;
        process.write("setgroups", "deny")?;
        process.write("uid_map", format!("{user} {user} 1"))?;
        process.write("gid_map", format!("{group} {group} 1"))?;
    }
    mounting::make_private()
}

#[expect(unsafe_code, reason = "rustix has no safe `unshare`")]
fn unshare(namespaces: UnshareFlags) -> io::Result<()> {
    // SAFETY: only `FILES` is unsound, by parting threads' descriptors, and no caller passes it.
    Ok(unsafe { unshare_unsafe(namespaces) }?)
}

/// An overlay would show the empty folder beneath such a mount.
fn check_mounts_within(plan: &Plan) -> Result<()> {
    for mount in mountinfo::all() {
        let holds = |folder: &&PathBuf| mount.at.starts_with(folder) && mount.at != **folder;
        if let Some(folder) = plan.overlays.iter().find(holds) {
            return Err(Error::usage(
                format!(
                    "cannot cover {}: {} is a mount within it",
                    folder.display(),
                    mount.at.display()
                ),
                "Cover the folders within it one by one.",
            ));
        }
    }
    Ok(())
}

fn refusal(path: &Path, cause: &io::Error) -> Error {
    let hint = match mountinfo::is_inside() {
        true => "Linux stacks at most two overlays on a folder. Leave one `private run` first.",
        false => {
            "Check its permissions. Covering needs Linux 5.11, with mounts allowed in user namespaces."
        }
    };
    Error::new(Code::Io, format!("cannot cover {}: {cause}", path.display()), hint)
}
