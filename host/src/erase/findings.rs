//! What a look at the files found. The preview, the receipt and `verify` are all made from it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::obstacle::Obstacle;
use super::places::Target;

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub drop_reasoning: bool,
    /// The words came before the bytes at hand, as in an earlier row of the same session.
    pub follows_words: bool,
}

impl Options {
    pub fn new(drop_reasoning: bool) -> Self {
        Self { drop_reasoning, follows_words: false }
    }
}

/// Of one file.
#[derive(Default)]
pub struct Findings {
    /// Occurrences of the words, or the lines, entries and rows that change.
    pub matches: u64,
    /// Those among the matches that are only a part of the words, or that noise interrupts.
    pub pieces: u64,
    /// What resembles the words too little to be overwritten. These are not among the matches.
    pub traces: u64,
    pub by_secret: BTreeMap<usize, u64>,
    /// The secrets that a database has only outside its rows, where values run together or break off.
    pub loose: BTreeSet<usize>,
    /// Whether the file would be changed.
    pub cleanable: bool,
    pub drops_reasoning: bool,
    pub obstacles: BTreeSet<Obstacle>,
    /// Why all or part of it was not searched.
    pub unsearched: Option<Obstacle>,
    pub bytes: u64,
}

impl Findings {
    pub fn add(&mut self, by_secret: impl IntoIterator<Item = (usize, u64)>) {
        for (secret, count) in by_secret.into_iter().filter(|(_, count)| *count > 0) {
            self.matches += count;
            *self.by_secret.entry(secret).or_default() += count;
        }
    }

    /// Adds what was found in a part of the file.
    pub fn absorb(&mut self, mut part: Self) {
        self.add(part.by_secret);
        self.pieces += part.pieces;
        self.traces += part.traces;
        self.cleanable |= part.cleanable;
        self.drops_reasoning |= part.drops_reasoning;
        self.obstacles.append(&mut part.obstacles);
        self.unsearched = self.unsearched.take().or(part.unsearched);
    }

    pub fn obstruct(&mut self, obstacle: Obstacle) {
        self.obstacles.insert(obstacle);
    }

    /// Where there is anything to clean, `obstacle` stands in the way of all of it.
    pub fn block(&mut self, obstacle: Obstacle) {
        if self.matches > 0 || self.cleanable {
            self.cleanable = false;
            self.obstruct(obstacle);
        }
    }
}

pub struct FileScan {
    pub target: Target,
    pub found: Findings,
}

#[derive(Default)]
pub struct Scan {
    /// Those with a match, a change to make or an obstacle. A path may itself hold the words.
    pub files: BTreeMap<PathBuf, FileScan>,
    /// How many traces each file has, whether or not it is among `files`.
    pub traces: BTreeMap<PathBuf, u64>,
    pub unreadable: BTreeSet<(PathBuf, Obstacle)>,
    pub bytes: u64,
}

impl Scan {
    /// A file that two jobs change is still one file to the owner.
    pub fn add(&mut self, target: &Target, mut found: Findings) {
        self.bytes += found.bytes;
        self.unreadable.extend(found.unsearched.take().map(|why| (target.path(), why)));
        if found.traces > 0 {
            *self.traces.entry(target.path()).or_default() += found.traces;
        }
        if found.matches == 0 && !found.cleanable && found.obstacles.is_empty() {
            return;
        }
        let empty = || FileScan { target: target.clone(), found: Findings::default() };
        let all = &mut self.files.entry(target.path()).or_insert_with(empty).found;
        all.matches += found.matches;
        all.pieces += found.pieces;
        all.traces += found.traces;
        all.cleanable |= found.cleanable;
        all.drops_reasoning |= found.drops_reasoning;
        all.by_secret.append(&mut found.by_secret);
        all.loose.append(&mut found.loose);
        all.obstacles.append(&mut found.obstacles);
    }

    pub fn fail(&mut self, target: &Target, cause: &std::io::Error) {
        self.unreadable.extend(Obstacle::reading(cause).map(|why| (target.path(), why)));
    }

    /// The files that would be changed.
    pub fn cleanable(&self) -> impl Iterator<Item = (&PathBuf, &FileScan)> {
        self.files.iter().filter(|(_, file)| file.found.cleanable)
    }

    /// What cannot be cleaned, and what could not be read.
    pub fn obstacles(&self) -> impl Iterator<Item = (PathBuf, Obstacle)> {
        let files = self.files.iter();
        let stuck = files.flat_map(|(path, file)| {
            file.found.obstacles.iter().map(move |why| (path.clone(), why.clone()))
        });
        stuck.chain(self.unreadable.iter().cloned())
    }
}
