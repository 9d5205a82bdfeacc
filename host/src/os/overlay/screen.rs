//! A screen: a folder in memory that stands in for one of which only some entries are covered.
//!
//! A covered file is a copy, so it can be replaced by a rename. Every other entry is the real one,
//! bound in. What is new and not covered is copied to the real folder at the end.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::path::Path;

use cap_std::fs::{Dir, OpenOptions};

use super::{Outcome, Plan};
use crate::os::folders::{Folder, Found, mounting};

pub(super) struct Screen {
    real: Folder,
    memory: Folder,
    bound: HashSet<OsString>,
    /// When the covered files were last changed before the command began.
    copied: Vec<(OsString, cap_std::time::SystemTime)>,
}

impl Screen {
    pub fn fill(real: Folder, memory: Folder, plan: &Plan) -> io::Result<Self> {
        let entries = real.dir.entries()?;
        let mut screen = Self { real, memory, bound: HashSet::new(), copied: Vec::new() };
        for entry in entries {
            let name = entry?.file_name();
            match screen.admit(&name, plan) {
                // Another program has just deleted it.
                Err(cause) if cause.kind() == ErrorKind::NotFound => {
                    let _ = screen
                        .memory
                        .dir
                        .remove_file(&name)
                        .or_else(|_| screen.memory.dir.remove_dir(&name));
                }
                admitted => admitted?,
            }
        }
        Ok(screen)
    }

    fn admit(&mut self, name: &OsStr, plan: &Plan) -> io::Result<()> {
        let (real, memory, path) = (&self.real.dir, &self.memory.dir, self.real.path.join(name));
        let entry = real.symlink_metadata(name)?;
        if entry.is_file() && plan.covers(&path) {
            real.copy(name, memory, name)?;
            self.copied.push((name.to_owned(), memory.metadata(name)?.modified()?));
            return Ok(());
        }
        if entry.is_symlink() {
            memory.symlink_contents(real.read_link_contents(name)?, name)?;
        } else {
            if entry.is_dir() { memory.create_dir(name) } else { memory.write(name, "") }?;
            mounting::bind(&Path::new(&by_descriptor(&self.real)).join(name), &path)?;
        }
        self.bound.insert(name.to_owned());
        Ok(())
    }

    /// Counts what is discarded, and saves the rest.
    pub fn settle(&self, plan: &Plan, outcome: &mut Outcome) {
        let mut settling = Settling { plan, outcome };
        let names = match names_in(&self.memory.dir) {
            Ok(names) => names,
            Err(cause) => return settling.lose(&self.real.path, &cause),
        };
        for name in names.iter().filter(|name| !self.is_as_before(name)) {
            settling.entry(&self.memory.dir, &self.real.dir, &self.real.path, name);
        }
    }

    fn is_as_before(&self, name: &OsStr) -> bool {
        let Ok(now) = self.memory.dir.symlink_metadata(name) else { return true };
        let link = |folder: &Folder| folder.dir.read_link_contents(name).ok();
        // Unlike a mount, a link can be replaced.
        let was_replaced = link(&self.real).is_some() && link(&self.real) != link(&self.memory);
        let is_unchanged =
            |(copy, then): &(OsString, _)| copy == name && now.modified().ok() == Some(*then);
        (self.bound.contains(name) && !was_replaced) || self.copied.iter().any(is_unchanged)
    }
}

struct Settling<'a> {
    plan: &'a Plan,
    outcome: &'a mut Outcome,
}

impl Settling<'_> {
    fn entry(&mut self, memory: &Dir, real: &Dir, folder: &Path, name: &OsStr) {
        let path = folder.join(name);
        if self.plan.covers(&path) {
            let files = memory
                .open_dir(name)
                .map_or(1, |dir| files_in(&Folder { dir, path: path.clone() }));
            self.outcome.discarded.extend((files > 0).then_some((path, files)));
        } else if let Err(cause) = self.save(memory, real, &path, name) {
            self.lose(&path, &cause);
        }
    }

    fn save(&mut self, memory: &Dir, real: &Dir, path: &Path, name: &OsStr) -> io::Result<()> {
        let entry = memory.symlink_metadata(name)?;
        if entry.is_dir() {
            let from = memory.open_dir(name)?;
            let is_new = !real.exists(name);
            real.create_dir_all(name)?;
            let (to, names) = (real.open_dir(name)?, names_in(&from)?);
            names.iter().for_each(|inner| self.entry(&from, &to, path, inner));
            // A folder that was made only to hold covered things goes with them.
            if is_new && (names.is_empty() || real.remove_dir(name).is_err()) {
                real.set_permissions(name, entry.permissions())?;
            }
        } else if entry.is_symlink() {
            let free = self.free_name(real, path, name);
            real.symlink_contents(memory.read_link_contents(name)?, free)?;
        } else if entry.is_file() {
            let (mut from, free) = (memory.open(name)?, self.free_name(real, path, name));
            let mut to = real.open_with(free, OpenOptions::new().write(true).create_new(true))?;
            to.set_permissions(entry.permissions())?;
            io::copy(&mut from, &mut to)?;
        }
        Ok(())
    }

    /// Another program may have taken the name meanwhile, and neither file may be lost.
    fn free_name(&mut self, real: &Dir, path: &Path, name: &OsStr) -> OsString {
        let mut free = name.to_owned();
        if real.symlink_metadata(name).is_ok() {
            free.push(format!(".efface-{}", std::process::id()));
            let warning = format!(
                "{} exists, so the command's is saved as {}",
                path.display(),
                free.display()
            );
            self.outcome.warnings.push(warning);
        }
        free
    }

    fn lose(&mut self, path: &Path, cause: &io::Error) {
        self.outcome.warnings.push(format!("{} could not be saved: {cause}", path.display()));
    }
}

fn names_in(folder: &Dir) -> io::Result<Vec<OsString>> {
    folder.entries()?.map(|entry| Ok(entry?.file_name())).collect()
}

/// A name that reaches a folder under a mount, and has no comma or colon to upset an option.
pub(super) fn by_descriptor(folder: &Folder) -> String {
    format!("/proc/self/fd/{}", folder.dir.as_raw_fd())
}

pub(super) fn files_in(folder: &Folder) -> usize {
    folder.walk().iter().filter(|entry| matches!(entry.found, Found::File { .. })).count()
}
