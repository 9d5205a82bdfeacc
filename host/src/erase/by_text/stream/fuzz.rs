//! Damaged JSON that holds the words.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{count, in_place};
use crate::erase::findings::Options;
use crate::model::mutate;
use crate::text::finder::{Finder, Words};

const KEY: &str = "plum-Walrus-7731";

fn samples() -> Vec<Value> {
    let thought =
        json!({"type": "thinking", "thinking": format!("So {KEY}."), "signature": "c2ln"});
    vec![
        json!({"message": {"content": [{"type": "text", "text": format!("é\n{KEY}\"")}, thought]}}),
        json!({"arguments": json!({"command": ["echo", KEY], "n": 1.5}).to_string()}),
        json!([KEY, {KEY: null}, [[true, KEY]]]),
    ]
}

thread_local! {
    static FINDER: Finder = Finder::new(&[Words::new(KEY.to_owned()).unwrap()]).unwrap();
}

proptest! {
    #![proptest_config(mutate::config())]

    #[test]
    fn json_stays_json_and_counted_words_go(
        text in prop_oneof![
            mutate::text(&samples()),
            mutate::json(samples()).prop_map(|value| format!("{value:#}")),
        ],
        drop_reasoning: bool,
    ) {
        let hits = |bytes: &[u8]| FINDER.with(|finder| count(bytes, finder).unwrap().matches);
        let is_json = |bytes: &[u8]| serde_json::from_slice::<Value>(bytes).is_ok();
        let mut bytes = text.clone().into_bytes();
        let survey = FINDER.with(|finder| in_place(&mut bytes, finder, Options::new(drop_reasoning)));
        prop_assert!(str::from_utf8(&bytes).is_ok());
        prop_assert!(is_json(&bytes) || !is_json(text.as_bytes()));
        if survey.obstacles.is_empty() {
            prop_assert!(hits(&bytes) + survey.matches <= hits(text.as_bytes()));
        }
    }
}
