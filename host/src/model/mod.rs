//! The plain model: ids, kinds and the values that the other layers pass around. No I/O.

pub mod action;
pub mod error;
#[cfg(test)]
mod fuzz;
mod id_set;
mod ids;
mod item;
mod kinds;
pub mod limit;
#[cfg(test)]
pub mod mutate;
pub mod plan;
mod project;
mod remote;
mod time;

pub use id_set::IdSet;
pub use ids::{
    CitationId, Cut, KeptOutId, ProjectId, RecordId, Ref, SourceId, Span, is_id_character, is_uuid,
};
pub use item::{Item, Metadata, Origin, ReaderVersion, Rollback, Switch};
pub use kinds::*;
pub use project::{GLOBAL, Project, Scope, Traces, may_be_worktree, project_name};
pub use remote::{Remote, may_be_alias, may_be_one_remote, remote_key};
pub use time::{BadTime, Time};

/// A bit for each dimension of a text's vector. It can give the text away.
pub type Signs = [u8; 48];

/// What stands in the place of words that were cut.
pub const CUT_MARKER: &str = "[forgotten]";

/// `text` with a marker for each of `spans`, which are sorted and apart.
pub fn with_cuts(text: &str, spans: impl IntoIterator<Item = std::ops::Range<usize>>) -> String {
    let (mut left, mut from) = (String::new(), 0);
    for span in spans {
        left.extend([text.get(from..span.start).unwrap_or_default(), CUT_MARKER]);
        from = span.end;
    }
    left + text.get(from..).unwrap_or_default()
}
