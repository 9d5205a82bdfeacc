//! Sources: what was said.

use rusqlite::{Row, ToSql, params_from_iter};
use serde::Serialize;

use super::Store;
use crate::model::error::Result;
use crate::model::*;

/// Its texts have been through the mask.
pub struct NewSource<'a> {
    pub project: ProjectId,
    pub origin: Origin,
    pub kind: SourceKind,
    pub author: Author,
    pub association: Option<&'a str>,
    pub name: Option<&'a str>,
    pub session: Option<u32>,
    pub at: Option<Time>,
    pub text: &'a str,
    pub alias: Option<Origin>,
    pub position: Option<u32>,
}

/// All of a source but its text.
#[derive(Clone, Debug, Serialize)]
pub struct Source {
    #[serde(rename = "ref")]
    pub id: SourceId,
    /// The producer's id.
    #[serde(rename = "id")]
    pub name: Option<String>,
    pub kind: SourceKind,
    pub author: Author,
    pub association: Option<String>,
    pub session: Option<String>,
    /// The project's short name.
    pub project: String,
    pub at: Option<Time>,
    pub bytes: u32,
    /// The owner took its turn back, so it adopts nothing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub rolled_back: bool,
    #[serde(skip)]
    pub project_id: ProjectId,
    /// How often words were cut from it.
    #[serde(skip)]
    pub edition: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct SourceFilter<'a> {
    pub session: Option<&'a str>,
    pub agent: Option<&'a str>,
    pub author: Option<Author>,
    pub since: Option<Time>,
    /// The first moment that is left out.
    pub until: Option<Time>,
    pub kind: Option<SourceKind>,
    pub other_than: Option<SourceKind>,
}

impl SourceFilter<'_> {
    /// Only the tests that apply, so that SQLite can use an index for them.
    fn sql<'a>(&'a self, scope: Scope) -> (String, Vec<Box<dyn ToSql + 'a>>) {
        fn given<'a>(value: Option<impl ToSql + 'a>) -> Option<Box<dyn ToSql + 'a>> {
            value.map(|value| Box::new(value) as _)
        }
        let tests = [
            ("s.project = ?", given((scope != Scope::All).then_some(scope))),
            ("s.session IN (SELECT id FROM sessions WHERE name = ?)", given(self.session)),
            ("s.session IN (SELECT id FROM sessions WHERE agent = ?)", given(self.agent)),
            ("s.author = ?", given(self.author)),
            ("coalesce(s.at, s.stored_at) >= ?", given(self.since)),
            ("coalesce(s.at, s.stored_at) < ?", given(self.until)),
            ("s.kind = ?", given(self.kind)),
            ("s.kind != ?", given(self.other_than)),
        ];
        let (mut tests, values): (Vec<_>, _) =
            tests.into_iter().filter_map(|(test, value)| Some((test, value?))).unzip();
        tests.push("true");
        (tests.join(" AND "), values)
    }
}

const COLUMNS: &str = "s.id, s.name, s.kind, s.author, s.association, n.name, p.identity, s.at,
    octet_length(s.text), s.project, s.edition, s.rolled_back";
const FROM: &str = "FROM sources s CROSS JOIN projects p ON p.id = s.project LEFT JOIN sessions n ON n.id = s.session";

fn source(row: &Row<'_>) -> rusqlite::Result<Source> {
    Ok(Source {
        id: row.get(0)?,
        name: row.get(1)?,
        kind: row.get(2)?,
        author: row.get(3)?,
        association: row.get(4)?,
        session: row.get(5)?,
        project: project_name(&row.get::<_, String>(6)?).to_owned(),
        at: row.get(7)?,
        bytes: row.get(8)?,
        project_id: row.get(9)?,
        edition: row.get(10)?,
        rolled_back: row.get(11)?,
    })
}

impl Store {
    /// Stores it without indexing it: see [`Self::catch_up`].
    pub fn add_source(&self, new: &NewSource<'_>) -> Result<SourceId> {
        let id = self.insert(
            "INSERT INTO sources
                 (project, origin, kind, author, association, name, session, turn, at, stored_at, text,
                  alias, position)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, iif(?7 IS NULL OR ?3 = 'action', NULL,
                 (SELECT coalesce(max(turn), 0) + 1 FROM sources WHERE session = ?7)), ?8, ?9, ?10,
                 ?11, ?12)",
            (
                new.project,
                new.origin,
                new.kind,
                new.author,
                new.association,
                new.name,
                new.session,
                new.at,
                Time::now(),
                new.text,
                new.alias,
                new.position,
            ),
        )?;
        Ok(SourceId(id))
    }

    /// The stored revision of an item that has this text, or with no text given, any revision.
    pub fn find_revision(&self, origin: Origin, text: Option<&str>) -> Result<Option<SourceId>> {
        let sql = "SELECT id FROM sources WHERE origin = ?1 AND (?2 IS NULL OR text = ?2)";
        self.value(sql, (origin, text))
    }

    /// The project's own revision of an item that has this text.
    pub fn find_revision_in(
        &self,
        project: ProjectId,
        origin: Origin,
        text: &str,
    ) -> Result<Option<SourceId>> {
        // The plus keeps SQLite on the index of origins.
        let sql = "SELECT id FROM sources WHERE origin = ?1 AND +project = ?2 AND text = ?3";
        self.value(sql, (origin, project, text))
    }

    pub fn add_copy(&self, source: SourceId, file: u32) -> Result<()> {
        self.run("INSERT OR IGNORE INTO copies (source, file) VALUES (?1, ?2)", (source, file))
            .map(drop)
    }

    /// The paths of the files that it was read from.
    pub fn copies(&self, source: SourceId) -> Result<Vec<String>> {
        let sql = "SELECT path FROM copies JOIN files ON files.id = file WHERE source = ?1";
        self.values(sql, [source])
    }

    pub fn source(&self, scope: Scope, id: SourceId) -> Result<Option<Source>> {
        let found = self.row(&format!("SELECT {COLUMNS} {FROM} WHERE s.id = ?1"), [id], source)?;
        Ok(found.filter(|source| scope.allows(source.project_id)))
    }

    /// Also of a source that was forgotten.
    pub fn origin(&self, id: SourceId) -> Result<Option<Origin>> {
        let sql = "SELECT origin FROM sources WHERE id = ?1
                   UNION ALL SELECT origin FROM forgotten WHERE ref = ?2 AND origin IS NOT NULL";
        self.value(sql, (id, Ref::Source(id)))
    }

    /// Empty for a source that is gone.
    pub fn source_text(&self, id: SourceId) -> Result<String> {
        Ok(self.value("SELECT text FROM sources WHERE id = ?1", [id])?.unwrap_or_default())
    }

    /// In the order in which they were stored.
    pub fn sources(&self, scope: Scope, filter: &SourceFilter<'_>) -> Result<Vec<Source>> {
        let mut all = Vec::new();
        self.each_source(scope, filter, (SourceId(0), u32::MAX), |source, _| all.push(source))?;
        Ok(all)
    }

    /// The same one at a time, each with its text, for `most` of those after an id.
    pub fn each_source(
        &self,
        scope: Scope,
        filter: &SourceFilter<'_>,
        (after, most): (SourceId, u32),
        mut visit: impl FnMut(Source, &str),
    ) -> Result<()> {
        let (tests, values) = filter.sql(scope);
        // The plus keeps SQLite from reading a whole project for each part of it.
        let ids = format!("SELECT s.id FROM sources s WHERE {tests} AND s.id > {}", after.0);
        let ids = if most < u32::MAX { ids.replace("s.project", "+s.project") } else { ids };
        let sql = format!(
            "SELECT {COLUMNS}, s.text {FROM} WHERE s.id IN ({ids} ORDER BY 1 LIMIT {most}) ORDER BY s.id"
        );
        self.each(&sql, params_from_iter(values), |row| {
            visit(source(row)?, row.get_ref(12)?.as_str()?);
            Ok(Ok(()))
        })
    }

    pub fn source_ids(&self, scope: Scope, filter: &SourceFilter<'_>) -> Result<IdSet> {
        let ((tests, values), mut ids) = (filter.sql(scope), IdSet::default());
        let sql = format!("SELECT s.id FROM sources s WHERE {tests}");
        self.each(&sql, params_from_iter(values), |row| {
            ids.insert(row.get(0)?);
            Ok(Ok(()))
        })?;
        Ok(ids)
    }

    /// The sources of its session that are at most `turns` before or after it, itself included.
    pub fn around(&self, id: SourceId, turns: u32) -> Result<Vec<SourceId>> {
        let sql = "WITH it AS (SELECT session, turn FROM sources WHERE id = ?1)
            SELECT id FROM (SELECT id, s.turn FROM sources s, it
                            WHERE s.session = it.session AND s.turn < it.turn ORDER BY s.turn DESC LIMIT ?2)
            UNION SELECT id FROM (SELECT id, s.turn FROM sources s, it
                            WHERE s.session = it.session AND s.turn > it.turn ORDER BY s.turn LIMIT ?2)
            UNION SELECT ?1 ORDER BY 1";
        self.values(sql, (id, turns))
    }

    /// The reply that follows a prompt, or the prompt that precedes a reply.
    pub fn other_half(&self, id: SourceId) -> Result<Option<SourceId>> {
        let sql = "SELECT b.id FROM sources a JOIN sources b ON b.session = a.session
                       AND b.turn = a.turn + iif(a.author = 'owner', 1, -1) AND b.author != a.author
                   WHERE a.id = ?1";
        self.value(sql, [id])
    }

    /// Visits the sources whose id is above `after`.
    pub fn each_source_text(
        &self,
        scope: Scope,
        after: SourceId,
        mut visit: impl FnMut(SourceId, &str),
    ) -> Result<()> {
        let sql = "SELECT id, text FROM sources WHERE id > ?2 AND (?1 IS NULL OR project = ?1)";
        self.each(sql, (scope, after), |row| {
            visit(row.get(0)?, row.get_ref(1)?.as_str()?);
            Ok(Ok(()))
        })
    }

    /// The project's newest source that contains `quote`, by `author` if one is given.
    pub fn newest_with(
        &self,
        project: ProjectId,
        quote: &str,
        author: Option<Author>,
    ) -> Result<Option<SourceId>> {
        self.value(
            "SELECT id FROM sources WHERE project = ?1 AND (?3 IS NULL OR author = ?3)
               AND instr(text, ?2) ORDER BY at DESC, id DESC LIMIT 1",
            (project, quote, author),
        )
    }

    /// The highest ids so far. Whatever is stored later has a higher one.
    pub fn newest(&self) -> Result<(SourceId, RecordId)> {
        let highest = |sql| Ok::<_, crate::model::error::Error>(self.value(sql, [])?.unwrap_or(0));
        Ok((
            SourceId(highest("SELECT max(id) FROM sources")?),
            RecordId(highest("SELECT max(id) FROM records")?),
        ))
    }

    /// Without the actions.
    pub fn count_sources(&self, scope: Scope) -> Result<u64> {
        let all =
            self.count("SELECT count(*) FROM sources WHERE ?1 IS NULL OR project = ?1", [scope])?;
        Ok(all.saturating_sub(self.count_actions(scope)?))
    }
}
