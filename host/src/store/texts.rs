//! The one list of the columns that hold text, and reading and rewriting them by that list.

use super::Store;
use crate::model::error::Result;
use crate::model::{RecordId, SourceId};

#[derive(Debug, PartialEq, Eq)]
pub struct Column {
    table: &'static str,
    name: &'static str,
    /// What it is to the owner.
    pub what: &'static str,
    /// The column with the record that the text is a part of.
    record: Option<&'static str>,
}

const fn column(table: &'static str, name: &'static str, what: &'static str) -> Column {
    Column { table, name, what, record: None }
}

const fn of_record(table: &'static str, name: &'static str, record: &'static str) -> Column {
    Column { table, name, what: "a record", record: Some(record) }
}

/// Forgetting by text, `verify` and `leaks` go through exactly these.
const TEXT_COLUMNS: &[Column] = &[
    column("sources", "text", "a source"),
    column("sources", "name", "a source's id"),
    column("sources", "association", "an author's association"),
    of_record("records", "key", "id"),
    of_record("records", "text", "id"),
    of_record("records", "why", "id"),
    of_record("options", "text", "record"),
    of_record("options", "why", "record"),
    of_record("labels", "text", "record"),
    column("projects", "identity", "a project's name"),
    column("project_names", "identity", "a project's remote or former name"),
    column("folders", "path", "a project's folder"),
    column("sessions", "name", "a session's id"),
    column("sessions", "branch", "a session's branch"),
    column("files", "path", "the path of an imported file"),
    column("cursors", "path", "the path of a captured file"),
    column("windows", "session", "a private session's id"),
    column("windows", "inherited_from", "a private session's id"),
    column("window_sessions", "session", "a private session's id"),
    column("exclusions", "identity", "an excluded project's name, which lifts that exclusion"),
    column("exclusions", "folder", "an excluded folder, which lifts that exclusion"),
    column("exclusions", "remotes", "an excluded project's other names"),
    column("watched", "path", "a watched file's path, which ends that watch"),
    column("resume_notes", "text", "a resumption note"),
    column("checkpoints", "label", "a checkpoint's label"),
    column("log_texts", "key", "a key in the log"),
    column("log_texts", "reason", "a reason in the log"),
];

/// One text in the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub column: &'static Column,
    row: u32,
    pub record: Option<RecordId>,
}

impl Cell {
    /// The source whose text it is. Those are cut by a plan, since citations point into them.
    pub fn source(&self) -> Option<SourceId> {
        ((self.column.table, self.column.name) == ("sources", "text")).then_some(SourceId(self.row))
    }

    /// A ref, or what kind of text it is.
    pub fn place(&self) -> String {
        match (self.source(), self.record) {
            (Some(source), _) => source.to_string(),
            (_, Some(record)) => record.to_string(),
            _ => self.column.what.to_owned(),
        }
    }
}

impl Store {
    /// Visits every text of every project.
    pub fn each_text(&self, mut visit: impl FnMut(Cell, &str)) -> Result<()> {
        for column @ Column { table, name, record, .. } in TEXT_COLUMNS {
            let record = record.unwrap_or("NULL");
            self.each(
                &format!("SELECT id, {record}, {name} FROM {table} WHERE {name} IS NOT NULL"),
                [],
                |row| {
                    visit(
                        Cell { column, row: row.get(0)?, record: row.get(1)? },
                        row.get_ref(2)?.as_str()?,
                    );
                    Ok(Ok(()))
                },
            )?;
        }
        Ok(())
    }

    pub fn cell_text(
        &self,
        Cell { column: Column { table, name, .. }, row, .. }: Cell,
    ) -> Result<Option<String>> {
        self.value(&format!("SELECT {name} FROM {table} WHERE id = ?1"), [row])
    }

    /// Replaces each text for which `cut` gives another. Part of an erasure, like [`Self::erase`].
    pub fn cut_cells(&self, cells: &[Cell], cut: impl Fn(&str) -> Option<String>) -> Result<()> {
        for &cell in cells {
            let Some(left) = self.cell_text(cell)?.as_deref().and_then(&cut) else { continue };
            let Column { table, name, .. } = cell.column;
            let left = match *name {
                // What is left of a key names nothing, and could clash with another.
                "key" => None,
                "identity" => Some(format!("{left} {}", cell.row)),
                _ => Some(left),
            };
            cell.record
                .map(|id| self.unindex_record(id).and_then(|()| self.tombstone_record(id)))
                .transpose()?;
            self.run(&format!("UPDATE {table} SET {name} = ?2 WHERE id = ?1"), (cell.row, left))?;
            cell.record.map(|id| self.index_record(id)).transpose()?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Patience;

    /// Columns of strings or bytes that can hold nothing anyone said: fixed names, refs, numbers,
    /// hashes of origins and of ids, keyed fingerprints and sealed names. Vectors go with their sources.
    const FREE_OF_TEXT: &str = "
        marks.name sessions.agent sources.origin sources.kind sources.author cursors.position
        records.origin records.kind records.stance records.state records.ground options.outcome labels.kind
        citations.purpose citations.role changes.before changes.after changes.ground changes.cause
        tombstones.origin forgotten.ref forgotten.origin replays.digest replays.operation
        sources.alias forgotten.alias sessions.parent erased_sessions.origin kept_out.fingerprint
        checkouts.mark checkouts.history exclusions.mark sealed_names.lock sealed_names.names
        log.via log.operation log.refs log.counts log.chain vectors.entries";

    #[test]
    fn every_column_is_listed_as_text_or_declared_free_of_it() {
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(home.path(), Patience::NORMAL).unwrap();
        let sql = "SELECT t.name || '.' || c.name FROM pragma_table_list t, pragma_table_info(t.name) c
                   WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' AND c.type != 'INTEGER' ORDER BY 1";
        let mut declared: Vec<String> =
            TEXT_COLUMNS.iter().map(|c| format!("{}.{}", c.table, c.name)).collect();
        declared.extend(FREE_OF_TEXT.split_whitespace().map(str::to_owned));
        declared.sort();
        assert_eq!(store.values::<String>(sql, []).unwrap(), declared);
    }
}
