//! Damaged text, as a query and in the index.

use proptest::prelude::*;

use super::{Query, index_terms, phrase};
use crate::model::mutate;

const TEXTS: &[&str] = &[
    "When does get_userName call HTTPServer2?",
    "\"figs\" NEAR(plums*) col:^pears -x OR y",
    "备份盘 nas ｶﾞｲﾄﾞ Ünïcödé ½ ㎒ ⑴ ŉ",
    "key [masked:password] and [forgotten] here",
];

proptest! {
    #![proptest_config(mutate::config())]

    #[test]
    fn a_query_holds_no_syntax(text in mutate::text(TEXTS)) {
        let query = Query::parse(&text);
        for phrase in query.phrases() {
            let is_plain = |c: char| !c.is_ascii() || c.is_ascii_alphanumeric() || c == ' ';
            prop_assert!(!phrase.trim().is_empty() && phrase.chars().all(is_plain), "{phrase:?}");
        }
        prop_assert!(query.matches_in(&text).into_iter().all(|word| text.get(word).is_some()));
    }

    #[test]
    fn a_text_is_found_by_its_own_words(text in mutate::text(TEXTS)) {
        let terms = format!(" {} ", index_terms(&text));
        prop_assert!(terms[1..].starts_with(&phrase(&text)));
        for phrase in Query::parse(&text).phrases() {
            prop_assert!(terms.contains(&format!(" {phrase} ")), "{phrase:?} in {terms:?}");
        }
    }
}
