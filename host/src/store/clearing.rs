//! Clearing: after an erasure commits, the old pages are still in the file and in the WAL until a
//! truncating checkpoint completes. A mark that commits with the erasure says that it is due.

use std::time::{Duration, Instant};

use super::Store;
use super::marks::Mark;
use crate::model::error::Result;
use crate::os::fail_point;

/// How long a forget waits for readers before it reports that clearing is unfinished.
const WAIT: Duration = Duration::from_secs(5);
/// A waiting checkpoint holds the write lock, so it waits in slices and lets writers in between.
const SLICE: Duration = Duration::from_millis(100);

impl Store {
    /// Call inside the transaction that removes text.
    pub(super) fn mark_clearing_unfinished(&self) -> Result<()> {
        self.set_mark(Mark::Erasures, self.mark(Mark::Erasures)? + 1)
    }

    /// How many times text has been removed.
    pub fn erasures(&self) -> Result<i64> {
        self.mark(Mark::Erasures)
    }

    pub fn is_cleared(&self) -> Result<bool> {
        Ok(self.mark(Mark::Cleared)? >= self.mark(Mark::Erasures)?)
    }

    /// Whether everything erased so far is now gone from the bytes.
    pub fn clear(&self) -> Result<bool> {
        let deadline = Instant::now() + WAIT;
        while !self.clear_within(SLICE)? {
            if Instant::now() > deadline {
                return Ok(false);
            }
            std::thread::sleep(SLICE / 10);
        }
        Ok(true)
    }

    /// One try that does not wait. If it fails the mark stays, and `status` reports it.
    pub(super) fn resume_clearing(&self) {
        if !self.is_cleared().unwrap_or(true) {
            let _ = self.clear_within(Duration::ZERO);
        }
    }

    fn clear_within(&self, wait: Duration) -> Result<bool> {
        // Read first: an erasure that commits during the checkpoint stays marked as uncleared.
        let erasures = self.mark(Mark::Erasures)?;
        if !self.truncate_wal(wait)? {
            return Ok(false);
        }
        fail_point::reach("forget-truncated");
        if self.mark(Mark::Cleared)? < erasures {
            // If a power loss takes this write, the next run merely clears again.
            let level = self.count("PRAGMA synchronous", [])?;
            self.batch("PRAGMA synchronous = NORMAL")?;
            let written = self
                .write(|| self.set_mark(Mark::Cleared, erasures.max(self.mark(Mark::Cleared)?)));
            self.batch(&format!("PRAGMA synchronous = {level}"))?;
            written?;
        }
        Ok(true)
    }
}
