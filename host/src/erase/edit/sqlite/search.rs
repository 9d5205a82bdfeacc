//! Searching a database's rows, and weighing them against its bytes, without changing a file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::io;

use aho_corasick::AhoCorasick;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};

use super::cell::Sessions;
use super::indexes::{Changes, each_term, has_phrase};
use super::pieces::{Log, Piece, is_piece};
use super::query::{content, each_cell, named};
use super::raw::{OnlyWhole, Raw};
use super::schema::{self, Source, Table};
use super::{connect, failure};
use crate::erase::by_text::embedded::MOST_STARTS;
use crate::erase::by_text::stream::{OutsideIds, is_tally};
use crate::erase::findings::{Findings, Options};
use crate::erase::obstacle::Obstacle;
use crate::erase::places::Target;
use crate::os::folders::database;
use crate::text::finder::Matcher;

/// Row numbers of fewer digits than this turn up by chance.
const LONG_ID: usize = 8;

/// A column in which one value of so many begins as zlib does has no random values.
const PACKED_SHARE: u64 = 20;

type Counts = BTreeMap<usize, u64>;

#[derive(Default)]
struct Rows {
    findings: Findings,
    /// The occurrences in a row or in the schema that [`Raw`] counts too.
    occurrences: Counts,
    /// The secrets that are in a row or in the schema at all, by chance or not.
    in_rows: BTreeSet<usize>,
    /// The secrets in full-text indexes, whose terms are not stored whole.
    indexed: BTreeSet<usize>,
    /// An index that has no text to be rebuilt from has some of the words.
    has_stuck_index: bool,
    has_packed_cells: bool,
    /// Which of the unopened streams in the free space a row has, and so was judged there.
    live_starts: BTreeSet<usize>,
    changes: Changes,
    /// The secrets in an index that has no text to be rebuilt from.
    stuck: BTreeSet<usize>,
}

pub fn search(target: &Target, raw: &Raw, matcher: &dyn Matcher, options: Options) -> Findings {
    let unopened: Vec<_> = raw.free.unopened.iter().collect::<BTreeSet<_>>().into_iter().collect();
    let starts = AhoCorasick::new(&unopened).ok().filter(|_| !unopened.is_empty());
    let rows = read_only(target, &raw.granted, raw.uses_wal, |db| {
        read_rows(db, &raw.carved, starts.as_ref(), matcher, options)
    });
    let unread = rows.as_ref().err().and_then(Obstacle::reading);
    let rows = rows.unwrap_or_default();
    let Rows { mut findings, occurrences, in_rows, indexed, stuck, .. } = rows;
    // What no row accounts for lies in free space, in an index or in the WAL.
    let mut residues = raw.found.by_secret.clone();
    for (secret, count) in &mut residues {
        *count = count.saturating_sub(occurrences.get(secret).copied().unwrap_or(0));
    }
    for secret in indexed.union(&raw.free.secrets).filter(|secret| !in_rows.contains(secret)) {
        residues.entry(*secret).or_insert(1);
    }
    // A row that must stay does not excuse its older copies.
    let is_stuck = |secret| stuck.contains(secret) || !findings.by_secret.contains_key(secret);
    findings.cleanable |= !raw.free.secrets.iter().all(is_stuck);
    findings.cleanable |= residues.iter().any(|(secret, n)| *n > 0 && !stuck.contains(secret));
    findings.add(residues);
    findings.loose = findings.by_secret.keys().filter(|s| !in_rows.contains(s)).copied().collect();
    if rows.has_stuck_index {
        findings.obstruct(Obstacle::IndexNotRebuilt);
    }
    if let Some(why) = &unread {
        findings.block(why.clone());
    }
    let has_dead_streams = rows.live_starts.len() < unopened.len()
        || raw.free.unopened.len() == MOST_STARTS
        || raw.free.has_noise && rows.has_packed_cells;
    // Cleaning clears the free space, whatever it holds.
    let in_free_space =
        (has_dead_streams && !findings.cleanable).then_some(Obstacle::PackedInFreeSpace);
    findings.unsearched =
        raw.found.unsearched.clone().or(unread).or(findings.unsearched).or(in_free_space);
    // The raw bytes have the traces of the plain cells too.
    findings.traces = findings.traces.max(raw.found.traces);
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
    let has_wal = target.with_suffix("-wal").metadata().is_ok_and(|wal| wal.len() > 0);
    database::each_way(has_wal, uses_wal, |query, first| {
        let db = connect(target, granted, OpenFlags::SQLITE_OPEN_READ_ONLY, query)?;
        db.execute_batch(first).and_then(|()| work(&db)).map_err(failure)
    })
}

/// Whether a copy of what the database holds now would be free of the words.
pub fn is_clean(db: &Connection, matcher: &dyn Matcher) -> rusqlite::Result<bool> {
    let rows = read_rows(db, &[], None, matcher, Options::default())?;
    Ok(rows.findings.matches == 0
        && rows.findings.unsearched.is_none()
        && rows.indexed.is_subset(&rows.in_rows))
}

fn read_rows(
    db: &Connection,
    carved: &[Piece],
    starts: Option<&AhoCorasick>,
    matcher: &dyn Matcher,
    options: Options,
) -> rusqlite::Result<Rows> {
    let mut rows = Rows::default();
    each_cell(db, "SELECT name, tbl_name, sql FROM sqlite_schema", |cell| {
        rows.tally(content(cell), matcher);
        for hit in OutsideIds(matcher).find(content(cell)) {
            rows.findings.add([(hit.which, 1)]);
            rows.findings.pieces += u64::from(hit.is_piece);
            rows.findings.obstruct(Obstacle::InSchema);
        }
    })?;
    for table in schema::tables(db)? {
        rows.table(db, &table, starts, matcher, options)?;
    }
    let in_pieces = Log::read(db, carved)?.count(matcher);
    rows.findings.cleanable |= !in_pieces.is_empty();
    rows.findings.add(in_pieces);
    for (number, index) in schema::text_indexes(db)?.iter().enumerate() {
        let mut held = BTreeSet::new();
        each_term(db, index, number, |term| {
            for hit in matcher.find(term) {
                // A term is a part of a value, which may go on as another than the words.
                match hit.is_piece && index.source != Source::None {
                    true => rows.findings.traces += u64::from(!rows.in_rows.contains(&hit.which)),
                    false => _ = held.insert(hit.which),
                }
            }
        });
        if index.source == Source::None {
            let words = matcher.words().iter().enumerate();
            let asked = words
                .filter(|(_, words)| has_phrase(db, &index.name, words.expose()) == Some(true));
            held.extend(asked.map(|(secret, _)| secret));
            rows.has_stuck_index |= !held.is_empty() || rows.changes.reach(db, index);
            rows.stuck.extend(&held);
        }
        rows.indexed.extend(held);
    }
    Ok(rows)
}

impl Rows {
    fn table(
        &mut self,
        db: &Connection,
        Table { name, columns, .. }: &Table,
        starts: Option<&AhoCorasick>,
        matcher: &dyn Matcher,
        options: Options,
    ) -> rusqlite::Result<()> {
        let mut select = db.prepare(&format!("SELECT {} FROM main.{name}", columns.join(", ")))?;
        let mut rows = select.query([])?;
        // For each column, how many values are packed, and how many more only begin so.
        let (mut height, mut packed) = (0, vec![(0, 0); columns.len()]);
        let mut sessions = Sessions::default();
        while let Some(row) = rows.next()? {
            height += 1;
            let cells = named(row, columns)?;
            let (swept, _) = sessions.sweep(&cells, matcher, options);
            for (((column, cell), swept), packed) in cells.into_iter().zip(swept).zip(&mut packed) {
                match cell {
                    ValueRef::Integer(number) => self.number(column, number, matcher),
                    ValueRef::Real(number) => self.number(column, number, matcher),
                    _ => self.tally(content(cell), matcher),
                }
                let live =
                    starts.into_iter().flat_map(|all| all.find_overlapping_iter(content(cell)));
                self.live_starts.extend(live.map(|start| start.pattern().as_usize()));
                packed.0 += u64::from(swept.is_packed);
                packed.1 += u64::from(swept.may_be_broken);
                if let Some((old, new)) = swept.text() {
                    self.changes.note(name, old, new);
                }
                if !is_piece(content(cell)) {
                    self.in_rows.extend(swept.found.by_secret.keys());
                }
                self.findings.absorb(swept.found);
            }
        }
        for (opened, unopened) in packed {
            self.has_packed_cells |= opened > 0;
            if unopened > 0 && (opened > 0 || unopened * PACKED_SHARE >= height) {
                self.findings.unsearched.get_or_insert(Obstacle::PackedUnopened { kind: "zlib" });
            }
        }
        Ok(())
    }

    fn tally(&mut self, cell: &[u8], matcher: &dyn Matcher) {
        let hits = matcher.find(cell);
        if hits.is_empty() {
            return;
        }
        if !is_piece(cell) {
            self.in_rows.extend(hits.iter().map(|hit| hit.which));
        }
        for hit in OnlyWhole(&OutsideIds(matcher)).find(cell) {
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
                self.findings.pieces += u64::from(hit.is_piece);
                self.findings.obstruct(Obstacle::InNumber);
            }
        }
    }
}
