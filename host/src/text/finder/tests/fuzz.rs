//! Words under layers of escapes, among damaged escapes.

use proptest::prelude::*;

use crate::model::mutate;
use crate::text::finder::{Finder, Matcher, Words};

const WORDS: &str = "plum\"Wal/rüs🦀7731";
const AROUND: &[&str] = &[
    r#"{"a":"plum\"Wal\/r\u00fcs\ud83e"}"#,
    "plum%22Wal%2Fr%C3",
    r"\\\\u0070lum%2522",
    "cGx1bSJX",
];

fn spelt(percent: bool, depth: usize) -> String {
    let encoded = || WORDS.bytes().map(|byte| format!("%{byte:02X}")).collect();
    (0..depth).fold(if percent { encoded() } else { WORDS.to_owned() }, |text: String, _| {
        let quoted = serde_json::to_string(&text).unwrap();
        quoted[1..quoted.len() - 1].to_owned()
    })
}

thread_local! {
    static FINDER: Finder = Finder::new(&[Words::new(WORDS.to_owned()).unwrap()]).unwrap();
}

proptest! {
    #![proptest_config(mutate::config())]

    #[test]
    fn no_surroundings_hide_the_words(
        before in mutate::text(AROUND),
        after in mutate::text(AROUND),
        percent: bool,
        depth in 0..3usize,
    ) {
        let words = spelt(percent, depth);
        let text = format!("{before} {words} {after}");
        let found = FINDER.with(|finder| finder.find(text.as_bytes()));
        let planted = before.len() + 1..before.len() + 1 + words.len();
        prop_assert!(found.iter().any(|found| found.range == planted));
        prop_assert!(found.is_sorted_by_key(|found| found.range.start));
        prop_assert!(found.iter().all(|found| found.range.end <= text.len()));
    }
}
