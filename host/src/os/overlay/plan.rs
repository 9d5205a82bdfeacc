//! Working out which folders get an overlay, and which a screen. Nothing is changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::model::error::{Error, Result};
use crate::os::folders::known::{Copies, Names};
use crate::os::folders::{self, Folder, Found, settings};

/// All paths are absolute and free of links.
#[derive(Default)]
pub struct Plan {
    /// Files and folders, whether or not they exist.
    paths: BTreeSet<PathBuf>,
    patterns: Vec<(PathBuf, Names)>,
    /// Covered folders whose earlier entries are not seen inside.
    emptied: Vec<PathBuf>,
    pub(super) overlays: Vec<PathBuf>,
    /// An outer one comes before those within it.
    pub(super) screens: BTreeSet<PathBuf>,
}

impl Plan {
    pub fn of(places: Vec<Copies>, emptied: &[PathBuf]) -> Result<Self> {
        let emptied: Vec<PathBuf> = emptied.iter().map(|path| resolved(path)).collect();
        let mut plan =
            Self { paths: emptied.iter().cloned().collect(), emptied, ..Self::default() };
        for place in places {
            match place {
                Copies::At(path) => drop(plan.paths.insert(resolved(&path))),
                Copies::Among(folder, names) => plan.add_pattern(resolved(&folder), names)?,
            }
        }
        let all = plan.paths.clone();
        plan.paths.retain(|path| !path.ancestors().skip(1).any(|outer| all.contains(outer)));
        plan.patterns.retain(|(folder, _)| !folder.ancestors().any(|outer| all.contains(outer)));

        let (whole, others): (Vec<_>, Vec<_>) =
            plan.paths.iter().partition(|path| folders::is_folder(path));
        let loose = others.into_iter().chain(plan.patterns.iter().map(|(folder, _)| folder));
        let around =
            loose.filter_map(|path| path.ancestors().find(|path| folders::is_folder(path)));
        plan.screens = around.map(Path::to_owned).collect();
        plan.overlays = whole.into_iter().cloned().collect();
        if plan.mount_points().any(|folder| folder.parent().is_none()) {
            return Err(Error::usage(
                "cannot cover the root folder, or something that is missing from it",
                "Check --cover, the adapters and the variables that name the agents' folders.",
            ));
        }
        if plan.mount_points().next().is_none() {
            return Err(Error::usage(
                "there is nothing to cover",
                "Pass --cover, or enable an adapter.",
            ));
        }
        Ok(plan)
    }

    fn add_pattern(&mut self, folder: PathBuf, names: Names) -> Result<()> {
        if folders::is_folder(&folder) {
            let entries = Folder::grant(&folder).and_then(|folder| folder.dir.entries());
            for entry in entries.map_err(|cause| Error::io("cover", &folder, &cause))?.flatten() {
                if names(&entry.file_name().to_string_lossy()) {
                    self.paths.insert(resolved(&folder.join(entry.file_name())));
                }
            }
        }
        self.patterns.push((folder, names));
        Ok(())
    }

    pub(super) fn mount_points(&self) -> impl Iterator<Item = &PathBuf> {
        self.screens.iter().chain(&self.overlays)
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.paths.iter()
    }

    pub fn emptied(&self) -> impl Iterator<Item = &PathBuf> {
        self.emptied.iter()
    }

    /// The folders of which only some entries are covered.
    pub fn screens(&self) -> impl Iterator<Item = &PathBuf> {
        self.screens.iter()
    }

    pub fn covers(&self, path: &Path) -> bool {
        let picks = |(folder, names): &(PathBuf, Names)| {
            let name = path.strip_prefix(folder).ok().and_then(|rest| rest.iter().next());
            name.is_some_and(|name| names(&name.to_string_lossy()))
        };
        self.paths.iter().any(|covered| path.starts_with(covered))
            || self.patterns.iter().any(picks)
    }

    /// The links in covered folders through which a write would get out.
    pub fn links_out(&self) -> Vec<PathBuf> {
        let folders = self.overlays.iter().filter_map(|path| Folder::grant(path).ok());
        let links = folders.flat_map(|folder| {
            let links =
                folder.walk().into_iter().filter(|entry| matches!(entry.found, Found::Link));
            links.map(move |entry| folder.path.join(entry.path))
        });
        links.filter(|link| !self.covers(&resolved(link))).collect()
    }
}

/// Where a write to `path` would land, also through a link to something that is yet to be made.
fn resolved(path: &Path) -> PathBuf {
    let whole = folders::absolute(path);
    let dangling = whole.ancestors().find(|part| settings::is_link(part));
    let behind = dangling.and_then(|link| {
        let rest = whole.strip_prefix(link).ok()?;
        Some(settings::behind_links(link).iter().chain(rest).collect::<PathBuf>())
    });
    behind.map_or(whole, |path| folders::absolute(&path))
}
