//! The plans, attachments and long results that transcripts refer to by name.

use std::collections::HashSet;
use std::path::PathBuf;

use super::edit::source::Source;
use super::inventory::{self, Inventory, Transcript};
use super::places::Target;
use super::planner::Planner;
use crate::agents;
use crate::agents::schema::{Names, Schema};
use crate::model::{is_id_character, is_uuid};

/// An agent's home, and the name of a plan or an attachment in it.
pub type Mention = (PathBuf, String);

/// The stems of the names that follow any of the `folders` in the paths on a line.
pub fn after(folders: fn(&Schema) -> Names, line: &str) -> impl Iterator<Item = String> {
    let rests = agents::names(folders).flat_map(|folder| line.split(folder).skip(1));
    let stems = rests.filter_map(|rest| rest.split(|c| !is_id_character(c)).next());
    stems.filter(|stem| !stem.is_empty()).map(str::to_owned)
}

/// Any project can have a folder of such a name. Only an agent's holds folders named by UUIDs.
pub fn attachments(line: &str) -> impl Iterator<Item = String> {
    after(|schema| schema.attachment_folders, line).filter(|name| is_uuid(name))
}

pub fn by(file: &Transcript, name: String) -> Mention {
    (file.target.folder.path.clone(), name)
}

/// How a transcript would refer to this entry, if it is a plan or part of an attachment.
pub fn of(target: &Target) -> Option<Mention> {
    let mut parts = inventory::parts(target);
    let (top, stem) = (parts.next()?, parts.next()?.split('.').next()?);
    let is_in = |folders| agents::lists(folders, &format!("{top}/"));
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
            mentions.extend(attachments(line.text()).chain(plan(line)).map(|name| by(file, name)));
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
            names.extend(plan(line));
        });
    }
    names
}

fn plan(line: &Source) -> Option<String> {
    let line = line.object()?;
    agents::names(|schema| schema.plan_names).find_map(|name| line.string(name)).map(String::from)
}

fn each_line(planner: &mut Planner, file: &Transcript, mut visit: impl FnMut(&Source)) {
    if let Err(cause) = file.each_line(|_, line| visit(line)) {
        planner.fail(&file.target, &cause);
    }
}
