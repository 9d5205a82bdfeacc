//! What an export holds: each table, what its columns may contain, and how its rows merge.

use self::Kind::*;
use crate::model as m;

pub struct Table {
    pub(super) name: &'static str,
    /// The `type` of its lines.
    pub noun: &'static str,
    /// The condition on the rows that belong in an export of project `?1`.
    pub(super) of_project: &'static str,
    pub merge: Merge,
    pub columns: &'static [Column],
}

/// What becomes of a row in a store that has content.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Merge {
    /// It has rules of its own in `ops::restore`.
    Special,
    /// It is added unless a row here agrees with it in these columns.
    Distinct(&'static [&'static str]),
    /// The same, but only once an added row links to it. An old export thus has no way to bring
    /// back a name that words were cut from.
    OnDemand(&'static [&'static str]),
    /// It is added if the row that this column links to was.
    With(&'static str),
    /// It means something only in the store that wrote it.
    Never,
}

#[derive(Clone, Copy)]
pub struct Column {
    pub name: &'static str,
    pub kind: Kind,
    pub optional: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The row's own number.
    Id,
    /// The number of a row of this type, on an earlier line and in the same project.
    Link(&'static str),
    /// Also the number of a row that may be gone, or that comes later.
    Number,
    Flag,
    Time,
    Hash,
    Bytes,
    Name(&'static [&'static str]),
    AgentName,
    /// It passes the mask.
    Text,
    /// Refs, split by spaces.
    Refs,
    /// `name=number` pairs, split by spaces.
    Counts,
}

const fn a(name: &'static str, kind: Kind) -> Column {
    Column { name, kind, optional: false }
}

const fn maybe(name: &'static str, kind: Kind) -> Column {
    Column { name, kind, optional: true }
}

const fn table(
    name: &'static str,
    noun: &'static str,
    of_project: &'static str,
    merge: Merge,
    columns: &'static [Column],
) -> Table {
    Table { name, noun, of_project, merge, columns }
}

const ID: Column = a("id", Id);
const PROJECT: Column = a("project", Link("project"));
const RECORD: Column = a("record", Link("record"));

const ALL: &str = "true";
const OWN: &str = "project = ?1";
const BY_RECORD: &str = "record IN (SELECT id FROM records WHERE project = ?1)";
const BY_SOURCE: &str = "source IN (SELECT id FROM sources WHERE project = ?1)";
const BY_COPY: &str =
    "id IN (SELECT file FROM copies JOIN sources s ON s.id = source WHERE s.project = ?1)";
const BY_SESSION: &str = "session IN (SELECT name FROM sessions WHERE project = ?1)";
const BY_NAME: &str = "identity IN (SELECT identity FROM projects WHERE id = ?1
    UNION SELECT identity FROM project_names WHERE project = ?1)";
const BY_LOG: &str = "id IN (SELECT id FROM log WHERE project = ?1
    OR project IN (SELECT was FROM merged_projects WHERE project = ?1))";

/// The tables that count their ids with AUTOINCREMENT.
const COUNTED: &[&str] =
    &["projects", "sessions", "sources", "records", "citations", "checkpoints", "log"];

/// In the order of an export, in which a link always points to an earlier line.
#[rustfmt::skip]
pub static TABLES: &[Table] = &[
    table("tombstones", "tombstone", ALL, Merge::Distinct(&["origin"]), &[
        a("origin", Hash), maybe("reader", Number),
    ]),
    table("erasure_times", "erasure_time", ALL, Merge::Distinct(&["reader", "at"]), &[
        a("reader", Number), a("at", Time),
    ]),
    table("erased_sessions", "erased_session", ALL, Merge::Distinct(&["origin", "reader"]), &[
        a("origin", Hash), a("reader", Number),
    ]),
    table("sealed_names", "sealed_name", "false", Merge::Distinct(&["lock", "names"]), &[
        a("lock", Hash), a("names", Bytes),
    ]),
    table("projects", "project", "id = ?1", Merge::OnDemand(&["identity"]), &[
        ID, a("identity", Text),
    ]),
    table("project_names", "project_name", OWN, Merge::With("project"), &[
        ID, PROJECT, a("is_remote", Flag), a("identity", Text),
    ]),
    table("merged_projects", "merged_project", OWN, Merge::Never, &[a("was", Number), PROJECT]),
    table("folders", "folder", OWN, Merge::With("project"), &[ID, PROJECT, a("path", Text)]),
    table("sessions", "session", OWN, Merge::OnDemand(&["project", "name"]), &[
        ID, PROJECT, a("name", Text), maybe("agent", AgentName), maybe("parent", Hash),
        maybe("branch", Text),
    ]),
    table("files", "file", BY_COPY, Merge::OnDemand(&["path"]), &[ID, a("path", Text)]),
    table("sources", "source", OWN, Merge::Special, &[
        ID, PROJECT, a("origin", Hash), a("kind", Name(m::SourceKind::NAMES)),
        a("author", Name(m::Author::NAMES)), maybe("association", Text), maybe("name", Text),
        maybe("session", Link("session")), maybe("turn", Number), maybe("at", Time),
        a("stored_at", Time), a("edition", Number), a("text", Text), maybe("alias", Hash),
        maybe("position", Number), a("rolled_back", Flag),
    ]),
    table("copies", "copy", BY_SOURCE, Merge::Special, &[
        a("source", Link("source")), a("file", Link("file")),
    ]),
    table("records", "record", OWN, Merge::Special, &[
        ID, PROJECT, a("origin", Hash), a("kind", Name(m::RecordKind::NAMES)),
        maybe("stance", Name(m::Stance::NAMES)), a("rules", Number), a("quarantined", Flag),
        a("withdrawn", Flag), a("replaces", Flag), maybe("supersedes", Link("record")),
        maybe("holder", Number), a("state", Name(m::State::NAMES)),
        a("ground", Name(m::Ground::NAMES)), a("at", Time), maybe("memory", Number),
        maybe("note", Link("source")), a("retired", Flag), a("pinned", Flag), a("is_json", Flag),
        maybe("key", Text), a("text", Text), maybe("why", Text),
    ]),
    table("options", "option", BY_RECORD, Merge::With("record"), &[
        ID, RECORD, a("outcome", Name(m::OptionOutcome::NAMES)), a("text", Text), maybe("why", Text),
    ]),
    table("labels", "label", BY_RECORD, Merge::With("record"), &[
        ID, RECORD, a("kind", Name(m::LabelKind::NAMES)), a("text", Text),
    ]),
    table("citations", "citation", BY_RECORD, Merge::Special, &[
        ID, RECORD, a("source", Number), a("start", Number), a("end", Number),
        a("purpose", Name(m::Purpose::NAMES)), maybe("role", Name(m::Role::NAMES)),
        maybe("option", Number), a("retracted", Flag), a("lost", Flag),
    ]),
    table("changes", "change", BY_RECORD, Merge::Never, &[
        ID, RECORD, a("at", Time), maybe("before", Name(m::State::NAMES)),
        a("after", Name(m::State::NAMES)), a("ground", Name(m::Ground::NAMES)),
        a("cause", Name(m::Cause::NAMES)), a("log", Number),
    ]),
    table("checkpoints", "checkpoint", OWN, Merge::OnDemand(&["project", "at"]), &[
        ID, PROJECT, a("at", Time), a("memories", Number), maybe("label", Text),
    ]),
    table("checkpoint_versions", "checkpoint_version", BY_RECORD, Merge::Distinct(&["checkpoint", "record"]), &[
        a("checkpoint", Link("checkpoint")), RECORD,
    ]),
    table("windows", "window", "project IS NULL OR project = ?1", Merge::Distinct(&["session", "opened"]), &[
        ID, maybe("session", Text), maybe("project", Link("project")), a("opened", Time),
        maybe("closed", Time), a("prompted", Flag), maybe("inherited_from", Text),
    ]),
    table("window_sessions", "window_session", BY_SESSION, Merge::Distinct(&["session", "opened"]), &[
        ID, a("session", Text), a("opened", Time),
    ]),
    table("exclusions", "exclusion", BY_NAME, Merge::Distinct(&["identity", "folder"]), &[
        ID, a("identity", Text), maybe("folder", Text), maybe("mark", Hash), maybe("remotes", Text),
    ]),
    table("resume_notes", "resume_note", OWN, Merge::Never, &[ID, PROJECT, a("text", Text)]),
    table("forgotten", "forgotten", OWN, Merge::Never, &[
        a("ref", Refs), a("project", Number), a("at", Time), a("log", Number), maybe("origin", Hash),
        maybe("alias", Hash),
    ]),
    table("replays", "replay", OWN, Merge::Never, &[
        PROJECT, a("digest", Hash), a("operation", Name(m::Operation::NAMES)), a("subject", Number),
        a("log", Number),
    ]),
    // The chain checks only as a whole, and it holds no text.
    table("log", "log", ALL, Merge::Never, &[
        ID, a("at", Time), a("via", Name(m::Via::NAMES)), a("operation", Name(m::Operation::NAMES)),
        maybe("project", Number), a("refs", Refs), a("counts", Counts), a("chain", Hash),
    ]),
    table("log_texts", "log_text", BY_LOG, Merge::Never, &[
        a("id", Link("log")), maybe("record", Number), maybe("key", Text), maybe("reason", Text),
    ]),
    table("sqlite_sequence", "counter", ALL, Merge::Never, &[
        a("name", Name(COUNTED)), a("seq", Number),
    ]),
];

impl Table {
    pub fn called(noun: &str) -> Option<(usize, &'static Self)> {
        TABLES.iter().enumerate().find(|(_, table)| table.noun == noun)
    }

    pub(super) fn column_list(&self) -> String {
        self.columns.iter().map(|column| column.name).collect::<Vec<_>>().join(", ")
    }
}

impl Column {
    /// Its name in JSON. With an `id` and a `text`, rows that were taken out of their export would
    /// pass for source lines, and so get new origins that no tombstone stops.
    pub fn field(&self) -> &'static str {
        if self.name == "id" { "row" } else { self.name }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::{Patience, Store};

    /// What describes this machine or this file, or is built again from the rows.
    const LOCAL: &[&str] = &[
        "marks",
        "cursors",
        "checkouts",
        "kept_out",
        "watched",
        "vectors",
        "source_index",
        "record_index",
        "sqlite_schema",
    ];

    fn schema(sql: &str) -> Vec<String> {
        let home = tempfile::tempdir().unwrap();
        Store::open(home.path(), Patience::NORMAL).unwrap().values(sql, []).unwrap()
    }

    #[test]
    fn every_table_and_column_is_exported_or_declared_local() {
        let mut stored = schema(
            "SELECT t.name || '.' || c.name || iif(c.\"notnull\" OR c.pk OR c.type = '', '', '?')
             FROM pragma_table_list t, pragma_table_info(t.name) c
             WHERE t.schema = 'main' AND t.type != 'shadow' ORDER BY 1",
        );
        stored.retain(|column| !LOCAL.contains(&column.split('.').next().unwrap()));
        let name = |t: &Table, c: &Column| {
            format!("{}.{}{}", t.name, c.name, if c.optional { "?" } else { "" })
        };
        let mut exported: Vec<String> =
            TABLES.iter().flat_map(|t| t.columns.iter().map(move |c| name(t, c))).collect();
        exported.sort();
        assert_eq!(stored, exported);
    }

    #[test]
    fn every_counter_is_known() {
        let mut counted = COUNTED.to_vec();
        counted.sort_unstable();
        let sql = "SELECT name FROM sqlite_schema WHERE sql LIKE '%AUTOINCREMENT%' ORDER BY 1";
        assert_eq!(schema(sql), counted);
    }

    #[test]
    fn links_point_to_earlier_tables() {
        for (position, table) in TABLES.iter().enumerate() {
            for column in table.columns {
                if let Link(noun) = column.kind {
                    assert!(Table::called(noun).unwrap().0 <= position, "{}", table.name);
                }
            }
        }
    }
}
