//! Which session or project an entry, a row or a name belongs to.

use std::borrow::Cow;
use std::path::Path;

use super::edit::sqlite::rows::Row;
use crate::agents::{self, Lists};
use crate::model::{Time, is_id_character, is_uuid};
use crate::text::json::Object;

const UUID_BYTES: usize = 36;
/// After its prefix. A shorter one could be an ordinary word.
const SHORTEST_ID: usize = 12;

impl Lists {
    /// The session that an entry of a history or an index belongs to.
    pub fn session_of<'a>(self, entry: &Object<'a>) -> Option<Cow<'a, str>> {
        self.names(|schema| schema.session_members)
            .chain(["id"])
            .find_map(|name| entry.string(name))
    }

    pub fn project_of<'a>(self, entry: &Object<'a>) -> Option<Cow<'a, str>> {
        self.names(|schema| schema.folder_members).find_map(|name| entry.string(name))
    }

    pub fn time_of(self, entry: &Object) -> Option<Time> {
        self.names(|schema| schema.time_members).find_map(|name| entry.time(name))
    }

    pub fn typed_prompt<'a>(self, entry: &Object<'a>) -> Option<Cow<'a, str>> {
        self.names(|schema| schema.typed_prompts).find_map(|name| entry.string(name))
    }

    /// The session that a row belongs to, where its table says so. A mention of another session,
    /// such as a parent's id, does not make it that one's.
    pub fn session_of_row(self, row: &Row) -> Option<String> {
        let lists_sessions =
            self.names(|schema| schema.session_tables).any(|end| row.table.ends_with(end));
        let names = self.names(|schema| schema.session_columns);
        names.chain(lists_sessions.then_some("id")).find_map(|name| row.text(name))
    }

    pub fn project_of_row(self, row: &Row) -> Option<String> {
        self.names(|schema| schema.folder_columns).find_map(|name| row.text(name))
    }
}

/// Whether an agent could have given a session this id.
pub fn is_session_id(id: &str) -> bool {
    let mut rests =
        agents::names(|schema| schema.session_prefixes).filter_map(|p| id.strip_prefix(p));
    is_uuid(id) || rests.any(|rest| rest.len() >= SHORTEST_ID && rest.chars().all(is_id_character))
}

/// Whether a folder's name is one that an agent makes of a project's path.
pub fn is_project(name: &str) -> bool {
    agents::names(|schema| schema.project_prefixes).any(|prefix| name.starts_with(prefix))
}

/// The first UUID in the name of a file or a folder, or else its stem, if it is one of the sessions.
pub fn names_session(name: &str, is_session: impl Fn(&str) -> bool) -> Option<&str> {
    // A project's folder spells its path, which can lead through another session's temporary one.
    if is_project(name) {
        return None;
    }
    let mut windows = (0..name.len()).filter_map(|at| name.get(at..at + UUID_BYTES));
    let stem = || name.split('.').next().filter(|stem| is_session_id(stem));
    windows.find(|id| is_uuid(id)).or_else(stem).filter(|id| is_session(id))
}

/// The session that a file's path names.
pub fn session_in(path: &Path) -> Option<&str> {
    path.iter().find_map(|name| names_session(name.to_str()?, |_| true))
}

/// As much of a name's end as a UUID takes. An id can follow a prefix, as in a rollout's name.
pub fn tail(name: &str) -> Option<&str> {
    name.get(name.len().saturating_sub(UUID_BYTES)..)
}
