//! Records: what is believed, and how its state came about.

use rusqlite::Row;
use serde::Serialize;

use super::Store;
use crate::model::error::Result;
use crate::model::plan::{Effect, RULES};
use crate::model::*;

/// Its texts have been through the mask.
pub struct NewRecord {
    pub project: ProjectId,
    pub key: Option<String>,
    pub kind: RecordKind,
    pub stance: Option<Stance>,
    pub text: String,
    pub why: Option<String>,
    pub quarantined: bool,
    pub supersedes: Option<RecordId>,
    pub options: Vec<RecordOption>,
    pub labels: Vec<(LabelKind, String)>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RecordOption {
    pub text: String,
    pub outcome: OptionOutcome,
    pub why: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Record {
    #[serde(rename = "ref")]
    pub id: RecordId,
    pub key: Option<String>,
    pub kind: RecordKind,
    pub stance: Option<Stance>,
    pub state: State,
    pub ground: Ground,
    pub quarantined: bool,
    pub retired: bool,
    pub pinned: bool,
    pub supersedes: Option<RecordId>,
    #[serde(rename = "superseded_by")]
    pub holder: Option<RecordId>,
    /// The project's short name.
    pub project: String,
    pub at: Time,
    /// The texts are left out of JSON unless a reply adds them, so that none shows by accident.
    #[serde(skip)]
    pub text: String,
    #[serde(skip)]
    pub why: Option<String>,
    #[serde(skip)]
    pub is_json: bool,
    #[serde(skip)]
    pub project_id: ProjectId,
    /// If it is a version of a memory: the first version.
    #[serde(skip)]
    pub memory: Option<RecordId>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub at: Time,
    pub before: Option<State>,
    pub after: State,
    pub ground: Ground,
    pub cause: Cause,
    /// The audit log's row for what caused it.
    pub log: u32,
}

#[derive(Default)]
pub struct RecordFilter<'a> {
    /// Those that cite a source of this session.
    pub session: Option<&'a str>,
    pub since: Option<Time>,
    pub state: Option<State>,
    pub kind: Option<RecordKind>,
}

const SELECT: &str = "
    SELECT r.id, key, kind, stance, state, ground, quarantined, retired, pinned, supersedes, holder,
           p.identity, at, text, why, project, memory, is_json
    FROM records r JOIN projects p ON p.id = r.project";

fn record(row: &Row<'_>) -> rusqlite::Result<Record> {
    Ok(Record {
        id: row.get(0)?,
        key: row.get(1)?,
        kind: row.get(2)?,
        stance: row.get(3)?,
        state: row.get(4)?,
        ground: row.get(5)?,
        quarantined: row.get(6)?,
        retired: row.get(7)?,
        pinned: row.get(8)?,
        supersedes: row.get(9)?,
        holder: row.get(10)?,
        project: project_name(&row.get::<_, String>(11)?).to_owned(),
        at: row.get(12)?,
        text: row.get(13)?,
        why: row.get(14)?,
        project_id: row.get(15)?,
        memory: row.get(16)?,
        is_json: row.get(17)?,
    })
}

impl Store {
    /// Stores it as a candidate, to be judged in the same transaction.
    pub fn add_record(&self, new: &NewRecord) -> Result<RecordId> {
        let id = RecordId(self.insert(
            "INSERT INTO records (project, key, kind, stance, text, why, quarantined, supersedes,
                                  replaces, rules, at, origin, state, ground)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?8 IS NOT NULL, ?9, ?10, ?11, 'candidate', 'no_evidence')",
            (
                new.project,
                &new.key,
                new.kind,
                new.stance,
                &new.text,
                &new.why,
                new.quarantined,
                new.supersedes,
                RULES,
                Time::now(),
                Origin::random()?,
            ),
        )?);
        for option in &new.options {
            self.run(
                "INSERT INTO options (record, outcome, text, why) VALUES (?1, ?2, ?3, ?4)",
                (id, option.outcome, &option.text, &option.why),
            )?;
        }
        for (kind, text) in &new.labels {
            self.run(
                "INSERT INTO labels (record, kind, text) VALUES (?1, ?2, ?3)",
                (id, kind, text),
            )?;
        }
        self.index_record(id)?;
        Ok(id)
    }

    pub fn record(&self, scope: Scope, id: RecordId) -> Result<Option<Record>> {
        let found = self.row(&format!("{SELECT} WHERE r.id = ?1"), [id], record)?;
        Ok(found.filter(|record| scope.allows(record.project_id)))
    }

    /// Its holder first, then in the order in which they were saved.
    pub fn successors_of(&self, of: &Record, limit: u32) -> Result<Vec<Record>> {
        let sql = format!("{SELECT} WHERE supersedes = ?1 ORDER BY r.id IS NOT ?2, r.id LIMIT ?3");
        self.rows(&sql, (of.id, of.holder, limit), record)
    }

    /// The record with this key; of a memory, its newest version.
    pub fn keyed(&self, project: ProjectId, key: &str) -> Result<Option<RecordId>> {
        self.value("SELECT max(id) FROM records WHERE project = ?1 AND key = ?2", (project, key))
    }

    /// In the order in which they were saved.
    pub fn records(&self, scope: Scope, filter: &RecordFilter<'_>) -> Result<Vec<Record>> {
        let sql = format!(
            "{SELECT} WHERE (?1 IS NULL OR project = ?1) AND (?3 IS NULL OR at >= ?3)
               AND (?4 IS NULL OR state = ?4) AND (?5 IS NULL OR kind = ?5)
               AND (?2 IS NULL OR r.id IN (
                   SELECT c.record FROM sessions n JOIN sources s ON s.session = n.id
                   JOIN citations c ON c.source = s.id WHERE n.name = ?2))
             ORDER BY r.id"
        );
        self.rows(&sql, (scope, filter.session, filter.since, filter.state, filter.kind), record)
    }

    /// What a new session is told: pinned memories, then constraints and decisions, newest first.
    /// Also how many there are in all.
    pub fn standing_records(
        &self,
        project: Option<ProjectId>,
        limit: u32,
    ) -> Result<(Vec<Record>, u64)> {
        let which = "project IN (?1, ?2) AND state = 'active' AND NOT retired
                     AND (pinned OR kind IN ('constraint', 'decision') OR project = ?2)";
        let global = self.global_project()?;
        let sql = format!(
            "{SELECT} WHERE {which} ORDER BY pinned DESC, kind = 'constraint' DESC, project IS ?2 DESC, r.id DESC LIMIT ?3"
        );
        let total =
            self.count(&format!("SELECT count(*) FROM records WHERE {which}"), (project, global))?;
        Ok((self.rows(&sql, (project, global, limit), record)?, total))
    }

    pub fn record_ids(&self, scope: Scope, after: RecordId) -> Result<Vec<RecordId>> {
        let sql =
            "SELECT id FROM records WHERE id > ?2 AND (?1 IS NULL OR project = ?1) ORDER BY id";
        self.values(sql, (scope, after))
    }

    /// The versions of memories whose notes these are.
    pub fn records_of_notes(&self, notes: &[SourceId]) -> Result<Vec<RecordId>> {
        notes.iter().filter_map(|note| self.version_noted_in(*note).transpose()).collect()
    }

    pub fn options(&self, id: RecordId) -> Result<Vec<RecordOption>> {
        self.rows(
            "SELECT text, outcome, why FROM options WHERE record = ?1 ORDER BY id",
            [id],
            |row| Ok(RecordOption { text: row.get(0)?, outcome: row.get(1)?, why: row.get(2)? }),
        )
    }

    pub fn labels(&self, id: RecordId, kind: LabelKind) -> Result<Vec<String>> {
        self.values(
            "SELECT text FROM labels WHERE record = ?1 AND kind = ?2 ORDER BY id",
            (id, kind),
        )
    }

    pub fn all_labels(&self, id: RecordId) -> Result<Vec<(LabelKind, String)>> {
        self.rows("SELECT kind, text FROM labels WHERE record = ?1 ORDER BY id", [id], |row| {
            Ok((row.get(0)?, row.get(1)?))
        })
    }

    /// What a record says: its text, its reason and its options.
    pub fn record_passages(&self, id: RecordId) -> Result<Vec<String>> {
        let sql = "SELECT text, why FROM (
                       SELECT 0 AS id, text, why FROM records WHERE id = ?1
                       UNION ALL SELECT id, text, why FROM options WHERE record = ?1
                   ) ORDER BY id";
        let pairs =
            self.rows(sql, [id], |row| Ok([row.get::<_, Option<String>>(0)?, row.get(1)?]))?;
        Ok(pairs.into_iter().flatten().flatten().collect())
    }

    /// Every text of a record, a line each, as it is indexed.
    pub fn record_words(&self, id: RecordId) -> Result<String> {
        let mut texts = self.record_passages(id)?;
        texts.extend(self.value("SELECT key FROM records WHERE id = ?1", [id])?);
        texts.extend(self.values("SELECT text FROM labels WHERE record = ?1 ORDER BY id", [id])?);
        Ok(texts.join("\n"))
    }

    pub fn withdraw(&self, id: RecordId) -> Result<()> {
        self.run("UPDATE records SET withdrawn = 1 WHERE id = ?1", [id]).map(drop)
    }

    /// Writes what the judge found, and keeps a change of state. A new record had no state before.
    pub fn apply(&self, effect: &Effect, is_new: bool, cause: Cause, log: u32) -> Result<()> {
        self.run(
            "UPDATE records SET state = ?2, ground = ?3, supersedes = ?4, holder = ?5
             WHERE id = ?1 AND (state, ground, supersedes, holder) IS NOT (?2, ?3, ?4, ?5)",
            (effect.record, effect.after, effect.ground, effect.supersedes, effect.holder),
        )?;
        if is_new || effect.before != effect.after {
            let before = (!is_new).then_some(effect.before);
            self.run(
                "INSERT INTO changes (record, at, before, after, ground, cause, log)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
                (effect.record, Time::now(), before, effect.after, effect.ground, cause, log),
            )?;
        }
        Ok(())
    }

    pub fn changes(&self, id: RecordId) -> Result<Vec<Change>> {
        let sql = "SELECT at, before, after, ground, cause, log FROM changes WHERE record = ?1 ORDER BY id";
        self.rows(sql, [id], |row| {
            Ok(Change {
                at: row.get(0)?,
                before: row.get(1)?,
                after: row.get(2)?,
                ground: row.get(3)?,
                cause: row.get(4)?,
                log: row.get(5)?,
            })
        })
    }

    pub fn count_records(&self, scope: Scope, state: Option<State>) -> Result<u64> {
        self.count(
            "SELECT count(*) FROM records WHERE (?1 IS NULL OR project = ?1) AND (?2 IS NULL OR state = ?2)",
            (scope, state),
        )
    }
}
