//! The forgotten texts, indexed so that a look-up does not read them all.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use crate::text::terms::Echo;

/// A shorter piece of a text could be anyone's.
const LEAST_PIECE: usize = 8;
/// Every piece holds a suffix that starts at a multiple of this, so only those are indexed.
const STRIDE: usize = 4;
/// Suffixes are ordered by this many bytes, which bounds a comparison in a text that repeats itself.
const KEY_BYTES: usize = 64;

#[derive(Clone, Default)]
pub struct Texts {
    whole: HashSet<String>,
    suffixes: Arc<OnceLock<Suffixes>>,
    echo: Arc<OnceLock<Echo>>,
}

/// A sparse suffix array over the texts, one on each line.
struct Suffixes {
    lines: Vec<u8>,
    starts: Vec<usize>,
}

impl Texts {
    /// `text` has no line feed.
    pub fn add(&mut self, text: String) {
        self.whole.insert(text);
        (self.suffixes, self.echo) = Default::default();
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.whole.iter().map(String::as_str)
    }

    pub fn has(&self, text: &str) -> bool {
        self.whole.contains(text)
    }

    pub fn has_piece(&self, piece: &str) -> bool {
        piece.len() >= LEAST_PIECE
            && self.suffixes.get_or_init(|| Suffixes::of(self)).contains(piece.as_bytes())
    }

    pub fn are_repeated_in(&self, text: &str) -> bool {
        let echo = self.echo.get_or_init(|| {
            let mut echo = Echo::default();
            self.iter().for_each(|text| echo.add(text, LEAST_PIECE));
            echo.seal();
            echo
        });
        echo.is_in(text)
    }
}

impl Suffixes {
    fn of(texts: &Texts) -> Self {
        let lines = texts.iter().collect::<Vec<_>>().join("\n").into_bytes();
        let mut starts: Vec<usize> = (0..lines.len()).step_by(STRIDE).collect();
        starts.sort_unstable_by_key(|&at| key(&lines[at..]));
        Self { lines, starts }
    }

    fn contains(&self, piece: &[u8]) -> bool {
        (0..STRIDE).any(|shift| {
            let sought = key(&piece[shift..]);
            let first = self.starts.partition_point(|&at| key(&self.lines[at..]) < sought);
            let alike = self.starts[first..].iter();
            let alike = alike.take_while(|&&at| self.lines[at..].starts_with(sought));
            alike
                .filter_map(|at| at.checked_sub(shift))
                .any(|at| self.lines[at..].starts_with(piece))
        })
    }
}

fn key(suffix: &[u8]) -> &[u8] {
    &suffix[..suffix.len().min(KEY_BYTES)]
}
