//! Reads a stream in overlapping windows, so that each match lies whole in the one that owns it.

use std::io::{self, Read};
use std::ops::Range;

use super::chance::CONTEXT;
use crate::text::finder::{Match, Matcher, join_overlapping};

/// Small enough to be searched while it is still in the processor's cache.
pub const CHUNK: usize = 256 * 1024;

pub struct Window<'a, R> {
    input: R,
    matcher: &'a dyn Matcher,
    /// Longer than `filled`, so that it is zeroed once and not before every read.
    bytes: Vec<u8>,
    filled: usize,
    base: u64,
    own: Range<usize>,
    ended: bool,
}

impl<'a, R: Read> Window<'a, R> {
    pub fn new(input: R, matcher: &'a dyn Matcher) -> Self {
        Self { input, matcher, bytes: Vec::new(), filled: 0, base: 0, own: 0..0, ended: false }
    }

    /// Moves on, and tells whether any of the stream was left.
    pub fn advance(&mut self) -> io::Result<bool> {
        if self.ended {
            return Ok(false);
        }
        let margin = self.matcher.longest() + CONTEXT;
        let passed = self.own.end.saturating_sub(margin);
        self.bytes.copy_within(passed..self.filled, 0);
        self.filled -= passed;
        self.base += passed as u64;
        let wanted = CHUNK.max(16 * margin);
        self.ended = !self.fill(self.filled + wanted)?;
        self.own = self.own.end - passed..self.filled - if self.ended { 0 } else { margin };
        Ok(true)
    }

    /// Whether the stream had that much. The buffer grows in steps, since most streams are short.
    fn fill(&mut self, length: usize) -> io::Result<bool> {
        while self.filled < length {
            if self.filled == self.bytes.len() {
                self.bytes.resize((4 * self.filled).max(1024).min(length), 0);
            }
            let end = length.min(self.bytes.len());
            match self.input.read(&mut self.bytes[self.filled..end]) {
                Ok(0) => return Ok(false),
                Ok(read) => self.filled += read,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => return Err(cause),
            }
        }
        Ok(true)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.filled]
    }

    /// Where the bytes begin in the stream.
    pub fn base(&self) -> u64 {
        self.base
    }

    /// The part of the bytes that no other window answers for.
    pub fn own(&self) -> Range<usize> {
        self.own.clone()
    }

    pub fn matches(&self) -> Vec<Match> {
        let mut matches = self.matcher.find(self.bytes());
        matches.retain(|found| self.own.contains(&found.range.start));
        join_overlapping(&mut matches);
        matches
    }

    /// The matches, and how many traces there are.
    pub fn matches_and_traces(&self) -> (Vec<Match>, u64) {
        let (mut matches, traces) = self.matcher.find_with_traces(self.bytes());
        matches.retain(|found| self.own.contains(&found.range.start));
        join_overlapping(&mut matches);
        (matches, traces.iter().filter(|start| self.own.contains(start)).count() as u64)
    }
}
