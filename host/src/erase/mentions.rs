//! The plans, attachments and long results that transcripts refer to by name.

use std::collections::HashSet;
use std::path::PathBuf;

use super::edit::source::Source;
use super::inventory::{self, Inventory, Transcript};
use super::places::Target;
use super::planner::Planner;
use crate::agents::schema::{Names, Schema};
use crate::agents::{self, Lists};
use crate::model::{is_id_character, is_uuid};

/// An agent's home, and the name of a plan or an attachment in it. A long output has no home, since it
/// can lie in the temporary folder.
pub type Mention = (PathBuf, String);

const LONGEST_NAME: usize = 255;

/// The stems of the names that follow any of the `folders` in the paths on a line.
pub fn after(folders: fn(&Schema) -> Names, line: &str) -> impl Iterator<Item = String> {
    let rests = agents::names(folders).flat_map(|folder| line.split(folder).skip(1));
    let stems = rests.filter_map(|rest| rest.split(|c| !is_id_character(c)).next());
    stems.filter(|stem| !stem.is_empty()).map(str::to_owned)
}

/// Any project can have a folder of such a name. Only an agent's holds folders named by UUIDs.
pub fn attachments(line: &str) -> impl Iterator<Item = String> {
    after(|schema| schema.attachment_folders, line)
        .filter(|name| is_uuid(name))
        .chain(outputs(line))
}

/// The stems of the files on a line that take tools' long outputs.
pub fn outputs(line: &str) -> impl Iterator<Item = String> {
    let marks = agents::names(|schema| schema.output_marks);
    let starts = marks.flat_map(|mark| memchr::memmem::find_iter(line.as_bytes(), mark));
    starts.filter_map(|at| {
        let is_name = |byte: &&u8| is_id_character((**byte).into());
        let (before, rest) = line.as_bytes().split_at(at);
        let start = at - before.iter().rev().take(LONGEST_NAME).take_while(is_name).count();
        let end = at + rest.iter().take(LONGEST_NAME).take_while(is_name).count();
        line[..start].ends_with('/').then(|| line[start..end].to_owned())
    })
}

fn is_output(lists: Lists, stem: &str) -> bool {
    lists.names(|schema| schema.output_marks).any(|mark| stem.contains(mark))
}

pub fn by(file: &Transcript, name: String) -> Mention {
    let is_homeless = is_output(Lists::of(file.agent), &name);
    (if is_homeless { PathBuf::new() } else { file.target.folder.path.clone() }, name)
}

/// How a transcript would refer to this entry, if it is a plan, a long output or part of an attachment.
pub fn of(target: &Target) -> Option<Mention> {
    let (lists, name) = (Lists::of(target.agent), inventory::name(target));
    if let Some(stem) = name.split('.').next().filter(|stem| is_output(lists, stem)) {
        return Some((PathBuf::new(), stem.to_owned()));
    }
    let mut parts = inventory::parts(target);
    let (top, stem) = (parts.next()?, parts.next()?.split('.').next()?);
    let is_in = |folders| lists.lists(folders, &format!("{top}/"));
    (is_in(|schema| schema.plan_folders)
        || is_in(|schema| schema.attachment_folders) && is_uuid(stem))
    .then(|| (target.folder.path.clone(), stem.to_owned()))
}

/// The files that any of `mentions` refers to, each with that one.
pub fn files<'a>(
    inventory: &'a Inventory,
    mentions: &HashSet<Mention>,
) -> Vec<(&'a Target, Mention)> {
    let files = inventory.files().filter_map(|file| Some((file, of(file)?)));
    files.filter(|(_, mention)| mentions.contains(mention)).collect()
}

/// The plans and attachments that these sessions may have made.
pub fn made(planner: &mut Planner, files: &[&Transcript]) -> HashSet<Mention> {
    let mut mentions = HashSet::new();
    for file in files {
        each_line(planner, file, |line| {
            mentions.extend(
                attachments(line.text()).chain(plan(file, line)).map(|name| by(file, name)),
            );
        });
    }
    mentions
}

/// The names of all that these sessions use, wherever it lies.
pub fn used(planner: &mut Planner, files: &[&Transcript]) -> HashSet<String> {
    let mut names = HashSet::new();
    for file in files {
        each_line(planner, file, |line| {
            names.extend(
                attachments(line.text()).chain(after(|schema| schema.plan_folders, line.text())),
            );
            names.extend(plan(file, line));
        });
    }
    names
}

fn plan(file: &Transcript, line: &Source) -> Option<String> {
    let line = line.object()?;
    Lists::of(file.agent)
        .names(|schema| schema.plan_names)
        .find_map(|name| line.string(name))
        .map(String::from)
}

fn each_line(planner: &mut Planner, file: &Transcript, mut visit: impl FnMut(&Source)) {
    if let Err(cause) = file.each_line(|_, line| visit(line)) {
        planner.fail(&file.target, &cause);
    }
}
