//! Which of pi's sessions may still run.
//!
//! pi takes no lock and holds no transcript open, so each of its processes counts for every session
//! of the folder in which it works.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::agents::files::{Probe, Running};
use crate::os::folders::{self, Folder};
use crate::text::json::Object;

const LONGEST_HEADER: u64 = 64 << 10;

pub fn sessions(probe: &Probe) -> BTreeMap<i64, Running> {
    let mut processes = processes();
    if !processes.is_empty() {
        let folders: BTreeSet<_> = probe.files.iter().filter_map(|(path, _)| cwd(path)).collect();
        processes.retain(|(pid, cwd)| probe.earlier.contains(pid) || folders.contains(cwd));
    }
    let running = |pid| Running::in_window(format!("pi in the same project (process {pid})"));
    processes.into_iter().map(|(pid, _)| (pid, running(pid))).collect()
}

/// The working folder in a transcript's header.
fn cwd(file: &Path) -> Option<PathBuf> {
    file.extension().filter(|end| *end == "jsonl")?;
    let start = folders::open_transcript(file).ok()?.take(LONGEST_HEADER);
    let line = BufReader::new(start).lines().next()?.ok()?;
    let header = Object::parse(line.trim()).filter(|line| line.is("type", &["session"]))?;
    Some(folders::absolute(Path::new(&*header.string("cwd")?)))
}

/// The id and working folder of each process that has pi's title. Empty without `/proc`.
fn processes() -> Vec<(i64, PathBuf)> {
    let Ok(proc) = Folder::grant(Path::new("/proc")) else { return Vec::new() };
    let process = |pid: i64| {
        let title = proc.dir.read_to_string(format!("{pid}/comm")).ok()?;
        let cwd = proc.dir.read_link_contents(format!("{pid}/cwd")).ok()?;
        matches!(title.trim_end(), "pi" | "pi-rpc").then_some((pid, cwd))
    };
    let names = proc.dir.entries().into_iter().flatten().flatten().map(|entry| entry.file_name());
    names.filter_map(|name| process(name.to_str()?.parse().ok()?)).collect()
}
