//! The write-ahead log: when it is folded into the file, and keeping it short.

use std::time::Duration;

use rusqlite::config::DbConfig;

use super::Store;
use crate::model::error::Result;

/// About 400 kB.
const MOST_WAL_FRAMES: i64 = 100;

impl Store {
    /// Sets this connection up for capture, which the transcript can repeat after a power loss:
    /// no waiting for the disk, and no checkpoint on the way out.
    pub fn favour_speed(&self) -> Result<()> {
        self.batch("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0")?;
        self.checkpoint_on_close(false)
    }

    /// Each opening reads the whole WAL, so whoever skips checkpoints must keep it short.
    pub fn trim_wal(&self) -> Result<()> {
        let frames = self.row("PRAGMA wal_checkpoint(NOOP)", [], |row| row.get::<_, i64>(1))?;
        if frames.is_some_and(|frames| frames > MOST_WAL_FRAMES) {
            self.truncate_wal(Duration::ZERO)?;
        }
        Ok(())
    }

    pub(super) fn checkpoint_on_close(&self, on: bool) -> Result<()> {
        self.checked(self.db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !on))?;
        Ok(())
    }

    pub(super) fn truncate_wal(&self, wait: Duration) -> Result<bool> {
        // An open reader shows as 1 in the result's first column, not as an error.
        let busy = self.waiting(wait, || self.value::<bool>("PRAGMA wal_checkpoint(TRUNCATE)", []));
        Ok(busy? == Some(false))
    }

    /// Runs `work` with another patience for locks.
    pub(super) fn waiting<T>(&self, wait: Duration, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.checked(self.db.busy_timeout(wait))?;
        let result = work();
        self.checked(self.db.busy_timeout(self.patience.0))?;
        result
    }
}
