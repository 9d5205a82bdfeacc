//! Values that are any JSON, kept as text.

use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Deserializer, Value as Json, json};

use crate::text::mask;

/// Each string is masked before it is escaped, since an escape can hide a credential's shape.
pub fn encode(value: &Json) -> String {
    masked(value).to_string()
}

/// A cut can break the JSON. What is left is then a string.
pub fn decode(text: &str, is_json: bool) -> Json {
    is_json.then(|| serde_json::from_str(text).ok()).flatten().unwrap_or_else(|| text.into())
}

/// Whether both are JSON and say the same, whatever the order of an object's members.
pub fn is_equal(one: &str, other: &str) -> bool {
    let parse = |text| serde_json::from_str::<Json>(text).ok();
    parse(one).is_some_and(|one| Some(one) == parse(other))
}

/// The string values in a text that is a JSON object or array. It is not parsed into a tree, which
/// for a long list of numbers would take forty times its size.
pub fn strings_in(text: &str) -> Vec<String> {
    let is_nested = text.trim_start().starts_with(['{', '[']);
    let is_json = is_nested && serde_json::from_str::<IgnoredAny>(text).is_ok();
    let (mut strings, mut rest) = (Vec::new(), if is_json { text } else { "" });
    while let Some(start) = rest.find('"') {
        let mut reader = Deserializer::from_str(&rest[start..]).into_iter::<&RawValue>();
        let Some(Ok(literal)) = reader.next() else { break };
        rest = &rest[start + literal.get().len()..];
        let is_name = rest.trim_start().starts_with(':');
        strings.extend(serde_json::from_str::<String>(literal.get()).ok().filter(|_| !is_name));
    }
    strings
}

/// The parser rounds a whole number that 64 bits cannot hold, and leaves only its size to tell by.
pub fn may_be_rounded(value: &Json) -> bool {
    let mut floats =
        leaves(value).into_iter().filter(|leaf| leaf.is_f64()).filter_map(Json::as_f64);
    floats.any(|number| number.abs() >= i64::MAX as f64)
}

fn leaves(value: &Json) -> Vec<&Json> {
    match value {
        Json::Array(items) => items.iter().flat_map(leaves).collect(),
        Json::Object(members) => members.values().flat_map(leaves).collect(),
        leaf => vec![leaf],
    }
}

fn masked(value: &Json) -> Json {
    match value {
        Json::String(text) => mask::clean(text).text.into(),
        Json::Array(items) => items.iter().map(masked).collect(),
        Json::Object(members) => members
            .iter()
            .map(|(name, value)| (mask::clean(name).text.into_owned(), member(name, value)))
            .collect(),
        other => other.clone(),
    }
}

/// A name can give its value away. The mask for a number has to be a string.
fn member(name: &str, value: &Json) -> Json {
    let value = masked(value);
    if !(value.is_string() || value.is_number()) {
        return value;
    }
    let pair = json!({name: value}).to_string();
    let clean = mask::clean(&pair).text;
    match mask::markers(&clean).last() {
        Some(marker) if serde_json::from_str::<Json>(&clean).is_err() => clean[marker].into(),
        _ => value,
    }
}

#[test]
fn strings_are_values_at_any_depth_and_never_names() {
    let text = r#" {"name" : "a \" b", "more": [1, {"x": ["\u00e9:", ""]}]}"#;
    assert_eq!(strings_in(text), ["a \" b", "é:", ""]);
    assert!(strings_in(r#"["cut off", "#).is_empty() && strings_in(r#""bare""#).is_empty());
}
