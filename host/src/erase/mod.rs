//! Finding words in other programs' files, and overwriting them there.

mod agents;
pub mod by_session;
pub mod by_text;
pub mod by_turn;
pub mod edit;
mod failure;
mod findings;
mod group;
mod installed;
pub mod inventory;
pub mod job;
pub mod mentions;
pub mod own_copies;
pub mod owners;
mod parallel;
mod places;
pub mod plan;
mod running;
pub mod shared_files;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::PathBuf;

pub use agents::{agent_copies, claude_project};
pub use by_text::{SKIPPED, scan, scan_raw};
pub use edit::sqlite::{SIDE_FILES, rows};
pub use failure::{CHANGED, refusal, unchangeable, unreadable};
pub use group::Group;
pub use installed::link_may_hide_copies;
pub use parallel::in_parallel;
pub use places::{Listing, Places, Target};
pub use running::{Running, running};

use self::by_text::stream::{self, Patch, Syntax};
use self::edit::format::{self, Format};
use self::edit::{compressed, plain, sqlite};
use self::findings::Findings;
use crate::os::fail_point;
use crate::text::finder::{Finder, Matcher};

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub drop_reasoning: bool,
}

pub struct FileScan {
    /// Absolute. It holds the words itself where a name is among the obstacles.
    pub path: PathBuf,
    pub group: Group,
    pub matches: u64,
    pub by_secret: BTreeMap<usize, u64>,
    /// The secrets that a database has only outside its rows, where values run together or break off.
    pub loose: BTreeSet<usize>,
    /// Whether a sweep would change the file.
    pub cleanable: bool,
    pub drops_reasoning: bool,
    /// What a sweep would leave, each with its reason and its remedy.
    pub obstacles: Vec<String>,
    pub target: Target,
}

impl FileScan {
    /// One in which nothing has been found yet.
    pub fn of(target: &Target) -> Self {
        Self {
            path: target.path(),
            group: target.group(),
            matches: 0,
            by_secret: BTreeMap::new(),
            loose: BTreeSet::new(),
            cleanable: false,
            drops_reasoning: false,
            obstacles: Vec::new(),
            target: target.clone(),
        }
    }
}

#[derive(Default)]
pub struct Scan {
    /// Those with a match, a change to make or an obstacle, in the order of their paths.
    pub files: Vec<FileScan>,
    /// What was not searched, and why.
    pub unreadable: Vec<(PathBuf, String)>,
    pub bytes: u64,
}

/// Cleans those of `files` that are cleanable, durably. Returns the failures, with their remedies.
pub fn sweep(
    places: &Places,
    finder: &Finder,
    files: &[&FileScan],
    options: Options,
) -> Vec<(PathBuf, String)> {
    let chosen = files.iter().filter(|file| file.cleanable && !places.skips(&file.path));
    chosen
        .filter_map(|file| match clean(&file.target, finder, options) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => {
                Some((file.path.clone(), unchangeable(&cause)))
            }
            _ => None,
        })
        .collect()
}

fn clean(target: &Target, matcher: &dyn Matcher, options: Options) -> io::Result<()> {
    fail_point::reach("sweep-file");
    let file = target.open()?;
    if format_of(target, &file)? == Format::Sqlite {
        let granted = file.metadata()?;
        // Closing it later would drop the locks that SQLite takes.
        drop(file);
        return sqlite::clean(target, &granted, matcher, options);
    }
    patch(target, &|input, syntax, emit| {
        stream::survey(input, syntax, matcher, options.drop_reasoning, emit).map(drop)
    })
}

pub type Emit<'a> = &'a mut dyn FnMut(Patch) -> io::Result<()>;

/// Reads a file's content and emits its patches in order, each after its bytes were read.
pub type Patcher<'a> = &'a dyn Fn(&mut dyn Read, Syntax, Emit) -> io::Result<()>;

/// Patches a file in place and durably, or replaces it if it is compressed.
pub fn patch(target: &Target, patcher: Patcher) -> io::Result<()> {
    let file = target.open()?;
    match format_of(target, &file)? {
        Format::Bare => plain::clean(target, &file, patcher),
        Format::Packed(packing) => compressed::clean(target, &file, packing, patcher),
        _ => Err(refusal(CHANGED)),
    }
}

/// The bytes that a [`Patcher`] would get.
pub fn contents(file: &File) -> io::Result<Box<dyn Read + '_>> {
    match Format::of(&format::head(&mut format::from_start(file))?, "".as_ref()) {
        Format::Packed(packing) => compressed::unpack(file, packing),
        _ => Ok(Box::new(format::from_start(file))),
    }
}

fn format_of(target: &Target, file: &File) -> io::Result<Format> {
    Ok(Format::of(&format::head(&mut format::from_start(file))?, &target.path()))
}
