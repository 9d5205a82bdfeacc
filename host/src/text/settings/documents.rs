//! The names and values of JSON, YAML and TOML.

use saphyr_parser::Event;
use serde_json::Value;
use toml_edit::visit::{self, Visit};

use crate::model::limit;
use crate::text::mask;

/// Names and values.
pub type Pairs = Vec<(String, String)>;

/// Deeper JSON could overflow the parser's stack.
const MOST_LEVELS: usize = 100;

pub fn json(text: &str) -> Option<Pairs> {
    fn walk(name: &str, value: &Value, found: &mut Found) {
        match value {
            Value::Object(members) => {
                members.iter().for_each(|(key, v)| walk(&member_of(name, key), v, found))
            }
            Value::Array(items) => items.iter().for_each(|item| walk(one_of(name), item, found)),
            Value::String(text) => found.push(name, text),
            _ => found.push(name, &value.to_string()),
        }
    }
    let parse = || jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).ok();
    let top = (limit::levels(text) <= MOST_LEVELS).then(parse)??.value;
    let mut found = Found::default();
    top.into_iter().for_each(|top| walk("", &top.into(), &mut found));
    Some(found.pairs)
}

pub fn yaml(text: &str) -> Option<Pairs> {
    enum Open {
        /// With its name, and the key whose value comes next.
        Mapping(String, Option<String>),
        List(String),
    }
    let (mut found, mut open) = (Found::default(), Vec::new());
    for event in saphyr_parser::Parser::new_from_str(text) {
        let (event, _) = event.ok()?;
        let name = match (&event, open.last_mut()) {
            (Event::MappingEnd | Event::SequenceEnd, _) => {
                open.pop();
                continue;
            }
            (Event::Scalar(key, ..), Some(Open::Mapping(_, next @ None))) => {
                *next = Some(key.to_string());
                continue;
            }
            (_, Some(Open::Mapping(name, key))) => member_of(name, &key.take().unwrap_or_default()),
            (_, Some(Open::List(name))) => one_of(name).to_owned(),
            (_, None) => String::new(),
        };
        match event {
            Event::Scalar(value, ..) => found.push(&name, &value),
            Event::MappingStart(..) => open.push(Open::Mapping(name, None)),
            Event::SequenceStart(..) => open.push(Open::List(name)),
            _ => {}
        }
    }
    Some(found.pairs)
}

pub fn toml(text: &str) -> Option<Pairs> {
    struct Walk(String, Found);
    impl Visit<'_> for Walk {
        fn visit_table_like_kv(&mut self, name: &str, item: &toml_edit::Item) {
            let own = member_of(&self.0, if item.is_array() { one_of(name) } else { name });
            let outer = std::mem::replace(&mut self.0, own);
            visit::visit_table_like_kv(self, name, item);
            self.0 = outer;
        }

        fn visit_string(&mut self, value: &toml_edit::Formatted<String>) {
            self.1.push(&self.0, value.value());
        }

        fn visit_integer(&mut self, value: &toml_edit::Formatted<i64>) {
            self.1.push(&self.0, &value.value().to_string());
        }
    }
    let mut walk = Walk(String::new(), Found::default());
    walk.visit_document(&text.parse().ok()?);
    Some(walk.1.pairs)
}

/// An item of `passwords` is a `password`. Compose's `secrets` lists only their names.
fn one_of(list: &str) -> &str {
    list.strip_suffix(['s', 'S']).filter(|_| list != "secrets").unwrap_or(list)
}

/// `db` in `passwords` is a `db password`, and the `value` of a `password` is that.
fn member_of(outer: &str, key: &str) -> String {
    let outer = outer.to_lowercase();
    let is_among = |names: &[&str]| names.iter().any(|name| outer.ends_with(name));
    match key {
        "value" if is_among(&["password", "secret", "token"]) => outer,
        _ if is_among(&["passwords", "secrets", "tokens"]) && !mask::is_public(key) => {
            format!("{key} {}", &outer[..outer.len() - 1])
        }
        _ => key.to_owned(),
    }
}

#[derive(Default)]
struct Found {
    pairs: Pairs,
}

impl Found {
    /// In `{"name": "DB_PASSWORD", "value": ...}` the name is the value before.
    fn push(&mut self, name: &str, value: &str) {
        let is_name =
            |(name, _): &&(String, String)| ["name", "key"].contains(&&*name.to_lowercase());
        let given =
            self.pairs.last().filter(is_name).filter(|_| name.eq_ignore_ascii_case("value"));
        self.pairs.push((given.map_or(name, |(_, given)| given).to_owned(), value.to_owned()));
    }
}
