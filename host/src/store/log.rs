//! The audit log. Each row's hash covers the row before it, and ids, times and counts alone.

use std::collections::BTreeMap;

use rusqlite::Row;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::Store;
use crate::model::error::Result;
use crate::model::{CUT_MARKER, Operation, ProjectId, RecordId, Ref, Scope, Time, Via};

pub struct LogEntry<'a> {
    pub via: Via,
    pub operation: Operation,
    /// The project that it happened in, if that was just one.
    pub project: Option<ProjectId>,
    pub refs: &'a [Ref],
    pub counts: &'a [(&'static str, usize)],
    /// The record that the key and the reason are about.
    pub record: Option<RecordId>,
    pub key: Option<&'a str>,
    pub reason: Option<&'a str>,
}

impl<'a> LogEntry<'a> {
    pub fn new(
        via: Via,
        operation: Operation,
        project: Option<ProjectId>,
        refs: &'a [Ref],
    ) -> Self {
        Self { via, operation, project, refs, counts: &[], record: None, key: None, reason: None }
    }
}

#[derive(Clone, Serialize)]
pub struct LogRow {
    pub id: u32,
    pub at: Time,
    pub via: Via,
    pub operation: Operation,
    pub refs: Vec<String>,
    pub counts: BTreeMap<String, u64>,
    pub key: Option<String>,
    pub reason: Option<String>,
    #[serde(skip)]
    pub record: Option<RecordId>,
}

impl LogRow {
    /// Whether it names one of these records, which are sorted.
    pub fn is_about(&self, records: &[RecordId]) -> bool {
        let named = self.refs.iter().filter_map(|name| match Ref::parse(name)? {
            Ref::Record(id) => Some(id),
            _ => None,
        });
        named.chain(self.record).any(|id| records.binary_search(&id).is_ok())
    }
}

/// The first row that does not follow from the one before it.
#[derive(Clone, Copy, Serialize)]
pub struct Break {
    pub row: u32,
    pub removed: bool,
}

const SELECT: &str = "SELECT id, at, via, operation, refs, counts, key, reason, record
                      FROM log LEFT JOIN log_texts USING (id)";
/// The rows of project `?1`, and of those that were merged into it.
pub(super) const OF_PROJECT: &str =
    "project IN (SELECT ?1 UNION ALL SELECT was FROM merged_projects m WHERE m.project = ?1)";
/// What a row's hash covers, after the hash before it.
const COVERED: &str = "concat_ws('|', id, at, via, operation, coalesce(project, 0), refs, counts)";

pub(super) fn parse_counts(counts: &str) -> BTreeMap<String, u64> {
    let count = |pair: &str| {
        pair.split_once('=').and_then(|(name, n)| Some((name.to_owned(), n.parse().ok()?)))
    };
    counts.split_whitespace().filter_map(count).collect()
}

fn log_row(row: &Row<'_>) -> rusqlite::Result<LogRow> {
    Ok(LogRow {
        id: row.get(0)?,
        at: row.get(1)?,
        via: row.get(2)?,
        operation: row.get(3)?,
        refs: row.get_ref(4)?.as_str()?.split_whitespace().map(str::to_owned).collect(),
        counts: parse_counts(row.get_ref(5)?.as_str()?),
        key: row.get(6)?,
        reason: row.get(7)?,
        record: row.get(8)?,
    })
}

impl Store {
    /// Appends a row, and returns its id and time.
    pub fn log(&self, entry: &LogEntry<'_>) -> Result<(u32, Time)> {
        let previous: Vec<u8> =
            self.value("SELECT chain FROM log ORDER BY id DESC LIMIT 1", [])?.unwrap_or_default();
        let refs: Vec<String> = entry.refs.iter().map(Ref::to_string).collect();
        let counts: Vec<String> =
            entry.counts.iter().map(|(name, n)| format!("{name}={n}")).collect();
        let at = Time::now();
        let id = self.insert(
            "INSERT INTO log (at, via, operation, project, refs, counts, chain)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, x'')",
            (at, entry.via, entry.operation, entry.project, refs.join(" "), counts.join(" ")),
        )?;
        let covered: String = self
            .value(&format!("SELECT {COVERED} FROM log WHERE id = ?1"), [id])?
            .unwrap_or_default();
        self.run(
            "UPDATE log SET chain = ?2 WHERE id = ?1",
            (id, link(&previous, covered.as_bytes())),
        )?;
        if entry.key.is_some() || entry.reason.is_some() || entry.record.is_some() {
            self.run(
                "INSERT INTO log_texts (id, record, key, reason) VALUES (?1, ?2, ?3, ?4)",
                (id, entry.record, entry.key, entry.reason),
            )?;
        }
        Ok((id, at))
    }

    /// The newest rows, oldest first.
    pub fn log_rows(&self, scope: Scope, limit: u32) -> Result<Vec<LogRow>> {
        let sql = format!(
            "SELECT * FROM ({SELECT} WHERE ?1 IS NULL OR {OF_PROJECT} ORDER BY id DESC LIMIT ?2) ORDER BY id"
        );
        self.rows(&sql, (scope, limit), log_row)
    }

    pub fn log_row(&self, id: u32) -> Result<Option<LogRow>> {
        self.row(&format!("{SELECT} WHERE id = ?1"), [id], log_row)
    }

    /// The rows about whatever had this key, and the erasures that took it. Oldest first.
    pub fn log_of_key(&self, project: ProjectId, key: &str) -> Result<Vec<LogRow>> {
        let sql = format!(
            "WITH keyed AS (SELECT id, record FROM log_texts JOIN log USING (id) WHERE key = ?2 AND {OF_PROJECT})
             {SELECT} WHERE id IN (SELECT id FROM keyed UNION SELECT log FROM keyed JOIN forgotten ON ref = 'r' || record)
             ORDER BY id"
        );
        self.rows(&sql, (project, key), log_row)
    }

    /// The rows that have a reason.
    pub fn log_reasons(&self, scope: Scope) -> Result<Vec<LogRow>> {
        let sql = format!("{SELECT} WHERE reason IS NOT NULL AND (?1 IS NULL OR {OF_PROJECT})");
        self.rows(&sql, [scope], log_row)
    }

    /// Takes out the keys and reasons about erased records, which are sorted, that repeat their words.
    pub fn scrub_log(&self, erased: &[RecordId], repeats: impl Fn(&str) -> bool) -> Result<()> {
        let with_text = format!("{SELECT} WHERE key IS NOT NULL OR reason IS NOT NULL");
        let rows = if erased.is_empty() { Vec::new() } else { self.rows(&with_text, [], log_row)? };
        for LogRow { id, key, reason, .. } in rows.into_iter().filter(|row| row.is_about(erased)) {
            let reason =
                reason.map(|reason| if repeats(&reason) { CUT_MARKER.to_owned() } else { reason });
            self.run(
                "UPDATE log_texts SET key = ?2, reason = ?3 WHERE id = ?1",
                (id, key.filter(|key| !repeats(key)), reason),
            )?;
        }
        Ok(())
    }

    /// Follows the chain from its first row. Returns how many rows hold, and where it breaks.
    pub fn check_log(&self) -> Result<(u32, Option<Break>)> {
        let (mut sound, mut previous, mut found) = (0, Vec::new(), None);
        self.each(&format!("SELECT id, {COVERED}, chain FROM log ORDER BY id"), [], |row| {
            let (id, chain): (i64, Vec<u8>) = (row.get(0)?, row.get(2)?);
            if found.is_none() {
                match id == i64::from(sound) + 1
                    && chain == link(&previous, row.get_ref(1)?.as_bytes()?)
                {
                    true => (sound, previous) = (sound + 1, chain),
                    false => {
                        found = Some(Break { row: sound + 1, removed: id > i64::from(sound) + 1 })
                    }
                }
            }
            Ok(Ok(()))
        })?;
        Ok((sound, found))
    }
}

fn link(previous: &[u8], covered: &[u8]) -> [u8; 32] {
    Sha256::new().chain_update(previous).chain_update(covered).finalize().into()
}
