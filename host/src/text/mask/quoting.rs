//! Which strings a place stands in, judged by the text just before it.
//!
//! The same bytes may be plain text or the inside of a JSON string. There `\n` and a quote end a
//! value, and in plain text they may be part of a password.

use super::bytes::{ends_at_boundary, is_quote, run_back, tail};

const REACH: usize = 256;

/// Stands for a depth that cannot be seen from here, at which every escape counts.
const UNKNOWN: usize = 8;

#[derive(Clone, Copy)]
pub struct Quoting {
    /// How many backslashes write a line end here. None in plain text.
    escape: usize,
    /// The single quote or backtick that is open.
    open: Option<u8>,
}

impl Quoting {
    pub fn after(before: &[u8]) -> Self {
        let near = tail(before, REACH);
        let mut nearest = None;
        let mut escape = if near.len() == REACH { UNKNOWN } else { 0 };
        for (at, &b) in near.iter().enumerate().rev() {
            if !is_quote(b) && !b"\nn".contains(&b) {
                continue;
            }
            let backslashes = run_back(&near[..at], |b| b == b'\\');
            let opens = || ends_at_opening(&near[..at - backslashes]);
            escape = match b {
                b'\n' => 0,
                b'n' if backslashes == 0 => continue,
                b'n' => 1 << backslashes.trailing_zeros(),
                b'"' if opens() => level(backslashes),
                b'"' => level(backslashes) / 2,
                _ => {
                    nearest.get_or_insert(opens().then_some(b));
                    continue;
                }
            };
            break;
        }
        Self { escape, open: nearest.flatten() }
    }

    /// Whether `n`, `r` or `t` behind so many backslashes is white space.
    pub fn is_escape(self, backslashes: usize) -> bool {
        self.escape > 0 && !backslashes.is_multiple_of(2 * self.escape)
    }

    /// Whether this quote ends a string that the place stands in.
    pub fn is_closed_by(self, quote: u8, backslashes: usize) -> bool {
        match quote {
            b'"' if self.escape == UNKNOWN => level(backslashes) == 1,
            b'"' => level(backslashes) <= self.escape,
            _ => self.open == Some(quote),
        }
    }
}

/// How many backslashes write a line end within the string that such a double quote encloses.
fn level(backslashes: usize) -> usize {
    1 << backslashes.trailing_ones()
}

fn ends_at_opening(before: &[u8]) -> bool {
    let before = match before {
        [start @ .., b'b' | b'f' | b'r'] if matches!(start.last(), Some(b' ' | b'(' | b'=')) => {
            start
        }
        _ => before,
    };
    before.last().is_none_or(|b| {
        b" \t\n([{,:=".contains(b) || (b.is_ascii_alphabetic() && ends_at_boundary(before))
    })
}
