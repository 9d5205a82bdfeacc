//! Private keys in PEM or PGP armour, whole or cut short.

use std::ops::Range;

use memchr::memmem;

use super::LONGEST;
use super::bytes::{contains, head, is_base64, line_end, longest_run, run, starts_with};

const DASHES: &[u8] = b"-----";
const HEADERS: [&str; 4] = ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"];

/// No word of prose is taken for a line of a key if it is shorter.
const SHORTEST_LINE: usize = 16;

pub fn private_key(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let start = keyword.start + armour(&text[keyword.start..])?;
    let rest = &text[start..];
    let len = terminated(rest).or_else(|| unterminated(rest))?;
    Some(keyword.start..start + len)
}

/// The length of a private key's BEGIN or END line.
fn armour(text: &[u8]) -> Option<usize> {
    let rest = text.strip_prefix(DASHES)?;
    let label = run(head(rest, 48), |b| b.is_ascii_alphanumeric() || b == b' ');
    (contains(&rest[..label], "PRIVATE KEY") && rest[label..].starts_with(DASHES))
        .then_some(label + 2 * DASHES.len())
}

/// Takes all up to the END line, since a pasted key often has line numbers or quotes in it.
fn terminated(text: &[u8]) -> Option<usize> {
    let body = head(text, memmem::find(head(text, LONGEST), DASHES)?);
    let rest = &text[body.len()..];
    if !starts_with(rest, "-----END") || contains(body, "\":") {
        return None;
    }
    // Code that names both lines has no key between them.
    let is_bare = body.iter().all(|&b| is_base64(b) || b.is_ascii_whitespace() || b == b'\\');
    let shortest = if is_bare { 8 } else { 40 };
    (longest_run(body, is_base64) >= shortest).then_some(body.len() + armour(rest)?)
}

/// Takes the lines that look like a key's, and leaves the prose behind them.
fn unterminated(text: &[u8]) -> Option<usize> {
    let mut end = None;
    let mut at = 0;
    loop {
        at += gap(&text[at..]);
        let rest = &text[at..];
        if end.is_none() && HEADERS.iter().any(|header| starts_with(rest, header)) {
            at += run(rest, |b| !matches!(b, b'\n' | b'\\' | b'"' | b'-'));
            // A cipher's name has single dashes, where five begin the next key.
            while text[at..].starts_with(b"-") && !text[at..].starts_with(DASHES) {
                at += 1 + run(&text[at + 1..], |b| !matches!(b, b'\n' | b'\\' | b'"' | b'-'));
            }
            continue;
        }
        let line = head(rest, run(rest, is_base64));
        if line.len() < SHORTEST_LINE {
            let is_word = line.iter().skip(1).all(u8::is_ascii_lowercase);
            return if is_word { end } else { end.map(|_| at + line.len()) };
        }
        at += line.len();
        end = Some(at);
    }
}

/// The length of the blanks, line ends and `>` quote marks at the start.
fn gap(text: &[u8]) -> usize {
    let mut at = 0;
    loop {
        at += run(&text[at..], |b| matches!(b, b' ' | b'\t' | b'>'));
        match line_end(&text[at..]) {
            Some(len) => at += len,
            None => return at,
        }
    }
}
