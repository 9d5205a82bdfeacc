//! The index's stemmer, which SQLite offers only through an FTS5 table.

use std::collections::BTreeSet;

use rusqlite::Connection;

/// The tokenizer must be the one that the store's indexes are declared with.
const SCHEMA: &str = "
    CREATE VIRTUAL TABLE words USING fts5 (
        terms, content = '', columnsize = 0, detail = none, tokenize = 'porter ascii'
    );
    CREATE VIRTUAL TABLE stems USING fts5vocab (words, row);";

thread_local! {
    static SCRATCH: Connection = open().expect("SQLite is built with FTS5");
}

/// What the index holds for `terms`, which are folded and split by spaces.
pub fn stems(terms: &str) -> BTreeSet<String> {
    SCRATCH.with(|scratch| indexed(scratch, terms)).expect("a table in memory takes any text")
}

fn open() -> rusqlite::Result<Connection> {
    let scratch = Connection::open_in_memory()?;
    scratch.execute_batch(SCHEMA)?;
    Ok(scratch)
}

fn indexed(scratch: &Connection, terms: &str) -> rusqlite::Result<BTreeSet<String>> {
    // Rolled back when it is dropped, which leaves the table empty for the next text.
    let trial = scratch.unchecked_transaction()?;
    trial.prepare_cached("INSERT INTO words (rowid, terms) VALUES (1, ?1)")?.execute([terms])?;
    // FTS5 cuts a very long term, maybe inside a character.
    let stem =
        |row: &rusqlite::Row| Ok(String::from_utf8_lossy(row.get_ref(0)?.as_bytes()?).into());
    trial.prepare_cached("SELECT term FROM stems")?.query_map([], stem)?.collect()
}
