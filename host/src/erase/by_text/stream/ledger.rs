//! Holds hits until the rest of their line can no longer change the verdict, then emits patches.

use std::io;
use std::ops::Range;

use super::hit::{Hit, Verdict};
use super::lexer::Event;
use super::parts::Whole;
use super::reasoning::Block;
use super::window::CHUNK;
use super::{Patch, Survey};
use crate::erase::obstacle::Obstacle;
use crate::text::finder::Form;

/// About how many bytes may be held before a line is settled early.
const MAX_HELD: usize = 16 << 20;

pub struct Ledger<'a> {
    drop_reasoning: bool,
    patch: &'a mut dyn FnMut(Patch) -> io::Result<()>,
    survey: Survey,
    hits: Vec<Hit>,
    replacements: Vec<(Range<u64>, String)>,
    held: usize,
    /// The first place where the words are known to have stood.
    first_words: u64,
    patched_to: u64,
    failure: Option<io::Error>,
}

impl<'a> Ledger<'a> {
    pub fn new(drop_reasoning: bool, patch: &'a mut dyn FnMut(Patch) -> io::Result<()>) -> Self {
        Self {
            drop_reasoning,
            patch,
            survey: Survey::default(),
            hits: Vec::new(),
            replacements: Vec::new(),
            held: 0,
            first_words: u64::MAX,
            patched_to: 0,
            failure: None,
        }
    }

    pub fn words_stood_at(&mut self, offset: u64) {
        self.first_words = self.first_words.min(offset);
    }

    /// Whether one more block of reasoning, with no hit in it, could change the survey.
    pub fn wants_reasoning(&self) -> bool {
        let follows_words = self.first_words < u64::MAX || !self.hits.is_empty();
        follows_words && !self.survey.obstacles.contains(&Obstacle::ReasoningFollows)
    }

    pub fn add(&mut self, hit: Hit) {
        self.held += size_of::<(Hit, Whole)>() + hit.filler.as_ref().map_or(0, Vec::len);
        self.hits.push(hit);
        self.make_room();
    }

    pub fn note(&mut self, event: Event) {
        match event {
            Event::Damaged { level, from } => {
                let rests_on_json =
                    |hit: &&mut Hit| hit.level >= level && hit.whole.form != Form::Packed;
                for hit in self.hits_from(from).filter(rests_on_json) {
                    hit.verdict = Verdict::Overwrite;
                }
            }
            Event::Reasoning(block) => self.reasoning(&block),
            Event::Settled => self.settle(),
        }
    }

    /// Fails if a patch could not be applied. No other is tried after that.
    pub fn check(&mut self) -> io::Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// The rest of an unfinished line may still come, so only what keeps it valid is overwritten.
    pub fn finish(mut self, unfinished_line: Option<u64>) -> io::Result<Survey> {
        for hit in self.hits_from(unfinished_line.unwrap_or(u64::MAX)) {
            if hit.verdict == Verdict::Obstacle(Obstacle::InKey) {
                hit.verdict = Verdict::Overwrite;
            }
        }
        self.settle();
        self.check()?;
        Ok(self.survey)
    }

    fn hits_from(&mut self, from: u64) -> impl Iterator<Item = &mut Hit> {
        self.hits.iter_mut().rev().take_while(move |hit| hit.range.start >= from)
    }

    fn reasoning(&mut self, block: &Block) {
        let mut holds_words = false;
        for hit in self.hits_from(block.range.start) {
            if hit.whole.could_be_chance && block.seal.contains(&hit.range.start) {
                hit.verdict = Verdict::Chance;
            }
            holds_words |= hit.verdict != Verdict::Chance;
        }
        let follows_words = self.first_words < block.range.end
            || self.hits.iter().any(|hit| hit.verdict != Verdict::Chance);
        if !follows_words {
            return;
        }
        let drops = self.drop_reasoning && self.patched_to <= block.range.start;
        let replacements = if drops { block.replacements() } else { Vec::new() };
        let first = self.hits.partition_point(|hit| hit.range.start < block.range.start);
        for hit in self.hits.split_off(first) {
            let mut settled = replacements.iter().map(|(range, _)| range).chain([block.locked()]);
            if settled.any(|range| range.contains(&hit.range.start)) {
                self.count(&hit);
            } else {
                self.hits.push(hit);
            }
        }
        if !drops {
            self.survey.obstacles.insert(match (self.drop_reasoning, holds_words) {
                (true, _) => Obstacle::CrowdedReasoning,
                (false, true) => Obstacle::InReasoning,
                (false, false) => Obstacle::ReasoningFollows,
            });
        }
        self.survey.drops_reasoning |= !replacements.is_empty();
        self.held += replacements.len() * size_of::<Hit>();
        self.replacements.extend(replacements);
        self.make_room();
    }

    fn make_room(&mut self) {
        if self.held > MAX_HELD {
            // Whether the block that is still open is signed cannot be known yet.
            for hit in self.hits.iter_mut().rev().take_while(|hit| hit.in_thinking) {
                if hit.verdict == Verdict::Overwrite {
                    hit.verdict = Verdict::Obstacle(Obstacle::InReasoning);
                }
            }
            self.settle();
        }
    }

    fn count(&mut self, hit: &Hit) {
        if hit.verdict != Verdict::Chance && !hit.whole.is_counted.replace(true) {
            self.survey.matches += 1;
            self.survey.pieces += u64::from(hit.whole.is_piece);
            *self.survey.by_secret.entry(hit.whole.which).or_default() += 1;
            self.words_stood_at(hit.range.start);
        }
    }

    fn settle(&mut self) {
        let mut edits = Vec::new();
        for hit in std::mem::take(&mut self.hits) {
            self.count(&hit);
            match (hit.verdict, hit.filler) {
                (Verdict::Chance, _) => {}
                (Verdict::Overwrite, Some(filler)) => edits.push((hit.range, filler)),
                (Verdict::Overwrite, None) => _ = self.survey.obstacles.insert(Obstacle::NoFiller),
                (Verdict::Obstacle(reason), _) => _ = self.survey.obstacles.insert(reason),
            }
        }
        edits.extend(self.replacements.drain(..).map(|(range, text)| (range, text.into_bytes())));
        edits.sort_by_key(|(range, _)| range.start);
        for (range, bytes) in edits {
            self.emit(range, &bytes);
        }
        self.held = 0;
    }

    /// Covers what earlier patches left of `range` with `bytes`, and then with spaces.
    fn emit(&mut self, range: Range<u64>, bytes: &[u8]) {
        while self.patched_to < range.end && self.failure.is_none() {
            let offset = self.patched_to.max(range.start);
            self.patched_to = range.end.min(offset + CHUNK as u64);
            let rest = bytes.iter().skip((offset - range.start) as usize).copied();
            let length = (self.patched_to - offset) as usize;
            let bytes = rest.chain(std::iter::repeat(b' ')).take(length).collect();
            self.survey.patches += 1;
            self.failure = (self.patch)(Patch { offset, bytes }).err();
        }
    }
}
