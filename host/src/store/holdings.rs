//! How much each project and each session holds.

use serde::Serialize;

use super::Store;
use crate::model::error::Result;
use crate::model::{Scope, SourceId, Time, project_name};

/// A project's or a session's share of the store.
#[derive(Default, Serialize)]
pub struct Holding {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The project's short name.
    pub project: String,
    pub identity: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sessions: Option<u64>,
    pub sources: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub records: Option<u64>,
    pub bytes: u64,
    pub first: Option<Time>,
    pub last: Option<Time>,
    /// A session's first prompt, and the start of its text.
    #[serde(skip)]
    pub opening: Option<(SourceId, String)>,
}

const TOTALS: &str =
    "p.identity, count(s.id), coalesce(sum(octet_length(s.text)), 0), min(s.at), max(s.at)";

fn totals(row: &rusqlite::Row<'_>) -> rusqlite::Result<Holding> {
    let identity: String = row.get(0)?;
    Ok(Holding {
        project: project_name(&identity).to_owned(),
        identity,
        sources: row.get::<_, i64>(1)?.unsigned_abs(),
        bytes: row.get::<_, i64>(2)?.unsigned_abs(),
        first: row.get(3)?,
        last: row.get(4)?,
        ..Holding::default()
    })
}

impl Store {
    /// With `since`, those that have a source from then on. The most recently active come last.
    pub fn project_holdings(&self, scope: Scope, since: Option<Time>) -> Result<Vec<Holding>> {
        let sql = format!(
            "SELECT {TOTALS}, count(DISTINCT s.session), (SELECT count(*) FROM records WHERE project = p.id)
             FROM projects p LEFT JOIN sources s ON s.project = p.id AND s.kind != 'action'
             WHERE ?1 IS NULL OR p.id = ?1
             GROUP BY p.id HAVING ?2 IS NULL OR max(coalesce(s.at, s.stored_at)) >= ?2
             ORDER BY max(s.at), p.id"
        );
        self.rows(&sql, (scope, since), |row| {
            let count = |column| row.get::<_, u32>(column).map(|count| Some(count.into()));
            Ok(Holding { sessions: count(5)?, records: count(6)?, ..totals(row)? })
        })
    }

    /// As [`Self::project_holdings`], for the sessions that still have a source.
    pub fn session_holdings(
        &self,
        scope: Scope,
        since: Option<Time>,
        name: Option<&str>,
    ) -> Result<Vec<Holding>> {
        let sql = format!(
            "SELECT {TOTALS}, n.name, n.agent, n.id
             FROM sessions n JOIN projects p ON p.id = n.project JOIN sources s ON s.session = n.id
             WHERE s.kind != 'action' AND (?1 IS NULL OR p.id = ?1) AND (?3 IS NULL OR n.name = ?3)
             GROUP BY n.id HAVING ?2 IS NULL OR max(coalesce(s.at, s.stored_at)) >= ?2
             ORDER BY max(s.at), n.id"
        );
        let held = self.rows(&sql, (scope, since, name), |row| {
            Ok((Holding { session: row.get(5)?, agent: row.get(6)?, ..totals(row)? }, row.get(7)?))
        })?;
        let opened = |(held, row)| Ok(Holding { opening: self.first_prompt(row)?, ..held });
        held.into_iter().map(opened).collect()
    }
}
