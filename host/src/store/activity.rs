//! When each project was at work. All of it is read from one index.

use super::Store;
use crate::model::error::Result;
use crate::model::{Scope, Time};

const WEEK: i64 = 7 * 24 * 3_600_000;

type Span = (String, Option<Time>, Option<Time>);

impl Store {
    /// Each project's identity, with its first and last time. The latest comes first.
    pub fn project_spans(&self, scope: Scope) -> Result<Vec<Span>> {
        let sql = "SELECT identity, (SELECT min(at) FROM sources WHERE project = p.id),
                       (SELECT max(at) FROM sources WHERE project = p.id)
                   FROM projects p WHERE ?1 IS NULL OR id = ?1 ORDER BY 3 DESC, id";
        self.rows(sql, [scope], |row| row.try_into())
    }

    /// The time of the last source, and the sources in each of so many weeks up to then.
    pub fn weekly_activity(&self, scope: Scope, weeks: u32) -> Result<Option<(Time, Vec<u64>)>> {
        let Some(end) = self.project_spans(scope)?.first().and_then(|span| span.2) else {
            return Ok(None);
        };
        let sql = "SELECT count(*) FROM projects p CROSS JOIN sources s ON s.project = p.id
                   WHERE (?1 IS NULL OR p.id = ?1) AND s.at > ?2 AND s.at <= ?3";
        let count =
            |back: i64| self.count(sql, (scope, end.0 - (back + 1) * WEEK, end.0 - back * WEEK));
        Ok(Some((end, (0..weeks.into()).rev().map(count).collect::<Result<_>>()?)))
    }
}
