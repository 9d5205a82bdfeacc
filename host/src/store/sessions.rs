//! The latest sessions, and how each began and ended.

use std::collections::HashSet;

use super::Store;
use crate::model::error::Result;
use crate::model::{Author, Scope, SourceId, Time};

/// So much of a text is enough for any line that shows its start.
const START_CHARACTERS: u32 = 400;
/// A session's start looks no further back for one agent's sessions.
const MOST_PASSED: usize = 20_000;

#[derive(Clone)]
pub struct Session {
    pub row: u32,
    pub name: String,
    pub agent: Option<String>,
    pub branch: Option<String>,
    /// Its project's.
    pub identity: String,
    pub last: Option<Time>,
}

impl Store {
    /// Newest first, without those of subagents. It reads only as far back as it must.
    pub fn latest_sessions(
        &self,
        scope: Scope,
        limit: usize,
        is_wanted: impl Fn(&Session) -> bool,
    ) -> Result<Vec<Session>> {
        let mut found: Vec<Session> = Vec::new();
        for (project, identity) in self.projects()?.into_iter().filter(|(id, _)| scope.allows(*id))
        {
            let sql =
                "SELECT session, at FROM sources WHERE project = ?1 ORDER BY at DESC, id DESC";
            let mut query = self.checked(self.db.prepare_cached(sql))?;
            let rows =
                query.query_map([project], |row| <(Option<u32>, Option<Time>)>::try_from(row));
            let (mut seen, mut passed) = (HashSet::new(), 0);
            for next in self.checked(rows)? {
                let (row, last) = self.checked(next)?;
                let is_full = found.len() >= limit && found.last().is_none_or(|it| it.last >= last);
                passed += 1;
                if is_full || passed > MOST_PASSED {
                    break;
                }
                let Some(row) = row.filter(|row| seen.insert(*row)) else { continue };
                let sql =
                    "SELECT name, agent, branch FROM sessions WHERE id = ?1 AND parent IS NULL";
                let session = self.row(sql, [row], |it| {
                    let (name, agent, branch) = it.try_into()?;
                    Ok(Session { row, name, agent, branch, identity: identity.clone(), last })
                })?;
                if let Some(session) = session.filter(&is_wanted) {
                    found.insert(found.partition_point(|other| other.last >= last), session);
                    found.truncate(limit);
                    passed = 0;
                }
            }
        }
        Ok(found)
    }

    /// The rows of the sessions with this name.
    pub fn session_rows(&self, scope: Scope, name: &str) -> Result<Vec<u32>> {
        let sql = "SELECT id FROM sessions WHERE name = ?2 AND (?1 IS NULL OR project = ?1)";
        self.values(sql, (scope, name))
    }

    /// With the start of its text. Without a prompt, the first message.
    pub fn first_prompt(&self, session: u32) -> Result<Option<(SourceId, String)>> {
        let first = |author: Option<Author>| {
            let sql = "SELECT id, substr(text, 1, ?3) FROM sources
                       WHERE session = ?1 AND turn NOT NULL AND (?2 IS NULL OR author = ?2) ORDER BY turn LIMIT 1";
            self.row(sql, (session, author, START_CHARACTERS), |row| row.try_into())
        };
        first(Some(Author::Owner))?.map_or_else(|| first(None), |found| Ok(Some(found)))
    }

    pub fn last_message(&self, session: u32) -> Result<Option<(SourceId, String)>> {
        let sql = "SELECT id, substr(text, 1, ?2) FROM sources
                   WHERE session = ?1 AND turn NOT NULL AND NOT rolled_back ORDER BY at DESC, turn DESC LIMIT 1";
        self.row(sql, (session, START_CHARACTERS), |row| row.try_into())
    }

    /// Each with its text, newest first.
    pub fn actions_in(&self, session: u32) -> Result<Vec<(SourceId, String)>> {
        let sql =
            "SELECT id, text FROM sources WHERE session = ?1 AND turn IS NULL ORDER BY id DESC";
        self.rows(sql, [session], |row| row.try_into())
    }
}
