//! How surely a name says that its value is a credential.

use std::ops::Range;

use super::bytes::{ends_at_boundary, ends_with, head, is_among, is_url_safe, run, run_back, tail};

const LONGEST_NAME: usize = 64;

/// The words before "key" or "token" that make it a credential.
#[rustfmt::skip]
const KINDS: &[&str] = &[
    "api", "secret", "access", "private", "account", "signing", "encryption", "master", "auth",
    "app", "license", "subscription", "role", "refresh", "bot", "bearer", "deploy",
];

/// The words before "pass" that make it a password, and not a stage of some work.
#[rustfmt::skip]
const ACCOUNTS: &[&str] = &[
    "db", "database", "sql", "pg", "postgres", "redis", "mongo", "smtp", "mail", "imap", "ftp",
    "ssh", "user", "admin", "root", "login", "auth", "proxy", "ldap", "wifi", "key", "store",
    "require", "sudo", "become", "vpn", "mq", "app",
];

/// The words before "token", "key" or "pass" that make it a cursor, an index, a stage or public.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "page", "next", "continuation", "cancellation", "progress", "eos", "bos", "pad", "unk", "stop",
    "start", "end", "max", "per", "design", "color", "theme", "cache", "public", "pub",
    "publishable", "primary", "foreign", "sort", "partition", "idempotency", "object", "row",
    "routing", "host", "gpg", "site", "websocket", "first", "second", "last", "render", "shadow",
];

/// The words behind a credential's name that only say which one it is.
#[rustfmt::skip]
const VARIANTS: &[&str] = &[
    "prod", "production", "live", "dev", "development", "staging", "stage", "test", "qa", "local",
    "old", "new", "backup", "primary", "secondary", "admin", "ro", "rw", "value", "plain", "base",
    "b", "v", "data", "confirmation",
];

/// The words behind it that make the value a fact about the credential.
#[rustfmt::skip]
pub const FACTS: &[&str] = &[
    "id", "ids", "uuid", "name", "file", "path", "dir", "url", "uri", "endpoint", "arn", "ref",
    "hash", "sha", "digest", "checksum", "fingerprint", "thumbprint", "version", "type", "prefix",
    "address", "oid", "guid", "identifier", "domain", "public",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    Password,
    Key,
    /// The name has an everyday meaning too, so a value that reads as a label is none.
    AmbiguousPassword,
    AmbiguousKey,
    /// Only a value that looks generated is one.
    Hint,
}

pub struct Name {
    pub range: Range<usize>,
    pub sign: Sign,
    /// It is spelt like an environment variable.
    pub is_variable: bool,
}

impl Name {
    /// The name that the keyword is a word of, unless that says it is no credential.
    pub fn around(text: &[u8], keyword: Range<usize>) -> Option<Self> {
        let (word, rest) = (&text[keyword.clone()], &text[keyword.end..]);
        let plural =
            usize::from(is_among(word, &["credential"]) && is_among(head(rest, 1), &["s"]));
        let rest = &rest[plural..];
        let suffix = head(rest, run(head(rest, LONGEST_NAME), is_url_safe));
        let is_lower = word[word.len() - 1].is_ascii_lowercase();
        if suffix
            .first()
            .is_some_and(|b| b.is_ascii_lowercase() || (b.is_ascii_uppercase() && !is_lower))
        {
            return None;
        }
        let mut start =
            keyword.start - run_back(tail(&text[..keyword.start], LONGEST_NAME), is_url_safe);
        if start < keyword.start && text[..start].ends_with(b"\\") {
            start += 1;
        }
        let range = start..keyword.end + plural + suffix.len();
        let is_variable = !text[range.clone()].iter().any(u8::is_ascii_lowercase);
        let mut sign = sign(text, keyword, start, is_variable)?;
        for word in words(suffix) {
            if is_among(word, FACTS) {
                return None;
            }
            if !is_among(word, VARIANTS) {
                sign = Sign::Hint;
            }
        }
        Some(Self { range, sign, is_variable })
    }
}

pub fn words(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    let parts = name.split(|b| !b.is_ascii_alphabetic());
    parts.flat_map(|part| part.chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase())))
}

fn sign(text: &[u8], keyword: Range<usize>, start: usize, is_variable: bool) -> Option<Sign> {
    let (before, word) = (&text[..keyword.start], &text[keyword.clone()]);
    let stem = match before {
        [stem @ .., b'_' | b'-' | b'.' | b' '] => stem,
        _ => before,
    };
    let is = |words: &[&str]| is_among(word, words);
    let follows = |words: &[&str]| words.iter().any(|word| ends_with(stem, word));
    let is_harmless = || HARMLESS.iter().any(|word| ends_with_word(stem, word));
    let is_word = || word[0] == b'_' || is_word_start(before, word);
    let is_alone = start == keyword.start;
    let is_setting = !is(&["pwd"]) && text.get(keyword.end) == Some(&b'=');
    Some(match () {
        () if is(&["password", "passwd", "passphrase", "passcode"]) => Sign::Password,
        () if is(&["secret"]) => Sign::Key,
        () if is(&["token", "key"]) && follows(KINDS) => Sign::Key,
        () if is(&["pass", "pwd", "pw"]) && !is_alone && follows(ACCOUNTS) => Sign::Password,
        () if is(&["token", "key", "pass"]) && is_harmless() => return None,
        () if is(&["token"]) && is_variable => Sign::Key,
        () if is(&["token"]) => Sign::AmbiguousKey,
        () if !is_word() || before.ends_with(b"@") => return None,
        () if is(&["pass", "pwd", "pw", "psk"]) => match () {
            // The working folder, and a test's result.
            () if is_alone && is_variable && !is_setting => Sign::Hint,
            () if is_variable || (!is_alone && !is(&["pass"])) => Sign::Password,
            () => Sign::AmbiguousPassword,
        },
        // Alone it is the key of a map, unless a URL or a declaration has it.
        () if is(&["key"]) && is_alone && !is_variable => {
            let is_declared = text[keyword.end..].starts_with(b" = ");
            return (is_declared || matches!(before.last(), Some(b'?' | b'&')))
                .then_some(Sign::Hint);
        }
        () => Sign::Hint,
    })
}

fn is_word_start(before: &[u8], word: &[u8]) -> bool {
    ends_at_boundary(before) || matches!(word, [b'A'..=b'Z', b'a'..=b'z', ..])
}

/// `page` ends `next_page` and `nextPage`, but `end` does not end `backend`.
fn ends_with_word(name: &[u8], word: &str) -> bool {
    ends_with(name, word) && {
        let (before, last) = name.split_at(name.len() - word.len());
        is_word_start(before, last)
    }
}
