//! Checkpoints: sets of ids of memories' versions. They hold no value.

use serde::Serialize;

use super::Store;
use crate::model::error::Result;
use crate::model::{CUT_MARKER, ProjectId, RecordId, Scope, Time, project_name};

#[derive(Clone, Serialize)]
pub struct Checkpoint {
    pub id: u32,
    pub label: Option<String>,
    pub at: Time,
    /// The project's short name.
    pub project: String,
    /// How many memories it had when it was made, erased ones included.
    pub memories: u32,
    #[serde(skip)]
    pub project_id: ProjectId,
}

impl Store {
    pub fn add_checkpoint(
        &self,
        project: ProjectId,
        label: Option<&str>,
        versions: &[RecordId],
    ) -> Result<u32> {
        let id = self.insert(
            "INSERT INTO checkpoints (project, at, memories, label) VALUES (?1, ?2, ?3, ?4)",
            (project, Time::now(), versions.len() as u32, label),
        )?;
        for version in versions {
            self.run(
                "INSERT INTO checkpoint_versions (checkpoint, record) VALUES (?1, ?2)",
                (id, version),
            )?;
        }
        Ok(id)
    }

    /// All in the scope, oldest first, or just the one with that id.
    pub fn checkpoints(&self, scope: Scope, id: Option<u32>) -> Result<Vec<Checkpoint>> {
        let sql = "SELECT c.id, label, at, identity, memories, project
                   FROM checkpoints c JOIN projects p ON p.id = project
                   WHERE (?1 IS NULL OR project = ?1) AND (?2 IS NULL OR c.id = ?2) ORDER BY c.id";
        self.rows(sql, (scope, id), |row| {
            Ok(Checkpoint {
                id: row.get(0)?,
                label: row.get(1)?,
                at: row.get(2)?,
                project: project_name(&row.get::<_, String>(3)?).to_owned(),
                memories: row.get(4)?,
                project_id: row.get(5)?,
            })
        })
    }

    /// Whether it holds one of these versions, which are sorted.
    pub fn checkpoint_holds(&self, id: u32, versions: &[RecordId]) -> Result<bool> {
        Ok(self.checkpoint_versions(id)?.iter().any(|held| versions.binary_search(held).is_ok()))
    }

    /// Takes out the labels that repeat the words of versions they hold. Call it before those go.
    pub fn scrub_labels(&self, erased: &[RecordId], repeats: impl Fn(&str) -> bool) -> Result<()> {
        for Checkpoint { id, label, .. } in self.checkpoints(Scope::All, None)? {
            if label.is_some_and(|label| repeats(&label)) && self.checkpoint_holds(id, erased)? {
                self.run("UPDATE checkpoints SET label = ?2 WHERE id = ?1", (id, CUT_MARKER))?;
            }
        }
        Ok(())
    }

    /// Those that were not erased.
    pub fn checkpoint_versions(&self, id: u32) -> Result<Vec<RecordId>> {
        self.values(
            "SELECT record FROM checkpoint_versions WHERE checkpoint = ?1 ORDER BY record",
            [id],
        )
    }
}
