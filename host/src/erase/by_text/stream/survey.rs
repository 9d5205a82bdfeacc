//! What a pass over one stream found, and would change.

use std::collections::{BTreeMap, BTreeSet};

use crate::erase::obstacle::Obstacle;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Survey {
    /// Hits by chance are left out.
    pub matches: u64,
    /// Those among the matches that are pieces.
    pub pieces: u64,
    pub by_secret: BTreeMap<usize, u64>,
    pub patches: u64,
    pub drops_reasoning: bool,
    /// Why the words may outlast the patches, each with its remedy. Sealed reasoning can put one
    /// here that no match stands for.
    pub obstacles: BTreeSet<Obstacle>,
}
