//! Bounds the bytes around a hit that an escaped occurrence could take up.
//!
//! However deeply a character is escaped, at most one of its bytes is not escape syntax. Counting
//! those bytes bounds a window without decoding it, and no escape goes on past one of them.

use std::ops::Range;

use super::escapes::{self, SHORT_ESCAPES, Search};

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Cannot be part of an occurrence.
    Foreign,
    /// Accounts for one character.
    Counted,
    /// Escape syntax, or the tail of a UTF-8 sequence.
    Free,
}

pub struct Reach {
    roles: [Role; 256],
    fewest_bytes: usize,
    most_characters: usize,
}

impl Reach {
    /// `alphabet` has every byte of every unescaped occurrence.
    pub fn new(
        alphabet: impl IntoIterator<Item = u8>,
        fewest_bytes: usize,
        most_characters: usize,
    ) -> Self {
        let mut roles = [Role::Foreign; 256];
        for byte in alphabet {
            let is_tail = matches!(byte, 0x80..0xc0);
            roles[usize::from(byte)] = if is_tail { Role::Free } else { Role::Counted };
        }
        for (letter, byte) in SHORT_ESCAPES {
            if roles[usize::from(byte)] == Role::Counted {
                roles[usize::from(letter)] = Role::Counted;
            }
        }
        for byte in (0..0x80).filter(|&byte| escapes::is_syntax(byte)) {
            roles[usize::from(byte)] = Role::Free;
        }
        Self { roles, fewest_bytes, most_characters }
    }

    /// Runs `search` on each layer of the surroundings of the sorted `hits`, no byte twice.
    pub fn search(&self, bytes: &[u8], hits: &[usize], search: Search) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for window in self.windows(bytes, hits) {
            let ranges = escapes::search_layers(&bytes[window.clone()], search).into_iter();
            found.extend(ranges.map(|range| window.start + range.start..window.start + range.end));
        }
        found
    }

    fn windows(&self, bytes: &[u8], hits: &[usize]) -> Vec<Range<usize>> {
        let mut windows = Vec::new();
        let mut close = |window: Range<usize>| {
            if window.len() >= self.fewest_bytes {
                // The next byte tells whether backslashes at the end belong to an escape.
                windows.push(window.start..bytes.len().min(window.end + 1));
            }
        };
        let mut open = 0..0;
        // A window goes twice as far as its hit needs, so that hits before this need no walk.
        let mut served = 0;
        for &hit in hits {
            if hit < served {
                continue;
            }
            if hit > open.end {
                let start = hit - self.walk(bytes[open.end..hit].iter().rev());
                if start > open.end {
                    close(open);
                    open = start..start;
                }
            }
            served = hit + self.walk(bytes[hit..].iter());
            open.end = open.end.max(served + self.walk(bytes[served..].iter()));
        }
        close(open);
        windows
    }

    /// How many of these bytes one occurrence could take.
    fn walk<'a>(&self, bytes: impl Iterator<Item = &'a u8>) -> usize {
        let mut characters = 0;
        bytes
            .take_while(|&&byte| {
                let role = self.roles[usize::from(byte)];
                characters += usize::from(role == Role::Counted);
                role != Role::Foreign && characters <= self.most_characters + 1
            })
            .count()
    }
}
