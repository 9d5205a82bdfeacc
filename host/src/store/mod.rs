//! The store: one SQLite file, and all of efface's SQL. `docs/store.md` describes the format.

mod actions;
mod activity;
mod age;
mod aliases;
mod checkpoints;
mod citations;
mod clearing;
mod cursors;
mod erase;
mod erasures;
mod exclusions;
mod health;
mod holdings;
mod index;
mod knowledge;
mod known;
mod log;
mod marks;
mod memories;
mod open;
mod patience;
mod projects;
mod records;
mod sessions;
mod shown;
mod sources;
mod sql;
mod texts;
mod tombstones;
pub mod transfer;
mod vectors;
mod view;
mod wal;
mod windows;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rusqlite::Connection;

pub use actions::{Conversations, Step};
pub use checkpoints::Checkpoint;
pub use citations::{Citation, NewCitation};
pub use cursors::Followed;
pub use erasures::may_erase;
pub use exclusions::{Cover, Exclusion, Looks};
pub use holdings::Holding;
pub use index::postings::Weighed;
pub use index::{Index, SEGMENT_BYTES};
pub use knowledge::{KeptOut, Knowledge, Watched};
pub use known::KEY_FILE;
pub use log::{Break, LogEntry, LogRow};
pub use marks::SweepReach;
pub use memories::Replay;
pub use patience::Patience;
pub use projects::{Entry, Registry};
pub use records::{Change, NewRecord, Record, RecordFilter, RecordOption};
pub use sessions::Session;
pub use sources::{NewSource, Source, SourceFilter};
pub use texts::Cell;
pub use tombstones::Forgets;
pub use vectors::Embedded;
pub use view::StoreView;
pub use windows::Window;

use crate::model::error::Result;

pub const FILE_NAME: &str = "efface.db";

/// A connection. Clones share it, and with it any open transaction.
#[derive(Clone)]
pub struct Store {
    db: Rc<Connection>,
    home: Rc<PathBuf>,
    patience: Patience,
    knowledge: Rc<Knowledge>,
}

impl Store {
    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn knowledge(&self) -> &Knowledge {
        &self.knowledge
    }

    pub fn path(&self) -> PathBuf {
        self.home.join(FILE_NAME)
    }

    /// Runs `work` on one snapshot.
    pub fn read<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.begin_read()?;
        let result = work();
        self.rollback();
        result
    }

    /// Runs `work` under the write lock, and keeps all of its writes or none.
    pub fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.begin_write()?;
        let result = work().and_then(|value| self.commit().map(|()| value));
        self.rollback();
        result
    }

    pub fn begin_read(&self) -> Result<()> {
        self.batch("BEGIN")
    }

    pub fn begin_write(&self) -> Result<()> {
        self.batch("BEGIN IMMEDIATE")
    }

    pub fn commit(&self) -> Result<()> {
        self.batch("COMMIT")
    }

    /// Ends the open transaction, if there is one.
    pub fn rollback(&self) {
        if !self.db.is_autocommit() {
            // If even this fails, closing the connection rolls back.
            let _ = self.batch("ROLLBACK");
        }
    }
}
