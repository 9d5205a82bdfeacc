//! Searching a shell's history. zsh writes some bytes of a character as a mark and the byte with one
//! bit flipped.

use std::ops::Range;

use crate::text::finder::{Match, Matcher, Words};

const MARK: u8 = 0x83;
const FLIPPED: u8 = 0x20;

pub struct Unmarked<'a>(pub &'a dyn Matcher);

/// The bytes without marks, and for each mark the index there of the byte that followed it.
fn unmark(bytes: &[u8]) -> (Vec<u8>, Vec<usize>) {
    let (mut plain, mut marks) = (Vec::with_capacity(bytes.len()), Vec::new());
    for run in bytes.chunk_by(|a, b| a.is_ascii() == b.is_ascii()) {
        // A mark never leaves valid UTF-8, in which other shells write that byte as itself.
        if str::from_utf8(run).is_ok() {
            plain.extend_from_slice(run);
            continue;
        }
        let mut run = run.iter().copied();
        while let Some(byte) = run.next() {
            let escaped = if byte == MARK { run.next() } else { None };
            marks.extend(escaped.map(|_| plain.len()));
            plain.push(escaped.map_or(byte, |next| next ^ FLIPPED));
        }
    }
    (plain, marks)
}

fn before_unmarking(at: usize, marks: &[usize]) -> usize {
    at + marks.partition_point(|&mark| mark < at)
}

fn locate(mut matches: Vec<Match>, marks: &[usize]) -> Vec<Match> {
    let shift = |range: &mut Range<usize>| {
        *range = before_unmarking(range.start, marks)..before_unmarking(range.end, marks);
    };
    for found in &mut matches {
        shift(&mut found.range);
        found.noise.iter_mut().for_each(shift);
    }
    matches
}

impl Matcher for Unmarked<'_> {
    fn find(&self, bytes: &[u8]) -> Vec<Match> {
        let (plain, marks) = unmark(bytes);
        locate(self.0.find(&plain), &marks)
    }

    fn find_with_traces(&self, bytes: &[u8]) -> (Vec<Match>, Vec<usize>) {
        let (plain, marks) = unmark(bytes);
        let (matches, traces) = self.0.find_with_traces(&plain);
        let traces = traces.into_iter().map(|at| before_unmarking(at, &marks)).collect();
        (locate(matches, &marks), traces)
    }

    fn longest(&self) -> usize {
        2 * self.0.longest()
    }

    fn words(&self) -> &[Words] {
        self.0.words()
    }
}
