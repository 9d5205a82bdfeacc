//! The members of a JSON object or list of any width, in order, as slices of its text.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// A value with its key, in quotes. A list's have none.
pub type Member<'a, V> = (Option<&'a RawValue>, V);

/// Empty for any other text. [`crate::limit::check_json`] bounds the memory that this takes.
pub fn of<'a, V: Deserialize<'a>>(json: &'a str) -> Vec<Member<'a, V>> {
    if !json.trim_start().starts_with(['{', '[']) {
        return Vec::new();
    }
    let mut input = serde_json::Deserializer::from_str(json);
    input.deserialize_any(Collector(PhantomData)).unwrap_or_default()
}

struct Collector<V>(PhantomData<V>);

impl<'a, V: Deserialize<'a>> Visitor<'a> for Collector<V> {
    type Value = Vec<Member<'a, V>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or a list")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = object.next_entry()? {
            members.push((Some(key), value));
        }
        Ok(members)
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some(value) = list.next_element()? {
            members.push((None, value));
        }
        Ok(members)
    }
}
