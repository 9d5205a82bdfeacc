//! Deleting or rewriting the rows that a caller picks, in a database of any schema.

use std::collections::HashSet;
use std::fs::Metadata;
use std::io::{self, ErrorKind};

use aho_corasick::AhoCorasick;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Result, params_from_iter};

use super::carving::carve;
use super::clean::{self, Cell};
use super::indexes::{self, Changes, Forgotten};
use super::pieces::{Choice, Log};
pub use super::pieces::{Piece, Stream};
use super::query::content;
use super::schema::{self, Table};
use super::{connect, failure, search};
use crate::erase::edit::format::{self, Format};
use crate::erase::places::Target;

pub struct Row<'a> {
    pub table: &'a str,
    /// Each column's name and bytes. Numbers have none.
    pub cells: Vec<(&'a str, &'a [u8])>,
}

impl Row<'_> {
    pub fn text(&self, column: &str) -> Option<String> {
        let (_, bytes) = self.cells.iter().find(|(name, _)| *name == column)?;
        str::from_utf8(bytes).ok().filter(|text| !text.is_empty()).map(str::to_owned)
    }
}

pub enum RowChange {
    Delete,
    /// New bytes for the cells at these positions.
    Set(Vec<(usize, Vec<u8>)>),
}

pub type Judge<'a> = &'a mut dyn FnMut(&Row) -> RowChange;

/// How many rows would change. A database that has any of `traces` only outside its rows, in free
/// pages or in its WAL, counts as having one. Nothing is created or changed.
pub fn count(target: &Target, traces: &[String], judge: Judge) -> io::Result<u64> {
    let Some((granted, uses_wal)) = identify(target)? else { return Ok(0) };
    let traces = AhoCorasick::new(traces).map_err(io::Error::other)?;
    let mut loose = HashSet::new();
    for end in ["", "-wal", "-journal"].into_iter().filter(|_| traces.patterns_len() > 0) {
        match target.with_suffix(end).open() {
            Ok(file) => {
                for found in traces.stream_find_iter(file) {
                    loose.insert(found?.pattern());
                }
            }
            Err(cause) if cause.kind() == ErrorKind::NotFound => {}
            Err(cause) => return Err(cause),
        }
    }
    let changes = search::read_only(target, &granted, uses_wal, |db| {
        let mut changes = 0;
        let mut watch = |row: &Row| {
            let found = row.cells.iter().flat_map(|(_, cell)| traces.find_overlapping_iter(*cell));
            found.for_each(|found| _ = loose.remove(&found.pattern()));
            judge(row)
        };
        for table in schema::tables(db)? {
            changes += verdicts(db, &table, &mut watch)?.len() as u64;
        }
        Ok(changes)
    })?;
    Ok(changes.max((!loose.is_empty()).into()))
}

/// How many of the pieces in a streamed log are chosen. All those that no row has count as one.
pub fn count_pieces(target: &Target, choice: Choice) -> io::Result<u64> {
    let Some((granted, uses_wal)) = identify(target)? else { return Ok(0) };
    let carved = carve(target)?;
    let log = search::read_only(target, &granted, uses_wal, |db| Log::read(db, &carved))?;
    Ok(log.chosen(choice).len() as u64)
}

/// Deletes the chosen pieces and carries out the verdicts, then clears the indexes, the free pages
/// and the WAL. While a row has any of `traces`, no temporary file is made.
pub fn change(target: &Target, traces: &[String], judge: Judge, choice: Choice) -> io::Result<()> {
    let words = traces.iter().map(String::as_str).collect();
    let traces = AhoCorasick::new(traces).map_err(io::Error::other)?;
    let forgotten = Forgotten { words, is_in: &|bytes| traces.is_match(bytes) };
    let Some((granted, _)) = identify(target)? else { return Ok(()) };
    let carved = carve(target)?;
    let db = connect(target, &granted, OpenFlags::SQLITE_OPEN_READ_WRITE, "mode=rw")?;
    let mut rewrite = || {
        db.execute_batch(clean::BEGIN)?;
        Log::read(&db, &carved)?.delete(&db, choice)?;
        let mut changes = Changes::default();
        for table in schema::tables(&db)? {
            let mut watch = |row: &Row| {
                let verdict = judge(row);
                match &verdict {
                    RowChange::Delete => {
                        row.cells.iter().for_each(|(_, old)| changes.note(&table.name, old, &[]));
                    }
                    RowChange::Set(cells) => {
                        cells
                            .iter()
                            .for_each(|(at, new)| changes.note(&table.name, row.cells[*at].1, new));
                    }
                }
                verdict
            };
            for (key, verdict) in verdicts(&db, &table, &mut watch)? {
                apply(&db, &table, &key, verdict)?;
            }
        }
        let is_cleared = indexes::clear(&db, &changes, &forgotten)?;
        indexes::clear_statistics(&db, |table, sample| {
            changes.has_table(table) || traces.is_match(sample)
        })?;
        db.execute_batch("COMMIT").map(|()| is_cleared)
    };
    let is_rebuilt = rewrite().map_err(failure)?;
    clean::clear(&db, is_rebuilt, || is_without(&db, &traces))
}

fn is_without(db: &Connection, traces: &AhoCorasick) -> Result<bool> {
    let mut is_found = false;
    for table in schema::tables(db)? {
        verdicts(db, &table, &mut |row| {
            is_found |= row.cells.iter().any(|(_, cell)| traces.is_match(*cell));
            RowChange::Set(Vec::new())
        })?;
    }
    Ok(!is_found)
}

/// The file and whether it uses a WAL, if it is a database. Its descriptor is closed on return.
fn identify(target: &Target) -> io::Result<Option<(Metadata, bool)>> {
    let file = target.open()?;
    let head = format::head(&mut &file)?;
    let is_database = Format::of(&head, &target.path()) == Format::Sqlite;
    Ok(is_database.then_some((file.metadata()?, super::uses_wal(&head))))
}

/// The keys of the rows that change. A table must not change under a running SELECT.
fn verdicts(db: &Connection, table: &Table, judge: Judge) -> Result<Vec<(Vec<Cell>, RowChange)>> {
    let Table { name, columns, key, .. } = table;
    let sql = format!("SELECT {}, {} FROM {name}", columns.join(", "), key.join(", "));
    let (mut select, mut verdicts) = (db.prepare(&sql)?, Vec::new());
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let cells = (columns.iter().enumerate())
            .map(|(at, column)| Ok((column.trim_matches('"'), content(row.get_ref(at)?))));
        match judge(&Row { table: name.trim_matches('"'), cells: cells.collect::<Result<_>>()? }) {
            RowChange::Set(cells) if cells.is_empty() => {}
            verdict => {
                verdicts.push((Cell::all(row, columns.len()..columns.len() + key.len())?, verdict));
            }
        }
    }
    Ok(verdicts)
}

fn apply(db: &Connection, table: &Table, key: &[Cell], verdict: RowChange) -> Result<()> {
    let (name, this_row, key) = (&table.name, table.this_row(), key.iter().map(Cell::value));
    let RowChange::Set(cells) = verdict else {
        let sql = format!("DELETE FROM {name} WHERE {this_row}");
        return db.prepare_cached(&sql)?.execute(params_from_iter(key)).map(drop);
    };
    let set = cells.iter().zip(1..).map(|((at, _), n)| {
        let column = &table.columns[*at];
        format!("{column} = iif(typeof({column}) = 'blob', CAST(?{n} AS BLOB), ?{n})")
    });
    let set = set.collect::<Vec<_>>().join(", ");
    let values = cells.iter().map(|(_, bytes)| ValueRef::Text(bytes));
    let sql = format!("UPDATE OR ABORT {name} SET {set} WHERE {this_row}");
    db.prepare_cached(&sql)?.execute(params_from_iter(values.chain(key))).map(drop)
}

#[test]
fn a_trace_is_found_in_any_row() {
    let db = Connection::open_in_memory().unwrap();
    db.execute_batch("CREATE TABLE t AS VALUES ('fern', 'a plum here'), ('fig', '')").unwrap();
    let lacks = |trace| is_without(&db, &AhoCorasick::new([trace]).unwrap()).unwrap();
    assert!(lacks("pear") && !lacks("plum"));
}
