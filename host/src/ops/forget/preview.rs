//! What a forget would do, in refs, kinds, places and counts. It never holds the words themselves.

use std::collections::BTreeSet;

use serde::{Serialize, Serializer};

use crate::model::{Author, RecordId, RecordKind, SourceId, SourceKind, Span, State, Time};

pub const ADD_DROP_REASONING: &str = "signed or encrypted reasoning would remain. To remove it too, \
    answer r, or answer no and add --drop-reasoning: once the words are overwritten, a later run may \
    not find it.";

pub const KEEP_OUT: &str = "a keyed fingerprint of the words stays in the store, to keep them out. \
    Someone with both the store and its key file could test guesses against it.";

#[derive(Clone, Debug, Default, Serialize)]
pub struct Preview {
    /// The number to type: the sources, records and files that are erased or cut.
    pub count: usize,
    pub sources: Vec<SourceEffect>,
    /// Those that leave active come first.
    pub records: Vec<RecordEffect>,
    pub files: Vec<FileEffect>,
    /// Other texts of the store that are cut, such as a session's id or a reason in the log.
    pub names: Vec<String>,
    /// Old sources that stay, being pinned, cited or revised since.
    pub spared: usize,
    /// How many fingerprints are kept, so that the words are never stored again.
    pub keep_out: usize,
    pub remaining: Vec<Place>,
    pub not_searched: Vec<String>,
    /// Files outside the granted places that an agent's tool read the words from or wrote them to.
    pub read_or_written: Vec<String>,
    pub warnings: Vec<String>,
}

impl Preview {
    /// In how many files signed or encrypted reasoning would remain.
    pub fn files_with_reasoning(&self) -> usize {
        let places = self.remaining.iter().filter(|place| place.is_reasoning);
        places.map(|place| &place.place).collect::<BTreeSet<_>>().len()
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct SourceEffect {
    #[serde(rename = "ref")]
    pub id: SourceId,
    pub kind: SourceKind,
    pub author: Author,
    pub project: String,
    pub session: Option<String>,
    /// For an excerpt: its file and lines.
    pub file: Option<String>,
    pub at: Option<Time>,
    pub bytes: u32,
    /// Empty when it is erased whole.
    pub cuts: Vec<Span>,
    /// How many of the matches in it are only a part of the words, or are broken up.
    pub pieces: u64,
}

impl SourceEffect {
    /// An action comes along unasked, and would otherwise pass for a reply.
    pub fn who(&self) -> String {
        match self.kind {
            SourceKind::Action => "tool call".to_owned(),
            _ => self.author.to_string(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct RecordEffect {
    #[serde(rename = "ref")]
    pub id: RecordId,
    /// Null also when it repeats the words.
    pub key: Option<String>,
    pub kind: RecordKind,
    pub before: State,
    /// None when it is erased.
    #[serde(serialize_with = "state_or_forgotten")]
    pub after: Option<State>,
    /// Words are cut from its own text.
    pub cut: bool,
}

impl RecordEffect {
    pub fn leaves_active(&self) -> bool {
        self.before == State::Active && self.after != Some(State::Active)
    }

    pub fn becomes_active(&self) -> bool {
        self.before != State::Active && self.after == Some(State::Active)
    }
}

fn state_or_forgotten<S: Serializer>(state: &Option<State>, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(after_name(*state))
}

pub fn after_name(state: Option<State>) -> &'static str {
    state.map_or("forgotten", State::name)
}

#[derive(Clone, Debug, Serialize)]
pub struct FileEffect {
    pub path: String,
    pub matches: u64,
    /// Those among the matches that are only a part of the words, or that noise interrupts.
    pub pieces: u64,
    pub removed: bool,
    pub drops_reasoning: bool,
    pub group: &'static str,
    /// The program that keeps it, if that is only swept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<&'static str>,
    /// What overwriting it can break.
    #[serde(skip)]
    pub risk: Option<&'static str>,
    /// The name of the agent that keeps it, and the session that its path names.
    #[serde(skip)]
    pub agent: Option<&'static str>,
    #[serde(skip)]
    pub session: Option<String>,
}

/// Somewhere that the words stay, or that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Place {
    pub place: String,
    pub why: String,
    /// Dropping signed reasoning would remove it.
    #[serde(skip)]
    pub is_reasoning: bool,
}

impl Place {
    pub fn new(place: impl ToString, why: impl Into<String>) -> Self {
        Self { place: place.to_string(), why: why.into(), is_reasoning: false }
    }
}
