//! Searching a database's bytes and its rows, without creating or changing a file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, Metadata};
use std::io::{self, BufReader, ErrorKind, Read};

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};

use super::carving::carve;
use super::pieces::{Log, Piece, is_piece};
use super::{connect, content, failure, overwritten, schema};
use crate::erase::by_text::file::count;
use crate::erase::by_text::stream::{OutsideIds, is_tally};
use crate::erase::edit::format::from_start;
use crate::erase::findings::{Findings, Options};
use crate::erase::obstacle::Obstacle;
use crate::erase::places::Target;
use crate::text::finder::Matcher;

/// Row numbers of fewer digits than this turn up by chance.
const LONG_ID: usize = 8;

type Counts = BTreeMap<usize, u64>;

/// What the plain bytes of a database and of its side files hold.
pub struct Raw {
    granted: Metadata,
    found: Findings,
    carved: Vec<Piece>,
    uses_wal: bool,
}

impl Raw {
    pub fn of(
        target: &Target,
        file: &File,
        head: &[u8],
        matcher: &dyn Matcher,
    ) -> io::Result<Self> {
        let matcher = &OutsideIds(matcher);
        let mut found = count(from_start(file), matcher)?;
        if let Some(pages) = Payloads::of_free_pages(file, head).filter(|_| found.matches == 0) {
            found.add(count(pages, matcher)?.by_secret);
        }
        for end in ["-wal", "-journal"] {
            match target.with_suffix(end).open().and_then(|side| count(side, matcher)) {
                Ok(side) => {
                    found.bytes += side.bytes;
                    found.add(side.by_secret);
                }
                Err(e) if matches!(e.kind(), ErrorKind::NotFound | ErrorKind::InvalidFilename) => {}
                Err(cause) => {
                    found.unsearched = Some(Obstacle::UnreadableSideFile {
                        suffix: end,
                        cause: cause.to_string(),
                    });
                }
            }
        }
        // A side file that cannot be read is already reported.
        let carved = if found.unsearched.is_none() { carve(target)? } else { Vec::new() };
        Ok(Self { granted: file.metadata()?, found, carved, uses_wal: super::uses_wal(head) })
    }
}

/// A database without the four bytes that chain each overflow page to the next. That joins up a
/// deleted value, which no row leads to any more.
struct Payloads<R> {
    input: R,
    page: u64,
    left: u64,
}

impl Payloads<()> {
    fn of_free_pages<'a>(file: &'a File, head: &[u8]) -> Option<Payloads<impl Read + use<'a>>> {
        let page = super::page_size(head)?;
        let has_free_pages = head.get(36..40)? != [0; 4];
        let input = BufReader::with_capacity(1 << 16, from_start(file));
        has_free_pages.then_some(Payloads { input, page, left: 0 })
    }
}

impl<R: Read> Read for Payloads<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.left == 0 {
            io::copy(&mut self.input.by_ref().take(4), &mut io::sink())?;
            self.left = self.page - 4;
        }
        self.input.by_ref().take(self.left).read(buffer).inspect(|read| self.left -= *read as u64)
    }
}

#[derive(Default)]
struct Rows {
    findings: Findings,
    /// The occurrences in a row or in the schema that [`Raw`] counts too.
    occurrences: Counts,
    /// The secrets that are in a row or in the schema at all, by chance or not.
    in_rows: BTreeSet<usize>,
    /// The secrets in full-text indexes, whose terms are not stored whole.
    indexed: BTreeSet<usize>,
    has_contentless_index: bool,
    /// The secrets in an index that has no text to be rebuilt from.
    stuck: BTreeSet<usize>,
}

pub fn search(target: &Target, raw: &Raw, matcher: &dyn Matcher, options: Options) -> Findings {
    let rows = read_only(target, &raw.granted, raw.uses_wal, |db| {
        read_rows(db, &raw.carved, matcher, options)
    });
    let unread = rows.as_ref().err().and_then(Obstacle::reading);
    let Rows { mut findings, occurrences, in_rows, indexed, has_contentless_index, stuck } =
        rows.unwrap_or_default();
    // What no row accounts for lies in free space, in an index or in the WAL.
    let mut residues = raw.found.by_secret.clone();
    for (secret, count) in &mut residues {
        *count = count.saturating_sub(occurrences.get(secret).copied().unwrap_or(0));
    }
    for secret in indexed.difference(&in_rows) {
        residues.entry(*secret).or_insert(1);
    }
    findings.cleanable |= residues.iter().any(|(secret, n)| *n > 0 && !stuck.contains(secret));
    findings.add(residues);
    findings.loose = findings.by_secret.keys().filter(|s| !in_rows.contains(s)).copied().collect();
    if has_contentless_index && findings.matches > 0 {
        findings.obstruct(Obstacle::IndexNotRebuilt);
    }
    if let Some(why) = &unread {
        findings.block(why.clone());
    }
    findings.unsearched = raw.found.unsearched.clone().or(unread);
    findings.bytes = raw.found.bytes;
    findings
}

/// Runs `work` on the database, opened in whichever way creates no file.
pub fn read_only<T>(
    target: &Target,
    granted: &Metadata,
    uses_wal: bool,
    mut work: impl FnMut(&Connection) -> rusqlite::Result<T>,
) -> io::Result<T> {
    let mut read = |query: &str| {
        let db = connect(target, granted, OpenFlags::SQLITE_OPEN_READ_ONLY, query)?;
        if query == PRIVATE_INDEX {
            db.execute_batch("PRAGMA locking_mode = EXCLUSIVE").map_err(failure)?;
        }
        work(&db).map_err(failure)
    };
    let has_wal = target.with_suffix("-wal").metadata().is_ok_and(|wal| wal.len() > 0);
    match (has_wal, uses_wal) {
        (true, _) => read("readonly_shm=1").or_else(|_| read(PRIVATE_INDEX)),
        // Any other way of opening it would create the WAL.
        (false, true) => read("immutable=1"),
        (false, false) => read("mode=ro").or_else(|_| read("immutable=1")),
    }
}

/// With exclusive locking and no real locks, SQLite indexes the WAL in memory and needs no `-shm`.
const PRIVATE_INDEX: &str = "vfs=unix-none";

/// Whether a copy of what the database holds now would be free of the words.
pub fn is_clean(db: &Connection, matcher: &dyn Matcher) -> rusqlite::Result<bool> {
    let rows = read_rows(db, &[], matcher, Options::default())?;
    Ok(rows.findings.matches == 0 && rows.indexed.is_subset(&rows.in_rows))
}

fn read_rows(
    db: &Connection,
    carved: &[Piece],
    matcher: &dyn Matcher,
    options: Options,
) -> rusqlite::Result<Rows> {
    let mut rows = Rows::default();
    each_cell(db, "SELECT name, tbl_name, sql FROM sqlite_schema", |_, cell| {
        rows.tally(content(cell), matcher);
    })?;
    if !rows.occurrences.is_empty() {
        rows.findings.add(rows.occurrences.clone());
        rows.findings.obstruct(Obstacle::InSchema);
    }
    for table in schema::tables(db)? {
        let sql = format!("SELECT {} FROM main.{}", table.columns.join(", "), table.name);
        let names: Vec<_> = table.columns.iter().map(|name| name.trim_matches('"')).collect();
        each_cell(db, &sql, |column, cell| match cell {
            ValueRef::Integer(number) => rows.number(names[column], number, matcher),
            ValueRef::Real(number) => rows.number(names[column], number, matcher),
            _ => {
                if let Some((_, survey)) = overwritten(content(cell), matcher, options) {
                    rows.tally(content(cell), matcher);
                    rows.findings.add_survey(survey);
                }
            }
        })?;
    }
    let in_pieces = Log::read(db, carved)?.count(matcher);
    rows.findings.cleanable |= !in_pieces.is_empty();
    rows.findings.add(in_pieces);
    for (number, index) in schema::text_indexes(db)?.iter().enumerate() {
        let terms = format!("temp.efface_terms_{number}");
        let create = format!("CREATE VIRTUAL TABLE {terms} USING {}", index.vocabulary);
        let mut held = BTreeSet::new();
        // An index with a tokenizer of its program's own does not open. Its bytes were searched.
        let _ = db.execute_batch(&create).and_then(|()| {
            each_cell(db, &format!("SELECT term FROM {terms}"), |_, term| {
                held.extend(matcher.find(content(term)).iter().map(|hit| hit.which));
            })
        });
        if index.is_contentless {
            let words = matcher.words().iter().enumerate();
            let asked = words.filter(|(_, words)| has_phrase(db, &index.name, words.expose()));
            held.extend(asked.map(|(secret, _)| secret));
            rows.has_contentless_index = true;
            rows.stuck.extend(&held);
        }
        rows.indexed.extend(held);
    }
    Ok(rows)
}

impl Rows {
    fn tally(&mut self, cell: &[u8], matcher: &dyn Matcher) {
        if !is_piece(cell) {
            self.in_rows.extend(matcher.find(cell).iter().map(|hit| hit.which));
        }
        for hit in OutsideIds(matcher).find(cell) {
            *self.occurrences.entry(hit.which).or_default() += 1;
        }
    }

    fn number(&mut self, column: &str, number: impl ToString, matcher: &dyn Matcher) {
        if is_tally(column.as_bytes()) {
            return;
        }
        let is_id = column == "id" || column.ends_with("_id");
        for hit in matcher.find(number.to_string().as_bytes()) {
            if !is_id || hit.range.len() >= LONG_ID {
                self.findings.add([(hit.which, 1)]);
                self.findings.obstruct(Obstacle::InNumber);
            }
        }
    }
}

/// An index splits words at their punctuation, so that no one term holds them.
fn has_phrase(db: &Connection, index: &str, words: &str) -> bool {
    let sql = format!("SELECT EXISTS (SELECT 1 FROM main.{index} WHERE {index} MATCH ?1)");
    let ask = |query: String| db.query_row(&sql, [query], |row| row.get(0));
    // An index that keeps no positions refuses a phrase, and can only be asked for all its terms.
    let each_term = || {
        let terms = words.split(|c: char| !c.is_alphanumeric()).filter(|term| !term.is_empty());
        terms.map(|term| format!("\"{term}\" ")).collect()
    };
    let phrase = format!("\"{}\"", words.replace(['"', '*', '\0'], " "));
    ask(phrase).or_else(|_| ask(each_term())).unwrap_or(false)
}

fn each_cell(
    db: &Connection,
    sql: &str,
    mut visit: impl FnMut(usize, ValueRef<'_>),
) -> rusqlite::Result<()> {
    let mut select = db.prepare(sql)?;
    let width = select.column_count();
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        (0..width).try_for_each(|column| row.get_ref(column).map(|cell| visit(column, cell)))?;
    }
    Ok(())
}
