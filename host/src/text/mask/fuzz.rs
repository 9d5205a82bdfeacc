//! Damaged credentials of each family.

use proptest::prelude::*;

use super::{clean, markers, secrets};
use crate::model::mutate;

const VALUE: &str = "Zq7vkx4mwp9trhjd";

fn text() -> impl Strategy<Value = String> {
    let samples = [
        "export DB_PASSWORD='@V'",
        r#"{"api_key": "@V", "body": "{\"token\":\"@V\"}"}"#,
        "postgres://gardener:@V@db.example/beds?password=@V",
        "curl -u gardener:@V -H 'Authorization: Bearer @V@V'",
        "Server=db;User Id=gardener;Pwd=@V;",
        "<password>@V</password> <private>figs</private>",
        "-----BEGIN @K-----\n@V@V@V@V\n-----END @K-----",
    ];
    let key = ["PRIVATE", "KEY"].join(" ");
    mutate::text(&samples.map(|sample| sample.replace("@V", VALUE).replace("@K", &key)))
}

proptest! {
    #![proptest_config(mutate::config())]

    #[test]
    fn a_second_cleaning_changes_nothing(text in text()) {
        let once = clean(&text).text;
        prop_assert_eq!(&clean(&once).text, &once);
        prop_assert!(markers(&once).all(|marker| once.get(marker).is_some()));
    }

    #[test]
    fn secrets_are_whole_characters_in_order(text in text()) {
        let mut end = 0;
        for secret in secrets(text.as_bytes()) {
            prop_assert!(end <= secret.range.start);
            end = secret.range.end;
            prop_assert!(text.get(secret.range).is_some_and(|value| !value.is_empty()));
        }
    }
}
