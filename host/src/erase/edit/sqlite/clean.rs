//! Overwriting the words in a database's rows, then clearing its indexes, free pages and WAL.

use std::collections::HashMap;
use std::fs::Metadata;
use std::io;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Result, Row, ffi, params_from_iter};

use super::carving::carve;
use super::cell::{Sessions, Swept, sweep_row};
use super::indexes::{self, Changes, Forgotten};
use super::pieces::{self, Log, Piece};
use super::query::{content, named};
use super::schema::{self, Table};
use super::{connect, failure, search};
use crate::erase::findings::Options;
use crate::erase::obstacle::Obstacle;
use crate::erase::places::Target;
use crate::text::finder::{Match, Matcher, Words};

/// How often a row's filler is varied before a uniqueness rule counts as unbeatable.
const MOST_VARIANTS: usize = 64;
pub const BEGIN: &str = "PRAGMA secure_delete = ON; PRAGMA synchronous = FULL; BEGIN IMMEDIATE";
const PIN: &str = "efface_keeps_rowids_";

pub fn clean(
    target: &Target,
    granted: &Metadata,
    matcher: &dyn Matcher,
    options: Options,
) -> io::Result<()> {
    let carved = carve(target)?;
    let db = connect(target, granted, OpenFlags::SQLITE_OPEN_READ_WRITE, "mode=rw")?;
    let mut filler = Filler {
        matcher,
        options,
        variants: HashMap::new(),
        serial: 0,
        changes: Changes::default(),
    };
    let is_rebuilt = rewrite(&db, &carved, &mut filler).map_err(failure)?;
    clear(&db, is_rebuilt, || search::is_clean(&db, matcher))
}

/// Clears the free pages, and the WAL even if that fails. `is_clean` says whether the rows are free
/// of the words.
pub fn clear(
    db: &Connection,
    is_rebuilt: bool,
    is_clean: impl FnOnce() -> Result<bool>,
) -> io::Result<()> {
    let copy_and_vacuum = || {
        // `VACUUM` copies the whole database. That copy may go to a file only without the words.
        if is_rebuilt && is_clean()? {
            db.execute_batch("PRAGMA temp_store = FILE")?;
        }
        vacuum(db)
    };
    let vacuumed = copy_and_vacuum();
    let checkpoint = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
    match vacuumed.and(checkpoint).map_err(failure)? {
        true => Err(Obstacle::DatabaseLocked.into()),
        false if is_rebuilt => Ok(()),
        false => Err(Obstacle::IndexNotRebuilt.into()),
    }
}

/// One transaction, which a failure leaves to be rolled back. Says if every index obeyed.
fn rewrite(db: &Connection, carved: &[Piece], filler: &mut Filler) -> Result<bool> {
    db.execute_batch(BEGIN)?;
    Log::read(db, carved)?.delete(db, &|stream| pieces::holding(stream, filler.matcher))?;
    db.execute_batch("SAVEPOINT cells")?;
    let tables = schema::tables(db)?;
    tables.iter().try_for_each(|table| rewrite_table(db, table, filler))?;
    if !filler.variants.is_empty() {
        // Rows that refer to a varied key must get the same variant, wherever they came.
        db.execute_batch("ROLLBACK TO cells")?;
        tables.iter().try_for_each(|table| rewrite_table(db, table, filler))?;
    }
    let Filler { matcher, changes, .. } = &*filler;
    let words = matcher.words().iter().map(Words::expose).collect();
    let is_in = &|bytes: &[u8]| !matcher.find(bytes).is_empty();
    let is_cleared = indexes::clear(db, changes, &Forgotten { words, is_in })?;
    indexes::clear_statistics(db, |_, sample| {
        Swept::of(sample, *matcher, Options::default()).found.matches > 0
    })?;
    db.execute_batch("COMMIT").map(|()| is_cleared)
}

/// `VACUUM` keeps the rowids of a table that has an index, even an empty one.
fn vacuum(db: &Connection) -> Result<()> {
    let unpin = || {
        let pins = schema::names(db, &format!("{PIN}*"))?;
        pins.iter().try_for_each(|pin| db.execute_batch(&format!("DROP INDEX {pin}")))
    };
    // A run that was killed may have left some.
    unpin()?;
    let tables = schema::tables(db)?;
    let mut loose = tables.iter().filter(|table| table.is_renumbered).enumerate();
    let pinned = loose.try_for_each(|(number, Table { name, .. })| {
        db.execute_batch(&format!("CREATE INDEX {PIN}{number} ON {name}(0 + 0) WHERE 0"))
    });
    pinned.and_then(|()| db.execute_batch("VACUUM")).and(unpin())
}

/// Unlike rusqlite's `Value`, it can hold text that is not UTF-8.
pub enum Cell {
    Null,
    Integer(i64),
    Real(f64),
    Text(Vec<u8>),
    Blob(Vec<u8>),
}

impl Cell {
    pub fn all(row: &Row, columns: std::ops::Range<usize>) -> Result<Vec<Self>> {
        let own = |value| match value {
            ValueRef::Null => Self::Null,
            ValueRef::Integer(number) => Self::Integer(number),
            ValueRef::Real(number) => Self::Real(number),
            ValueRef::Text(bytes) => Self::Text(bytes.to_vec()),
            ValueRef::Blob(bytes) => Self::Blob(bytes.to_vec()),
        };
        columns.map(|column| row.get_ref(column).map(own)).collect()
    }

    pub fn value(&self) -> ValueRef<'_> {
        match self {
            Self::Null => ValueRef::Null,
            Self::Integer(number) => ValueRef::Integer(*number),
            Self::Real(number) => ValueRef::Real(*number),
            Self::Text(bytes) => ValueRef::Text(bytes),
            Self::Blob(bytes) => ValueRef::Blob(bytes),
        }
    }
}

struct Filler<'a> {
    matcher: &'a dyn Matcher,
    options: Options,
    /// Values whose plain filler clashed with another row's, and what they get instead.
    variants: HashMap<Vec<u8>, Vec<u8>>,
    serial: usize,
    changes: Changes,
}

impl Filler<'_> {
    fn fill(&self, cell: &Cell, swept: &Swept) -> Option<Cell> {
        let new = swept.cell()?;
        let new = self.variants.get(content(cell.value())).map_or(new, Vec::as_slice).to_vec();
        Some(if matches!(cell, Cell::Text(_)) { Cell::Text(new) } else { Cell::Blob(new) })
    }

    /// Writes a serial number, in letters, over the end of the filler.
    fn vary(&mut self, swept: &Swept) {
        let Some((old, new)) = swept.text() else { return };
        self.serial += 1;
        let (mut new, mut serial) = (new.to_vec(), self.serial);
        let places: Vec<_> = self.matcher.find(old).iter().flat_map(Match::parts).collect();
        for at in places.into_iter().flatten().rev() {
            if serial > 0 && new[at] != old[at] && !b"\0\"\\".contains(&new[at]) {
                new[at] = b'a' + (serial % 26) as u8;
                serial /= 26;
            }
        }
        self.variants.extend(swept.with_text(new));
    }
}

fn rewrite_table(db: &Connection, table: &Table, filler: &mut Filler) -> Result<()> {
    let Table { name, columns, key, .. } = table;
    let (list, width) = (columns.join(", "), columns.len());
    // A table must not change under a running SELECT, so the keys are collected first.
    let (mut keys, mut sessions) = (Vec::new(), Sessions::default());
    let mut select = db.prepare(&format!("SELECT {list}, {} FROM {name}", key.join(", ")))?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let (swept, options) =
            sessions.sweep(&named(row, columns)?, filler.matcher, filler.options);
        if swept.iter().any(|swept| swept.cell().is_some()) {
            keys.push((Cell::all(row, width..width + key.len())?, options));
        }
    }
    let this_row = table.this_row();
    let mut select = db.prepare(&format!("SELECT {list} FROM {name} WHERE {this_row}"))?;
    for (key, options) in keys {
        let key = || key.iter().map(Cell::value);
        let read = |row: &Row| {
            let swept = sweep_row(&named(row, columns)?, filler.matcher, options);
            Ok((Cell::all(row, 0..width)?, swept))
        };
        let read = select.query_map(params_from_iter(key()), read)?.next();
        let Some((old, swept)) = read.transpose()? else { continue };
        for (old, new) in swept.iter().filter_map(Swept::text) {
            filler.changes.note(name, old, new);
        }
        for attempt in 0.. {
            let (set, new): (Vec<_>, Vec<_>) = (columns.iter().zip(&old).zip(&swept))
                .filter_map(|((column, cell), swept)| {
                    Some((format!("{column} = ?"), filler.fill(cell, swept)?))
                })
                .unzip();
            // OR ABORT overrides an ON CONFLICT REPLACE, which would delete the other row.
            let sql = format!("UPDATE OR ABORT {name} SET {} WHERE {this_row}", set.join(", "));
            let values = params_from_iter(new.iter().map(Cell::value).chain(key()));
            match db.prepare_cached(&sql)?.execute(values) {
                Ok(_) => break,
                Err(error) if is_clash(&error) && attempt < MOST_VARIANTS => {
                    swept.iter().for_each(|swept| filler.vary(swept));
                }
                Err(error) => return Err(error),
            }
        }
    }
    Ok(())
}

fn is_clash(error: &rusqlite::Error) -> bool {
    let code = error.sqlite_error().map(|error| error.extended_code.get());
    matches!(code, Some(ffi::SQLITE_CONSTRAINT_UNIQUE | ffi::SQLITE_CONSTRAINT_PRIMARYKEY))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::finder::{Finder, Words};

    #[test]
    fn only_a_clean_database_is_copied_to_a_temporary_file() {
        let finder = Finder::new(&[Words::new("plum-7731".to_owned()).unwrap()]).unwrap();
        for (text, in_memory) in [("plum-7731", true), ("fern", false)] {
            let db = Connection::open_in_memory().unwrap();
            let sql = format!("PRAGMA temp_store = MEMORY; CREATE TABLE t AS SELECT '{text}' a");
            db.execute_batch(&sql).unwrap();
            clear(&db, true, || search::is_clean(&db, &finder)).unwrap();
            let store: i64 = db.query_row("PRAGMA temp_store", [], |row| row.get(0)).unwrap();
            assert_eq!(store == 2, in_memory);
        }
    }
}
