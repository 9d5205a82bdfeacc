//! A memory's versions, and what was done to it.

use serde::Serialize;

use super::{existing, named, not_found};
use crate::model::error::{Code, Result};
use crate::model::{Operation, RecordId, State, Time};
use crate::ops::Context;
use crate::text::mask;

#[derive(Serialize)]
pub struct History {
    pub key: Option<String>,
    /// False once it is forgotten.
    pub exists: bool,
    pub retired: bool,
    /// Oldest first. None are left after a purge.
    pub versions: Vec<Version>,
    pub entries: Vec<Event>,
}

impl History {
    pub fn is_current(&self) -> bool {
        self.exists && !self.retired
    }
}

#[derive(Serialize)]
pub struct Version {
    #[serde(rename = "ref")]
    pub id: RecordId,
    pub version: u32,
    pub at: Time,
    pub state: State,
    /// Hidden while the memory is retired.
    pub text: Option<String>,
    #[serde(skip)]
    pub is_json: bool,
}

#[derive(Serialize)]
pub struct Event {
    pub operation: Operation,
    pub at: Time,
    pub reason: Option<String>,
    /// The version that it saved or acted on.
    #[serde(rename = "ref")]
    pub id: Option<RecordId>,
}

pub fn history(context: &Context, name: &str) -> Result<History> {
    let store = &context.store;
    store.read(|| {
        let newest = match named(context, name) {
            Err(error) if error.code == Code::MemoryNotFound => None,
            found => Some(found?),
        };
        let key = newest
            .as_ref()
            .map_or_else(|| Some(mask::clean(name.trim()).text.into_owned()), |r| r.key.clone());
        let project = newest.as_ref().map(|record| record.project_id).or(context.project_id()?);
        let rows = project.zip(key.as_deref()).map(|(project, key)| store.log_of_key(project, key));
        let entries: Vec<Event> = (rows.transpose()?.unwrap_or_default().into_iter())
            .map(|row| Event {
                operation: row.operation,
                at: row.at,
                reason: row.reason,
                id: row.record,
            })
            .collect();
        let Some(newest) = newest else {
            let gone =
                History { key, exists: false, retired: false, versions: Vec::new(), entries };
            return if gone.entries.is_empty() { Err(not_found()) } else { Ok(gone) };
        };
        let mut versions = Vec::new();
        for id in
            newest.memory.map_or_else(|| Ok(vec![newest.id]), |first| store.versions_of(first))?
        {
            let record = existing(context, id)?;
            let text = (!newest.retired).then_some(record.text);
            versions.push(Version {
                id,
                version: id.0,
                at: record.at,
                state: record.state,
                text,
                is_json: record.is_json,
            });
        }
        Ok(History { key, exists: true, retired: newest.retired, versions, entries })
    })
}
