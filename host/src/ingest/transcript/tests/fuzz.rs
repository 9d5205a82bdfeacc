//! Damaged lines of each format.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::value::RawValue;

use super::*;
use crate::model::mutate;
use crate::text::decode;
use crate::text::json::{Object, Value as Lazy};

fn samples() -> Vec<Value> {
    let blocks = json!([{"type": "text", "text": "mem: Prune."}, {"type": "image", "source": {}}]);
    vec![
        with(turn("user", "Off the record. <private>Figs.</private>"), "cwd", "/garden"),
        turn("user", "<command-name>/plan</command-name><command-args>beds</command-args>"),
        with(turn("assistant", blocks), "timestamp", "2026-03-01T10:00:00Z"),
        header(THREAD),
        item("user", "Water the ferns."),
        event("user", "Water the ferns."),
        completed("assistant", "Done."),
        json!({"id": 7, "text": "Figs.", "kind": "note", "session": "s", "at": "1 March 2026"}),
    ]
}

fn line() -> impl Strategy<Value = String> {
    prop_oneof![mutate::text(&samples()), mutate::json(samples()).prop_map(|line| line.to_string())]
}

/// Strings that put escapes, whole and broken, at every place in the scanner's blocks.
fn escaped() -> impl Strategy<Value = String> {
    let common = select(&["x", "xxxxxxxxxxxxxxx", "é", r"\n", r#"\""#, r"\\"][..]);
    let rare = select(&["\\", "\"", "\t", r"\/", r"\u00e9", r"\ud83e", r"\u0g", r#"", ""#][..]);
    let pieces = prop::collection::vec(prop_oneof![30 => common, 1 => rare], 0..60);
    pieces.prop_map(|pieces| format!(r#"{{"a": ["{0}", "{0}"]}}"#, pieces.concat()))
}

fn any_json() -> impl Strategy<Value = String> {
    let plain = r#"{"a": [0, -1.5e+3, 20E1, true, false, null, {}, [[]]], "b" : {"c":1,"":-0}}"#;
    prop_oneof![line(), escaped(), mutate::text(&[plain, "[1, 2]", "-0.1", " null "])]
}

proptest! {
    #![proptest_config(mutate::config())]

    #[test]
    fn the_scanner_agrees_with_serde_json(text in any_json()) {
        let theirs = serde_json::from_str::<&RawValue>(&text).ok().map(RawValue::get);
        prop_assert_eq!(Lazy::parse(&text).map(Lazy::raw), theirs);
        let is_object = theirs.is_some_and(|raw| raw.starts_with('{'));
        prop_assert_eq!(Object::parse(&text).is_some(), is_object);
        if let (Some(ours), Ok(Value::Object(theirs))) =
            (Object::parse(&text), serde_json::from_str(&text))
        {
            for (name, value) in theirs {
                let found = ours.get(&name).map_or("null", Lazy::raw);
                prop_assert_eq!(serde_json::from_str::<Value>(found).unwrap(), value);
            }
        }
    }

    #[test]
    fn a_message_names_its_own_line(lines in prop::collection::vec(line(), 1..6)) {
        let file = lines.join("\n") + "\n";
        if decode::utf16(file.as_bytes()).is_some() || decode::is_utf32(file.as_bytes()) {
            return Ok(());
        }
        let found = messages(&mut reader(file.as_bytes()));
        prop_assert!(found.is_sorted_by_key(|message| message.line));
        for Message { line, bytes, .. } in &found {
            let own = file.split('\n').nth(*line as usize - 1);
            prop_assert_eq!(file.get(bytes.start as usize..bytes.end as usize), own);
        }
    }

    #[test]
    fn a_damaged_line_does_not_cost_the_next(line in line()) {
        let said = |id, text| json!({"id": id, "text": text, "session": id});
        let file = format!("{}\n{line}\n{}\n", said("first", "Figs."), said("last", "Plums."));
        prop_assert_eq!(told(file).pop(), Some("owner: Plums.".to_owned()));
    }
}
