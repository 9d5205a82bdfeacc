//! What a search reads: the rows that hold a phrase, and what their ranking goes by.

use crate::model::error::Result;
use crate::model::{IdSet, ProjectId, RecordId, Scope, SourceId, Time};
use crate::store::Store;
use crate::text::terms::Phrase;

/// A source, as far as its rank depends on it.
#[derive(Clone, Copy)]
pub struct Weighed {
    pub id: SourceId,
    pub project: ProjectId,
    pub session: Option<u32>,
    pub turn: Option<u32>,
    pub at: Option<Time>,
    pub bytes: u32,
}

const WEIGHED: &str = "id, project, session, turn, at, octet_length(text)";

fn weighed(row: &rusqlite::Row<'_>) -> rusqlite::Result<Weighed> {
    let (id, project, session, turn, at, bytes) = row.try_into()?;
    Ok(Weighed { id, project, session, turn, at, bytes })
}

/// A phrase holds no quotation mark, so quoting it is enough to keep it from being syntax.
fn all_of<'a>(phrases: impl IntoIterator<Item = &'a Phrase>) -> String {
    let quoted = |it: &Phrase| format!("\"{}\"{}", it.terms, if it.is_start { "*" } else { "" });
    Vec::from_iter(phrases.into_iter().map(quoted)).join(" AND ")
}

impl Store {
    /// The newest sources that hold all the phrases, newest first.
    pub fn sources_holding<'a>(
        &self,
        phrases: impl IntoIterator<Item = &'a Phrase>,
        within: Option<&IdSet>,
        limit: usize,
    ) -> Result<Vec<SourceId>> {
        let sql = "SELECT rowid FROM source_index
                   WHERE source_index MATCH ?1 AND rowid BETWEEN ?2 AND ?3 ORDER BY rowid DESC";
        let [first, last] =
            within.map_or([0, u32::MAX.into()], IdSet::bounds).map(u64::cast_signed);
        let mut query = self.checked(self.db.prepare_cached(sql))?;
        let ids =
            self.checked(query.query_map((all_of(phrases), first, last), |row| row.get(0)))?;
        let is_within = |id: &SourceId| within.is_none_or(|within| within.contains(*id));
        self.checked(ids.filter(|id| id.as_ref().map_or(true, is_within)).take(limit).collect())
    }

    /// With the global ones. Retired records are in no search.
    pub fn records_holding(
        &self,
        phrase: &Phrase,
        scope: Scope,
        any_state: bool,
    ) -> Result<Vec<RecordId>> {
        self.values(
            "SELECT r.id FROM record_index JOIN records r ON r.id = record_index.rowid
             WHERE record_index MATCH ?1 AND (?2 IS NULL OR r.project IN (?2, ?4))
               AND NOT r.retired AND (?3 OR r.state = 'active') ORDER BY record_index.rowid DESC",
            (all_of([phrase]), scope, any_state, self.global_project()?),
        )
    }

    /// `look` gets its text.
    pub fn weigh<T>(
        &self,
        id: SourceId,
        look: impl FnOnce(&str) -> T,
    ) -> Result<Option<(Weighed, T)>> {
        let (sql, mut look) =
            (format!("SELECT {WEIGHED}, text FROM sources WHERE id = ?1"), Some(look));
        let found = self.row(&sql, [id], |row| {
            let text = row.get_ref(6)?.as_str()?;
            Ok(Some(weighed(row)?).zip(look.take().map(|look| look(text))))
        })?;
        Ok(found.flatten())
    }

    /// The messages within two turns of this one.
    pub fn beside(&self, session: u32, turn: u32) -> Result<Vec<Weighed>> {
        let sql = format!(
            "SELECT {WEIGHED} FROM sources WHERE session = ?1 AND turn BETWEEN ?2 - 2 AND ?2 + 2"
        );
        self.rows(&sql, (session, turn), weighed)
    }
}
