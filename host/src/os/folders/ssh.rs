//! The host that an alias in the owner's SSH settings stands for. `ssh -G` would say, but it runs
//! the commands in `Match exec`.

use std::fs;
use std::path::{Path, PathBuf};

use super::git::read;
use super::known;

const MOST_BYTES: u64 = 1 << 20;
const MOST_INCLUDES: usize = 3;

pub fn host_name(alias: &str) -> Option<String> {
    let home = known::user_home().ok()?;
    let name = look_up(alias, &home.join(".ssh/config"), &home, MOST_INCLUDES)?;
    // A tunnel's end or an address says less than the alias, and may be shared by many.
    let name = name.replace("%h", alias).to_lowercase();
    (name.contains('.') && name.contains(char::is_alphabetic)).then_some(name)
}

/// The first `HostName` that applies.
fn look_up(alias: &str, file: &Path, home: &Path, depth: usize) -> Option<String> {
    let mut applies = true;
    read(file, MOST_BYTES)?.trim_start_matches('\u{feff}').lines().find_map(|line| {
        let mut words = line.split([' ', '\t', '=', '"']).filter(|word| !word.is_empty());
        match &*words.next()?.to_lowercase() {
            "host" => {
                let (barred, allowed): (Vec<_>, Vec<_>) = words.partition(|w| w.starts_with('!'));
                let fits = |pattern: &&str| {
                    matches(&pattern.trim_start_matches('!').to_lowercase(), alias)
                };
                applies = allowed.iter().any(fits) && !barred.iter().any(fits);
            }
            "match" => applies = false,
            "hostname" if applies => return words.next().map(str::to_owned),
            "include" if applies && depth > 0 => {
                let mut files = words.flat_map(|pattern| included(pattern, home));
                return files.find_map(|file| look_up(alias, &file, home, depth - 1));
            }
            _ => {}
        }
        None
    })
}

fn included(pattern: &str, home: &Path) -> Vec<PathBuf> {
    let path =
        pattern.strip_prefix("~/").map_or(home.join(".ssh").join(pattern), |rest| home.join(rest));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let entries = path.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten();
    let fitting =
        entries.flatten().filter(|entry| matches(&name, &entry.file_name().to_string_lossy()));
    let mut files: Vec<PathBuf> = fitting.map(|entry| entry.path()).collect();
    files.sort();
    files
}

/// `*` stands for any text.
fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inside = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
    inside
        .and_then(|inside| {
            middle.split('*').try_fold(inside, |left, part| Some(left.split_once(part)?.1))
        })
        .is_some()
}
