//! Random passwords over all the printable ASCII characters.

use super::*;

/// 1,000 of 12 to 32 characters, the same on each run.
fn passwords() -> Vec<String> {
    let mut state = 0x5EED_u64;
    let mut below = move |bound: u64| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) % bound
    };
    (0..1000)
        .map(|_| (0..12 + below(21)).map(|_| char::from(b'!' + below(94) as u8)).collect())
        .collect()
}

fn escaped(text: &str) -> String {
    let json = serde_json::to_string(text).unwrap();
    json[1..json.len() - 1].to_owned()
}

/// How many leave fewer than 4 of their characters, and take none of the next line.
fn whole(before: &str, spell: fn(&str) -> String, after: &str, in_json: bool) -> usize {
    let is_whole = |password: &&String| {
        let mut parts =
            [format!("Use this:\n{before}"), spell(password), format!("{after}\nThanks")];
        if in_json {
            parts = parts.map(|part| escaped(&part));
            parts[0].insert_str(0, "{\"text\":\"");
            parts[2].push_str("\",\"n\":1}");
        }
        let (text, start) = (parts.concat(), parts[0].len());
        let (found, end) = (secrets(text.as_bytes()), start + parts[1].len());
        let is_left = |at: &usize| !found.iter().any(|secret| secret.range.contains(at));
        let left =
            (start..end).filter(is_left).filter(|&at| !in_json || text.as_bytes()[at] != b'\\');
        left.count() < 4 && found.iter().all(|secret| secret.range.end <= end + after.len())
    };
    passwords().iter().filter(is_whole).count()
}

#[test]
fn a_password_is_masked_whole_whatever_its_punctuation() {
    type Spell = fn(&str) -> String;
    let forms: [(&str, Spell, &str, usize); 7] = [
        ("DB_PASSWORD=", str::to_owned, "", 990),
        ("password: ", str::to_owned, "", 980),
        ("DB_PASSWORD=\"", escaped, "\"", 990),
        ("{\"password\": \"", escaped, "\"}", 990),
        ("DB_PASSWORD='", |password| password.replace('\'', r"'\''"), "'", 980),
        ("DB_PASSWORD=\"", str::to_owned, "\"", 970),
        ("mysql -p", str::to_owned, " shop", 970),
    ];
    let mut short = Vec::new();
    for (before, spell, after, least) in forms {
        for in_json in [false, true] {
            let count = whole(before, spell, after, in_json);
            println!("{before} in JSON: {in_json}: {count}");
            short.extend((count < least).then_some((before, in_json, count)));
        }
    }
    assert!(short.is_empty(), "{short:?}");
}
