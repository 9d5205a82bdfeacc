//! Searching the packed streams that lie anywhere in other bytes: raw, as base64 or as hex.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::{GzDecoder, ZlibDecoder};

use super::lookahead::{Ahead, Source};
use super::signature::{self, Signature, Spelling};
use super::stream::{self, OutsideIds};
use crate::erase::edit::format::Format;
use crate::erase::findings::Findings;
use crate::erase::obstacle::Obstacle;
use crate::text::decode::Packing;
use crate::text::finder::Matcher;

/// How many packings may lie around each other.
pub const DEEPEST: usize = 4;
const CHUNK: usize = 128 << 10;
/// What is kept before and after the searched bytes, to judge a signature by.
const MARGIN: usize = 1024;
/// So much may be unpacked from any input, and [`UNPACKED_PER_BYTE`] more for each byte of it.
const UNPACKED_FREELY: u64 = 256 << 20;
const UNPACKED_PER_BYTE: u64 = 64;
/// Enough of a stream's start to tell it from others.
const START: usize = 96;
pub const MOST_STARTS: usize = 4096;
/// Text that has less of a stream than this is only talking about the format.
const SHORTEST_SPELT: usize = 48;

/// What the streams hold. Nothing in them can be overwritten.
#[derive(Default)]
pub struct Inside {
    pub found: Findings,
    pub has_opened: bool,
    /// How the first [`MOST_STARTS`] of those that could not be opened begin.
    pub unopened: Vec<Vec<u8>>,
}

/// Passes its input on unchanged, and searches the streams in it on the way.
pub struct Unpacker<'a> {
    source: Source<'a>,
    matcher: &'a dyn Matcher,
    budget: &'a Cell<u64>,
    depth: usize,
    /// Values run together, so a stream may begin in the middle of a word.
    has_no_boundaries: bool,
    is_program: bool,
    /// Where the held bytes begin in the input.
    base: u64,
    served: usize,
    searched: usize,
    /// The end of the last stream, in the input.
    resume: u64,
    inside: Inside,
}

/// Lets `work` read `input`, and gives what the streams in the part that it read hold.
pub fn watch<T>(
    mut input: impl Read,
    matcher: &dyn Matcher,
    has_no_boundaries: bool,
    work: impl FnOnce(&mut Unpacker) -> io::Result<T>,
) -> io::Result<(T, Inside)> {
    let budget = Cell::new(UNPACKED_FREELY);
    let mut unpacker =
        Unpacker { has_no_boundaries, ..Unpacker::new(&mut input, matcher, &budget, 0) };
    let done = work(&mut unpacker)?;
    unpacker.inside.found.block(Obstacle::InPackedData);
    Ok((done, unpacker.inside))
}

pub fn search(bytes: &[u8], matcher: &dyn Matcher) -> Inside {
    if signature::all(bytes, true).is_empty() {
        return Inside::default();
    }
    let watched = watch(bytes, matcher, false, |input| io::copy(input, &mut io::sink()));
    watched.expect("reading a slice cannot fail").1
}

impl Read for Unpacker<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.served == self.searched {
            self.advance()?;
        }
        let read = (&self.source.held()[self.served..self.searched]).read(buffer)?;
        self.served += read;
        Ok(read)
    }
}

impl<'a> Unpacker<'a> {
    fn new(
        input: &'a mut dyn Read,
        matcher: &'a dyn Matcher,
        budget: &'a Cell<u64>,
        depth: usize,
    ) -> Self {
        Self {
            source: Source::new(input),
            matcher,
            budget,
            depth,
            has_no_boundaries: false,
            is_program: false,
            base: 0,
            served: 0,
            searched: 0,
            resume: 0,
            inside: Inside::default(),
        }
    }

    fn advance(&mut self) -> io::Result<()> {
        let passed = self.served.saturating_sub(MARGIN);
        self.source.discard(passed);
        self.base += passed as u64;
        self.served -= passed;
        self.source.fill(self.served + CHUNK + MARGIN);
        let (held, from) = (self.source.held(), self.served);
        self.searched = held.len() - if self.source.ended { 0 } else { MARGIN };
        let is_start = self.base == 0 && from == 0;
        self.is_program |= is_start && signature::is_program(held);
        if self.depth == 0 {
            self.budget.set(self.budget.get() + (self.searched - from) as u64 * UNPACKED_PER_BYTE);
        }
        for (at, spelling) in signature::all(&held[from..], is_start) {
            let at = from + at;
            if at < self.searched && self.base + at as u64 >= self.resume {
                self.try_at(at, spelling);
            }
        }
        self.source.failure.take().map_or(Ok(()), Err)
    }

    fn try_at(&mut self, at: usize, spelling: Spelling) {
        let held = self.source.held();
        let (before, rest) = held.split_at(at);
        let is_raw = spelling == Spelling::Raw;
        let begins_value = is_raw || self.has_no_boundaries || signature::ends_word(before);
        let is_zlib = rest.starts_with(b"e") || rest.starts_with(b"78");
        // Pixels are no text, and are many enough to hold short words by chance.
        if before.ends_with(b"IDAT") || is_zlib && !begins_value {
            return;
        }
        let (mut start, is_early) = (Vec::new(), self.base + (at as u64) < 64);
        let _ = self.source.ahead(at, spelling).take(MARGIN as u64 / 2).read_to_end(&mut start);
        let (kind, is_certain) = match signature::judge(&start, is_early) {
            None => return,
            Some(Signature::Foreign(kind)) => (kind, true),
            Some(Signature::Packed { packing, is_certain }) => {
                if self.depth < DEEPEST && self.open(at, spelling, packing) {
                    return;
                }
                (packing.into(), is_certain || self.depth == DEEPEST || self.budget.get() == 0)
            }
        };
        // A program that reads a format has its signature among its constants.
        if is_certain
            && !self.is_program
            && (is_raw || begins_value && start.len() >= SHORTEST_SPELT)
        {
            self.leave(at, Obstacle::PackedUnopened { kind });
        }
    }

    /// Searches as much of a stream as unpacks, and says whether that was all of it.
    fn open(&mut self, at: usize, spelling: Spelling, packing: Packing) -> bool {
        let mut packed = BufReader::with_capacity(4096, self.source.ahead(at, spelling));
        let (mut found, mut is_whole) = (Findings::default(), true);
        while is_whole {
            let Ok(input) = one_stream(packing, &mut packed) else { return false };
            let mut content = Content { input, budget: self.budget, is_broken: false };
            found.absorb(search_content(&mut content, self.matcher, self.depth + 1));
            is_whole = !content.is_broken;
            drop(content);
            if spelling != Spelling::Base64 || !has_hidden_member(&mut packed) {
                break;
            }
        }
        if is_whole && spelling == Spelling::Raw {
            self.resume = self.base + (packed.get_ref().at - packed.buffer().len()) as u64;
        }
        if let Some(why) = found.unsearched.take() {
            self.leave(at, why);
        }
        self.inside.found.absorb(found);
        self.inside.has_opened |= is_whole;
        is_whole
    }

    fn leave(&mut self, at: usize, why: Obstacle) {
        self.inside.found.unsearched.get_or_insert(why);
        if self.inside.unopened.len() < MOST_STARTS {
            self.inside
                .unopened
                .push(self.source.held()[at..].iter().take(START).copied().collect());
        }
    }
}

fn search_content(content: &mut Content, matcher: &dyn Matcher, depth: usize) -> Findings {
    let budget = content.budget;
    let mut nested = Unpacker::new(content, matcher, budget, depth);
    // `Content` ends at a fault, and never fails.
    let _ = nested.advance();
    let is_database = Format::of(nested.source.held(), Path::new("")) == Format::Sqlite;
    let counted = stream::count(&mut nested, &OutsideIds(matcher)).unwrap_or_default();
    let mut found = nested.inside.found;
    found.add_counted(counted);
    found.unsearched = found.unsearched.or(is_database.then_some(Obstacle::NestedContainer));
    found
}

/// Whether another gzip member or zstd frame follows that begins inside a group of base64 digits,
/// where its signature is spelt differently and is not searched for.
fn has_hidden_member(packed: &mut BufReader<Ahead>) -> bool {
    let consumed = packed.get_ref().length - packed.buffer().len();
    let begins_member =
        |rest: &[u8]| matches!(rest, [0x1f | 0x28] | [0x1f, 0x8b, ..] | [0x28, 0xb5, ..]);
    !consumed.is_multiple_of(3) && packed.fill_buf().is_ok_and(begins_member)
}

/// Reads no further than the stream's end.
fn one_stream<'a>(packing: Packing, input: impl BufRead + 'a) -> io::Result<Box<dyn Read + 'a>> {
    Ok(match packing {
        Packing::Gzip => Box::new(GzDecoder::new(input)),
        Packing::Zlib => Box::new(ZlibDecoder::new(input)),
        Packing::Zstd => Box::new(zstd::Decoder::with_buffer(input)?.single_frame()),
    })
}

/// Ends where the stream breaks or the budget is spent, so that what came before is searched.
struct Content<'a> {
    input: Box<dyn Read + 'a>,
    budget: &'a Cell<u64>,
    is_broken: bool,
}

impl Read for Content<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.is_broken |= self.budget.get() == 0;
        let read = if self.is_broken { None } else { self.input.read(buffer).ok() };
        self.is_broken = read.is_none();
        self.budget.set(self.budget.get().saturating_sub(read.unwrap_or(0) as u64));
        Ok(read.unwrap_or(0))
    }
}
