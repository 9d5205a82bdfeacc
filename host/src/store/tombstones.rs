//! What is kept of forgotten things: that they were forgotten, and when.

use super::Store;
use super::log::{OF_PROJECT, parse_counts};
use crate::model::Operation;
use crate::model::error::Result;
use crate::model::{Origin, Project, ProjectId, ReaderVersion, Ref, Scope, Time};

#[derive(Default, serde::Serialize)]
pub struct Forgets {
    /// Sources and records.
    pub erased: u64,
    pub cuts: u64,
    pub files: u64,
    /// The forgets that took no source's text: only names, a record's words, or copies in files.
    pub others: u64,
}

impl Store {
    pub fn has_tombstone(&self, origin: Origin) -> Result<bool> {
        Ok(self.value::<bool>("SELECT 1 FROM tombstones WHERE origin = ?1", [origin])?.is_some())
    }

    /// Of the origins that an item may have had, one that is forgotten, or else one that the project holds.
    pub fn known_origin(&self, project: &Project, origins: &[Origin]) -> Result<Option<Origin>> {
        let mut held = None;
        for &origin in origins {
            if self.has_tombstone(origin)? {
                return Ok(Some(origin));
            }
            let holders = self.values("SELECT project FROM sources WHERE origin = ?1", [origin])?;
            if held.is_none() && !holders.is_empty() {
                held =
                    self.find_project(project)?.filter(|own| holders.contains(own)).map(|_| origin);
            }
        }
        Ok(held)
    }

    pub fn add_tombstone(&self, origin: Origin) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO tombstones (origin, reader) VALUES (?1, ?2)";
        self.run(sql, (origin, ReaderVersion::CURRENT.0)).map(drop)
    }

    /// When it was forgotten, if it was.
    pub fn forgotten(&self, scope: Scope, what: Ref) -> Result<Option<Time>> {
        self.value(
            "SELECT at FROM forgotten WHERE ref = ?1 AND (?2 IS NULL OR project = ?2)",
            (what, scope),
        )
    }

    pub fn mark_forgotten(
        &self,
        what: Ref,
        project: ProjectId,
        origin: Option<Origin>,
        log: u32,
    ) -> Result<()> {
        self.run(
            "REPLACE INTO forgotten (ref, project, at, log, origin)
             VALUES (?1, ?2, (SELECT at FROM log WHERE id = ?3), ?3, ?4)",
            (what, project, log, origin),
        )
        .map(drop)
    }

    /// How many sources and records were erased whole.
    pub fn count_forgets(&self, scope: Scope) -> Result<Forgets> {
        let sql = "SELECT count(*) FROM forgotten WHERE (?1 IS NULL OR project = ?1) AND NOT instr(ref, ':')";
        let mut forgets = Forgets { erased: self.count(sql, [scope])?, ..Forgets::default() };
        let sql =
            format!("SELECT counts FROM log WHERE operation = ?2 AND (?1 IS NULL OR {OF_PROJECT})");
        for counts in self.values::<String>(&sql, (scope, Operation::Forget))? {
            let counts = parse_counts(&counts);
            let count = |name: &str| counts.get(name).copied().unwrap_or(0);
            forgets.cuts += count("cuts");
            forgets.files += count("files");
            forgets.others += u64::from(count("sources") + count("records") + count("cuts") == 0);
        }
        Ok(forgets)
    }
}
