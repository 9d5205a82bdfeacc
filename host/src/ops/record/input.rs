//! The document that `record` reads.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::model::error::{Error, Result};
use crate::model::limit::{self, AMENDMENTS, LABEL, LIST, RECORDS, STATEMENT};
use crate::model::{OptionOutcome, RecordKind, Role, Stance};

const SHAPE: &str = "Nothing was saved. Expected {\"records\": [{key, kind, text, evidence: \
                     [{source, quote, role}], ...}], \"amend\": [{op, record, ...}]}.";

pub struct Document {
    pub(super) records: Vec<RecordInput>,
    pub(super) amend: Vec<Amendment>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lists {
    #[serde(default)]
    records: Vec<Value>,
    #[serde(default)]
    amend: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RecordInput {
    pub key: String,
    pub kind: RecordKind,
    pub text: String,
    pub why: Option<String>,
    pub stance: Option<Stance>,
    #[serde(default)]
    pub evidence: Vec<Quote>,
    #[serde(default)]
    pub adoption: Vec<Quote>,
    #[serde(default)]
    pub options: Vec<OptionInput>,
    pub supersedes: Option<String>,
    #[serde(default)]
    pub paths: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Quote {
    pub source: Option<String>,
    pub quote: String,
    pub role: Option<Role>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct OptionInput {
    pub text: String,
    pub outcome: OptionOutcome,
    pub why: Option<String>,
    #[serde(default)]
    pub evidence: Vec<Quote>,
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Amendment {
    AddEvidence { record: String, source: Option<String>, quote: String, role: Option<Role> },
    Adopt { record: String, source: Option<String>, quote: String },
    RetractEvidence { record: String, source: String, reason: Quote },
    RetractAdoption { record: String, source: String, reason: Quote },
    Withdraw { record: String, reason: Quote },
}

impl Amendment {
    pub fn record(&self) -> &str {
        let (Self::AddEvidence { record, .. }
        | Self::Adopt { record, .. }
        | Self::RetractEvidence { record, .. }
        | Self::RetractAdoption { record, .. }
        | Self::Withdraw { record, .. }) = self;
        record
    }
}

impl Document {
    pub fn parse(text: &str) -> Result<Self> {
        limit::check_json("the input", text)?;
        let value = serde_json::from_str(text).map_err(|cause| {
            Error::input(format!("the input is not one JSON document: {cause}"), SHAPE)
        })?;
        Self::from_value(value)
    }

    pub fn from_value(value: Value) -> Result<Self> {
        if !value.is_object() {
            return Err(Error::input("the input is not a JSON object", SHAPE));
        }
        let lists: Lists = typed(tidy(value))?;
        if lists.records.is_empty() && lists.amend.is_empty() {
            return Err(Error::input("there is no record and no amendment in the input", SHAPE));
        }
        RECORDS.check("`records`", lists.records.len())?;
        AMENDMENTS.check("`amend`", lists.amend.len())?;
        Ok(Self { records: all("records", lists.records)?, amend: all("amend", lists.amend)? })
    }
}

/// Field names and `op` in lower case, and nulls left out.
fn tidy(value: Value) -> Value {
    let field = |(name, value): (String, Value)| match (name.trim().to_lowercase(), value) {
        (_, Value::Null) => None,
        (name, Value::String(op)) if name == "op" => {
            Some((name, op.trim().to_lowercase().replace('-', "_").into()))
        }
        (name, value) => Some((name, tidy(value))),
    };
    match value {
        Value::Object(fields) => fields.into_iter().filter_map(field).collect::<Map<_, _>>().into(),
        Value::Array(items) => items.into_iter().map(tidy).collect(),
        other => other,
    }
}

fn all<T: serde::de::DeserializeOwned>(list: &str, items: Vec<Value>) -> Result<Vec<T>> {
    let one = |(index, item)| {
        let read = check_sizes("it", &item).and_then(|()| typed(item));
        read.map_err(|error| error.at(format!("{list}[{index}]")))
    };
    items.into_iter().enumerate().map(one).collect()
}

/// A field is named only if it is one of ours, since any other name is the owner's text.
fn check_sizes(what: &str, value: &Value) -> Result<()> {
    const NAMED: [&str; 7] = ["text", "why", "quote", "evidence", "adoption", "options", "paths"];
    match value {
        Value::String(path) if what == "paths" => LABEL.check("a path", path.len()),
        Value::String(text) => STATEMENT.check(what, text.len()),
        Value::Array(items) => {
            LIST.check(what, items.len())?;
            items.iter().try_for_each(|item| check_sizes(what, item))
        }
        Value::Object(fields) => fields.iter().try_for_each(|(name, value)| {
            check_sizes(if NAMED.contains(&name.as_str()) { name } else { "a field" }, value)
        }),
        _ => Ok(()),
    }
}

fn typed<T: serde::de::DeserializeOwned>(value: Value) -> Result<T> {
    serde_json::from_value(value)
        .map_err(|cause| Error::input(crate::model::error::unquoted(&cause), SHAPE))
}
