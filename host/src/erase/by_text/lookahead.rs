//! A buffered input in which a stream can be read ahead, decoded, while its bytes stay to be read again.

use std::io::{self, Read};

use super::signature::Spelling;

/// By how much the buffer grows at once.
const LARGEST_STEP: usize = 128 << 10;
/// A stream is held while it is unpacked, since the bytes around it are read afterwards.
const MOST_HELD: usize = 64 << 20;

pub struct Source<'a> {
    input: &'a mut dyn Read,
    /// Longer than `filled`, so that it is zeroed once and not before every read.
    bytes: Vec<u8>,
    filled: usize,
    pub ended: bool,
    /// Kept apart, so that it is not taken for damage in a stream.
    pub failure: Option<io::Error>,
}

impl<'a> Source<'a> {
    pub fn new(input: &'a mut dyn Read) -> Self {
        Self { input, bytes: Vec::new(), filled: 0, ended: false, failure: None }
    }

    pub fn held(&self) -> &[u8] {
        &self.bytes[..self.filled]
    }

    pub fn discard(&mut self, length: usize) {
        self.bytes.copy_within(length..self.filled, 0);
        self.filled -= length;
    }

    pub fn fill(&mut self, length: usize) {
        while self.filled < length && !self.ended {
            if self.filled == self.bytes.len() {
                self.bytes.resize(self.filled + (3 * self.filled).clamp(1024, LARGEST_STEP), 0);
            }
            let end = self.bytes.len().min(length + LARGEST_STEP);
            match self.input.read(&mut self.bytes[self.filled..end]) {
                Ok(0) => self.ended = true,
                Ok(read) => self.filled += read,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => (self.ended, self.failure) = (true, Some(cause)),
            }
        }
    }

    pub fn ahead(&mut self, at: usize, spelling: Spelling) -> Ahead<'_, 'a> {
        Ahead {
            limit: at + MOST_HELD,
            source: self,
            at,
            length: 0,
            spelling,
            bits: Default::default(),
        }
    }
}

/// The bytes that are spelt from one place on. Reading them does not move the source.
pub struct Ahead<'s, 'a> {
    source: &'s mut Source<'a>,
    /// In the held bytes.
    pub at: usize,
    /// How many bytes have been read.
    pub length: usize,
    limit: usize,
    spelling: Spelling,
    /// Of the digits in the input, and of those that they spell.
    bits: [Bits; 2],
}

/// Digits that do not yet make a byte.
#[derive(Default)]
struct Bits {
    value: u32,
    width: u32,
}

impl Bits {
    fn push(&mut self, (value, width): (u32, u32)) -> Option<u8> {
        (self.value, self.width) = (self.value << width | value, self.width + width);
        self.width = self.width.checked_sub(8)?;
        Some((self.value >> self.width) as u8)
    }
}

impl Read for Ahead<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.spelling == Spelling::Raw {
            self.source.fill(self.limit.min(self.at + buffer.len()));
            let read = (&self.source.held()[self.at..]).read(buffer)?;
            self.at += read;
            self.length += read;
            return Ok(read);
        }
        let mut read = 0;
        while read < buffer.len() && self.at < self.limit {
            self.source.fill(self.limit.min(self.at + 8));
            let Some((length, digit)) = self.spelling.digit(&self.source.held()[self.at..]) else {
                break;
            };
            self.at += length;
            let mut byte = digit.and_then(|digit| self.bits[0].push(digit));
            if let (Spelling::Base64Twice, Some(inner)) = (self.spelling, byte) {
                let Some((_, digit)) = self.spelling.digit(&[inner]) else {
                    // Nothing after the inner text's end belongs to the stream.
                    self.limit = self.at;
                    break;
                };
                byte = digit.and_then(|digit| self.bits[1].push(digit));
            }
            if let Some(byte) = byte {
                buffer[read] = byte;
                read += 1;
            }
        }
        self.length += read;
        Ok(read)
    }
}
