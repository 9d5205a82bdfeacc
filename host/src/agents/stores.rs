//! Finding on this machine the stores that the rows of the table describe.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::programs::{Kind, Row};
use crate::model::error::Result;
use crate::os::folders::{self, Folder, known};

/// A file or a folder of a row, which exists.
#[derive(Clone)]
pub struct Located {
    pub row: &'static Row,
    /// Absolute and free of links.
    pub path: PathBuf,
    pub reach: Reach,
}

#[derive(Clone)]
pub enum Reach {
    /// It lies below this folder: the owner's home, or the temporary one.
    Below(PathBuf),
    /// It lies where no row may lead, for this reason.
    Refused(&'static str),
    /// It is all of the home or the temporary folder, and so no store.
    Everything,
    /// A folder on the way to the stores.
    Unreadable(ErrorKind),
}

/// Each store for the first row that has it, and for the first that only lists it.
pub fn locate(rows: impl Iterator<Item = &'static Row>) -> Result<Vec<Located>> {
    let home = folders::absolute(&known::user_home()?);
    let bounds = [folders::absolute(&known::temp_folder()), home.clone()];
    let (mut stores, mut seen) = (Vec::<Located>::new(), BTreeSet::new());
    for row in rows {
        // Any program may use a fixed path, so it counts only where this one is known to be.
        let is_known = row.kind.is_added() || stores.iter().any(|s| s.row.title == row.title);
        let roots = row.roots.iter().filter(|root| is_known || !root.starts_with('/'));
        let mut matches = Vec::new();
        for root in roots {
            let (start, rest) = root.split_once('/').unwrap_or((root, ""));
            for start in starts(start, &home) {
                for entry in row.entries {
                    let names = rest.split('/').chain(entry.split('/')).filter(|n| !n.is_empty());
                    expand(start.clone(), &names.collect::<Vec<_>>(), &mut matches);
                }
            }
        }
        for (path, fault) in matches {
            let path = folders::absolute(&path);
            // A history is one file, wherever a variable or a link points.
            let is_folder = fault.is_none() && row.kind == Kind::Shell && folders::is_folder(&path);
            if !is_folder && seen.insert((path.clone(), row.remedy.is_some())) {
                let reach = fault.map_or_else(|| reach(row, &path, &bounds), Reach::Unreadable);
                stores.push(Located { row, path, reach });
            }
        }
    }
    Ok(stores)
}

/// What the first name of a root stands for. A default counts beside its variable, which may be set
/// for only some of a program's runs.
fn starts(name: &str, home: &Path) -> Vec<PathBuf> {
    let (variable, defaults): (&str, &[&str]) = match name.strip_prefix('$') {
        None if name == "~" => return vec![home.to_owned()],
        None => return vec!["/".into()],
        Some("APP") => ("XDG_CONFIG_HOME", &[".config", "Library/Application Support"]),
        Some(name @ "XDG_CONFIG_HOME") => (name, &[".config"]),
        Some(name @ "XDG_DATA_HOME") => (name, &[".local/share"]),
        Some(name @ "XDG_STATE_HOME") => (name, &[".local/state"]),
        Some(name @ "XDG_CACHE_HOME") => (name, &[".cache"]),
        Some("TMPDIR") => return vec![known::temp_folder()],
        Some(name) => (name, &[]),
    };
    let from_home = |path: PathBuf| path.strip_prefix("~").map_or(path.clone(), |p| home.join(p));
    let set = known::variable(variable).map(from_home);
    set.into_iter().chain(defaults.iter().map(|default| home.join(default))).collect()
}

/// Adds the files and folders that `names` lead to, and the places that stood in the way.
fn expand(path: PathBuf, names: &[&str], matches: &mut Vec<(PathBuf, Option<ErrorKind>)>) {
    let found = match folders::link_target(&path) {
        Ok(Some(found)) => found,
        Ok(None) => return,
        Err(cause) => return matches.push((path, Some(cause.kind()))),
    };
    match names {
        [] if found.is_file() || found.is_dir() => matches.push((path, None)),
        [name, rest @ ..] if found.is_dir() && !name.contains('*') => {
            expand(path.join(name), rest, matches);
        }
        [pattern, rest @ ..] if found.is_dir() => match entries(&path) {
            Ok(entries) => (entries.into_iter())
                .filter(|name| fits(pattern, &name.to_string_lossy()))
                .for_each(|name| expand(path.join(name), rest, matches)),
            Err(cause) => matches.push((path, Some(cause.kind()))),
        },
        _ => {}
    }
}

fn entries(folder: &Path) -> io::Result<BTreeSet<PathBuf>> {
    Folder::grant(folder)?.dir.entries()?.map(|entry| Ok(entry?.file_name().into())).collect()
}

fn fits(pattern: &str, name: &str) -> bool {
    let mut parts = pattern.split('*');
    let (first, last) = (parts.next().unwrap_or(""), parts.next_back().unwrap_or(""));
    let middle = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle.and_then(|all| parts.try_fold(all, |rest, p| Some(rest.split_once(p)?.1))).is_some()
}

fn reach(row: &Row, path: &Path, bounds: &[PathBuf; 2]) -> Reach {
    if bounds.iter().any(|bound| bound.starts_with(path)) {
        return Reach::Everything;
    }
    let Some(bound) = bounds.iter().filter(|bound| path.starts_with(bound)).max() else {
        return Reach::Refused("it is outside the home folder");
    };
    // A repository such as ~/.config holds settings, and is no project.
    let is_hidden = |folder: &Path| {
        folder.parent() == Some(bound)
            && folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    let mut above = path.ancestors().take_while(|folder| folder != bound);
    let is_project =
        |folder: &Path| !is_hidden(folder) && folders::identity(&folder.join(".git")).is_ok();
    match !row.kind.is_added() && above.any(is_project) {
        true => Reach::Refused("it is in a project"),
        false => Reach::Below(bound.clone()),
    }
}
