//! Clearing the full-text indexes and statistics that hold what is forgotten, and no others. A
//! rebuilt index can answer differently, since its program may keep it out of step with its table.

use std::collections::{BTreeSet, HashSet};

use memchr::memmem;
use rusqlite::{Connection, Result};

use super::query::{content, each_cell};
use super::schema::{self, Source, TextIndex};

/// Past this many, every index is taken to hold one of them.
const MOST_LOST: usize = 10_000;

/// The tables that change, and the words that go from them.
#[derive(Default)]
pub struct Changes {
    tables: BTreeSet<String>,
    lost: HashSet<String>,
}

impl Changes {
    /// `table` is quoted for SQL.
    pub fn note(&mut self, table: &str, old: &[u8], new: &[u8]) {
        self.tables.insert(table.to_lowercase());
        let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(new));
        let kept: HashSet<&str> = new.split_whitespace().collect();
        let lost = old.split_whitespace().filter(|word| !kept.contains(word));
        self.lost.extend(lost.take(MOST_LOST - self.lost.len()).map(str::to_owned));
    }

    pub fn has_table(&self, name: &str) -> bool {
        self.tables.contains(&schema::quote(name).to_lowercase())
    }

    /// Whether the index has any of the words that go.
    pub fn reach(&self, db: &Connection, index: &TextIndex) -> bool {
        let has_lost = || {
            self.lost.len() == MOST_LOST
                || self.lost.iter().any(|word| has_phrase(db, &index.name, word).unwrap_or(true))
        };
        match &index.source {
            Source::Own(table) => self.has_table(table),
            Source::Table(table) => self.has_table(table) && has_lost(),
            Source::Unknown | Source::None => has_lost(),
        }
    }
}

/// What is forgotten, as far as it is known apart from the rows that had it.
pub struct Forgotten<'a> {
    pub words: Vec<&'a str>,
    pub is_in: &'a dyn Fn(&[u8]) -> bool,
}

/// Says if every index obeyed.
pub fn clear(db: &Connection, changes: &Changes, forgotten: &Forgotten) -> Result<bool> {
    let mut is_cleared = true;
    for (number, index) in schema::text_indexes(db)?.iter().enumerate() {
        let name = &index.name;
        let run = |command| {
            db.execute_batch(&format!("INSERT INTO {name}({name}) VALUES ('{command}')")).is_ok()
        };
        let rebuild = if index.source == Source::None { "optimize" } else { "rebuild" };
        let mut holds = changes.reach(db, index)
            || forgotten.words.iter().any(|words| has_phrase(db, name, words) == Some(true));
        if !holds {
            each_term(db, index, number, |term| holds |= (forgotten.is_in)(term));
        }
        if !holds && may_linger(db, index, forgotten) {
            // Merging drops the terms of deleted rows, and changes no answer.
            let is_merged = run("optimize");
            holds = any_block(db, index, forgotten.is_in);
            is_cleared &= is_merged || !holds;
        }
        is_cleared &= !holds || run(rebuild);
    }
    Ok(is_cleared)
}

/// Deletes the samples of an index, if `holds` says so of its table's name and any one of them.
pub fn clear_statistics(db: &Connection, holds: impl Fn(&str, &[u8]) -> bool) -> Result<()> {
    for samples in schema::names(db, "sqlite_stat[234]")? {
        let mut indexes: BTreeSet<String> = BTreeSet::new();
        let mut select = db.prepare(&format!("SELECT tbl, idx, sample FROM {samples}"))?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            if holds(&row.get::<_, String>(0)?, content(row.get_ref(2)?)) {
                indexes.insert(row.get(1)?);
            }
        }
        for index in indexes {
            db.execute(&format!("DELETE FROM {samples} WHERE idx = ?1"), [index])?;
        }
    }
    Ok(())
}

/// A deleted row's terms stay in the index's blocks until those are merged, though no query finds
/// them. A term is stored without the start that it shares with the one before.
fn may_linger(db: &Connection, index: &TextIndex, forgotten: &Forgotten) -> bool {
    let terms =
        forgotten.words.iter().flat_map(|words| words.split(|c: char| !c.is_alphanumeric()));
    let unlisted =
        terms.filter(|term| term.len() >= 4 && has_phrase(db, &index.name, term) != Some(true));
    let unlisted: Vec<String> = unlisted.map(str::to_lowercase).collect();
    let width = if index.has_trigrams { 3 } else { 4 };
    any_block(db, index, &|block| {
        let mut parts = unlisted.iter().flat_map(|term| term.as_bytes().windows(width));
        (forgotten.is_in)(block) || parts.any(|part| memmem::find(block, part).is_some())
    })
}

fn any_block(db: &Connection, index: &TextIndex, test: &dyn Fn(&[u8]) -> bool) -> bool {
    let mut is_found = false;
    let read = each_cell(db, &index.blocks, |block| is_found = is_found || test(content(block)));
    is_found || read.is_err()
}

/// An index with a tokenizer of its program's own does not open. Its bytes are searched anyway.
pub fn each_term(db: &Connection, index: &TextIndex, number: usize, mut visit: impl FnMut(&[u8])) {
    let terms = format!("temp.efface_terms_{number}");
    let create = format!("CREATE VIRTUAL TABLE IF NOT EXISTS {terms} USING {}", index.vocabulary);
    let _ = db.execute_batch(&create).and_then(|()| {
        each_cell(db, &format!("SELECT term FROM {terms}"), |term| visit(content(term)))
    });
}

/// An index splits words at their punctuation, so that no one term holds them. `None` if it cannot
/// be asked.
pub fn has_phrase(db: &Connection, index: &str, words: &str) -> Option<bool> {
    let sql = format!("SELECT EXISTS (SELECT 1 FROM main.{index} WHERE {index} MATCH ?1)");
    let ask = |query: String| db.prepare_cached(&sql)?.query_row([query], |row| row.get(0));
    // An index that keeps no positions refuses a phrase, and can only be asked for all its terms.
    let each_term = || {
        let terms = words.split(|c: char| !c.is_alphanumeric()).filter(|term| !term.is_empty());
        terms.map(|term| format!("\"{term}\" ")).collect()
    };
    let phrase = format!("\"{}\"", words.replace(['"', '*', '\0'], " "));
    ask(phrase).or_else(|_| ask(each_term())).ok()
}
