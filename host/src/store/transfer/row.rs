//! A row on its way out of a store or into one. Reading it from JSON checks each field and masks
//! each text.

use rusqlite::types::Value;
use serde_json::{Map, Value as Json};

use super::tables::{Column, Kind, Table};
use crate::agents;
use crate::model::{Origin, Ref, Time};
use crate::text::mask;

/// Half the range of an id, so that a restored store has as many left to give out.
const HIGHEST: i64 = i32::MAX as i64;

#[derive(Clone)]
pub struct Row {
    pub table: &'static Table,
    pub(super) values: Vec<Value>,
    /// How many credentials were masked in it.
    pub masked: usize,
}

/// The columns by which something is looked up.
const NAMES: [&str; 6] = ["identity", "remotes", "path", "folder", "session", "inherited_from"];

impl Row {
    /// The error never repeats what the line holds.
    pub fn from_json(table: &'static Table, object: &Map<String, Json>) -> Result<Self, String> {
        let is_known = |name: &str| table.columns.iter().any(|column| column.field() == name);
        if object.keys().any(|name| name != "type" && !is_known(name)) {
            return Err(format!("it has a field that no {} has", table.noun));
        }
        let mut row = Self { table, values: Vec::new(), masked: 0 };
        for column in table.columns {
            let value = match (object.get(column.field()).unwrap_or(&Json::Null), column.kind) {
                (Json::Null, _) if column.optional => Some(Value::Null),
                (Json::String(text), Kind::Text) => {
                    let is_name = table.noun == "session" || NAMES.contains(&column.name);
                    let clean = if is_name { mask::clean_name(text) } else { mask::clean(text) };
                    row.masked += clean.masked;
                    Some(Value::Text(clean.text.into_owned()))
                }
                (given, kind) => plain_value(given, kind),
            };
            let fault = || format!("\"{}\" must be {}", column.field(), expected(column.kind));
            row.values.push(value.ok_or_else(fault)?);
        }
        Ok(row)
    }

    pub fn into_json(self) -> Json {
        let mut object = Map::from_iter([("type".to_owned(), self.table.noun.into())]);
        for (column, value) in self.table.columns.iter().zip(self.values) {
            let value = match value {
                Value::Null => Json::Null,
                Value::Integer(number) if column.kind == Kind::Flag => (number != 0).into(),
                Value::Integer(number) => number.into(),
                Value::Real(number) => number.into(),
                Value::Text(text) => text.into(),
                Value::Blob(bytes) => hex::encode(bytes).into(),
            };
            object.insert(column.field().to_owned(), value);
        }
        object.into()
    }

    pub(super) fn value(&self, name: &str) -> &Value {
        self.position(name).map_or(&Value::Null, |at| &self.values[at])
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.table.columns.iter().position(|column| column.name == name)
    }

    /// 0 in a table whose rows have no number.
    pub fn id(&self) -> u32 {
        self.number("id")
    }

    pub fn number(&self, name: &str) -> u32 {
        self.link(name).unwrap_or(0)
    }

    pub fn link(&self, name: &str) -> Option<u32> {
        match self.value(name) {
            Value::Integer(number) => u32::try_from(*number).ok(),
            _ => None,
        }
    }

    pub fn flag(&self, name: &str) -> bool {
        self.number(name) != 0
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        if let Value::Text(text) = self.value(name) { Some(text) } else { None }
    }

    pub fn time(&self, name: &str) -> Option<Time> {
        if let Value::Integer(at) = self.value(name) { Some(Time(*at)) } else { None }
    }

    pub fn hash(&self, name: &str) -> Option<Origin> {
        let Value::Blob(bytes) = self.value(name) else { return None };
        bytes[..].try_into().ok().map(Origin)
    }

    pub fn origin(&self) -> Origin {
        self.hash("origin").unwrap_or(Origin([0; 32]))
    }

    /// Each link that is set: its column, and the type and number of the row that it names.
    pub fn links(&self) -> Vec<(&'static str, &'static str, u32)> {
        let link = |column: &Column| match column.kind {
            Kind::Link(noun) => Some((column.name, noun, self.link(column.name)?)),
            _ => None,
        };
        self.table.columns.iter().filter_map(link).collect()
    }

    pub fn agrees(&self, other: &Self, names: &[&str]) -> bool {
        names.iter().all(|name| self.value(name) == other.value(name))
    }

    pub fn set(&mut self, name: &str, number: Option<u32>) {
        self.put(name, number.map_or(Value::Null, |number| Value::Integer(number.into())));
    }

    pub fn set_text(&mut self, name: &str, text: String) {
        self.put(name, Value::Text(text));
    }

    pub fn adopt(&mut self, other: &Self, names: &[&str]) {
        names.iter().for_each(|name| self.put(name, other.value(name).clone()));
    }

    fn put(&mut self, name: &str, value: Value) {
        if let Some(at) = self.position(name) {
            self.values[at] = value;
        }
    }
}

fn plain_value(given: &Json, kind: Kind) -> Option<Value> {
    let from = |least| given.as_i64().filter(|number| (least..=HIGHEST).contains(number));
    let name_among = |names: &[&str]| {
        let given = given.as_str()?.replace('-', "_");
        Some(Value::Text(
            (*names.iter().find(|name| name.eq_ignore_ascii_case(&given))?).to_owned(),
        ))
    };
    let words = |is_valid: fn(&str) -> bool| {
        let text = given.as_str()?;
        (text.is_empty() || text.split(' ').all(is_valid)).then(|| text.to_owned())
    };
    Some(match kind {
        Kind::Id | Kind::Link(_) => Value::Integer(from(1)?),
        Kind::Number => Value::Integer(from(0)?),
        Kind::Flag if given.is_null() => Value::Integer(0),
        Kind::Flag => Value::Integer(given.as_bool()?.into()),
        Kind::Time => Value::Integer(
            jiff::Timestamp::from_millisecond(given.as_i64()?).ok()?.as_millisecond(),
        ),
        Kind::Hash => Value::Blob(hex::decode(given.as_str()?).ok().filter(|b| b.len() == 32)?),
        Kind::Bytes => Value::Blob(hex::decode(given.as_str()?).ok()?),
        Kind::Name(names) => name_among(names)?,
        Kind::AgentName => name_among(&agent_names())?,
        Kind::Refs => Value::Text(words(is_ref)?),
        Kind::Counts => Value::Text(words(is_count)?),
        Kind::Text => return None,
    })
}

fn is_ref(word: &str) -> bool {
    Ref::parse(word).is_some_and(|parsed| parsed.to_string() == word)
}

fn is_count(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, number)| {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        is_plain && (1..=24).contains(&name.len()) && number.parse::<u32>().is_ok()
    })
}

fn expected(kind: Kind) -> String {
    match kind {
        Kind::Id | Kind::Link(_) => format!("a whole number from 1 to {HIGHEST}"),
        Kind::Number => format!("a whole number from 0 to {HIGHEST}"),
        Kind::Flag => "true or false".to_owned(),
        Kind::Time => "a time in milliseconds since 1970".to_owned(),
        Kind::Hash => "64 hexadecimal digits".to_owned(),
        Kind::Bytes => "hexadecimal digits".to_owned(),
        Kind::Name(names) => format!("one of: {}", names.join(", ")),
        Kind::AgentName => format!("one of: {}", agent_names().join(", ")),
        Kind::Text => "a string".to_owned(),
        Kind::Refs => "refs split by spaces".to_owned(),
        Kind::Counts => "name=number pairs split by spaces".to_owned(),
    }
}

fn agent_names() -> Vec<&'static str> {
    agents::ALL.iter().map(|agent| agent.name()).collect()
}
