//! The tables and full-text indexes of a database that we know nothing about.

use rusqlite::{Connection, Result};

/// All names in it are quoted for SQL.
pub struct Table {
    pub name: String,
    /// Those that can be set, and so not the generated ones.
    pub columns: Vec<String>,
    /// The columns that tell its rows apart.
    pub key: Vec<String>,
    /// Whether `VACUUM` would give its rows new rowids.
    pub is_renumbered: bool,
}

impl Table {
    /// The condition for one row, with a parameter for each part of its key.
    pub fn this_row(&self) -> String {
        self.key.iter().map(|part| format!("{part} IS ?")).collect::<Vec<_>>().join(" AND ")
    }
}

pub struct TextIndex {
    /// Quoted for SQL.
    pub name: String,
    /// The module that lists its terms, with its arguments.
    pub vocabulary: String,
    /// The query for the blocks in which its terms are stored.
    pub blocks: String,
    pub source: Source,
    pub has_trigrams: bool,
}

/// Where the text is from which an index can be rebuilt.
#[derive(PartialEq, Eq)]
pub enum Source {
    /// A table that SQLite keeps in step with it.
    Own(String),
    Table(String),
    /// A view, which may read any table.
    Unknown,
    None,
}

/// The quoted names that match a glob.
pub fn names(db: &Connection, pattern: &str) -> Result<Vec<String>> {
    let sql = "SELECT format('\"%w\"', name) FROM sqlite_schema WHERE name GLOB ?1";
    db.prepare(sql)?.query_map([pattern], |row| row.get(0))?.collect()
}

pub fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// The tables that hold values, rather than a virtual table's index or SQLite's statistics.
pub fn tables(db: &Connection) -> Result<Vec<Table>> {
    let mut list = db.prepare(
        "SELECT name, wr FROM pragma_table_list
         WHERE schema = 'main' AND name NOT GLOB 'sqlite_*' AND (type = 'table'
            OR type = 'shadow' AND (name GLOB '*_content' OR name GLOB '*_rowid'))",
    )?;
    let names: Vec<(String, bool)> =
        list.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<Result<_>>()?;
    names.iter().map(|(name, without_rowid)| table(db, name, *without_rowid)).collect()
}

fn table(db: &Connection, name: &str, without_rowid: bool) -> Result<Table> {
    let columns = |condition: &str| -> Result<Vec<String>> {
        let sql = format!("SELECT name FROM pragma_table_xinfo(?1, 'main') WHERE {condition}");
        db.prepare(&sql)?.query_map([name], |row| Ok(quote(&row.get::<_, String>(0)?)))?.collect()
    };
    let (all, settable, primary) = (columns("1")?, columns("hidden = 0")?, columns("pk > 0")?);
    let is_free = |alias: &&str| !all.iter().any(|name| name.eq_ignore_ascii_case(&quote(alias)));
    let indexes = "SELECT count(*) FROM pragma_index_list(?1, 'main')";
    let is_renumbered =
        primary.is_empty() && db.query_row(indexes, [name], |row| row.get::<_, i64>(0))? == 0;
    let key = match ["rowid", "_rowid_", "oid"].into_iter().find(is_free) {
        _ if without_rowid => primary,
        Some(alias) => vec![alias.to_owned()],
        None => settable.clone(),
    };
    Ok(Table { name: quote(name), columns: settable, key, is_renumbered })
}

pub fn text_indexes(db: &Connection) -> Result<Vec<TextIndex>> {
    let mut list =
        db.prepare("SELECT name, sql FROM sqlite_schema WHERE type = 'table' AND rootpage = 0")?;
    let indexes = list.query_map([], |row| {
        let bare: String = row.get(0)?;
        let (name, shadow) = (quote(&bare), |end| quote(&format!("{bare}_{end}")));
        let mut sql = row.get::<_, String>(1)?.to_lowercase();
        sql.retain(|c| !c.is_whitespace() && !"\"'`[]".contains(c));
        let uses = |module| {
            [";", "("].iter().any(|end| format!("{sql};").contains(&format!("using{module}{end}")))
        };
        let (vocabulary, blocks) = if uses("fts5") {
            let blocks = format!("SELECT block FROM main.{}", shadow("data"));
            (format!("fts5vocab(main, {name}, row)"), blocks)
        } else if uses("fts4") || uses("fts3") {
            let (leaves, roots) = (shadow("segments"), shadow("segdir"));
            let blocks = format!("SELECT block FROM main.{leaves} UNION ALL SELECT root FROM main.{roots}");
            (format!("fts4aux(main, {name})"), blocks)
        } else {
            return Ok(None);
        };
        let option = sql.split([',', '(', ')']).find_map(|part| part.strip_prefix("content="));
        let is_table = "SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND rootpage > 0 AND lower(name) = ?1";
        let source = match option.filter(|_| !uses("fts3")) {
            None => Source::Own(format!("{bare}_content")),
            Some("") => Source::None,
            Some(table) if db.query_row(is_table, [table], |row| row.get(0))? => Source::Table(table.to_owned()),
            Some(_) => Source::Unknown,
        };
        let has_trigrams = sql.contains("trigram");
        Ok(Some(TextIndex { name, vocabulary, blocks, source, has_trigrams }))
    })?;
    indexes.filter_map(Result::transpose).collect()
}
