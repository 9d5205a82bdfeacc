//! The store as the guest sees it: ids, enums and numbers, within one scope.

use rusqlite::ToSql;
use rusqlite::types::FromSql;

use super::Store;
use crate::model::error::Result;
use crate::model::plan::{CitationFacts, RecordFacts, Version};
use crate::model::{Origin, RecordId, Scope, SourceId, Span, Standing};
use crate::sandbox::View;

pub struct StoreView {
    pub store: Store,
    pub scope: Scope,
}

impl StoreView {
    /// What `sql` finds for each id (`?1`) in the scope (`?2`), sorted and without duplicates.
    fn gather<T: FromSql + Ord>(&self, sql: &str, ids: &[impl ToSql + Copy]) -> Result<Vec<T>> {
        let mut found = Vec::new();
        for id in ids {
            found.extend(self.store.values(sql, (*id, self.scope))?);
        }
        Ok(sorted(found))
    }
}

fn sorted<T: Ord>(mut list: Vec<T>) -> Vec<T> {
    list.sort_unstable();
    list.dedup();
    list
}

impl View for StoreView {
    fn revisions(&self, sources: &[SourceId]) -> Result<Vec<SourceId>> {
        let origin = "SELECT origin FROM sources WHERE id = ?1 AND (?2 IS NULL OR project = ?2)";
        let origins: Vec<Origin> = self.gather(origin, sources)?;
        self.gather(
            "SELECT id FROM sources WHERE origin = ?1 AND (?2 IS NULL OR project = ?2)",
            &origins,
        )
    }

    fn versions(&self, sources: &[SourceId], records: &[RecordId]) -> Result<Vec<Version>> {
        let of_note = "SELECT memory FROM records WHERE note = ?1 AND (?2 IS NULL OR project = ?2)";
        let of_record = "SELECT memory FROM records
                         WHERE id = ?1 AND memory IS NOT NULL AND (?2 IS NULL OR project = ?2)";
        let mut memories: Vec<RecordId> = self.gather(of_note, sources)?;
        memories.extend(self.gather::<RecordId>(of_record, records)?);
        let mut versions = Vec::new();
        for memory in sorted(memories) {
            let sql = "SELECT id, note FROM records WHERE memory = ?1";
            versions.extend(self.store.rows(sql, [memory], |row| {
                Ok(Version { record: row.get(0)?, note: row.get(1)? })
            })?);
        }
        versions.sort_unstable_by_key(|version| version.record);
        Ok(versions)
    }

    fn citing(&self, sources: &[SourceId]) -> Result<Vec<RecordId>> {
        self.gather(
            "SELECT record FROM citations WHERE source = ?1 AND NOT lost
               AND (?2 IS NULL OR (SELECT project FROM sources WHERE id = ?1) = ?2)",
            sources,
        )
    }

    fn records(&self, ids: &[RecordId]) -> Result<Vec<RecordFacts>> {
        let sql = "SELECT kind, rules, quarantined, withdrawn, replaces, supersedes, holder, state
                   FROM records WHERE id = ?1 AND (?2 IS NULL OR project = ?2)";
        let mut found = Vec::with_capacity(ids.len());
        for id in sorted(ids.to_vec()) {
            found.extend(self.store.row(sql, (id, self.scope), |row| {
                Ok(RecordFacts {
                    id,
                    kind: row.get(0)?,
                    rules: row.get(1)?,
                    quarantined: row.get(2)?,
                    withdrawn: row.get(3)?,
                    replaces: row.get(4)?,
                    supersedes: row.get(5)?,
                    holder: row.get(6)?,
                    state: row.get(7)?,
                })
            })?);
        }
        Ok(found)
    }

    fn successors(&self, ids: &[RecordId]) -> Result<Vec<RecordId>> {
        self.gather(
            "SELECT id FROM records WHERE supersedes = ?1 AND (?2 IS NULL OR project = ?2)",
            ids,
        )
    }

    fn citations(&self, records: &[RecordId]) -> Result<Vec<CitationFacts>> {
        let sql = "SELECT c.id, c.source, c.start, c.end, c.purpose, c.role, c.retracted,
                          r.note IS c.source, s.kind, s.author, s.association, s.rolled_back
                   FROM citations c JOIN records r ON r.id = c.record JOIN sources s ON s.id = c.source
                   WHERE c.record = ?1 AND NOT c.lost AND (?2 IS NULL OR r.project = ?2)";
        let mut found = Vec::new();
        for record in sorted(records.to_vec()) {
            found.extend(self.store.rows(sql, (record, self.scope), |row| {
                Ok(CitationFacts {
                    id: row.get(0)?,
                    record,
                    source: row.get(1)?,
                    span: Span { start: row.get(2)?, end: row.get(3)? },
                    purpose: row.get(4)?,
                    role: row.get(5)?,
                    retracted: row.get(6)?,
                    whole: row.get(7)?,
                    source_kind: row.get(8)?,
                    standing: match row.get(11)? {
                        true => Standing::Other,
                        false => Standing::of(row.get(9)?, row.get_ref(10)?.as_str_or_null()?),
                    },
                })
            })?);
        }
        found.sort_unstable_by_key(|citation| citation.id);
        Ok(found)
    }

    fn size(&self) -> Result<u64> {
        let sql = "SELECT sum(seq) FROM sqlite_sequence WHERE name IN ('sources', 'records', 'citations')";
        self.store.count(sql, [])
    }
}
