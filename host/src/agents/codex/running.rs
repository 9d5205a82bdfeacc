//! Which of Codex's threads still run.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use cap_std::fs::MetadataExt as _;
use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;
use serde::Deserialize;

use crate::agents::files::{Probe, Running, read_record};
use crate::os::folders::{self, Folder};
use crate::os::process::is_alive;

pub const LOCKS: &str = "thread-writer-locks";
const SERVER_RECORD: &str = "app-server-daemon/daemon.pid";

/// Whether a window is still attached cannot be told from outside the server.
const WAIT_FOR_SERVER: &str = "Codex's background server has the words in memory, and can write \
    them again. It lets go of a session a minute after its window closes: close that if it is open, \
    then wait, or run `codex app-server daemon stop`.";

pub fn sessions(probe: &Probe) -> BTreeMap<i64, Running> {
    let (mut sessions, mut threads) = (BTreeMap::new(), Vec::new());
    for (tree, lock) in probe.entries(LOCKS, "lock") {
        let thread = lock.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        if let Some((number, session)) = lock_holder(tree, &lock, &thread, probe) {
            sessions.insert(number, session);
            threads.push(thread);
        }
    }
    if probe.earlier.is_empty() && !probe.files.iter().any(|(path, _)| is_rollout(path)) {
        return sessions;
    }
    for rollout in rollouts_being_written() {
        let Ok((_, inode)) = folders::identity(&rollout) else { continue };
        let (number, stem) = (by_inode(inode), rollout.file_stem().unwrap_or_default().display());
        let name = format!("Codex session that writes {stem}");
        let is_holder =
            probe.earlier.contains(&number) || probe.files.iter().any(|(path, _)| *path == rollout);
        if is_holder && !threads.iter().any(|thread| name.ends_with(thread)) {
            sessions.insert(number, Running::in_window(name));
        }
    }
    sessions
}

fn lock_holder(tree: &Folder, lock: &Path, thread: &str, probe: &Probe) -> Option<(i64, Running)> {
    #[derive(Deserialize)]
    struct Server {
        pid: i32,
    }
    let file = tree.read(lock).ok()?;
    let number = by_inode(file.metadata().ok()?.ino());
    if !probe.has_file(thread) && !probe.earlier.contains(&number) {
        return None;
    }
    // Codex takes this lock first, so holding it keeps the probe from turning a new writer away.
    let coordination = tree.read(&lock.with_file_name(".coordination.lock"));
    let _ = coordination.as_ref().map(|file| flock(file, FlockOperation::NonBlockingLockShared));
    let is_held = flock(file, FlockOperation::NonBlockingLockShared) == Err(Errno::WOULDBLOCK);
    let mut session = Running::in_window(format!("Codex session {thread}"));
    let server = read_record::<Server>(tree, &lock.parent()?.with_file_name(SERVER_RECORD));
    if server.is_some_and(|server| is_alive(server.pid)) {
        session.ending = WAIT_FOR_SERVER;
    }
    is_held.then_some((number, session))
}

fn by_inode(inode: u64) -> i64 {
    (inode as i64).wrapping_neg()
}

fn is_rollout(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"rollout-"))
}

/// Some versions of Codex take no lock, but all keep the rollout open. Empty without `/proc`.
fn rollouts_being_written() -> BTreeSet<PathBuf> {
    let mut rollouts = BTreeSet::new();
    let Ok(proc) = Folder::grant(Path::new("/proc")) else { return rollouts };
    for process in proc.dir.entries().into_iter().flatten().flatten() {
        let Ok(open) = proc.dir.open_dir(Path::new(&process.file_name()).join("fd")) else {
            continue;
        };
        for descriptor in open.entries().into_iter().flatten().flatten() {
            let name = descriptor.file_name();
            // The link's own mode tells how the file was opened.
            let writes = || open.symlink_metadata(&name).is_ok_and(|link| link.mode() & 0o200 != 0);
            let path = open.read_link_contents(&name).ok();
            rollouts.extend(path.filter(|path| is_rollout(path) && writes()));
        }
    }
    rollouts
}
