//! Asking the `git` program which commit a file's content comes from.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::os::process;

const PATIENCE: Duration = Duration::from_secs(60);
/// Twice the largest file that an excerpt reads, since a commit may spell each line end as CRLF.
const MOST_BYTES: usize = 32 << 20;

/// The last commit that changed the file, if it still holds `content`, line ends aside.
pub fn commit_of(folder: &Path, file: &str, content: &[u8]) -> Option<String> {
    let commit = String::from_utf8(git(folder, &["rev-list", "-1", "HEAD", "--", file])?).ok()?;
    let commit = Some(commit.trim()).filter(|commit| !commit.is_empty())?;
    let committed = git(folder, &["cat-file", "blob", &format!("{commit}:./{file}")])?;
    let kept = |byte: &&u8| **byte != b'\r';
    committed.iter().filter(kept).eq(content.iter().filter(kept)).then(|| commit.to_owned())
}

/// For plumbing alone: `status` and `diff` run programs that the repository's settings name.
fn git(folder: &Path, args: &[&str]) -> Option<Vec<u8>> {
    let mut command = Command::new("git");
    command
        .args(args)
        .current_dir(folder)
        .envs([("GIT_LITERAL_PATHSPECS", "1"), ("GIT_NO_LAZY_FETCH", "1")])
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE");
    let output = process::output(&mut command, PATIENCE, MOST_BYTES).ok()?;
    output.status.success().then_some(output.stdout)
}
