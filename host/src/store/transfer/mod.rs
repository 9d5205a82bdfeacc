//! Reading and writing whole rows, for an export and its import.

#[cfg(test)]
mod fuzz;
mod row;
mod tables;

use std::collections::HashMap;
use std::time::Duration;

use rusqlite::params_from_iter;
use rusqlite::types::Value;

pub use self::row::Row;
use self::tables::Kind;
pub use self::tables::{Merge, TABLES, Table};
use super::Store;
use crate::model::error::{Error, Result};
use crate::model::{Origin, RecordId, Ref, Scope, SourceId};

/// Tables that fill up just by starting an agent, and that hold nothing without the others.
const SCAFFOLDING: &[&str] =
    &["projects", "folders", "project_names", "sessions", "files", "sqlite_sequence"];

fn read(table: &'static Table, row: &rusqlite::Row<'_>) -> rusqlite::Result<Row> {
    let values = (0..table.columns.len()).map(|at| row.get(at)).collect::<Result<_, _>>()?;
    Ok(Row { table, values, masked: 0 })
}

impl Store {
    /// Visits the table's rows in the order of their keys.
    pub fn each_row(
        &self,
        table: &'static Table,
        scope: Scope,
        mut visit: impl FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        let order = match table.columns {
            [first, _, ..] if first.name != "id" => "1, 2",
            _ => "1",
        };
        let (columns, Table { name, of_project, .. }) = (table.column_list(), table);
        let sql = format!(
            "SELECT {columns} FROM {name} WHERE ?1 IS NULL OR {of_project} ORDER BY {order}"
        );
        self.each(&sql, [scope], |row| Ok(visit(read(table, row)?)))
    }

    /// The rows here that agree with `like` in these columns.
    pub fn rows_like(&self, like: &Row, names: &[&str]) -> Result<Vec<Row>> {
        self.rows_where(like.table, names, names.iter().map(|name| like.value(name)))
    }

    /// The rows of this type whose column holds the number.
    pub fn rows_with(&self, noun: &str, name: &str, number: u32) -> Result<Vec<Row>> {
        let (_, table) = Table::called(noun).ok_or_else(|| Error::internal("no such table"))?;
        self.rows_where(table, &[name], [&Value::Integer(number.into())])
    }

    fn rows_where<'a>(
        &self,
        table: &'static Table,
        names: &[&str],
        values: impl IntoIterator<Item = &'a Value>,
    ) -> Result<Vec<Row>> {
        let (columns, tests) = (table.column_list(), names.join(" IS ? AND "));
        let sql = format!("SELECT {columns} FROM {} WHERE {tests} IS ? ORDER BY 1", table.name);
        self.rows(&sql, params_from_iter(values), |row| read(table, row))
    }

    /// Stores the row under its own key. False if that is taken.
    pub fn put_row(&self, row: &Row) -> Result<bool> {
        if row.table.name == "sqlite_sequence" {
            return self
                .reserve(row.text("name").unwrap_or_default(), row.number("seq"))
                .map(|()| true);
        }
        Ok(self.run(&insertion(row.table), params_from_iter(&row.values))? > 0)
    }

    /// Stores the row under a new number, and returns that if its table has numbers.
    pub fn add_row(&self, mut row: Row) -> Result<u32> {
        if row.table.columns.iter().all(|column| column.kind != Kind::Id) {
            return self.put_row(&row).map(|_| 0);
        }
        row.set("id", None);
        self.insert(&insertion(row.table), params_from_iter(&row.values))
    }

    /// Keeps the ref from being given out.
    pub fn reserve_ref(&self, taken: Ref) -> Result<()> {
        match taken {
            Ref::Record(id) => self.reserve("records", id.0),
            Ref::Source(id) => self.reserve("sources", id.0),
            Ref::Cut(cut) => self.reserve("sources", cut.source.0),
        }
    }

    fn reserve(&self, table: &str, id: u32) -> Result<()> {
        let raise = "UPDATE sqlite_sequence SET seq = max(seq, ?2) WHERE name = ?1";
        if self.run(raise, (table, id))? == 0 {
            self.run("INSERT INTO sqlite_sequence (name, seq) VALUES (?1, ?2)", (table, id))?;
        }
        Ok(())
    }

    fn next_id(&self, table: &str) -> Result<u32> {
        let last = self.value::<u32>("SELECT seq FROM sqlite_sequence WHERE name = ?1", [table])?;
        Ok(last.unwrap_or(0).saturating_add(1))
    }

    pub fn next_log_id(&self) -> Result<u32> {
        self.next_id("log")
    }

    /// A ref that no source has had or will have.
    pub fn spend_source_id(&self) -> Result<SourceId> {
        let id = self.next_id("sources")?;
        self.reserve("sources", id).map(|()| SourceId(id))
    }

    /// Whether nothing was ever stored here, or forgotten.
    pub fn is_empty(&self) -> Result<bool> {
        for Table { name, .. } in TABLES.iter().filter(|table| !SCAFFOLDING.contains(&table.name)) {
            if self.count(&format!("SELECT EXISTS (SELECT 1 FROM {name})"), [])? > 0 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Frees every id of an empty store. Without its cursors, capture starts each transcript over.
    pub fn clear_scaffolding(&self) -> Result<()> {
        let mut tables = SCAFFOLDING.iter().chain(&["cursors", "checkouts"]);
        tables.try_for_each(|name| self.batch(&format!("DELETE FROM {name}")))
    }

    pub fn record_origins(&self) -> Result<HashMap<Origin, u32>> {
        self.origins("SELECT origin, id FROM records")
    }

    /// The numbers that erased sources had.
    pub fn erased_origins(&self) -> Result<HashMap<Origin, u32>> {
        self.origins(
            "SELECT origin, CAST(substr(ref, 2) AS INTEGER) FROM forgotten
             WHERE origin IS NOT NULL AND ref LIKE 's%'",
        )
    }

    fn origins(&self, sql: &str) -> Result<HashMap<Origin, u32>> {
        Ok(self.rows(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
    }

    pub fn next_turn(&self, session: u32) -> Result<u32> {
        let last =
            self.value::<u32>("SELECT max(turn) FROM sources WHERE session = ?1", [session])?;
        Ok(last.unwrap_or(0).saturating_add(1))
    }

    /// Gives a record's place to its successor, unless it is held. The judge has the last word.
    pub fn offer_place(&self, place: RecordId, successor: RecordId) -> Result<()> {
        let sql = "UPDATE records SET holder = ?2
                   WHERE id = ?1 AND holder IS NULL AND id = (SELECT supersedes FROM records WHERE id = ?2)";
        self.run(sql, (place, successor)).map(drop)
    }

    /// Makes a record that is its memory's first version say so.
    pub fn begin_memory(&self, first: RecordId) -> Result<()> {
        self.run("UPDATE records SET memory = id WHERE id = ?1", [first]).map(drop)
    }

    /// Call once their options and labels are stored.
    pub fn index_records(&self, ids: &[RecordId]) -> Result<()> {
        ids.iter().try_for_each(|id| self.index_record(*id))
    }

    /// Runs `work` under the write lock, and commits it only if it succeeds and `keep` is set.
    pub fn write_or_rehearse<T>(&self, keep: bool, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.begin_write()?;
        let result =
            work().and_then(|value| keep.then(|| self.commit()).transpose().map(|_| value));
        if !self.db.is_autocommit() {
            self.rollback();
            // A large transaction spills its pages into the WAL. If a reader is in the way, the
            // next clearing takes them.
            let _ = self.truncate_wal(Duration::ZERO);
        }
        result
    }
}

fn insertion(table: &Table) -> String {
    let places = vec!["?"; table.columns.len()].join(", ");
    format!("INSERT OR IGNORE INTO {} ({}) VALUES ({places})", table.name, table.column_list())
}
