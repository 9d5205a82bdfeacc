//! Searching one file that is no database, in whichever form it has.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::embedded;
use super::history::Unmarked;
use super::stream::{self, Syntax};
use crate::erase::edit::compressed::{layers, through};
use crate::erase::edit::format::{self, Format, from_start};
use crate::erase::findings::{Findings, Options};
use crate::erase::obstacle::Obstacle;
use crate::text::decode::Packing;
use crate::text::filler::{FILLER_MARK, find_mark};
use crate::text::finder::Matcher;

/// Also says whether the words occur at all, by chance or not.
pub fn search<R: Read>(
    open: impl Fn() -> io::Result<R>,
    syntax: Syntax,
    matcher: &dyn Matcher,
    options: Options,
) -> io::Result<(Findings, bool)> {
    let wanted = options.drop_reasoning && syntax == Syntax::Json;
    let mut input = MarkWatch { input: open()?, wanted, seen: false, tail: Vec::new() };
    let (counted, mut inside) =
        embedded::watch(&mut input, matcher, false, |input| stream::count(input, matcher))?;
    let mut findings =
        Findings { bytes: counted.bytes, traces: counted.traces, ..Findings::default() };
    if counted.matches > 0 || input.seen {
        drop(input);
        let syntax = syntax.confirmed(open()?)?;
        let ignore = &mut |_| Ok(());
        findings.add_survey(stream::survey(open()?, syntax, matcher, options, ignore)?);
    }
    // The finder opens a short stream too, and its matches are counted once.
    for (secret, count) in &mut inside.found.by_secret {
        *count = count.saturating_sub(counted.packed.get(secret).copied().unwrap_or(0));
    }
    inside.found.pieces = inside.found.pieces.min(inside.found.by_secret.values().sum());
    findings.absorb(inside.found);
    Ok((findings, counted.matches > 0))
}

/// A history is plain text, though a command can look like JSON and zsh's marks like binary data.
pub fn search_history(file: &File, matcher: &dyn Matcher) -> io::Result<Findings> {
    let matcher = &Unmarked(matcher);
    let counted = stream::count(from_start(file), matcher)?;
    let mut findings =
        Findings { bytes: counted.bytes, traces: counted.traces, ..Findings::default() };
    if counted.matches > 0 {
        let ignore = &mut |_| Ok(());
        findings.add_survey(stream::survey(
            from_start(file),
            Syntax::Plain,
            matcher,
            Options::default(),
            ignore,
        )?);
    }
    Ok(findings)
}

/// Notices filler from an earlier sweep, whose file may still have reasoning to drop.
struct MarkWatch<R> {
    input: R,
    wanted: bool,
    seen: bool,
    tail: Vec<u8>,
}

impl<R: Read> Read for MarkWatch<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.input.read(buffer)?;
        if self.wanted && !self.seen {
            let (new, mark) = (&buffer[..read], FILLER_MARK.as_bytes());
            // Only the seam between two reads is copied.
            self.tail.extend_from_slice(&new[..read.min(mark.len())]);
            self.seen = [&self.tail, new].iter().any(|bytes| find_mark(bytes).is_some());
            if read > mark.len() {
                self.tail = new[read - mark.len()..].to_vec();
            }
            self.tail.drain(..self.tail.len().saturating_sub(mark.len()));
        }
        Ok(read)
    }
}

pub fn search_compressed(
    file: &File,
    packing: Packing,
    matcher: &dyn Matcher,
    options: Options,
) -> io::Result<Findings> {
    search_unpacked(file, packing, matcher, options).or_else(|cause| {
        // What unpacks before the damage, or stands after the stream, may still hold the words.
        let (mut findings, inside) =
            embedded::watch(from_start(file), matcher, false, |input| count(input, matcher))?;
        findings.block(Obstacle::Binary);
        let is_all_read = packing == Packing::Zlib && inside.has_opened;
        findings.unsearched = Obstacle::reading(&cause).filter(|_| !is_all_read);
        findings.absorb(inside.found);
        Ok(findings)
    })
}

fn search_unpacked(
    file: &File,
    packing: Packing,
    matcher: &dyn Matcher,
    options: Options,
) -> io::Result<Findings> {
    let layers = layers(file, packing);
    let head = format::head(&mut through(file, &layers)?)?;
    let (mut findings, occurs) =
        search(|| through(file, &layers), stream::syntax(&head), matcher, options)?;
    for depth in (0..layers.len()).filter(|&depth| !occurs && layers[depth] == Packing::Gzip) {
        // A header can hold a name or a comment. Packing the content again drops both.
        let in_header = count(through(file, &layers[..depth])?, matcher)?;
        findings.cleanable |= in_header.matches > 0 && findings.obstacles.is_empty();
        findings.add(in_header.by_secret);
    }
    if !matches!(Format::of(&head, Path::new("")), Format::Bare | Format::Packed(_)) {
        findings.unsearched = Some(Obstacle::NestedContainer);
    }
    if file.metadata()?.nlink() > 1 {
        findings.block(Obstacle::CompressedHardLinks);
    }
    Ok(findings)
}

/// An archive can hold a file or a name unpacked, so its bytes are still worth a search.
pub fn search_archive(
    file: &File,
    kind: &'static str,
    matcher: &dyn Matcher,
) -> io::Result<Findings> {
    let mut findings = count(file, matcher)?;
    findings.block(Obstacle::InArchive { kind });
    findings.unsearched = Some(Obstacle::Archive { kind });
    Ok(findings)
}

pub fn count(input: impl Read, matcher: &dyn Matcher) -> io::Result<Findings> {
    let counted = stream::count(input, matcher)?;
    let mut findings = Findings { bytes: counted.bytes, ..Findings::default() };
    findings.add_counted(counted);
    Ok(findings)
}
