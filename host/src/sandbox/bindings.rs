//! The types generated from `wit/`, and their conversions to and from the model.

use crate::model::plan::{CitationFacts, Effect, Plan, RecordFacts, Selection, Verdict, Version};
use crate::model::{
    CitationId, Cut, Ground, Purpose, RecordId, RecordKind, Role, SourceId, SourceKind, Span,
    Standing, State,
};

wasmtime::component::bindgen!({ path: "wit", world: "guest", imports: { default: trappable } });

pub use efface::forget::{dialog, store, types};

/// Converts a value to its twin on the other side of the boundary.
pub trait Cross<T> {
    fn cross(&self) -> T;
}

impl<A: Cross<B>, B> Cross<Option<B>> for Option<A> {
    fn cross(&self) -> Option<B> {
        self.as_ref().map(A::cross)
    }
}

impl<A: Cross<B>, B> Cross<Vec<B>> for [A] {
    fn cross(&self) -> Vec<B> {
        self.iter().map(A::cross).collect()
    }
}

macro_rules! cross {
    ($from:ty => $to:ty, |$value:ident| $body:expr) => {
        impl Cross<$to> for $from {
            fn cross(&self) -> $to {
                let $value = self;
                $body
            }
        }
    };
}

cross!(bool => bool, |value| *value);
cross!(u8 => u8, |value| *value);
cross!(u32 => u32, |value| *value);

macro_rules! ids {
    ($($name:ident),+) => {$(
        cross!($name => u32, |id| id.0);
        cross!(u32 => $name, |id| $name(*id));
    )+};
}

macro_rules! enums {
    ($($name:ident { $($case:ident),+ $(; $own:ident as $stand_in:ident)? })+) => {$(
        cross!($name => types::$name, |value| match value {
            $($name::$case => types::$name::$case,)+
            $($name::$own => types::$name::$stand_in,)?
        });
        cross!(types::$name => $name, |value| match value {
            $(types::$name::$case => $name::$case),+
        });
    )+};
}

macro_rules! records {
    ($($name:ident { $($field:ident),+ })+) => {$(
        cross!($name => types::$name, |value| types::$name { $($field: value.$field.cross()),+ });
        cross!(types::$name => $name, |value| $name { $($field: value.$field.cross()),+ });
    )+};
}

ids!(SourceId, RecordId, CitationId);

// The WIT has no action. Like an event, one is evidence and adopts nothing.
enums! {
    SourceKind {
        SessionMessage, Note, PrBody, PrComment, Review, ReviewComment, IssueBody, IssueComment,
        CommitMessage, PrEvent, FileExcerpt; Action as PrEvent
    }
    Standing { Owner, Maintainer, Assistant, Other }
    RecordKind { Decision, Constraint, Implementation, Finding, DeadEnd, Question, Fact, Lesson }
    Purpose { Evidence, Adoption, Option, Reason }
    Role { States, Proposes, Rejects, Explains, Implements, Decides }
    State { Active, Candidate, Superseded, Withdrawn }
    Ground {
        Supported, Withdrawn, Superseded, Quarantined, NoEvidence, NoAdoption, NotImplemented,
        PlaceTaken, NoPlace
    }
}

records! {
    Span { start, end }
    Cut { source, span }
    RecordFacts { id, kind, rules, quarantined, withdrawn, replaces, supersedes, holder, state }
    CitationFacts {
        id, record, source, span, purpose, role, retracted, whole, source_kind, standing
    }
    Version { record, note }
    Verdict { record, state, ground, holder }
    Selection { sources, records, cuts, with_records }
    Effect { record, before, after, ground, supersedes, holder }
    Plan { sources, records, cuts, lost, effects }
}
