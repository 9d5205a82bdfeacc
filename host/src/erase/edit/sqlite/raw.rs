//! Searching the bytes of a database and of its side files, before SQLite opens them.

use std::fs::{File, Metadata};
use std::io::{self, BufReader, ErrorKind, Read};

use super::carving::carve;
use super::free_space::FreeSpace;
use super::pieces::Piece;
use crate::erase::by_text::file::count;
use crate::erase::by_text::stream::OutsideIds;
use crate::erase::edit::format::from_start;
use crate::erase::findings::Findings;
use crate::erase::obstacle::Obstacle;
use crate::erase::places::Target;
use crate::text::finder::{Match, Matcher};

/// What the plain bytes of a database and of its side files hold.
pub struct Raw {
    pub(super) granted: Metadata,
    pub(super) found: Findings,
    pub(super) free: FreeSpace,
    pub(super) carved: Vec<Piece>,
    pub(super) uses_wal: bool,
}

impl Raw {
    pub fn of(
        target: &Target,
        file: &File,
        head: &[u8],
        matcher: &dyn Matcher,
    ) -> io::Result<Self> {
        let (every_form, matcher) = (matcher, &OnlyWhole(&OutsideIds(matcher)));
        let mut sides = Vec::new();
        let mut found = count(from_start(file), matcher)?;
        if let Some(pages) = Payloads::of_free_pages(file, head).filter(|_| found.matches == 0) {
            found.add(count(pages, matcher)?.by_secret);
        }
        for end in ["-wal", "-journal"] {
            let read = |side: File| Ok((count(from_start(&side), matcher)?, side));
            match target.with_suffix(end).open().and_then(read) {
                Ok((in_side, side)) => {
                    found.bytes += in_side.bytes;
                    sides.extend((in_side.bytes > 0).then_some(side));
                    found.absorb(in_side);
                }
                Err(e) if matches!(e.kind(), ErrorKind::NotFound | ErrorKind::InvalidFilename) => {}
                Err(cause) => {
                    found.unsearched = Some(Obstacle::UnreadableSideFile {
                        suffix: end,
                        cause: cause.to_string(),
                    });
                }
            }
        }
        // A side file that cannot be read is already reported.
        let carved = if found.unsearched.is_none() { carve(target)? } else { Vec::new() };
        let free = FreeSpace::of(file, head, &sides, every_form)?;
        Ok(Self { granted: file.metadata()?, found, free, carved, uses_wal: super::uses_wal(head) })
    }
}

/// Where a page or an index cuts a value short, its bytes can show a piece that the value is not.
pub(super) struct OnlyWhole<'a>(pub &'a dyn Matcher);

impl Matcher for OnlyWhole<'_> {
    fn find(&self, bytes: &[u8]) -> Vec<Match> {
        self.0.find(bytes).into_iter().filter(|hit| !hit.is_piece).collect()
    }

    fn find_with_traces(&self, bytes: &[u8]) -> (Vec<Match>, Vec<usize>) {
        let (hits, traces) = self.0.find_with_traces(bytes);
        (hits.into_iter().filter(|hit| !hit.is_piece).collect(), traces)
    }

    fn longest(&self) -> usize {
        self.0.longest()
    }
}

/// A database without the four bytes that chain each overflow page to the next. That joins up a
/// deleted value, which no row leads to any more.
struct Payloads<R> {
    input: R,
    page: u64,
    left: u64,
}

impl Payloads<()> {
    fn of_free_pages<'a>(file: &'a File, head: &[u8]) -> Option<Payloads<impl Read + use<'a>>> {
        let page = super::page_size(head)?;
        let has_free_pages = head.get(36..40)? != [0; 4];
        let input = BufReader::with_capacity(1 << 16, from_start(file));
        has_free_pages.then_some(Payloads { input, page, left: 0 })
    }
}

impl<R: Read> Read for Payloads<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.left == 0 {
            io::copy(&mut self.input.by_ref().take(4), &mut io::sink())?;
            self.left = self.page - 4;
        }
        self.input.by_ref().take(self.left).read(buffer).inspect(|read| self.left -= *read as u64)
    }
}
