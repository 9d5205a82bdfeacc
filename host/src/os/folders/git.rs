//! Reading a repository's own files. The `git` program is not run, which would cost a hook too much.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use gix_config::file::{Metadata, includes, init};
use gix_config::{Source, path::interpolate};

use super::{absolute, is_folder, known};

/// Far more than any git settings file holds.
const MOST_BYTES: u64 = 1 << 20;
const LONGEST_REFLOG_LINE: u64 = 1024;

pub struct Repository {
    pub work_tree: PathBuf,
    git: PathBuf,
    /// The git folder that all worktrees share.
    pub common: PathBuf,
}

/// URLs as git resolves them.
#[derive(Default)]
pub struct Urls {
    pub origin: Vec<String>,
    /// Where `origin` is pushed to. Without an `origin`, every remote.
    pub others: Vec<String>,
}

impl Repository {
    /// Also for a `.git` that is no repository: see [`Self::is_real`].
    pub fn at(work_tree: &Path) -> Option<Self> {
        let mut git = work_tree.join(".git");
        if !is_folder(&git) {
            git = work_tree.join(read(&git, MOST_BYTES)?.strip_prefix("gitdir:")?.trim());
        }
        let shared = read(&git.join("commondir"), MOST_BYTES).map(|path| git.join(path.trim()));
        Some(Self {
            work_tree: work_tree.to_owned(),
            common: absolute(shared.as_ref().unwrap_or(&git)),
            git,
        })
    }

    /// A worktree whose repository has moved still is one.
    pub fn is_real(&self) -> bool {
        let has = |name| self.common.join(name).exists();
        has("HEAD") || has("config") || !self.git.ends_with(".git")
    }

    pub fn main_work_tree(&self) -> &Path {
        self.common.parent().filter(|_| self.common.ends_with(".git")).unwrap_or(&self.work_tree)
    }

    pub fn first_reflog_line(&self) -> Option<String> {
        read(&self.common.join("logs/HEAD"), LONGEST_REFLOG_LINE)?.lines().next().map(str::to_owned)
    }

    /// The folders of its worktrees, also of those that were deleted and are not pruned yet.
    pub fn worktrees(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.common.join("worktrees")).into_iter().flatten().flatten();
        let folder = |entry: fs::DirEntry| {
            let link = entry.path().join(read(&entry.path().join("gitdir"), MOST_BYTES)?.trim());
            Some(absolute(link.parent()?))
        };
        entries.filter_map(folder).collect()
    }

    /// The last URL of `origin` as its own settings file spells it, and all of them resolved.
    pub fn urls(&self) -> (Option<String>, Urls) {
        let Some(own) = settings_file(self.common.join("config"), Source::Local) else {
            return Default::default();
        };
        let written = own.string("remote.origin.url").map(|url| url.to_string());
        (written.filter(|url| !url.is_empty()), self.resolved(own).unwrap_or_default())
    }

    fn resolved(&self, own: gix_config::File) -> Option<Urls> {
        let mut settings = gix_config::File::default();
        for source in [Source::System, Source::Git, Source::User] {
            let path = source.storage_location(&mut |name| std::env::var_os(name));
            if let Some(file) = path.and_then(|path| settings_file(path, source)) {
                settings.append(file).ok()?;
            }
        }
        settings.append(own).ok()?;
        let home = known::user_home().ok();
        let includes = includes::Options::follow(
            interpolate::Context { home_dir: home.as_deref(), ..Default::default() },
            includes::conditional::Context { git_dir: Some(&self.git), branch_name: None },
        );
        // An include that is broken leaves the others in force.
        let _ = settings.resolve_includes(init::Options { includes, ..Default::default() });

        let values = |section: &str, name: &str| {
            let mut found = Vec::new();
            for section in settings.sections_by_name(section).into_iter().flatten() {
                let label = section.header().subsection_name().map(ToString::to_string);
                let values = section.values(name).into_iter().map(|value| value.to_string());
                found.extend(values.map(|value| (label.clone().unwrap_or_default(), value)));
            }
            found
        };
        let rewrites = values("url", "insteadOf");
        let rewritten = |(_, url): &(String, String)| {
            let fitting = rewrites.iter().filter(|(_, start)| url.starts_with(start));
            let best = fitting.rev().max_by_key(|(_, start)| start.len());
            best.map_or(url.clone(), |(base, start)| format!("{base}{}", &url[start.len()..]))
        };
        let is_origin = |(remote, url): &&(String, String)| remote == "origin" && !url.is_empty();
        let (fetched, pushed) = (values("remote", "url"), values("remote", "pushurl"));
        let origin: Vec<String> = fetched.iter().filter(is_origin).map(rewritten).collect();
        let others =
            pushed.iter().filter(is_origin).chain(fetched.iter().filter(|_| origin.is_empty()));
        Some(Urls { others: others.map(rewritten).collect(), origin })
    }
}

fn settings_file(path: PathBuf, source: Source) -> Option<gix_config::File> {
    let text = read(&path, MOST_BYTES)?;
    let metadata = Metadata::from(source).at(path);
    gix_config::File::from_bytes_no_includes(text.as_bytes(), metadata, Default::default()).ok()
}

/// The start of a regular file.
pub(super) fn read(path: &Path, most_bytes: u64) -> Option<String> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(most_bytes).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
