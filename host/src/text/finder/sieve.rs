//! The pass over every byte: finds the clues of all probes at once.

use std::collections::BTreeMap;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Span, packed};
use memchr::{memchr_iter, memchr2, memmem};

use super::escapes::hex;
use crate::model::error::{Error, Result};

/// The vector search takes no more literals than this.
const LITERALS_PER_PASS: usize = 64;
/// Beyond this many passes, one pass of the automaton is faster.
const MOST_PASSES: usize = 6;

/// Bytes that suggest an occurrence nearby. Each occurrence holds at least one clue of its probe.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Clue {
    Literal(Vec<u8>),
    /// `%XX`
    Percent(u8),
    /// `\uXXXX`
    Unicode(u16),
}

pub struct Sieve {
    /// For each clue, by its number, the probes that gave it.
    probes: Vec<Vec<usize>>,
    literals: Literals,
    /// Kept apart, since most input has no NUL and fewer literals make a faster search.
    literals_with_nul: Literals,
    percent: [Option<usize>; 256],
    unicode: BTreeMap<u16, usize>,
    unicode_mark: memmem::Finder<'static>,
}

impl Sieve {
    /// Takes the clues of each probe.
    pub fn new(clues: Vec<Vec<Clue>>) -> Result<Self> {
        let mut givers: BTreeMap<Clue, Vec<usize>> = BTreeMap::new();
        for (probe, clues) in clues.into_iter().enumerate() {
            for clue in clues {
                givers.entry(clue).or_default().push(probe);
            }
        }
        let mut probes: Vec<Vec<usize>> = Vec::new();
        let (mut plain, mut with_nul) = (Vec::<(Vec<u8>, usize)>::new(), Vec::new());
        let (mut percent, mut unicode) = ([None; 256], BTreeMap::new());
        for (clue, givers) in givers {
            let number = probes.len();
            match clue {
                Clue::Percent(byte) => percent[usize::from(byte)] = Some(number),
                Clue::Unicode(unit) => drop(unicode.insert(unit, number)),
                Clue::Literal(bytes) => {
                    let list = if bytes.contains(&0) { &mut with_nul } else { &mut plain };
                    // The vector search reports one literal at a place, so a prefix serves for all.
                    if let Some((prefix, number)) = list.last()
                        && bytes.starts_with(prefix)
                    {
                        probes[*number].extend(givers);
                        continue;
                    }
                    list.push((bytes, number));
                }
            }
            probes.push(givers);
        }
        for givers in &mut probes {
            givers.sort_unstable();
            givers.dedup();
        }
        Ok(Self {
            probes,
            literals: Literals::new(plain)?,
            literals_with_nul: Literals::new(with_nul)?,
            percent,
            unicode,
            unicode_mark: memmem::Finder::new(b"\\u"),
        })
    }

    /// Calls `check` once for each probe that has hits, with their offsets in order.
    pub fn sift(&self, bytes: &[u8], mut check: impl FnMut(usize, &[usize])) {
        let mut by_clue: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        self.scan(bytes, &mut |clue, at| by_clue.entry(clue).or_default().push(at));
        let mut by_probe: BTreeMap<usize, Vec<&[usize]>> = BTreeMap::new();
        for (&clue, hits) in &by_clue {
            for &probe in &self.probes[clue] {
                by_probe.entry(probe).or_default().push(hits);
            }
        }
        for (probe, hits) in by_probe {
            let mut hits = hits.concat();
            hits.sort();
            check(probe, &hits);
        }
    }

    fn scan(&self, bytes: &[u8], hit: &mut impl FnMut(usize, usize)) {
        self.literals.scan(bytes, hit);
        for at in self.unicode_mark.find_iter(bytes) {
            if let Some(&clue) = hex(&bytes[at + 2..], 4).and_then(|unit| self.unicode.get(&unit)) {
                hit(clue, at);
            }
        }
        let mut percent_at = |at: usize| {
            let clue = hex(&bytes[at + 1..], 2).and_then(|byte| self.percent[usize::from(byte)]);
            clue.into_iter().for_each(|clue| hit(clue, at));
        };
        let mut from = 0;
        while let Some(at) = memchr2(b'%', 0, &bytes[from..]).map(|at| from + at) {
            if bytes[at] == 0 {
                memchr_iter(b'%', &bytes[at..]).for_each(|further| percent_at(at + further));
                return self.literals_with_nul.scan(bytes, hit);
            }
            percent_at(at);
            from = at + 1;
        }
    }
}

/// A search for literals of which none begins another.
pub struct Literals {
    engine: Engine,
    /// The number of each literal's clue.
    clues: Vec<usize>,
}

enum Engine {
    Vector(Vec<packed::Searcher>),
    /// For many literals, or a processor without the instructions.
    Automaton(AhoCorasick),
}

impl Literals {
    pub fn new(literals: Vec<(Vec<u8>, usize)>) -> Result<Self> {
        let (literals, clues): (Vec<_>, Vec<_>) = literals.into_iter().unzip();
        let passes = literals.chunks(LITERALS_PER_PASS);
        let searchers =
            (passes.len() <= MOST_PASSES).then(|| passes.map(packed::Searcher::new).collect());
        let engine = match searchers.flatten() {
            Some(searchers) => Engine::Vector(searchers),
            None => {
                let built =
                    AhoCorasick::builder().kind(Some(AhoCorasickKind::DFA)).build(&literals);
                Engine::Automaton(built.map_err(Error::internal)?)
            }
        };
        Ok(Self { engine, clues })
    }

    pub fn scan(&self, bytes: &[u8], hit: &mut impl FnMut(usize, usize)) {
        match &self.engine {
            Engine::Vector(searchers) => {
                for (searcher, clues) in searchers.iter().zip(self.clues.chunks(LITERALS_PER_PASS))
                {
                    let mut rest = Span::from(0..bytes.len());
                    while let Some(found) = searcher.find_in(bytes, rest) {
                        hit(clues[found.pattern()], found.start());
                        rest.start = found.start() + 1;
                    }
                }
            }
            Engine::Automaton(automaton) => {
                for found in automaton.find_overlapping_iter(bytes) {
                    hit(self.clues[found.pattern()], found.start());
                }
            }
        }
    }
}
