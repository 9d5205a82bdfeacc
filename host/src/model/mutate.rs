//! Inputs for the `fuzz` modules: valid samples, damaged in ways that keep most of their structure.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

/// What some parser gives a meaning to, and characters whose width or case mapping surprises.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\"", "'", "\\", "\\\\", "\\u", "\\ud83e", "\\n", "%", "%2", "%25", "{", "}", "[", "]", ",", ":",
    "=", "-", "+", ".", "/", "@", "_", "*", "`", "```", "> ", "<", ">", " ", "    ", "\t", "\n",
    "\r\n", "\0", "\x1b[2J", "0", "9", "4294967296", "99999999999999999999", "é", "İ", "ß", "ﬁ", "K",
    "周", "ﾞ", "。", "—", "’", "🦀", "\u{301}", "\u{a0}", "\u{feff}", "\u{202e}", "\u{2028}",
    "<private>", "</private>", "[forgotten]", "[masked:", "mem:",
];

/// How, where and over how many bytes, with a piece and another sample to draw on.
type Edit = (u8, Index, usize, &'static str, String);

/// `PROPTEST_CASES` sets the number of cases, and `PROPTEST_RNG_SEED` picks other ones.
pub fn config() -> ProptestConfig {
    let mut config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    if matches!(config.rng_seed, RngSeed::Random) {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

/// A sample with a few stretches dropped, doubled, capitalised or taken from another sample.
pub fn text<S: ToString>(samples: &[S]) -> BoxedStrategy<String> {
    let sample = select(samples.iter().map(S::to_string).collect::<Vec<_>>());
    let edit = (0..8u8, any::<Index>(), 0..12usize, select(PIECES), sample.clone());
    let edited = |(mut text, edits): (String, Vec<Edit>)| {
        for (how, at, length, piece, other) in edits {
            let start = text.floor_char_boundary(at.index(text.len() + 1));
            let end = text.floor_char_boundary(start + length);
            match how {
                0 => text.replace_range(start..end, ""),
                1 => text.replace_range(start..end, piece),
                2 => text.replace_range(start..end, &text[start..end].repeat(3)),
                3 => text.replace_range(start..end, &text[start..end].to_uppercase()),
                4 => text.insert_str(start, &other),
                5 => text.truncate(end),
                _ => text.insert_str(start, piece),
            }
        }
        text
    };
    (sample, prop::collection::vec(edit, 0..5)).prop_map(edited).boxed()
}

/// A sample with a few of its values replaced, by one of another type or by a part of itself.
pub fn json(samples: Vec<Value>) -> BoxedStrategy<Value> {
    let odd = json!([null, true, 0, -1, 1.5, 1e300, u64::MAX, i64::MIN, "", [], {}, [[null]]]);
    let odd = select(odd.as_array().unwrap().clone());
    let new = prop_oneof![odd, text(PIECES).prop_map(Value::from)];
    let edit = (any::<Index>(), prop::option::of(new), any::<Index>());
    let edited = |(mut value, edits): (Value, Vec<(Index, Option<Value>, Index)>)| {
        for (at, new, from) in edits {
            let places = pointers(&value);
            let new =
                new.unwrap_or_else(|| value.pointer(from.get::<String>(&places)).unwrap().clone());
            *value.pointer_mut(at.get::<String>(&places)).unwrap() = new;
        }
        value
    };
    (select(samples), prop::collection::vec(edit, 0..3)).prop_map(edited).boxed()
}

fn pointers(value: &Value) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(name, value)| (name.clone(), value)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(n, v)| (n.to_string(), v)).collect(),
        _ => Vec::new(),
    };
    let below = children.into_iter().flat_map(|(name, child)| {
        pointers(child).into_iter().map(move |rest| format!("/{name}{rest}"))
    });
    below.chain([String::new()]).collect()
}
