//! An agent's background server, which runs the sessions that its TUI only shows.
//!
//! One outside a private run would write for real, so the folders through which it is found appear
//! empty inside. The agent then starts a server of its own there, which is ended with the run.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde::Deserialize;

use crate::os::folders::{self, Folder};

/// Ends the processes of this private run that the pid files in `folder` name. All that they could
/// still save would be discarded, so they get no time to.
pub fn end(folder: &Path) {
    let Ok(folder) = Folder::grant(folder) else { return };
    let names = folder.dir.entries().into_iter().flatten().flatten().map(|e| e.file_name());
    let files =
        names.map(PathBuf::from).filter(|name| name.extension().is_some_and(|e| e == "pid"));
    for pid in files.filter_map(|file| pid_in(&folder, &file)).filter(is_in_this_run) {
        // A server leads a group with its MCP servers. Both calls fail only if it has just ended.
        let _ = kill_process_group(pid, Signal::KILL).or_else(|_| kill_process(pid, Signal::KILL));
    }
}

fn pid_in(folder: &Folder, file: &Path) -> Option<Pid> {
    #[derive(Deserialize)]
    struct PidFile {
        pid: u32,
    }
    let found: PidFile =
        serde_json::from_reader(io::BufReader::new(folder.read(file).ok()?)).ok()?;
    Pid::from_raw(found.pid.try_into().ok()?)
}

/// A pid file can be stale, and its number another process's by now.
fn is_in_this_run(pid: &Pid) -> bool {
    let namespace = |process: &str| {
        let file = folders::open_named(Path::new(&format!("/proc/{process}/ns/mnt"))).ok()?;
        Some(file.metadata().ok()?.ino())
    };
    namespace(&pid.as_raw_nonzero().to_string()).is_some_and(|its| Some(its) == namespace("self"))
}
