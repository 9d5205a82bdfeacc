//! What is done to one file.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, Read};

use cap_std::fs::MetadataExt;

use super::edit::{self, Emit};
use super::findings::Options;
use super::obstacle::{Note, Obstacle};
use super::places::Target;

/// A job is worked out anew from the file's bytes each time that it runs, so it never writes at an
/// offset that has gone stale.
pub trait Job {
    fn stage(&self) -> Stage;

    fn carry_out(&self, target: &Target, options: Options) -> io::Result<()>;
}

/// A job that finds its own work in a file.
pub trait Rehearse: Job {
    fn rehearse(&self, target: &Target, options: Options) -> io::Result<Tally>;
}

/// A copy is found through what comes in a later stage, so an interrupted run can be repeated.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// First, since an edit that took a part of the words would hide the rest.
    Words,
    OwnCopies,
    Files,
    Entries,
    Turns,
}

/// What a rehearsal would change, and what it learnt of other files.
#[derive(Default)]
pub struct Tally {
    pub changes: u64,
    pub removes: bool,
    pub drops_reasoning: bool,
    pub obstacles: BTreeSet<Obstacle>,
    pub notes: BTreeSet<Note>,
    /// The ids of the tool calls and subagents in private stretches.
    pub calls: HashSet<String>,
    /// What else in them the agent writes again: messages that are no turns, and shell commands.
    pub asides: HashSet<String>,
    /// The attachments that private stretches mention.
    pub attachments: HashSet<String>,
    /// Those that the transcript still mentions afterwards.
    pub kept_attachments: HashSet<String>,
    /// The entries of the paste cache that the changed prompts use, each with its words to cut, or
    /// none if all of it goes.
    pub pastes: Vec<(String, Option<Vec<String>>)>,
}

pub struct Remove(pub Stage);

impl Job for Remove {
    fn stage(&self) -> Stage {
        self.0
    }

    fn carry_out(&self, Target { folder, relative, .. }: &Target, _: Options) -> io::Result<()> {
        folder.dir.remove_file(relative)?;
        folder.dir.open(relative.with_file_name("."))?.sync_all()
    }
}

impl Rehearse for Remove {
    fn rehearse(&self, target: &Target, _: Options) -> io::Result<Tally> {
        let obstacles = (target.metadata()?.nlink() > 1).then_some(Obstacle::HardLinks);
        let obstacles = obstacles.into_iter().collect();
        Ok(Tally { changes: 1, removes: true, obstacles, ..Tally::default() })
    }
}

/// An edit of a file that is small enough to be held whole. It gives as many new bytes as it got,
/// or none if nothing changes.
pub struct Rewrite<F>(pub F);

impl<F: Fn(&[u8]) -> io::Result<Option<Vec<u8>>>> Job for Rewrite<F> {
    fn stage(&self) -> Stage {
        Stage::Files
    }

    fn carry_out(&self, target: &Target, _: Options) -> io::Result<()> {
        edit::patch(target, &|input, emit| edit::whole(input, emit, &self.0).map(drop))
    }
}

impl<F: Fn(&[u8]) -> io::Result<Option<Vec<u8>>>> Rehearse for Rewrite<F> {
    fn rehearse(&self, target: &Target, _: Options) -> io::Result<Tally> {
        let changes = dry_run(target, |input, emit| edit::whole(input, emit, &self.0))?;
        Ok(Tally { changes: changes.into(), ..Tally::default() })
    }
}

/// Runs an edit over the file's content, and discards its patches.
pub fn dry_run<T>(
    target: &Target,
    edit: impl FnOnce(&mut dyn Read, Emit) -> io::Result<T>,
) -> io::Result<T> {
    edit(&mut edit::contents(&target.open()?)?, &mut |_| Ok(()))
}
