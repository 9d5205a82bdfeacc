//! The checks of the store, and of what is unfinished or open in it.

use cap_std::fs::MetadataExt;

use super::check::{Finding, Target, fault, fine, note};
use crate::install::quoted;
use crate::model::error::Result;
use crate::ops::model::ModelStatus;
use crate::ops::project::doubts::{doubtful_exclusion, doubts};
use crate::ops::setup::store_files;
use crate::ops::status::unfinished;
use crate::os::folders::{self, Folder};
use crate::text::page::counted;

pub(super) fn soundness(target: &Target<'_>) -> Result<Finding> {
    let store = target.store.clone()?;
    match store.is_sound()? {
        true if let Some(kind) = folders::network_file_system(target.home) => note(
            format!(
                "{} is sound, but on a network file system ({kind}): its locks may not hold, and \
                 the server may keep erased bytes",
                store.path().display()
            ),
            "Move the store to a local disk, set EFFACE_HOME to it, and run efface setup again.",
        ),
        true => fine(format!("{} is sound", store.path().display())),
        false => fault(
            format!("{} is damaged", store.path().display()),
            "Restore it from a backup, or move it away and run efface import --agents.",
        ),
    }
}

pub(super) fn permissions(target: &Target<'_>) -> Result<Finding> {
    let Ok(folder) = Folder::grant(target.home).and_then(|folder| folder.dir.dir_metadata()) else {
        return fine("not checked: the store's folder does not open");
    };
    let files = store_files(target.home).into_iter().filter(|(_, file)| file.is_file());
    let files = files.map(|(name, file)| (target.home.join(name), file.mode(), 0o600));
    let (mut details, mut commands) = (Vec::new(), Vec::new());
    for (path, mode, wanted) in
        [(target.home.into(), folder.mode(), 0o700)].into_iter().chain(files)
    {
        if mode & 0o777 != wanted {
            details.push(format!("{} has mode {:o}", path.display(), mode & 0o777));
            commands.push(format!("chmod {wanted:o} {}", quoted(&path.to_string_lossy())));
        }
    }
    match details.is_empty() {
        true => fine("only you can read the store"),
        false => fault(details.join(", "), format!("Run: {}", commands.join("; "))),
    }
}

pub(super) fn clearing(target: &Target<'_>) -> Result<Finding> {
    target.with_store(|store| match store.is_cleared()? {
        true => fine("nothing that was forgotten is left in the store's files"),
        false => fault(
            "forgotten text is still in the store's files, because a program is reading them",
            "Close whatever has the store open, then run efface doctor again to finish clearing.",
        ),
    })
}

pub(super) fn sweep(target: &Target<'_>) -> Result<Finding> {
    target.with_store(|store| {
        let (details, steps): (Vec<_>, Vec<_>) =
            unfinished(store)?.iter().map(|work| (work.detail, work.next)).unzip();
        match details.is_empty() {
            true => fine("no sweep is left to finish"),
            false => fault(details.join("; "), steps.join(" ")),
        }
    })
}

pub(super) fn private(target: &Target<'_>) -> Result<Finding> {
    target.with_store(|store| match store.open_windows()?.len() {
        0 if crate::os::overlay::is_inside() => fine("this runs inside efface private run"),
        0 => fine("no private window is open"),
        open => note(
            format!("{} open, in which nothing is stored", counted(open, "private window")),
            "See them with efface private status, and close one with efface private stop.",
        ),
    })
}

/// That of the working folder.
pub(super) fn project(target: &Target<'_>) -> Result<Finding> {
    target.with_store(|store| {
        let project = store.as_stored(folders::project_of(&folders::working_folder()?))?;
        if let Some(doubt) = doubtful_exclusion(store, &project)? {
            return note("kept out in doubt", doubt);
        }
        match doubts(&store.registry()?, &project).first() {
            Some(doubt) => note(doubt.sentence(), format!("If it is, run: {}", doubt.command)),
            None => fine(project.identity),
        }
    })
}

pub(super) fn model(target: &Target<'_>) -> Result<Finding> {
    target.with_store(|store| match crate::ops::model::status(store)? {
        ModelStatus { fault: Some(why), .. } => {
            fault(format!("search goes by words alone, since {why}"), "Run efface model install.")
        }
        ModelStatus { installed: false, .. } => {
            fine("none, so search goes by words; efface model install adds meaning")
        }
        ModelStatus { missing: 0, .. } => fine("search goes by words and by meaning"),
        ModelStatus { missing, .. } => note(
            format!("sources that are not yet found by meaning: {missing}"),
            "Run efface index, or leave it to the MCP server.",
        ),
    })
}
