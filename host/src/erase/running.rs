//! Which of the sessions that wrote some files still run, and so could write the words again.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufReader, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use cap_std::fs::MetadataExt as _;
use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};
use serde::{Deserialize, Serialize, Serializer};

use super::{FileScan, Places, claude_project};
use crate::model::{Agent, is_id_character};
use crate::os::folders::{self, Folder};

/// Far more than a record of a live session holds.
const MOST_BYTES: u64 = 1 << 20;

const CLAUDE_RECORDS: &str = "sessions";
const CODEX_LOCKS: &str = "thread-writer-locks";
const CODEX_SERVER_RECORD: &str = "app-server-daemon/daemon.pid";

/// A session that has the words in memory.
#[derive(Clone, PartialEq, Eq)]
pub struct Running {
    pub agent: Agent,
    /// `None` where only its process is known.
    pub session: Option<String>,
    /// Codex's background server is up, and keeps a session for a while after its window closes.
    /// Whether a window is still attached cannot be told from outside the server.
    pub outlives_window: bool,
    /// As the owner and the JSON are given it.
    pub name: String,
}

impl Serialize for Running {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&self.name)
    }
}

/// Each session, by a number that a later run can know it by: the id of
/// its process, or minus the inode of a file that it holds. Those in `earlier` need not have a file
/// among `files`, since theirs were cleaned.
pub fn running(places: &Places, files: &[&FileScan], earlier: &[i64]) -> BTreeMap<i64, Running> {
    let mut sessions = BTreeMap::new();
    for tree in places.trees() {
        let walked = if earlier.is_empty() { Vec::new() } else { tree.walk() };
        let inside = files.iter().filter_map(|file| file.path.strip_prefix(&tree.path).ok());
        let registries = walked.iter().map(|entry| entry.path.as_path());
        let registries =
            registries.filter(|path| path.ends_with(CLAUDE_RECORDS) || path.ends_with(CODEX_LOCKS));
        let homes: BTreeSet<_> =
            inside.chain(registries).flat_map(|path| path.ancestors().skip(1)).collect();
        for home in homes {
            let records = entries(tree, &home.join(CLAUDE_RECORDS), "json");
            sessions.extend(records.iter().filter_map(|path| claude(tree, path, files, earlier)));
            let locks = entries(tree, &home.join(CODEX_LOCKS), "lock");
            sessions.extend(locks.iter().filter_map(|path| codex(tree, path, files, earlier)));
        }
    }
    if !earlier.is_empty() || files.iter().any(|file| is_rollout(&file.path)) {
        for path in rollouts_being_written() {
            let Some((number, writer)) = writer(&path, files, earlier) else { continue };
            let is_writer = |locked: &Running| {
                locked.agent == Agent::Codex
                    && locked.session.as_ref().is_some_and(|id| writer.name.ends_with(id))
            };
            if !sessions.values().any(is_writer) {
                sessions.insert(number, writer);
            }
        }
    }
    sessions
}

fn entries(tree: &Folder, folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = tree.dir.read_dir(folder).into_iter().flatten().flatten();
    let paths = entries.map(|entry| folder.join(entry.file_name()));
    paths.filter(|path| path.extension().is_some_and(|end| end == extension)).collect()
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LiveSession {
    session_id: String,
    cwd: String,
    started_at: serde_json::Value,
}

fn claude(
    tree: &Folder,
    record: &Path,
    files: &[&FileScan],
    earlier: &[i64],
) -> Option<(i64, Running)> {
    let pid = record.file_stem()?.to_str()?.parse().ok().filter(|pid| *pid > 0)?;
    if !is_alive(pid) {
        return None;
    }
    let input = BufReader::new(tree.read(record).ok()?.take(MOST_BYTES));
    let LiveSession { session_id, cwd, started_at } = serde_json::from_reader(input).ok()?;
    let running = |session, name| {
        (pid.into(), Running { agent: Agent::Claude, session, outlives_window: false, name })
    };
    if has_file(&session_id, files) {
        let name = format!("Claude Code session {session_id} (process {pid})");
        return Some(running(Some(session_id), name));
    }
    if earlier.contains(&pid.into()) {
        return Some(running(None, format!("Claude Code (process {pid})")));
    }
    // After /clear the record keeps the old id. Any file of its project since then may be its own.
    let project = claude_project(&cwd);
    let started =
        UNIX_EPOCH.checked_add(Duration::from_millis(started_at.as_u64().unwrap_or(0)))?;
    let may_be_its_own = |file: &&FileScan| {
        let modified = || file.target.metadata().and_then(|file| file.modified());
        file.path.iter().any(|part| *part == *project)
            && modified().is_ok_and(|time| time.into_std() >= started)
    };
    let found = files.iter().any(may_be_its_own);
    found.then(|| running(None, format!("Claude Code in the same project (process {pid})")))
}

fn codex(
    tree: &Folder,
    lock: &Path,
    files: &[&FileScan],
    earlier: &[i64],
) -> Option<(i64, Running)> {
    let file = tree.read(lock).ok()?;
    let number = by_inode(file.metadata().ok()?.ino());
    let thread = lock.file_stem()?.to_str()?;
    if !has_file(thread, files) && !earlier.contains(&number) {
        return None;
    }
    // Codex takes this lock first, so holding it keeps the probe from turning a new writer away.
    let coordination = tree.read(&lock.with_file_name(".coordination.lock"));
    let _ = coordination.as_ref().map(|file| flock(file, FlockOperation::NonBlockingLockShared));
    let probe = flock(file, FlockOperation::NonBlockingLockShared);
    let running = Running {
        agent: Agent::Codex,
        session: Some(thread.to_owned()),
        outlives_window: server_pid(tree, lock.parent()?.parent()?).is_some_and(is_alive),
        name: format!("Codex session {thread}"),
    };
    (probe == Err(Errno::WOULDBLOCK)).then_some((number, running))
}

fn server_pid(tree: &Folder, home: &Path) -> Option<i32> {
    #[derive(Deserialize)]
    struct Server {
        pid: i32,
    }
    let record = tree.read(&home.join(CODEX_SERVER_RECORD)).ok()?;
    let server: Server = serde_json::from_reader(BufReader::new(record.take(MOST_BYTES))).ok()?;
    Some(server.pid).filter(|pid| *pid > 0)
}

fn is_alive(pid: i32) -> bool {
    Pid::from_raw(pid).is_some_and(|pid| test_kill_process(pid) != Err(Errno::SRCH))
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

fn writer(rollout: &Path, files: &[&FileScan], earlier: &[i64]) -> Option<(i64, Running)> {
    let number = by_inode(folders::identity(rollout).ok()?.1);
    let is_holder = earlier.contains(&number) || files.iter().any(|file| file.path == rollout);
    let name = format!("Codex session that writes {}", rollout.file_stem()?.display());
    let running = Running { agent: Agent::Codex, session: None, outlives_window: false, name };
    is_holder.then_some((number, running))
}

fn has_file(id: &str, files: &[&FileScan]) -> bool {
    let is_id = !id.is_empty() && id.chars().all(is_id_character);
    let names = |part: &str| {
        let stem = part.split('.').next().unwrap_or(part);
        stem.strip_suffix(id).is_some_and(|rest| rest.is_empty() || rest.ends_with('-'))
    };
    is_id && files.iter().flat_map(|file| &file.path).filter_map(|part| part.to_str()).any(names)
}
