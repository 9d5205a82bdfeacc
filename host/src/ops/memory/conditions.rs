//! What makes a write safe beside other processes, and safe to repeat. Both are checked under the
//! write lock.

use super::json::strings_in;
use crate::model::error::{Code, Error, Result};
use crate::model::{Operation, ProjectId};
use crate::store::{Record, Replay, Store};

/// A shorter value, or string inside a JSON value, is a part of many keys by chance.
const LEAST_VALUE_CHARS: usize = 4;
const LEAST_STRING_CHARS: usize = 8;

#[derive(Clone, Default)]
pub struct Conditions {
    pub expected_version: Option<String>,
    pub idempotency_key: Option<String>,
}

impl Conditions {
    pub fn check_version(&self, newest: Option<&Record>) -> Result<()> {
        let Some(expected) = &self.expected_version else { return Ok(()) };
        let message = match newest.map(|record| record.id.0) {
            Some(version) if version.to_string() == expected.trim() => return Ok(()),
            Some(version) => format!("it is at version {version}, not at the one expected"),
            None => "a version was expected, but there is no such memory".to_owned(),
        };
        Err(Error::new(
            Code::VersionConflict,
            message,
            "Nothing was changed. Look at its history, and try again.",
        ))
    }

    /// The idempotency key's digest outlives a purge, and would confirm a guess at a value in it.
    pub fn check_key(&self, value: &str) -> Result<()> {
        let Some(key) = &self.idempotency_key else { return Ok(()) };
        let key = key.trim().to_lowercase();
        let holds = |text: &str, least_chars: usize| {
            let text = text.trim().to_lowercase();
            key == text || text.chars().count() >= least_chars && key.contains(&text)
        };
        if holds(value, LEAST_VALUE_CHARS)
            || strings_in(value).iter().any(|string| holds(string, LEAST_STRING_CHARS))
        {
            return Err(Error::input(
                "the idempotency key holds the value, and its digest would outlive a purge",
                "Nothing was changed. Use a key that says nothing, such as a random one.",
            ));
        }
        Ok(())
    }

    /// [`Self::check_key`] for what a record says, and for every version if it is one.
    pub fn check_key_against(&self, store: &Store, record: &Record) -> Result<()> {
        let Some(first) = record.memory.filter(|_| self.idempotency_key.is_some()) else {
            return self.check_key(&record.text);
        };
        for id in store.versions_of(first)? {
            store.record_passages(id)?.iter().try_for_each(|text| self.check_key(text))?;
        }
        Ok(())
    }

    pub fn earlier_call(
        &self,
        store: &Store,
        project: ProjectId,
        operation: Operation,
    ) -> Result<Option<Replay>> {
        match self
            .idempotency_key
            .as_deref()
            .map(|key| store.replay(project, key))
            .transpose()?
            .flatten()
        {
            Some(first) if first.operation != operation => Err(other_arguments()),
            first => Ok(first),
        }
    }

    pub fn note_call(&self, store: &Store, project: ProjectId, replay: Replay) -> Result<()> {
        self.idempotency_key.iter().try_for_each(|key| store.add_replay(project, key, replay))
    }
}

pub fn other_arguments() -> Error {
    Error::new(
        Code::IdempotencyConflict,
        "that idempotency key was used with other arguments",
        "Nothing was changed. Give each write a key of its own.",
    )
}
