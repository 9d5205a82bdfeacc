//! The baseline: the same text in one FTS5 table with Porter stemming and default settings.

use std::fs;
use std::path::PathBuf;

use rusqlite::Connection;

use crate::machine::Machine;
use crate::measure::{self, Cost};
use crate::{Result, expect};

pub struct Plain {
    pub folder: PathBuf,
}

impl Plain {
    /// Inserts what efface stored on `machine`, under the same ids, in one transaction.
    pub fn copy(machine: &Machine) -> Result<(Self, Cost)> {
        Self::copy_after(machine, "")
    }

    /// The same, with as much memory for new terms as efface's index has.
    pub fn copy_tuned(machine: &Machine) -> Result<(Self, Cost)> {
        let sql = "SELECT v FROM source_index_config WHERE k = 'hashsize'";
        let size: u32 = machine.store()?.query_row(sql, [], |row| row.get(0))?;
        let setting = format!("INSERT INTO texts (texts, rank) VALUES ('hashsize', {size})");
        Self::copy_after(machine, &setting)
    }

    fn copy_after(machine: &Machine, setting: &str) -> Result<(Self, Cost)> {
        let plain = Self { folder: machine.path("plain") };
        if plain.folder.exists() {
            fs::remove_dir_all(&plain.folder)?;
        }
        fs::create_dir(&plain.folder)?;
        let store = machine.store()?;
        let mut sources = store.prepare("SELECT id, text FROM sources ORDER BY id")?;
        let (cost, inserted) = measure::timed(|| {
            let database = plain.open()?;
            database.execute_batch(
                "PRAGMA journal_mode = WAL;
                 CREATE VIRTUAL TABLE texts USING fts5 (text, tokenize = 'porter'); BEGIN",
            )?;
            database.execute_batch(setting)?;
            let mut insert = database.prepare("INSERT INTO texts (rowid, text) VALUES (?1, ?2)")?;
            let (mut rows, mut inserted) = (sources.query([])?, 0);
            while let Some(row) = rows.next()? {
                inserted += insert.execute((row.get::<_, u32>(0)?, row.get_ref(1)?.as_str()?))?;
            }
            database.execute_batch("COMMIT")?;
            Ok(inserted)
        })?;
        expect("rows in the baseline", inserted, machine.count("sources")?)?;
        Ok((plain, cost))
    }

    pub fn open(&self) -> Result<Connection> {
        Ok(Connection::open(self.folder.join("plain.db"))?)
    }

    pub fn optimize(&self) -> Result<()> {
        Ok(self.open()?.execute_batch(OPTIMIZE)?)
    }

    /// The ids and texts that BM25 ranks best for an `OR` of all the question's words.
    pub fn search(&self, question: &str, limit: u32) -> Result<Vec<(u32, String)>> {
        let words = question.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let query = words.map(|word| format!("\"{word}\"")).collect::<Vec<_>>().join(" OR ");
        let database = self.open()?;
        let mut best = database
            .prepare("SELECT rowid, text FROM texts WHERE texts MATCH ?1 ORDER BY rank LIMIT ?2")?;
        let rows = best.query_map((query, limit), |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    /// Deletes as most programs do.
    pub fn delete(&self, id: usize) -> Result<()> {
        let database = self.open()?;
        delete_row(&database, id)?;
        checkpoint(&database)
    }

    /// Deletes by the usual advice for leaving nothing behind.
    pub fn erase(&self, id: usize) -> Result<()> {
        let database = self.open()?;
        database.execute_batch("PRAGMA secure_delete = ON; BEGIN")?;
        delete_row(&database, id)?;
        database.execute_batch(&format!("{OPTIMIZE}; COMMIT"))?;
        checkpoint(&database)
    }
}

const OPTIMIZE: &str = "INSERT INTO texts (texts) VALUES ('optimize')";

fn delete_row(database: &Connection, id: usize) -> Result<()> {
    let deleted = database.execute("DELETE FROM texts WHERE rowid = ?1", [u32::try_from(id)?])?;
    expect("rows that the baseline deleted", deleted, 1)
}

fn checkpoint(database: &Connection) -> Result<()> {
    let busy: bool = database.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
    expect("blocked checkpoints", busy.into(), 0)
}
