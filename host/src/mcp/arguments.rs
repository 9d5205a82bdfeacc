//! A call's arguments. Models are loose with types, so each is read in every spelling that has
//! one meaning. A complaint never quotes a value.

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::model::error::{Error, Result};
use crate::model::limit;
use crate::ops::memory::Conditions;

#[derive(Clone)]
pub struct Arguments(Arc<Map<String, Value>>);

impl Arguments {
    pub fn new(fields: Map<String, Value>) -> Self {
        Self(Arc::new(fields))
    }

    /// A misspelt `no_text` must not pass as its absence.
    pub fn check_names(&self, schema: &Map<String, Value>) -> Result<()> {
        let Some(Value::Object(known)) = schema.get("properties") else { return Ok(()) };
        let is_closed = schema.get("additionalProperties") == Some(&Value::Bool(false));
        if !is_closed || self.0.keys().all(|name| known.contains_key(name)) {
            return Ok(());
        }
        let names: Vec<&str> = known.keys().map(String::as_str).collect();
        Err(Error::usage(
            "an argument is not one that this tool takes",
            format!("Nothing was done. It takes: {}.", names.join(", ")),
        ))
    }

    /// Null counts as absent.
    pub fn value(&self, name: &str) -> Option<&Value> {
        self.0.get(name).filter(|value| !value.is_null())
    }

    pub fn value_or_null(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    pub fn optional_text(&self, name: &str) -> Result<Option<String>> {
        let text = self.value(name).map(|value| text(value).ok_or_else(|| wrong(name, "a string")));
        Ok(text.transpose()?.filter(|text| !text.trim().is_empty()))
    }

    pub fn text(&self, name: &str) -> Result<String> {
        self.optional_text(name)?.ok_or_else(|| wrong(name, "a string that is not blank"))
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        match self.value(name) {
            None => Ok(false),
            Some(Value::Bool(flag)) => Ok(*flag),
            Some(other) => text(other)
                .and_then(|text| text.trim().to_lowercase().parse().ok())
                .ok_or_else(|| wrong(name, "true or false")),
        }
    }

    /// `read` says what is wrong without quoting the value.
    pub fn parsed<T, E: std::fmt::Display>(
        &self,
        name: &str,
        read: impl Fn(&str) -> std::result::Result<T, E>,
    ) -> Result<Option<T>> {
        let parsed = self.optional_text(name)?.map(|text| read(&text)).transpose();
        parsed.map_err(|why| Error::usage(format!("`{name}`: {why}"), "Correct it and call again."))
    }

    pub fn positive(&self, name: &str) -> Result<Option<u32>> {
        self.number(name, 1)
    }

    pub fn number(&self, name: &str, least: u32) -> Result<Option<u32>> {
        let number = |value| text(value)?.trim().parse().ok().filter(|number| *number >= least);
        let fault = || wrong(name, &format!("a whole number from {least} up"));
        self.value(name).map(|value| number(value).ok_or_else(fault)).transpose()
    }

    /// A lone string is a list of one.
    pub fn list(&self, name: &str) -> Result<Vec<String>> {
        let items = match self.value(name) {
            Some(Value::Array(items)) => items.iter().map(text).collect(),
            lone => lone.and_then(text).map(|text| vec![text]),
        };
        items.ok_or_else(|| wrong(name, "a list of strings"))
    }

    /// A list that may be absent, or one string with commas. Blank items are dropped.
    pub fn separated(&self, name: &str) -> Result<Vec<String>> {
        let items = match self.value(name) {
            None => Vec::new(),
            Some(Value::String(text)) => {
                limit::REFS.check(&format!("`{name}`"), text.split(',').count())?;
                // Some clients send a list as the text of its JSON.
                serde_json::from_str(text)
                    .unwrap_or_else(|_| text.split(',').map(str::to_owned).collect())
            }
            Some(_) => self.list(name)?,
        };
        Ok(items.iter().map(|item| item.trim().to_owned()).filter(|i| !i.is_empty()).collect())
    }

    pub fn conditions(&self) -> Result<Conditions> {
        Ok(Conditions {
            expected_version: self.optional_text("expected_version")?,
            idempotency_key: self.optional_text("idempotency_key")?,
        })
    }

    /// The same for the same arguments in any order.
    pub fn canonical(&self) -> Value {
        let mut value = Value::Object(Map::clone(&self.0));
        value.sort_all_objects();
        value
    }
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn wrong(name: &str, wanted: &str) -> Error {
    Error::usage(
        format!("`{name}` must be {wanted}"),
        "Nothing was done. Correct it and call again.",
    )
}
