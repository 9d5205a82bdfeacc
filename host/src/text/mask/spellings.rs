//! The ways in which a known secret is commonly written.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use unicode_normalization::UnicodeNormalization;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// As it is, composed and decomposed, inside a JSON string, and inside a URL. Without repeats.
pub(super) fn spellings(secret: &str) -> Vec<String> {
    let json = serde_json::Value::from(secret).to_string();
    let mut all = vec![
        secret.to_owned(),
        secret.nfc().collect(),
        secret.nfd().collect(),
        json[1..json.len() - 1].to_owned(),
        utf8_percent_encode(secret, RESERVED).to_string(),
    ];
    all.sort();
    all.dedup();
    all
}
