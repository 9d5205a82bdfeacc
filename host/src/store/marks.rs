//! Numbers that the store keeps about itself.

use super::Store;
use crate::model::error::Result;

#[derive(Clone, Copy)]
pub(super) enum Mark {
    /// How many erasures were committed.
    Erasures,
    /// How many of them are known to be gone from the bytes.
    Cleared,
    /// Sources up to this id are in the index.
    Indexed,
    Tokenizer,
    /// A [`SweepReach`], or 0.
    Sweep,
    /// 1 while a clean of the agents' copies of a session or of turns is not known to have finished.
    Clean,
    /// How many forgets have changed files.
    Rewrites,
    /// How often words were kept out or a file was watched.
    MadeKnown,
    /// The last id of a fingerprint.
    KeptOut,
}

/// How far a sweep reached that is not known to have finished the job. The mark says no more, since
/// anything that told one secret from another would help to guess it.
#[derive(Clone, Copy)]
pub enum SweepReach {
    Folders = 1,
    Agents = 2,
}

impl Mark {
    fn name(self) -> &'static str {
        match self {
            Self::Erasures => "erasures",
            Self::Cleared => "cleared",
            Self::Indexed => "indexed",
            Self::Tokenizer => "tokenizer",
            Self::Sweep => "sweep",
            Self::Clean => "clean",
            Self::Rewrites => "rewrites",
            Self::MadeKnown => "made known",
            Self::KeptOut => "kept out",
        }
    }
}

impl Store {
    pub fn mark_sweep_unfinished(&self, reach: SweepReach) -> Result<()> {
        self.set_mark(Mark::Sweep, self.mark(Mark::Sweep)?.max(reach as i64))
    }

    /// A clean sweep also finishes one that reached no further.
    pub fn mark_sweep_finished(&self, reach: SweepReach) -> Result<()> {
        if self.mark(Mark::Sweep)? > reach as i64 {
            return Ok(());
        }
        self.run("DELETE FROM marks WHERE name GLOB 'session *'", [])?;
        self.set_mark(Mark::Sweep, 0)
    }

    /// Notes a session that keeps a sweep unfinished, by a number that says nothing of the words.
    pub fn mark_session_unswept(&self, session: i64) -> Result<()> {
        let sql = "REPLACE INTO marks (name, value) VALUES ('session ' || ?1, ?1)";
        self.run(sql, [session]).map(drop)
    }

    pub fn unswept_sessions(&self) -> Result<Vec<i64>> {
        self.values("SELECT value FROM marks WHERE name GLOB 'session *'", [])
    }

    pub fn is_sweep_unfinished(&self) -> Result<bool> {
        Ok(self.mark(Mark::Sweep)? > 0)
    }

    /// Apart from a sweep's mark, since neither kind of run does the other's job.
    pub fn set_clean_unfinished(&self, is_unfinished: bool) -> Result<()> {
        self.set_mark(Mark::Clean, is_unfinished.into())
    }

    pub fn is_clean_unfinished(&self) -> Result<bool> {
        Ok(self.mark(Mark::Clean)? > 0)
    }

    /// Whether a sweep or a clean left its work on files unfinished.
    pub fn are_files_unfinished(&self) -> Result<bool> {
        Ok(self.is_sweep_unfinished()? || self.is_clean_unfinished()?)
    }

    /// What was read from a file before this last changed may hold what is forgotten.
    pub fn rewrites(&self) -> Result<i64> {
        self.mark(Mark::Rewrites)
    }

    pub fn count_rewrite(&self) -> Result<()> {
        self.set_mark(Mark::Rewrites, self.rewrites()? + 1)
    }

    pub(super) fn mark(&self, mark: Mark) -> Result<i64> {
        Ok(self.value("SELECT value FROM marks WHERE name = ?1", [mark.name()])?.unwrap_or(0))
    }

    pub(super) fn set_mark(&self, mark: Mark, value: i64) -> Result<()> {
        self.run("REPLACE INTO marks (name, value) VALUES (?1, ?2)", (mark.name(), value)).map(drop)
    }
}
