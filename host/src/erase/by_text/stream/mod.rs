//! Decides which bytes of one stream to overwrite, and with what, so that its length and its
//! format hold.

mod chance;
mod filler;
#[cfg(test)]
mod fuzz;
mod gap;
mod hit;
mod ledger;
mod lexer;
mod parts;
mod reasoning;
mod survey;
mod syntax;
#[cfg(test)]
mod tests;
mod window;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Read};

pub use chance::{OutsideIds, is_tally};
pub use reasoning::{Block, Fields, find_seal};
pub use syntax::{Syntax, syntax};

use crate::erase::edit::Patch;
use crate::erase::findings::{Findings, Options};
use crate::erase::obstacle::Obstacle;
use crate::text::filler::find_mark;
use crate::text::finder::{Form, Matcher};
use filler::Draft;
use ledger::Ledger;
use lexer::Lexer;
pub use survey::Survey;
use window::Window;

/// Every hit, those by chance included.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Counted {
    pub bytes: u64,
    pub matches: u64,
    /// Those among the matches that are pieces.
    pub pieces: u64,
    pub traces: u64,
    pub by_secret: BTreeMap<usize, u64>,
    /// Those among them that are in a compressed stream, by secret.
    pub packed: BTreeMap<usize, u64>,
}

impl Findings {
    /// All but the bytes, which a file has once however often it is read.
    pub fn add_counted(&mut self, counted: Counted) {
        self.add(counted.by_secret);
        self.pieces += counted.pieces;
        self.traces += counted.traces;
    }

    pub fn add_survey(&mut self, mut survey: Survey) {
        self.add(survey.by_secret);
        self.pieces += survey.pieces;
        self.drops_reasoning |= survey.drops_reasoning;
        self.cleanable |= survey.patches > 0;
        self.obstacles.append(&mut survey.obstacles);
    }
}

/// The fast first pass. A stream without hits needs no [`survey`].
pub fn count(input: impl Read, matcher: &dyn Matcher) -> io::Result<Counted> {
    let mut counted = Counted::default();
    let mut window = Window::new(input, matcher);
    while window.advance()? {
        counted.bytes += window.own().len() as u64;
        let (matches, traces) = window.matches_and_traces();
        counted.traces += traces;
        for found in matches {
            counted.pieces += u64::from(found.is_piece);
            counted.matches += 1;
            *counted.by_secret.entry(found.which).or_default() += 1;
            if found.form == Form::Packed {
                *counted.packed.entry(found.which).or_default() += 1;
            }
        }
    }
    Ok(counted)
}

/// The second pass. Patches come in order and do not overlap. Each comes after its bytes were
/// read, so `patch` may write to the file that `input` reads.
pub fn survey(
    input: impl Read,
    syntax: Syntax,
    matcher: &dyn Matcher,
    Options { drop_reasoning, follows_words }: Options,
    patch: &mut dyn FnMut(Patch) -> io::Result<()>,
) -> io::Result<Survey> {
    if syntax == Syntax::Binary {
        let Counted { matches, pieces, by_secret, .. } = count(input, matcher)?;
        let obstacles = (matches > 0).then_some(Obstacle::Binary).into_iter().collect();
        return Ok(Survey { matches, pieces, by_secret, obstacles, ..Survey::default() });
    }
    let mut lexer = if syntax == Syntax::Json { Lexer::default() } else { Lexer::plain() };
    let mut ledger = Ledger::new(drop_reasoning, patch);
    if follows_words {
        ledger.words_stood_at(0);
    }
    let mut window = Window::new(input, matcher);
    let mut draft = Draft::new(matcher);
    let mut waiting = Vec::new();
    while window.advance()? {
        let (bytes, own, base) = (window.bytes(), window.own(), window.base());
        draft.follow(bytes, base);
        if drop_reasoning && let Some(at) = find_mark(bytes) {
            ledger.words_stood_at(base + at as u64);
        }
        let (mut read, matches) = (own.start, window.matches());
        // The parts of one match lie among those of others, and some in the next window.
        waiting.extend(matches.iter().flat_map(|found| parts::of(found, bytes, base)));
        waiting.sort_by_key(|part| (part.range.start, Reverse(part.range.end)));
        let owned = waiting.partition_point(|part| part.range.start < base + own.end as u64);
        for part in waiting.drain(..owned) {
            let start = (part.range.start - base) as usize;
            gap::read(&bytes[read..start], base + read as u64, &mut lexer, &mut ledger);
            read = start;
            ledger.add(hit::judge(part, bytes, base, &lexer, matcher, &mut draft));
            ledger.check()?;
        }
        gap::read(&bytes[read..own.end], base + read as u64, &mut lexer, &mut ledger);
        ledger.check()?;
    }
    ledger.finish(lexer.unfinished_line())
}

/// Surveys and overwrites a value in memory, such as a database cell.
pub fn in_place(value: &mut [u8], matcher: &dyn Matcher, options: Options) -> Survey {
    let mut patches = Vec::new();
    let survey = survey(&*value, syntax(value), matcher, options, &mut |patch| {
        patches.push(patch);
        Ok(())
    })
    .expect("neither reading a slice nor collecting patches can fail");
    for Patch { offset, bytes } in patches {
        value[offset as usize..][..bytes.len()].copy_from_slice(&bytes);
    }
    survey
}
