//! Which of Gemini CLI's processes may have a session in memory.
//!
//! It keeps no record of them and holds no file open, so they are known by `/proc` alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::projects;
use crate::agents::files::{Probe, Running};
use crate::os::folders::Folder;

/// The unit of the times in `/proc`.
const TICK_MILLISECONDS: u64 = 10;

struct Process {
    parent: i64,
    folder: PathBuf,
    started: SystemTime,
}

/// Those that run in a project in which one of the files has changed since they started.
pub fn sessions(probe: &Probe) -> BTreeMap<i64, Running> {
    let changed =
        probe.files.iter().filter_map(|(path, at)| Some((projects::root_of(path)?, (*at)?)));
    let changed: Vec<_> = changed.collect();
    if changed.is_empty() && probe.earlier.is_empty() {
        return BTreeMap::new();
    }
    let all = processes().unwrap_or_default();
    let holders = all.iter().filter(|(pid, Process { parent, folder, started })| {
        let wrote = changed.iter().any(|(root, at)| root == folder && at >= started);
        // It starts itself again as its own child.
        !all.contains_key(parent) && (wrote || probe.earlier.contains(pid))
    });
    let name = |pid| format!("Gemini CLI in the same project (process {pid})");
    holders.map(|(&pid, _)| (pid, Running::in_window(name(pid)))).collect()
}

fn processes() -> Option<BTreeMap<i64, Process>> {
    let proc = Folder::grant(Path::new("/proc")).ok()?;
    let uptime = proc.dir.read_to_string("uptime").ok()?.split(' ').next()?.parse().ok()?;
    let boot = SystemTime::now().checked_sub(Duration::try_from_secs_f64(uptime).ok()?)?;
    let pids = proc.dir.entries().ok()?.flatten();
    let pids = pids.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    Some(pids.filter_map(|pid| Some((pid, process(&proc, pid, boot)?))).collect())
}

fn process(proc: &Folder, pid: i64, boot: SystemTime) -> Option<Process> {
    let command = proc.dir.read(format!("{pid}/cmdline")).ok()?;
    if !is_gemini(&String::from_utf8_lossy(&command)) {
        return None;
    }
    let status = proc.dir.read_to_string(format!("{pid}/stat")).ok()?;
    // The program's name stands in brackets, and may hold spaces.
    let fields: Vec<&str> = status.rsplit_once(") ")?.1.split(' ').collect();
    let ticks: u64 = fields.get(19)?.parse().ok()?;
    Some(Process {
        parent: fields.get(1)?.parse().ok()?,
        folder: proc.dir.read_link_contents(format!("{pid}/cwd")).ok()?,
        started: boot.checked_add(Duration::from_millis(ticks.checked_mul(TICK_MILLISECONDS)?))?,
    })
}

/// Whether the program is `gemini`, or Node with that script.
fn is_gemini(command: &str) -> bool {
    let mut words = command.split('\0').filter(|word| !word.starts_with('-'));
    let is_named =
        |word: &str, name: &str| Path::new(word).file_stem().is_some_and(|it| it == name);
    let program = words.next().filter(|word| !is_named(word, "node")).or_else(|| words.next());
    program.is_some_and(|word| is_named(word, "gemini") || word.contains("/gemini-cli/"))
}
