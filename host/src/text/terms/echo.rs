//! Whether a text repeats words that are being forgotten by ref.
//!
//! It does when it shares five consecutive words with them, or an unspaced run of eight or more
//! characters that mixes letters and digits. A passage too short for either counts as a whole.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use foldhash::quality::FixedState;

use super::query::is_stop_word;
use super::split::{fold, is_unspaced, phrase, words};

const WORDS: usize = 5;
/// Any 15 consecutive words hold a whole tile of this many.
const LONG_TILE: usize = 8;
const RUN_CHARS: usize = 8;
const LONG_WORD: usize = 16;
/// The most pieces (`plum`, `7Qx`, ...) that are joined in search of a mixed run.
const RUN_PIECES: usize = 6;
/// A label is also searched for runs that start or end inside a word, up to this many bytes.
const LONGEST_INNER_RUN: usize = 128;

/// Fingerprints of the words. They live in memory for one run, and are never stored.
#[derive(Default)]
pub struct Echo {
    prints: Vec<u64>,
    /// A bit for each print, which spares most texts the search of a list too long for any cache.
    sieve: Vec<u64>,
    /// The word counts of the passages that count as a whole.
    short: BTreeSet<usize>,
}

/// A look-up in the index for a text with a repeat. Such a text has the phrases of `first` near
/// each other, and one of `then`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Probe {
    pub first: Vec<String>,
    pub then: Vec<String>,
}

/// Which repeats the probes are sure to find, beside runs and short passages.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    All,
    /// Those of 15 words or more. Common words have long lists in an index, and this avoids them.
    Long,
}

pub type Probes = BTreeSet<Probe>;

impl Echo {
    /// A passage of fewer than five words counts from `least_chars` on, so that forgetting "ok"
    /// does not make every "ok" a repeat. Call [`Self::seal`] after the last one.
    pub fn add(&mut self, passage: &str, least_chars: usize) {
        let prints = word_prints(passage);
        if prints.len() >= WORDS {
            self.prints.extend(prints.windows(WORDS).map(print));
        } else if !prints.is_empty() && passage.trim().chars().count() >= least_chars {
            self.short.insert(prints.len());
            self.prints.push(print(&prints[..]));
        }
        self.prints.extend(long_words(passage));
        self.prints.extend(runs(passage).map(|run| print(passage[run].to_lowercase())));
    }

    pub fn seal(&mut self) {
        self.prints.sort_unstable();
        self.prints.dedup();
        self.sieve = vec![0; self.prints.len().div_ceil(2).next_power_of_two()];
        for &print in &self.prints {
            let (word, bit) = self.in_sieve(print);
            self.sieve[word] |= bit;
        }
    }

    pub fn is_in(&self, text: &str) -> bool {
        let prints = word_prints(text);
        let mut lengths = self.short.iter().copied().chain([WORDS]);
        lengths.any(|length| prints.windows(length).any(|window| self.has(print(window))))
            || runs(text).any(|run| self.has(print(text[run].to_lowercase())))
    }

    /// The stricter test for a short text that is about to be printed or stored: a key, a reason,
    /// a part of a path.
    pub fn is_in_label(&self, label: &str) -> bool {
        let inner = |run: &str| {
            (0..run.len()).any(|start| {
                let ends = start + RUN_CHARS..=run.len().min(start + LONGEST_INNER_RUN);
                ends.filter_map(|end| run.get(start..end)).any(|part| self.has(print(part)))
            })
        };
        let lower = label.to_lowercase();
        let mut numbered = lower.split_whitespace().filter(|run| run.contains(char::is_numeric));
        self.is_in(label) || self.is_in(&label.replace('_', " ")) || numbered.any(inner)
    }

    /// Whether a word too long to be everyday language is shared, such as a passphrase.
    pub fn shares_long_word(&self, text: &str) -> bool {
        long_words(text).any(|word| self.has(word))
    }

    fn has(&self, print: u64) -> bool {
        let (word, bit) = self.in_sieve(print);
        self.sieve.get(word).is_some_and(|word| word & bit != 0)
            && self.prints.binary_search(&print).is_ok()
    }

    fn in_sieve(&self, print: u64) -> (usize, u64) {
        (print as usize & self.sieve.len().wrapping_sub(1), 1 << (print >> 58))
    }

    /// Adds the look-ups that find the repeats of `passage`. Any five consecutive words hold a
    /// whole tile of three, so one cheap look-up rules out three windows at a time.
    pub fn probe(passage: &str, least_chars: usize, reach: Reach, probes: &mut Probes) {
        let words = words(passage);
        let between = |from: usize, count: usize| {
            Some(phrase(&passage[words.get(from)?.start..words.get(from + count - 1)?.end]))
        };
        let mut alone = |text: &str| {
            let mut whole = String::new();
            fold(text, &mut whole);
            for first in [phrase(text), whole] {
                probes.insert(Probe { first: vec![first], then: Vec::new() });
            }
        };
        if words.len() < WORDS && passage.trim().chars().count() >= least_chars {
            alone(passage);
        }
        runs(passage).for_each(|run| alone(&passage[run]));
        if reach == Reach::Long && words.len() >= 2 * LONG_TILE {
            return probes
                .extend(words.chunks_exact(LONG_TILE).filter_map(|tile| telling(passage, tile)));
        }
        for tile in (2..words.len().saturating_sub(2)).step_by(3) {
            let then = (tile - 2..=tile).filter_map(|from| between(from, WORDS)).collect();
            probes.extend(between(tile, 3).map(|first| Probe { first: vec![first], then }));
        }
    }
}

/// A tile's words, of which the index takes the rarest.
fn telling(passage: &str, tile: &[Range<usize>]) -> Option<Probe> {
    let mut first: Vec<String> = tile.iter().map(|word| phrase(&passage[word.clone()])).collect();
    first.retain(|word| !word.is_empty() && !is_stop_word(word));
    first.sort();
    first.dedup();
    if first.len() < 2 {
        first = vec![phrase(&passage[tile.first()?.start..tile.last()?.end])];
    }
    Some(Probe { first, then: Vec::new() })
}

fn print(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

fn long_words(text: &str) -> impl Iterator<Item = u64> {
    let long =
        text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| word.len() >= LONG_WORD);
    long.map(|word| print(word.to_lowercase()))
}

fn word_prints(text: &str) -> Vec<u64> {
    let mut folded = String::new();
    let print_of = |word: Range<usize>| {
        folded.clear();
        fold(&text[word], &mut folded);
        print(&folded)
    };
    words(text).into_iter().map(print_of).collect()
}

/// From each piece on, the shortest unspaced run that is long enough and mixes letters and digits.
/// Two texts that share a longer run share one of these.
fn runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut pieces: Vec<Range<usize>> = Vec::new();
    if text.bytes().any(|byte| byte.is_ascii_digit()) {
        for word in words(text) {
            let mut start = word.start;
            for piece in text[word].split('_') {
                pieces.extend((!piece.is_empty()).then_some(start..start + piece.len()));
                start += piece.len() + 1;
            }
        }
    }
    (0..pieces.len()).flat_map(move |first| runs_from(text, &pieces[first..]))
}

fn runs_from(text: &str, pieces: &[Range<usize>]) -> Vec<Range<usize>> {
    let Some(start) = pieces.first().map(|piece| piece.start) else { return Vec::new() };
    let (mut letter, mut digit, mut end, mut found) = (false, false, start, Vec::new());
    for piece in pieces.iter().take(RUN_PIECES) {
        let this = &text[piece.clone()];
        if text[end..piece.start].contains(char::is_whitespace) || this.starts_with(is_unspaced) {
            break;
        }
        letter |= this.contains(char::is_alphabetic);
        digit |= this.bytes().any(|byte| byte.is_ascii_digit());
        end = piece.end;
        if letter && digit {
            // Symbols at either end count too, as in `hunter2!`.
            let lacking = RUN_CHARS - text[start..end].chars().take(RUN_CHARS).count();
            let is_symbols = |run: &&str| run.bytes().all(|byte| byte.is_ascii_punctuation());
            found.extend((0..=lacking.min(start)).filter_map(|before| {
                let (from, to) = (start - before, end + lacking - before);
                text.get(from..start)
                    .filter(is_symbols)
                    .and(text.get(end..to).filter(is_symbols))
                    .map(|_| from..to)
            }));
            if lacking == 0 {
                break;
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::terms::index_terms;

    const MESSAGE: &str =
        "The staging login is pw=plum-7Qx-harbor-5512, so deploy on Friday night.";

    fn echo(passage: &str) -> Echo {
        let mut echo = Echo::default();
        echo.add(passage, 8);
        echo.seal();
        echo
    }

    #[test]
    fn five_words_or_a_mixed_run_repeat() {
        let echo = echo(MESSAGE);
        assert!(echo.is_in("we said: SO deploy on friday, night!"));
        assert!(echo.is_in("try Plum-7qx-Harbor-5512"));
        assert!(!echo.is_in("deploy on Friday night"));
        assert!(!echo.is_in("the staging login leaked, 5512 of them"));
    }

    #[test]
    fn a_label_is_searched_inside_its_words() {
        let echo = echo("use hunter2abc for the vault, it is quite safe");
        assert!(echo.is_in_label("oldhunter2abcx.jsonl"));
        assert!(echo.is_in_label("vault_it_is_quite_safe"));
        assert!(!echo.is_in_label("vault-password-2"));
    }

    #[test]
    fn symbols_count_towards_a_run() {
        let echo = echo("log in with hunter2!, or else with $ecret12 if that fails");
        assert!(echo.is_in("leaked hunter2!") && echo.is_in("(pw=$ecret12)"));
        assert!(!echo.is_in("hunter2 ecret12"));
    }

    #[test]
    fn a_passphrase_is_a_long_word() {
        let echo = echo("the wifi configuration takes correcthorsebattery from now on");
        assert!(echo.shares_long_word("leaked CorrectHorseBattery"));
        assert!(!echo.shares_long_word("wrong configuration"));
    }

    #[test]
    fn a_short_passage_counts_whole_unless_it_is_tiny() {
        assert!(echo("my dog died").is_in("because my dog died"));
        assert!(!echo("my dog died").is_in("my dog"));
        assert!(!echo("ok").is_in("ok"));
    }

    #[test]
    fn every_window_of_fifteen_words_is_probed_by_the_quicker_way() {
        let words: Vec<String> =
            ('a'..='z').flat_map(|c| [format!("{c}word{c}"), "the".into()]).collect();
        let mut probes = Probes::new();
        Echo::probe(&words.join(" "), 8, Reach::Long, &mut probes);
        assert_eq!(probes.len(), words.len() / LONG_TILE);
        for window in words.windows(15) {
            assert!(
                probes.iter().any(|probe| probe.first.iter().all(|word| window.contains(word)))
            );
        }
    }

    #[test]
    fn every_window_of_five_words_is_probed() {
        let passage = "one two three four five six seven eight nine ten eleven twelve";
        let words: Vec<&str> = passage.split(' ').collect();
        for length in WORDS..=words.len() {
            let mut probes = Probes::new();
            Echo::probe(&words[..length].join(" "), 8, Reach::All, &mut probes);
            for window in words[..length].windows(WORDS) {
                let terms = index_terms(&window.join(" "));
                let hit = |probe: &Probe| {
                    terms.contains(&probe.first[0]) && probe.then.iter().any(|p| terms.contains(p))
                };
                assert!(probes.iter().any(hit), "{window:?} of {length}");
            }
        }
    }
}
