//! Whether a setting of a watched file is a secret, by its name and its value.

use super::bytes::{contains, has_digit, is_among};
use super::looks::{is_generated, is_ordinary, is_scrambled};
use super::names::{self, Name, Sign};
use super::value::is_placeholder;
use super::{escaped, keywords};
use crate::model::is_uuid;

/// A shorter value would be found in much that is innocent.
const FEWEST_BYTES: usize = 6;
/// So would a shorter word or number.
const FEWEST_IN_PLAIN: usize = 12;

/// Of a key that is a part of a URL's path.
const FEWEST_IN_URL: usize = 24;

/// Last words of names that mean a secret in settings, though not in any text.
const OTHER_SECRETS: &[&str] = &["mnemonic", "seed", "pin", "auth"];

/// The words of a name whose value may look random and still be no secret.
#[rustfmt::skip]
const PUBLIC: &[&str] = &[
    "host", "hostname", "server", "user", "username", "login", "email", "region", "bucket", "image",
    "tag", "commit", "revision", "integrity", "project", "cert", "certificate", "publishable",
    "pattern", "regex", "format", "tenant", "price", "plan",
];

#[derive(Debug, PartialEq, Eq)]
pub enum Setting {
    Ordinary,
    /// A password like `postgres`, which cannot be told from the word, or one that reads as a stand-in.
    TooCommon,
    /// The value, or the credentials in it, as with a URL.
    Secret(Vec<String>),
}

pub fn judge_setting(name: &str, value: &str) -> Setting {
    // `${NAME:-default}`
    let default =
        value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')?.split_once(":-"));
    let value = default.map_or(value, |(_, default)| default);
    let (bytes, sign, is_url) = (value.as_bytes(), sign_of(name), value.contains("://"));
    let is_named = sign.is_some() && !is_url && !is_reference(value) && bytes.len() > 3;
    let is_password = sign == Some(Sign::Password) && has_digit(bytes) && !contains(bytes, "your");
    let is_stand_in = is_placeholder(bytes) && !is_password && !value.starts_with('$');
    if is_named && (is_too_common(value) || is_stand_in) {
        return Setting::TooCommon;
    }
    let is_public = is_public(name);
    let looks_random = |part: &str| {
        let bytes = part.as_bytes();
        (is_generated(bytes) || is_scrambled(bytes)) && !is_placeholder(bytes) && !is_uuid(part)
    };
    let mut secrets = passwords_in(value);
    secrets.retain(|password| !is_too_common(password) && !is_reference(password));
    if is_url {
        let parts = value.split(['/', '?', '&', '=']).skip(3);
        secrets.extend(
            parts
                .filter(|part| part.len() >= FEWEST_IN_URL && looks_random(part))
                .map(String::from),
        );
    } else if is_named || (looks_random(value) && !is_public) {
        secrets.push(value.to_owned());
        // `user/password` or `user:password`, and a `$` as Compose writes it.
        let pair =
            value.split_once(['/', ':']).filter(|(user, _)| is_ordinary(user) && user.len() > 2);
        secrets.extend(pair.map(|(_, rest)| rest.to_owned()).filter(|rest| !is_ordinary(rest)));
        secrets.extend(value.contains("$$").then(|| value.replace("$$", "$")));
    }
    if secrets.is_empty() { Setting::Ordinary } else { Setting::Secret(secrets) }
}

/// Whether a value under this name may look random and still be no secret.
pub fn is_public(name: &str) -> bool {
    names::words(name.as_bytes()).any(|word| is_among(word, PUBLIC) || is_among(word, names::FACTS))
}

/// The credentials in a URL, a command or a `user:password@tcp(host)`.
fn passwords_in(value: &str) -> Vec<String> {
    let inside = escaped::values(value.as_bytes()).into_iter().map(|(_, value)| value);
    let login = value.rsplit_once("@tcp(").and_then(|(login, _)| login.split_once(':'));
    inside.chain(login.map(|(_, password)| password.to_owned())).collect()
}

/// It names a value that is kept elsewhere.
fn is_reference(value: &str) -> bool {
    let is_variable =
        value.strip_prefix('$').is_some_and(|name| !name.contains(char::is_lowercase));
    let is_template = [("${", "}"), ("$(", ")"), ("{{", "}}"), ("<", ">")]
        .iter()
        .any(|(start, end)| value.starts_with(start) && value.ends_with(end));
    is_variable || is_template || ["true", "false", "null"].contains(&&*value.to_lowercase())
}

fn is_too_common(value: &str) -> bool {
    let is_plain =
        value.bytes().all(|b| b.is_ascii_digit()) || value.chars().all(char::is_alphabetic);
    value.len() < FEWEST_BYTES || (is_plain && value.len() < FEWEST_IN_PLAIN && is_ordinary(value))
}

fn sign_of(name: &str) -> Option<Sign> {
    let name = name.as_bytes();
    let hits = keywords::find(name).filter(|(shape, ..)| shape.goes_by_name());
    let mut signs = hits.filter_map(|(_, _, at)| Name::around(name, at)).map(|name| name.sign);
    let is_other = names::words(name).last().is_some_and(|word| is_among(word, OTHER_SECRETS));
    signs.find(|sign| *sign != Sign::Hint).or(is_other.then_some(Sign::Password))
}

#[test]
fn a_setting_is_secret_by_its_name_or_its_looks() {
    for (name, value) in [
        ("DB_PASSWORD", "hunter22"),
        ("passphrase", "correct horse battery staple"),
        ("apiKey", "blue-otter-marmalade"),
        ("SIGNER", "q8Zt4LmW0xVb7RkP2nYc"),
        ("PASSWORD", "$uper5ecretx"),
        ("password", "/otter/blue20"),
        ("MNEMONIC", "lake otter blue heron walks home"),
        ("VAULT", "w8K#q2z!Lp4"),
    ] {
        assert_eq!(judge_setting(name, value), Setting::Secret(vec![value.into()]), "{name}");
    }
    let url = judge_setting("DATABASE_URL", "postgres://shop:w8Kq2zLp@db.example.com:5432/shop");
    assert_eq!(url, Setting::Secret(vec!["w8Kq2zLp".into()]));
    for (name, value, secret) in [
        ("DSN", "root:w8Kq2zLp@tcp(db:3306)/app", "w8Kq2zLp"),
        ("NEO4J_AUTH", "neo4j/w8Kq2zLp", "w8Kq2zLp"),
        ("PASSWORD", "${OTHER:-w8Kq2zLp}", "w8Kq2zLp"),
        ("PASSWORD", "w8Kq$$2zLp", "w8Kq$2zLp"),
        (
            "RPC_URL",
            "https://rpc.example.com/v3/7f3a9c2e41b0d5a87f3a9c2e",
            "7f3a9c2e41b0d5a87f3a9c2e",
        ),
    ] {
        let judged = judge_setting(name, value);
        assert!(
            matches!(&judged, Setting::Secret(all) if all.contains(&secret.into())),
            "{judged:?}"
        );
    }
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
        ("OWNER", "7f3a9c2e-41b0-d5a8-9c2e-7f3a9c2e41b0"),
        ("TZ", "America/New_York"),
        ("GREETING", "Hello, World 2"),
    ] {
        assert_eq!(judge_setting(name, value), Setting::Ordinary, "{name}");
    }
}
