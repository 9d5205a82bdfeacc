//! Which project a folder belongs to: its git `origin`, else its path.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{absolute, is_folder};
use crate::model::Project;

/// Far more than any git settings file holds.
const MOST_BYTES: u64 = 1 << 20;
/// How many clones of local clones are followed.
const MOST_HOPS: usize = 4;

pub fn project_of(folder: &Path) -> Project {
    let folder = absolute(folder);
    let repository = Repository::around(&folder);
    let root = repository.as_ref().map_or(&folder, |repository| &repository.work_tree).clone();
    let identity = match repository {
        Some(repository) => repository.identity(MOST_HOPS),
        None => folder.to_string_lossy().into_owned(),
    };
    Project { identity, gone: !is_folder(&root), folder: Some(root) }
}

/// The project of a working folder as a transcript records it. A path from another kind of system,
/// such as `C:\work`, is not one on this disk.
pub fn recorded_project(cwd: &str) -> Project {
    if cwd.starts_with('/') { project_of(Path::new(cwd)) } else { Project::named(cwd) }
}

struct Repository {
    work_tree: PathBuf,
    /// The git folder that all worktrees share.
    common: PathBuf,
}

impl Repository {
    fn around(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(Self::at)
    }

    fn at(work_tree: &Path) -> Option<Self> {
        let mut git = work_tree.join(".git");
        if !is_folder(&git) {
            git = work_tree.join(read(&git)?.strip_prefix("gitdir:")?.trim());
        }
        let common = read(&git.join("commondir")).map_or(git.clone(), |path| git.join(path.trim()));
        Some(Self { work_tree: work_tree.to_owned(), common: absolute(&common) })
    }

    fn identity(&self, hops: usize) -> String {
        let Some(url) = self.origin() else {
            let main = self.common.parent().filter(|_| self.common.ends_with(".git"));
            return main.unwrap_or(&self.work_tree).to_string_lossy().into_owned();
        };
        remote_identity(&url).unwrap_or_else(|| {
            let path = absolute(&self.work_tree.join(url.trim_start_matches("file://")));
            let path = path.parent().filter(|_| path.ends_with(".git")).unwrap_or(&path);
            match Self::at(path).filter(|_| hops > 0) {
                Some(cloned) => cloned.identity(hops - 1),
                None => path.to_string_lossy().trim_end_matches(".git").to_owned(),
            }
        })
    }

    fn origin(&self) -> Option<String> {
        let settings: gix_config::File = read(&self.common.join("config"))?.parse().ok()?;
        Some(settings.string("remote.origin.url")?.to_string()).filter(|url| !url.is_empty())
    }
}

fn read(path: &Path) -> Option<String> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(MOST_BYTES).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// `host/path` for any spelling of a remote's URL, and nothing for a local path.
fn remote_identity(url: &str) -> Option<String> {
    let (authority, path) = match url.split_once("://") {
        Some(("file", _)) => return None,
        // A password may hold a slash, so the credentials go before the path is split off.
        Some((_, rest)) => rest.rsplit('@').next()?.split_once('/')?,
        None => url.split_once(':').filter(|(host, _)| !host.contains('/'))?,
    };
    let host = authority.rsplit('@').next()?;
    let host = match host.rsplit_once(':') {
        Some((name, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => name,
        _ => host,
    };
    let path = path.split(['?', '#']).next()?.trim_matches('/');
    Some(format!("{}/{}", host.to_lowercase(), path.strip_suffix(".git").unwrap_or(path)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_remote_is_one_project() {
        for url in [
            "https://example.com/acme/shop.git",
            "https://me:p/w@Example.com/acme/shop/",
            "git@example.com:acme/shop.git",
            "ssh://git@example.com:2222/acme/shop",
        ] {
            assert_eq!(remote_identity(url).as_deref(), Some("example.com/acme/shop"), "{url}");
        }
        assert_eq!(remote_identity("../shop"), None);
    }

    #[test]
    fn worktrees_local_clones_and_subfolders_share_a_project() {
        let temp = tempfile::tempdir().unwrap();
        let write = |path: &str, text: &str| {
            let path = temp.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        };
        write("main/.git/config", "[remote \"origin\"]\n\turl = git@example.com:acme/shop.git\n");
        write("main/.git/worktrees/side/commondir", "../..\n");
        write("side/.git", "gitdir: ../main/.git/worktrees/side\n");
        write("clone/.git/config", "[remote \"origin\"]\nurl = ../main\n");
        for folder in ["main/src/gone", "side", "clone"] {
            assert_eq!(project_of(&temp.path().join(folder)).identity, "example.com/acme/shop");
        }
    }
}
