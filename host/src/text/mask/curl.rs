//! The password in `curl -u user:password`.

use std::ops::Range;

use super::bytes::{ends_at_boundary, head, is_quote, line_end, run, starts_with, unescaped};
use super::value::{self, is_placeholder};

/// How much of a command is read. Other programs take `-u user:group`, so the flag alone is no sign.
const LONGEST_COMMAND: usize = 1000;

/// Flags without a value that people join to `-u`.
const SWITCHES: &[u8] = b"fiIkLsSv";

const STAND_INS: &[&str] = &["pass", "passwd", "password", "pwd", "secret", "token"];

pub fn password(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    if !ends_at_boundary(&text[..keyword.start]) {
        return None;
    }
    let command = head(text, keyword.end + LONGEST_COMMAND);
    let mut at = keyword.end - 1;
    while at < command.len() {
        let rest = &command[at..];
        if let Some(found) = user_flag(rest).and_then(|len| after_user(command, at + len)) {
            return Some(found);
        }
        at += match value::quoted(command, at) {
            Some(inside) => inside.end - at + (inside.start - at),
            None => step(rest)?,
        };
    }
    None
}

/// The length of the next piece outside quotes, or `None` at the end of the command.
fn step(rest: &[u8]) -> Option<usize> {
    if let Some(len) = line_end(rest) {
        // Each level of JSON doubles the backslashes, so a shell's own makes the count uneven.
        let is_escaped = rest[len - 1].is_ascii_alphabetic();
        let continues = if is_escaped { !(len - 1).is_power_of_two() } else { len > 1 };
        return continues.then(|| len + line_end(&rest[len..]).unwrap_or(0));
    }
    match rest {
        [b'|' | b';', ..] | [b'&', b'&', ..] => None,
        _ if starts_with(rest, "curl ") => None,
        _ => Some(unescaped(rest).map_or(1, |(_, len)| len)),
    }
}

/// The length of ` -u `, ` -sSu` or ` --user `.
fn user_flag(text: &[u8]) -> Option<usize> {
    let flag = text.strip_prefix(b" -")?;
    let long = ["-user ", "-proxy-user "].into_iter().find(|name| starts_with(flag, name));
    let len = long.map(str::len).or_else(|| {
        let switches = run(flag, |b| SWITCHES.contains(&b));
        flag.get(switches)?.eq_ignore_ascii_case(&b'u').then_some(switches + 1)
    })?;
    Some(2 + len + run(&flag[len..], |b| b == b' '))
}

fn after_user(text: &[u8], at: usize) -> Option<Range<usize>> {
    let word = |at| at..at + run(&text[at..], |b| b > b' ' && b != b'\\' && !is_quote(b));
    let pair = value::quoted(text, at).unwrap_or_else(|| word(at));
    let colon = memchr::memchr(b':', &text[pair.clone()])?;
    let is_user = !text[pair.start..pair.start + colon].iter().any(|b| b"[{(".contains(b));
    let mut range = pair.start + colon + 1..pair.end;
    if range.is_empty() && pair.start == at {
        range = value::quoted(text, range.start)?;
    }
    let password = &text[range.clone()];
    let is_stand_in = STAND_INS.iter().any(|word| password.eq_ignore_ascii_case(word.as_bytes()));
    (is_user && password.len() >= 4 && !is_stand_in && !is_placeholder(password)).then_some(range)
}
