//! What crosses to and from the guest: ids, enums and numbers. `wit/` defines their meaning.

use super::{
    CitationId, Cut, Ground, Purpose, RecordId, RecordKind, Role, SourceId, SourceKind, Span,
    Standing, State,
};

/// The version of the judging rules that new records are saved under.
pub const RULES: u8 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordFacts {
    pub id: RecordId,
    pub kind: RecordKind,
    pub rules: u8,
    pub quarantined: bool,
    pub withdrawn: bool,
    /// It was saved as a successor, even if its predecessor is gone by now.
    pub replaces: bool,
    pub supersedes: Option<RecordId>,
    /// The successor that holds this record's place.
    pub holder: Option<RecordId>,
    pub state: State,
}

/// A citation whose words still exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CitationFacts {
    pub id: CitationId,
    pub record: RecordId,
    pub source: SourceId,
    pub span: Span,
    pub purpose: Purpose,
    pub role: Option<Role>,
    pub retracted: bool,
    /// A memory's citation of its whole note, which survives a cut.
    pub whole: bool,
    pub source_kind: SourceKind,
    pub standing: Standing,
}

/// One version of a memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    pub record: RecordId,
    pub note: SourceId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Verdict {
    pub record: RecordId,
    pub state: State,
    pub ground: Ground,
    pub holder: Option<RecordId>,
}

/// What the owner asked to forget.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Selection {
    pub sources: Vec<SourceId>,
    pub records: Vec<RecordId>,
    pub cuts: Vec<Cut>,
    /// Also erase the records that would be left with no evidence.
    pub with_records: bool,
}

/// What happens to a record that the forgetting reaches and does not erase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Effect {
    pub record: RecordId,
    pub before: State,
    pub after: State,
    pub ground: Ground,
    pub supersedes: Option<RecordId>,
    pub holder: Option<RecordId>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Plan {
    /// Erased whole, by rising id.
    pub sources: Vec<SourceId>,
    /// Erased whole, by rising id.
    pub records: Vec<RecordId>,
    /// Sorted and merged. None is in a source that is erased whole.
    pub cuts: Vec<Cut>,
    /// Citations of surviving records whose words go, by rising id.
    pub lost: Vec<CitationId>,
    /// Those that leave active, become active, change otherwise, and keep their state, in that
    /// order, and by rising id within each group.
    pub effects: Vec<Effect>,
}

impl Plan {
    /// What the plan's cuts leave of a source's text.
    pub fn after_cuts(&self, id: SourceId, text: &str) -> String {
        let first = self.cuts.partition_point(|cut| cut.source < id);
        let own = self.cuts[first..].iter().take_while(|cut| cut.source == id);
        super::with_cuts(text, own.map(|cut| cut.span.range()))
    }
}
