//! The full-text indexes. They hold no copy of the text, so a row leaves one only when it is given
//! exactly the terms that it entered with: take it out before its text changes, and put it back after.

use super::Store;
use super::marks::Mark;
use crate::error::Result;
use crate::fail_point;
use crate::model::{RecordId, Scope, SourceId};
use crate::words::{self, Probes, Query};

/// Sources are indexed in transactions of about this much text, so that other writers get a turn.
const BATCH_BYTES: usize = 8 << 20;
/// From this many rows, and this share of the index, rebuilding it beats deleting in place.
const BULK_ROWS: u64 = 200;
const BULK_SHARE: u64 = 30;

/// How far apart the words of one tile may stand, given that an identifier is several terms.
const NEAR_TERMS: u32 = 24;

#[derive(Clone, Copy)]
pub enum Index {
    Sources,
    Records,
}

impl Index {
    fn table(self) -> &'static str {
        match self {
            Self::Sources => "source_index",
            Self::Records => "record_index",
        }
    }
}

pub struct SourceMatch {
    pub id: SourceId,
    /// BM25, higher for a better match.
    pub score: f64,
    /// The session's row and the turn in it.
    pub position: Option<(u32, u32)>,
    pub bytes: u32,
}

impl Store {
    /// Indexes the sources that were stored without it. Capture leaves that to the next reader.
    pub fn catch_up(&self) -> Result<()> {
        let last = self.value::<i64>("SELECT max(id) FROM sources", [])?.unwrap_or(0);
        while self.mark(Mark::Indexed)? < last {
            self.write(|| self.index_batch(last))?;
        }
        Ok(())
    }

    fn index_batch(&self, last: i64) -> Result<()> {
        let sql = "SELECT id, text FROM sources WHERE id > ?1 ORDER BY id LIMIT 1";
        let (mut done, mut bytes) = (self.mark(Mark::Indexed)?, 0);
        while bytes < BATCH_BYTES {
            let next =
                self.row(sql, [done], |row| Ok((row.get::<_, u32>(0)?, row.get::<_, String>(1)?)))?;
            let Some((id, text)) = next else {
                return self.set_mark(Mark::Indexed, done.max(last));
            };
            self.add_terms(Index::Sources, id, &text)?;
            fail_point::reach("index-source");
            (done, bytes) = (id.into(), bytes + text.len());
        }
        self.set_mark(Mark::Indexed, done)
    }

    pub(super) fn is_indexed(&self, source: SourceId) -> Result<bool> {
        Ok(i64::from(source.0) <= self.mark(Mark::Indexed)?)
    }

    pub(super) fn add_terms(&self, index: Index, id: u32, text: &str) -> Result<()> {
        let sql = format!("INSERT INTO {} (rowid, terms) VALUES (?1, ?2)", index.table());
        self.run(&sql, (id, words::index_terms(text))).map(drop)
    }

    pub(super) fn remove_terms(&self, index: Index, id: u32, text: &str) -> Result<()> {
        let sql =
            format!("INSERT INTO {0} ({0}, rowid, terms) VALUES ('delete', ?1, ?2)", index.table());
        self.run(&sql, (id, words::index_terms(text))).map(drop)
    }

    pub(super) fn index_record(&self, id: RecordId) -> Result<()> {
        self.add_terms(Index::Records, id.0, &self.record_words(id)?)
    }

    pub(super) fn unindex_record(&self, id: RecordId) -> Result<()> {
        self.remove_terms(Index::Records, id.0, &self.record_words(id)?)
    }

    /// Runs `work`, which takes `rows` rows out of the index, by the faster of the two ways that
    /// leave no term behind: row by row, or by starting the index afresh.
    ///
    /// Deleting without `secure-delete` and then merging is no third way. `optimize` can keep the
    /// delete markers, and they hold the terms.
    pub(super) fn removing(
        &self,
        index: Index,
        rows: usize,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let table = index.table();
        let size = self.count(&format!("SELECT max(id) FROM {table}_docsize"), [])?;
        if (rows as u64) < BULK_ROWS.max(size / BULK_SHARE) {
            return work();
        }
        if let Index::Sources = index {
            self.start_afresh(index)?;
            return work();
        }
        let secure = format!("INSERT INTO {table} ({table}, rank) VALUES ('secure-delete', ?1)");
        self.run(&secure, [0])?;
        work()?;
        self.start_afresh(index)?;
        self.run(&secure, [1]).map(drop)
    }

    /// Empties the index. Records go back in at once, and sources with [`Self::catch_up`].
    fn start_afresh(&self, index: Index) -> Result<()> {
        self.batch(&format!("INSERT INTO {0} ({0}) VALUES ('delete-all')", index.table()))?;
        fail_point::reach("index-emptied");
        match index {
            Index::Sources => self.set_mark(Mark::Indexed, 0),
            Index::Records => self
                .values("SELECT id FROM records", [])?
                .into_iter()
                .try_for_each(|id| self.index_record(id)),
        }
    }

    /// Merges the index into one segment, so that no later write stalls on a merge.
    pub fn optimize(&self, index: Index) -> Result<()> {
        self.batch(&format!("INSERT INTO {0} ({0}) VALUES ('optimize')", index.table()))
    }

    /// Starts the indexes afresh if another tokenizer built them.
    pub(super) fn follow_tokenizer(&self) -> Result<()> {
        if self.mark(Mark::Tokenizer)? == words::tokenizer_version() {
            return Ok(());
        }
        self.write(|| {
            self.start_afresh(Index::Sources)?;
            self.start_afresh(Index::Records)?;
            self.set_mark(Mark::Tokenizer, words::tokenizer_version())
        })
    }

    /// The best matches first. Retired records are in no search.
    pub fn match_records(
        &self,
        query: &Query,
        scope: Scope,
        any_state: bool,
        limit: u32,
    ) -> Result<Vec<RecordId>> {
        let Some(query) = any_of(query.phrases()) else { return Ok(Vec::new()) };
        self.values(
            "SELECT r.id FROM record_index JOIN records r ON r.id = record_index.rowid
             WHERE record_index MATCH ?1 AND (?2 IS NULL OR r.project = ?2)
               AND NOT r.retired AND (?3 OR r.state = 'active')
             ORDER BY bm25(record_index), r.id DESC LIMIT ?4",
            (query, scope, any_state, limit),
        )
    }

    /// The best matches first. A memory's note is found only where its record would be.
    pub fn match_sources(
        &self,
        query: &Query,
        scope: Scope,
        any_state: bool,
        limit: u32,
    ) -> Result<Vec<SourceMatch>> {
        let Some(query) = any_of(query.phrases()) else { return Ok(Vec::new()) };
        self.rows(
            "SELECT s.id, -best.score, s.session, s.turn, octet_length(s.text) FROM (
                 SELECT rowid AS id, bm25(source_index) AS score FROM source_index
                 WHERE source_index MATCH ?1
                   AND (?2 IS NULL OR +rowid IN (SELECT id FROM sources WHERE project = ?2))
                   AND +rowid NOT IN (SELECT note FROM records
                       WHERE note IS NOT NULL AND (retired OR NOT (?3 OR state = 'active')))
                 ORDER BY score, id DESC LIMIT ?4
             ) best JOIN sources s ON s.id = best.id",
            (query, scope, any_state, limit),
            |row| {
                let position = Option::zip(row.get(2)?, row.get(3)?);
                Ok(SourceMatch {
                    id: row.get(0)?,
                    score: row.get(1)?,
                    position,
                    bytes: row.get(4)?,
                })
            },
        )
    }

    /// How many rows the index finds by this phrase though their text, if any, no longer has it.
    pub fn stale_matches(&self, index: Index, phrase: &str) -> Result<u64> {
        let Some(query) = any_of(&[phrase.to_owned()]) else { return Ok(0) };
        // Only the same stemmer can say whether a text would match, so it is indexed again in memory.
        self.batch("CREATE VIRTUAL TABLE IF NOT EXISTS temp.trial USING fts5 (terms, tokenize = 'porter ascii')")?;
        let mut stale = 0;
        for id in self
            .values(&format!("SELECT rowid FROM {0} WHERE {0} MATCH ?1", index.table()), [&query])?
        {
            let text = match index {
                Index::Sources => self.source_text(SourceId(id))?,
                Index::Records => self.record_words(RecordId(id))?,
            };
            self.run(
                "REPLACE INTO trial (rowid, terms) VALUES (1, ?1)",
                [words::index_terms(&text)],
            )?;
            stale += 1 - self.count("SELECT count(*) FROM trial WHERE trial MATCH ?1", [&query])?;
        }
        Ok(stale)
    }

    /// The ids of the rows that one of the probes hits, apart from those that `skip` names.
    pub fn probe(
        &self,
        index: Index,
        probes: &Probes,
        skip: impl Fn(u32) -> bool,
    ) -> Result<Vec<u32>> {
        let sql = format!("SELECT rowid FROM {0} WHERE {0} MATCH ?1", index.table());
        let first_few = format!("{sql} LIMIT 4");
        let mut found = std::collections::BTreeSet::new();
        for probe in probes {
            let Some(mut first) = any_of(&probe.first) else { continue };
            if probe.first.len() > 1 {
                first = format!("NEAR({}, {NEAR_TERMS})", first.replace("\" OR \"", "\" \""));
            }
            if probe.then.is_empty() {
                found
                    .extend(self.values::<u32>(&sql, [first])?.into_iter().filter(|id| !skip(*id)));
                continue;
            }
            let few: Vec<u32> = self.values(&first_few, [&first])?;
            if few.len() == 4 || few.iter().any(|id| !skip(*id) && !found.contains(id)) {
                let rows: Vec<u32> = self.values(&sql, [any_of(&probe.then).unwrap_or(first)])?;
                found.extend(rows.into_iter().filter(|id| !skip(*id)));
            }
        }
        Ok(found.into_iter().collect())
    }
}

/// The phrases hold no quotation mark, so quoting them is enough to keep them from being syntax.
fn any_of(phrases: &[String]) -> Option<String> {
    let quoted: Vec<String> =
        phrases.iter().filter(|p| !p.is_empty()).map(|p| format!("\"{p}\"")).collect();
    (!quoted.is_empty()).then(|| quoted.join(" OR "))
}
