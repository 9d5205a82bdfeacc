//! What a request comes to in the store.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::preview::Place;
use crate::erase::{FolderTest, Turns};
use crate::model::plan::Selection;
use crate::model::{Cut, ProjectId, Ref, SourceId};
use crate::store::Cell;

#[derive(Clone, Default)]
pub(super) struct Selected {
    pub selection: Selection,
    /// Named, but forgotten before.
    pub earlier: Vec<Ref>,
    /// The cuts as the owner spelled them, to know them when they are asked for again.
    pub spelled: Vec<Cut>,
    /// Texts other than sources' that hold the words. The guest has no say in those.
    pub cells: Vec<Cell>,
    /// How many of the matches in each source are pieces of the words.
    pub pieces: BTreeMap<SourceId, u64>,
    pub warnings: Vec<String>,
    /// The whole id of the session that was named.
    pub session: Option<String>,
    /// Its private turns in the agents' transcripts, if only those are to go.
    pub private: Option<Turns>,
    /// By a memory file's path, what its lines say that go.
    pub memory_lines: BTreeMap<PathBuf, Vec<String>>,
    pub whole: Option<Whole>,
    /// Old sources that stay.
    pub spared: usize,
    /// What may have been meant too, and stays.
    pub left: Vec<Place>,
    /// Some of that very likely was.
    pub leaves_copies: bool,
}

/// A project that goes whole.
#[derive(Clone)]
pub(super) struct Whole {
    /// The agents can have a project that the store has never seen.
    pub id: Option<ProjectId>,
    pub owns: FolderTest,
}
