//! What the disk says of the project that a folder belongs to.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use super::git::Repository;
use super::{absolute, is_folder, known, ssh};
use crate::model::{Origin, Project, Remote, Time, Traces};

/// How many clones of local clones are followed.
const MOST_HOPS: usize = 4;

pub fn project_of(folder: &Path) -> Project {
    let folder = absolute(folder);
    let home = || known::user_home().ok().map(|home| absolute(&home));
    // A repository of dotfiles has every other folder in it.
    let claims = |found: &Repository| {
        found.is_real() && (found.work_tree == folder || Some(&found.work_tree) != home().as_ref())
    };
    let (mut around, mut passed) = (folder.ancestors().filter_map(Repository::at), None);
    let found = around.find(|found| {
        let claims = claims(found);
        if !claims && passed.is_none() {
            passed = of_repository(found, MOST_HOPS).traces.released;
        }
        claims
    });
    let mut project =
        found.map_or_else(|| of_plain(folder.clone()), |found| of_repository(&found, MOST_HOPS));
    project.traces.claimed_by = passed;
    project
}

/// The project of a working folder as a transcript records it. A path from another kind of system,
/// such as `C:\work`, is not one on this disk.
pub fn recorded_project(cwd: &str) -> Project {
    if cwd.starts_with('/') { project_of(Path::new(cwd)) } else { Project::named(cwd) }
}

/// The project of the repository that a transcript records: a URL, or its main work tree.
pub fn recorded_repository(repository: &str) -> Project {
    match remote_name(repository) {
        Some(name) => {
            let released = Remote::parse(repository).map(|remote| remote.name());
            let traces = Traces { remotes: vec![name.clone()], released, ..Traces::default() };
            Project { traces, ..Project::named(name) }
        }
        None => recorded_project(repository),
    }
}

/// The marks of the folder and of those around it, as plain folders and as repositories.
pub fn marks_around(folder: &Path) -> Vec<Origin> {
    let both = |folder: &Path| [mark(folder), mark(&folder.join(".git"))];
    folder.ancestors().flat_map(both).flatten().map(|(mark, _)| mark).collect()
}

/// The worktrees that the checkout in `folder` has on record.
pub fn worktrees_of(folder: &Path) -> Vec<PathBuf> {
    Repository::at(folder).map(|repository| repository.worktrees()).unwrap_or_default()
}

fn of_plain(folder: PathBuf) -> Project {
    let (identity, gone) = (folder.to_string_lossy().into_owned(), !is_folder(&folder));
    let (mark, born) = mark(&folder).unzip();
    let (released, root) = (Some(identity.clone()), Some(folder.clone()));
    let traces = Traces { released, root, mark, born, ..Traces::default() };
    Project { identity, folder: Some(folder), gone, traces }
}

fn of_repository(repository: &Repository, hops: usize) -> Project {
    let (root, (written, urls)) = (repository.main_work_tree(), repository.urls());
    let local = |url: &str| {
        let path = absolute(&repository.work_tree.join(url.trim_start_matches("file://")));
        path.parent().filter(|_| path.ends_with(".git")).map(Path::to_owned).unwrap_or(path)
    };
    let checkout = |url: &str| {
        let found = Remote::parse(url).is_none().then(|| Repository::at(&local(url)))?;
        Some(of_repository(&found?, hops.checked_sub(1)?))
    };
    let path_name = |url: &str| local(url).to_string_lossy().trim_end_matches(".git").to_owned();
    let name = |url: &String| remote_name(url).unwrap_or_else(|| path_name(url));
    let cloned = urls.origin.first().and_then(|url| checkout(url));
    let remotes = match &cloned {
        Some(cloned) => cloned.traces.remotes.clone(),
        None => urls.origin.iter().map(name).collect(),
    };
    let own_path = root.to_string_lossy().into_owned();
    let released = written.map_or(own_path.clone(), |url| match Remote::parse(&url) {
        Some(remote) => remote.name(),
        None => checkout(&url)
            .and_then(|cloned| cloned.traces.released)
            .unwrap_or_else(|| path_name(&url)),
    });
    let identity = cloned.as_ref().map(|cloned| &cloned.identity).or(remotes.first()).cloned();
    // Git never writes that file again, so its time can stand in for a birth that is not recorded.
    let description = || stamp(&repository.common.join("description"), fs::Metadata::modified);
    let (own_mark, born) = mark(&repository.common).or_else(description).unzip();
    let traces = Traces {
        remotes,
        related: urls.others.iter().map(name).collect(),
        released: Some(released),
        claimed_by: None,
        root: Some(root.to_owned()),
        is_repository: true,
        mark: own_mark,
        plain_mark: mark(&repository.work_tree).map(|(mark, _)| mark),
        history: repository.first_reflog_line().map(|line| Origin::of(&["reflog", &line])),
        born,
        cloned: cloned.map(Box::new),
    };
    let folder = Some(repository.work_tree.clone());
    Project { identity: identity.unwrap_or(own_path), folder, gone: false, traces }
}

fn remote_name(url: &str) -> Option<String> {
    let remote = Remote::parse(url)?;
    let host = remote.is_ssh.then(|| ssh::host_name(&remote.host)).flatten();
    Some(Remote { host: host.unwrap_or(remote.host), ..remote }.name())
}

/// An inode alone is given out again as soon as it is free.
fn mark(folder: &Path) -> Option<(Origin, Time)> {
    stamp(folder, fs::Metadata::created)
}

fn stamp(
    path: &Path,
    time: fn(&fs::Metadata) -> std::io::Result<std::time::SystemTime>,
) -> Option<(Origin, Time)> {
    let metadata = fs::metadata(path).ok()?;
    let born =
        time(&metadata).ok()?.duration_since(UNIX_EPOCH).ok().filter(|born| !born.is_zero())?;
    let mark = Origin::of(&["checkout", &metadata.ino().to_string(), &born.as_nanos().to_string()]);
    Some((mark, Time(born.as_millis().try_into().ok()?)))
}

#[test]
fn worktrees_local_clones_and_subfolders_share_a_project() {
    let temp = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| {
        let path = temp.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    write("main/.git/config", "[remote \"origin\"]\n\turl = https://example.com/acme/shop.git\n");
    write("main/.git/worktrees/side/commondir", "../..\n");
    write("side/.git", "gitdir: ../main/.git/worktrees/side\n");
    write("clone/.git/config", "[remote \"origin\"]\nurl = ../main\n");
    for folder in ["main/src/gone", "side", "clone"] {
        assert_eq!(project_of(&temp.path().join(folder)).identity, "example.com/acme/shop");
    }
}
