//! Whether a setting of a watched file is a secret, by its name and its value.

use super::bytes::is_among;
use super::looks::{is_generated, is_ordinary, is_scrambled};
use super::names::{self, Name, Sign};
use super::value::is_placeholder;
use super::{escaped, keywords};

/// A shorter value would be found in much that is innocent.
const FEWEST_BYTES: usize = 6;
/// So would a shorter word or number.
const FEWEST_IN_PLAIN: usize = 12;

/// The words of a name whose value may look random and still be no secret.
#[rustfmt::skip]
const PUBLIC: &[&str] = &[
    "host", "hostname", "server", "user", "username", "login", "email", "region", "bucket", "image",
    "tag", "commit", "revision", "integrity", "project", "cert", "certificate", "publishable",
    "pattern", "regex", "format",
];

#[derive(Debug, PartialEq, Eq)]
pub enum Setting {
    Ordinary,
    /// A password like `postgres`, which cannot be told from the word.
    TooCommon,
    /// The value, or the credentials in it, as with a URL.
    Secret(Vec<String>),
}

pub fn judge_setting(name: &str, value: &str) -> Setting {
    let bytes = value.as_bytes();
    let inside = escaped::values(bytes).into_iter().map(|(_, value)| value);
    let mut secrets: Vec<String> = inside.filter(|value| !is_too_common(value)).collect();
    let is_url = value.contains("://");
    let is_named = names_credential(name.as_bytes()) && !is_url && !is_placeholder(bytes);
    let is_public = names::words(name.as_bytes())
        .any(|word| is_among(word, PUBLIC) || is_among(word, names::FACTS));
    let is_random =
        (is_generated(bytes) || is_scrambled(bytes)) && !is_url && !is_placeholder(bytes);
    if is_named && is_too_common(value) {
        return if bytes.len() < 4 { Setting::Ordinary } else { Setting::TooCommon };
    }
    secrets.extend((is_named || is_random && !is_public).then(|| value.to_owned()));
    if secrets.is_empty() { Setting::Ordinary } else { Setting::Secret(secrets) }
}

fn is_too_common(value: &str) -> bool {
    let is_plain =
        value.bytes().all(|b| b.is_ascii_digit()) || value.chars().all(char::is_alphabetic);
    value.len() < FEWEST_BYTES || (is_plain && value.len() < FEWEST_IN_PLAIN && is_ordinary(value))
}

fn names_credential(name: &[u8]) -> bool {
    let hits = keywords::find(name).filter(|(shape, ..)| shape.goes_by_name());
    hits.filter_map(|(_, _, at)| Name::around(name, at)).any(|name| name.sign != Sign::Hint)
}

#[test]
fn a_setting_is_secret_by_its_name_or_its_looks() {
    for (name, value) in [
        ("DB_PASSWORD", "hunter22"),
        ("passphrase", "correct horse battery staple"),
        ("apiKey", "blue-otter-marmalade"),
        ("SIGNER", "q8Zt4LmW0xVb7RkP2nYc"),
        ("VAULT", "w8K#q2z!Lp4"),
    ] {
        assert_eq!(judge_setting(name, value), Setting::Secret(vec![value.into()]), "{name}");
    }
    let url = judge_setting("DATABASE_URL", "postgres://shop:w8Kq2zLp@db.example.com:5432/shop");
    assert_eq!(url, Setting::Secret(vec!["w8Kq2zLp".into()]));
    assert_eq!(judge_setting("POSTGRES_PASSWORD", "postgres"), Setting::TooCommon);
    for (name, value) in [
        ("PORT", "5432"),
        ("DEBUG", "true"),
        ("NODE_ENV", "production"),
        ("DB_HOST", "db-7f3a9c2e41b0d5a8.internal"),
        ("TOKEN_TTL", "86400000"),
        ("TOKEN_URL", "https://auth.example.com/oauth2/v2/Token"),
        ("PASSWORD_FILE", "/run/secrets/db"),
        ("PASSWORD", "${DB_PASSWORD}"),
        ("CLIENT_ID", "7f3a9c2e-41b0-d5a8-9c2e-7f3a9c2e41b0"),
        ("TZ", "America/New_York"),
        ("GREETING", "Hello, World 2"),
    ] {
        assert_eq!(judge_setting(name, value), Setting::Ordinary, "{name}");
    }
}
