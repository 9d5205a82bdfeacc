//! The full-text indexes. They hold no copy of the text, so a row leaves one only when it is given
//! exactly the terms that it entered with: take it out before its text changes, and put it back after.

mod matching;
pub mod postings;
mod removing;

use super::Store;
use super::marks::Mark;
use crate::model::error::Result;
use crate::model::{RecordId, SourceId};
use crate::os::fail_point;
use crate::text::terms;

/// Sources are indexed in transactions of about this much text, so that other writers get a turn.
pub const SEGMENT_BYTES: usize = 8 << 20;
/// How many texts are split at a time.
const STEP_ROWS: usize = 64;

#[derive(Clone, Copy)]
pub enum Index {
    Sources,
    Records,
}

impl Index {
    pub(super) fn table(self) -> &'static str {
        match self {
            Self::Sources => "source_index",
            Self::Records => "record_index",
        }
    }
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

    /// Like [`Self::catch_up`], inside a write that is open, and for one batch at most.
    pub fn index_pending(&self) -> Result<()> {
        self.index_batch(self.newest()?.0.0.into())
    }

    fn index_batch(&self, last: i64) -> Result<()> {
        let sql = "SELECT id, text FROM sources WHERE id > ?1 ORDER BY id LIMIT 1";
        let (mut done, mut bytes, mut texts) = (self.mark(Mark::Indexed)?, 0, Vec::new());
        while bytes < SEGMENT_BYTES {
            let next =
                self.row(sql, [done], |row| Ok((row.get::<_, u32>(0)?, row.get::<_, String>(1)?)))?;
            let Some((id, text)) = next else {
                done = done.max(last);
                break;
            };
            (done, bytes) = (id.into(), bytes + text.len());
            texts.push((id, text));
        }
        // Another core splits the texts while this one inserts them.
        std::thread::scope(|scope| {
            let (to, split) = std::sync::mpsc::channel();
            let terms_of = |(id, text): &(u32, String)| (*id, terms::index_terms(text));
            scope.spawn(move || {
                let mut steps = texts.chunks(STEP_ROWS);
                steps.try_for_each(|step| to.send(Vec::from_iter(step.iter().map(terms_of))))
            });
            for (id, terms) in split.into_iter().flatten() {
                self.insert_terms(Index::Sources, id, &terms)?;
                fail_point::reach("index-source");
            }
            self.set_mark(Mark::Indexed, done)
        })
    }

    fn is_indexed(&self, source: SourceId) -> Result<bool> {
        Ok(i64::from(source.0) <= self.mark(Mark::Indexed)?)
    }

    fn add_terms(&self, index: Index, id: u32, text: &str) -> Result<()> {
        self.insert_terms(index, id, &terms::index_terms(text))
    }

    fn insert_terms(&self, index: Index, id: u32, terms: &str) -> Result<()> {
        let sql = format!("INSERT INTO {} (rowid, terms) VALUES (?1, ?2)", index.table());
        self.run(&sql, (id, terms)).map(drop)
    }

    fn remove_terms(&self, index: Index, id: u32, text: &str) -> Result<()> {
        self.delete_terms(index, id, &terms::index_terms(text))
    }

    fn delete_terms(&self, index: Index, id: u32, terms: &str) -> Result<()> {
        let sql =
            format!("INSERT INTO {0} ({0}, rowid, terms) VALUES ('delete', ?1, ?2)", index.table());
        self.run(&sql, (id, terms)).map(drop)
    }

    /// For one that was indexed before its text changed.
    pub(super) fn index_source(&self, id: SourceId) -> Result<()> {
        if self.is_indexed(id)? {
            self.add_terms(Index::Sources, id.0, &self.source_text(id)?)
        } else {
            Ok(())
        }
    }

    pub(super) fn unindex_source(&self, id: SourceId) -> Result<()> {
        if self.is_indexed(id)? {
            self.remove_terms(Index::Sources, id.0, &self.source_text(id)?)
        } else {
            Ok(())
        }
    }

    pub(super) fn index_record(&self, id: RecordId) -> Result<()> {
        self.add_terms(Index::Records, id.0, &self.record_words(id)?)
    }

    pub(super) fn unindex_record(&self, id: RecordId) -> Result<()> {
        self.remove_terms(Index::Records, id.0, &self.record_words(id)?)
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
        if self.mark(Mark::Tokenizer)? == terms::tokenizer_version() {
            return Ok(());
        }
        self.write(|| {
            self.start_afresh(Index::Sources)?;
            self.start_afresh(Index::Records)?;
            self.set_mark(Mark::Tokenizer, terms::tokenizer_version())
        })
    }
}
