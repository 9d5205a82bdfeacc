//! The files that an agent's tools read the words from, or wrote them to.
//!
//! Such a file outlives the sweep, and the agent copies the words from it again. It was not granted,
//! so it is named from the transcript alone and never opened.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::agents;
use crate::agents::files::Role;
use crate::erase::{self, FileScan, Group, Scan};
use crate::os::folders;
use crate::text::finder::{Finder, Matcher};
use crate::text::json::{Object, Value};

/// A sweep needs little memory whatever the lines' length. The pieces of a longer line do not parse.
const LONGEST_LINE: u64 = 2 << 20;
const DEEPEST: usize = 12;
/// Of one call, which may carry a whole script.
const MOST_WORDS: usize = 500;

pub(super) fn named_with(scan: &Scan, finder: &Finder) -> BTreeSet<PathBuf> {
    let mut paths = BTreeSet::new();
    let is_transcript = |file: &&FileScan| {
        file.target.group() == Group::Transcripts && file.target.is(Role::JsonLines)
    };
    for file in scan.files.values().filter(|file| file.found.matches > 0).filter(is_transcript) {
        // The sweep reports a file that cannot be read.
        let _ = read(file, finder, &mut paths);
    }
    paths
}

fn read(file: &FileScan, finder: &Finder, paths: &mut BTreeSet<PathBuf>) -> io::Result<()> {
    let has_words = |text: &str| !finder.find(text.as_bytes()).is_empty();
    let (mut calls, mut named, mut cwd) = (HashSet::new(), Vec::new(), None);
    each_line(file, |line| {
        if cwd.is_none() {
            cwd = Object::parse(line).as_ref().and_then(working_folder);
        }
        each_object(line, &has_words, |object| {
            calls.extend(call_id(object));
            named.extend(file_path(object));
        });
    })?;
    let cwd = cwd.unwrap_or_default();
    paths.extend(named.iter().map(|name| cwd.join(name)).filter(|path| path.is_absolute()));
    if calls.is_empty() {
        return Ok(());
    }
    let has_call = |text: &str| calls.iter().any(|id| text.contains(id));
    each_line(file, |line| {
        each_object(line, &has_call, |object| {
            let input = input_of(object);
            let Some(input) =
                input.filter(|_| call_id(object).is_some_and(|id| calls.contains(&id)))
            else {
                return;
            };
            let cwd = Object::parse(line).as_ref().and_then(working_folder).unwrap_or(cwd.clone());
            // A file tool's other arguments are contents, in which any file may be mentioned.
            match input.object().as_ref().and_then(file_path) {
                Some(name) => paths.extend(Some(cwd.join(name)).filter(|p| p.is_absolute())),
                None => paths.extend(files_in_command(input.raw(), &cwd)),
            }
        });
    })
}

fn input_of<'a>(call: &Object<'a>) -> Option<Value<'a>> {
    agents::names(|schema| schema.inputs).find_map(|name| call.get(name))
}

/// How a file tool names its file, beside what it read or wrote.
fn file_path(object: &Object) -> Option<String> {
    agents::names(|schema| schema.file_paths).find_map(|name| object.string(name)).map(String::from)
}

/// By this a call and its result name each other. Messages have an `id` too.
fn call_id(object: &Object) -> Option<String> {
    let own = input_of(object).map(|_| "id");
    let mut names = agents::names(|schema| schema.call_ids).chain(own);
    names.find_map(|name| object.string(name)).map(String::from)
}

fn working_folder(line: &Object) -> Option<PathBuf> {
    agents::ALL.iter().find_map(|agent| agent.working_folder(line))
}

/// The words of a command that are files now, in its working folder or in a folder that it names.
fn files_in_command(command: &str, cwd: &Path) -> Vec<PathBuf> {
    let command = command.replace("\\n", " ");
    let words = command.split(|c: char| !c.is_alphanumeric() && !"/._-+@~".contains(c));
    let home = folders::known::user_home().unwrap_or_default();
    let words: BTreeSet<PathBuf> = (words.filter(|word| !word.is_empty()).take(MOST_WORDS))
        .map(|word| word.strip_prefix("~/").map_or_else(|| word.into(), |rest| home.join(rest)))
        .collect();
    let within = |base: &Path| words.iter().map(|word| base.join(word)).collect::<Vec<_>>();
    let bases = within(cwd).into_iter().filter(|path| folders::is_folder(path));
    let is_program = |path: &Path| path.parent().is_some_and(|dir| dir.ends_with("bin"));
    let is_file = |path: &PathBuf| {
        path.is_absolute() && folders::identity(path).is_ok() && !folders::is_irregular(path)
    };
    let paths = bases.chain([cwd.to_owned()]).flat_map(|base| within(&base));
    paths.filter(is_file).filter(|path| !is_program(path)).map(|p| folders::absolute(&p)).collect()
}

fn each_line(file: &FileScan, mut visit: impl FnMut(&str)) -> io::Result<()> {
    let opened = file.target.open()?;
    let (mut input, mut line) = (BufReader::new(erase::contents(&opened)?), Vec::new());
    while input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
        visit(&String::from_utf8_lossy(&line));
        line.clear();
    }
    Ok(())
}

/// Visits the objects of a line whose text passes the test, and looks only inside such values.
fn each_object(line: &str, test: &dyn Fn(&str) -> bool, mut visit: impl FnMut(&Object)) {
    let parsed = test(line).then(|| Value::parse(line.trim())).flatten();
    let mut pending: Vec<_> = parsed.map(|value| (value, 0)).into_iter().collect();
    while let Some((value, depth)) = pending.pop() {
        let object = value.object().inspect(|object| visit(object));
        let members = object.map(|object| object.into_members().into_iter().map(|m| m.1).collect());
        let children: Vec<Value> = members.or_else(|| value.array()).unwrap_or_default();
        let passing = children.into_iter().filter(|child| depth < DEEPEST && test(child.raw()));
        pending.extend(passing.map(|child| (child, depth + 1)));
    }
}
