//! Credentials with their values, for text in which a name or a value may be escaped.

use std::ops::Range;

use super::bytes::{head, run, run_back, unescaped};
use super::{Secret, secrets};

/// Each credential and its value without escapes. Sorted and not overlapping.
pub fn values(bytes: &[u8]) -> Vec<(Secret, String)> {
    let plain: Vec<_> = with_values(bytes).collect();
    let mut hidden = Vec::new();
    for word in escaped_words(bytes) {
        let (decoded, starts) = decode(bytes, word);
        hidden.extend(with_values(&decoded).map(|(Secret { shape, range }, value)| {
            (Secret { shape, range: starts[range.start]..starts[range.end] }, value)
        }));
    }
    hidden.retain(|(Secret { range, .. }, _)| {
        let next = plain.partition_point(|(secret, _)| secret.range.end <= range.start);
        plain.get(next).is_none_or(|(secret, _)| secret.range.start >= range.end)
    });
    hidden.extend(plain);
    hidden.sort_by_key(|(secret, _)| secret.range.start);
    hidden
}

fn with_values(bytes: &[u8]) -> impl Iterator<Item = (Secret, String)> {
    secrets(bytes).into_iter().filter_map(|secret| {
        let value = without_json_escapes(str::from_utf8(&bytes[secret.range.clone()]).ok()?);
        Some((secret, value))
    })
}

/// The same key stands raw in one file and JSON-escaped in another, and is one secret.
fn without_json_escapes(value: &str) -> String {
    let mut value = value.to_owned();
    while value.contains('\\')
        && let Ok(inner) = serde_json::from_str(&format!("\"{value}\""))
    {
        value = inner;
    }
    value
}

/// The runs without white space that have an escaped sign in them.
fn escaped_words(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    memchr::memchr2_iter(b'%', b'\\', bytes).filter_map(move |at| {
        if at < end || escape(&bytes[at..]).is_none() {
            return None;
        }
        let start = at - run_back(&bytes[end..at], |b| b > b' ');
        end = at + run(&bytes[at..], |b| b > b' ');
        Some(start..end)
    })
}

/// The bytes of a word, and where each begins in `bytes`, followed by the word's end.
fn decode(bytes: &[u8], word: Range<usize>) -> (Vec<u8>, Vec<usize>) {
    let (mut decoded, mut starts, mut at) = (Vec::new(), Vec::new(), word.start);
    while at < word.end {
        let (byte, len) = escape(&bytes[at..word.end]).unwrap_or((bytes[at], 1));
        decoded.push(byte);
        starts.push(at);
        at += len;
    }
    starts.push(word.end);
    (decoded, starts)
}

/// The byte and the length of `%3D`, of `%253D`, or of the `\u003d` that some JSON encoders write.
fn escape(text: &[u8]) -> Option<(u8, usize)> {
    let (lead, highest) = match unescaped(text)? {
        (b'%', 1) => {
            (1 + 2 * head(&text[1..], 4).chunks(2).take_while(|pair| pair == b"25").count(), 0xFF)
        }
        (b'u', len @ 2..) if text[len..].starts_with(b"00") => (len + 2, 0x7F),
        _ => return None,
    };
    let digit = |at: usize| char::from(*text.get(at)?).to_digit(16);
    match digit(lead).zip(digit(lead + 1)) {
        Some((high, low)) => {
            u8::try_from(high << 4 | low).ok().filter(|b| *b <= highest).map(|b| (b, lead + 2))
        }
        None => (text[0] == b'%' && lead > 1).then_some((b'%', lead)),
    }
}

#[test]
fn an_escaped_name_still_gives_its_value_away() {
    for (text, source) in [
        ("?next=%2Fin%3Fpassword%3DTulip%232291%26a%3D1 ok", "Tulip%232291"),
        ("DB_PASSWORD%253DTulip%25232291", "Tulip%25232291"),
        (r#"{"a":"DB_PASSWORD\u003dTulip#2291\n"}"#, "Tulip#2291"),
        ("DB_PASSWORD=Tulip#2291\n100%25", "Tulip#2291"),
    ] {
        let found: Vec<_> =
            values(text.as_bytes()).into_iter().map(|(s, value)| (&text[s.range], value)).collect();
        assert_eq!(found, [(source, "Tulip#2291".to_owned())]);
    }
}
