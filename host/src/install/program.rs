//! The path under which settings name this program.
//!
//! Package managers install into a versioned folder and move a link on upgrade. `current_exe`
//! resolves that link, so its answer stops existing at the next upgrade.

use std::env;
use std::path::{Component, Path, PathBuf};

use crate::model::error::{Error, Result};
use crate::os::folders::{self, known, settings};

/// Of the program, and of its entry among the servers.
pub const NAME: &str = "efface";

/// Prefers a path through a link: the one that was run, the `registered` one, or one in `PATH`.
pub fn stable_path(registered: Option<&str>) -> Result<PathBuf> {
    let resolved = env::current_exe()
        .and_then(|path| folders::canonical(&path))
        .map_err(|cause| Error::io("find", Path::new("this program"), &cause))?;
    let invoked = env::args_os().next().map(PathBuf::from).unwrap_or_default();
    // Unlike the working folder, the shell's PWD keeps its links.
    let working = known::variable("PWD").into_iter().chain(folders::working_folder());
    let as_run = working.map(|folder| without_parent_steps(&folder.join(&invoked)));
    let (search, name) = (env::var_os("PATH").unwrap_or_default(), invoked.file_name());
    let on_path = env::split_paths(&search).filter_map(|folder| Some(folder.join(name?)));
    let is_link_here = |path: &PathBuf| {
        // Links under /proc and /dev lead somewhere else in each process.
        path.is_absolute()
            && !path.starts_with("/proc")
            && !path.starts_with("/dev/fd")
            && *path != resolved
            && folders::canonical(path).is_ok_and(|target| target == resolved)
    };
    let mut candidates = as_run.chain(registered.map(PathBuf::from)).chain(on_path);
    Ok(candidates.find(is_link_here).unwrap_or(resolved))
}

/// A path with `..` would break once the folder that it steps out of is deleted.
fn without_parent_steps(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |path, part| match part {
        Component::ParentDir => folders::absolute(&path.join(part)),
        _ => path.join(part),
    })
}

/// A plugin runs the program by its bare name.
pub fn is_on_path() -> bool {
    can_run(NAME)
}

/// By its bare name or its absolute path.
pub fn can_run(program: &str) -> bool {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&folders).any(|folder| settings::is_program(&folder.join(program)))
}
