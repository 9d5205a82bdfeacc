//! What a database's files hold outside its rows, beyond whole copies of the words: pieces of them,
//! and packed values. A live page shows those too wherever it cuts a value, so only the rest is read.

use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::os::unix::fs::FileExt;

use crate::erase::by_text::embedded;
use crate::erase::by_text::stream::{self, OutsideIds};
use crate::erase::edit::format::from_start;
use crate::text::finder::Matcher;

#[derive(Default)]
pub struct FreeSpace {
    pub secrets: BTreeSet<usize>,
    /// How the packed values begin that could not be opened. Some may be parts of live rows.
    pub unopened: Vec<Vec<u8>>,
    /// A free page looks like the middle of a packed value.
    pub has_noise: bool,
}

impl FreeSpace {
    /// While a side file has pages, any page may be an old one, and all are read.
    pub fn of(file: &File, head: &[u8], sides: &[File], matcher: &dyn Matcher) -> io::Result<Self> {
        let Some(size) = super::page_size(head) else { return Ok(Self::default()) };
        let mut pages = Pages {
            input: BufReader::with_capacity(1 << 16, from_start(file)),
            size,
            number: 0,
            free: free_list(file, head, size),
            takes_all: !sides.is_empty(),
            taken: Cursor::default(),
            has_noise: false,
        };
        let input: Box<dyn Read> = Box::new(&mut pages);
        let input = sides.iter().fold(input, |all, side| Box::new(all.chain(from_start(side))));
        let (counted, inside) = embedded::watch(input, matcher, true, |input| {
            stream::count(input, &OutsideIds(matcher))
        })?;
        let secrets = counted.by_secret.into_keys().chain(inside.found.by_secret.into_keys());
        Ok(Self {
            secrets: secrets.collect(),
            unopened: inside.unopened,
            has_noise: pages.has_noise,
        })
    }
}

fn number<const N: usize>(bytes: &[u8], at: usize) -> Option<usize> {
    let digits: &[u8; N] = bytes.get(at..)?.first_chunk()?;
    Some(digits.iter().fold(0, |sum, &byte| sum << 8 | usize::from(byte)))
}

/// The numbers of the free pages, as far as their list can be followed.
fn free_list(file: &File, head: &[u8], size: u64) -> HashSet<usize> {
    let (mut free, mut page) = (HashSet::new(), vec![0; size as usize]);
    let mut next = number::<4>(head, 32);
    while let Some(trunk) = next.filter(|&trunk| trunk > 0)
        && file.read_exact_at(&mut page, (trunk as u64 - 1) * size).is_ok()
        && free.insert(trunk)
    {
        let leaves = 0..number::<4>(&page, 4).unwrap_or(0);
        free.extend(leaves.map_while(|leaf| number::<4>(&page, 8 + 4 * leaf)));
        next = number::<4>(&page, 0);
    }
    free
}

/// The unused bytes of each page, end to end.
struct Pages<R> {
    input: R,
    size: u64,
    number: usize,
    free: HashSet<usize>,
    takes_all: bool,
    taken: Cursor<Vec<u8>>,
    has_noise: bool,
}

impl<R: Read> Read for Pages<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.taken.position() == self.taken.get_ref().len() as u64 {
            let mut page = Vec::with_capacity(self.size as usize);
            if self.input.by_ref().take(self.size).read_to_end(&mut page)? < 4 {
                return Ok(0);
            }
            self.number += 1;
            let (is_free, is_overflow) = (self.free.contains(&self.number), page[0] == 0);
            self.has_noise = self.has_noise || is_free && is_overflow && is_noise(&page);
            self.taken = Cursor::new(match is_free || self.takes_all {
                // Without the number of the next page, a value's pages join up.
                true if is_overflow => page.split_off(4),
                true => page,
                false => gaps(&page, if self.number == 1 { 100 } else { 0 }).unwrap_or_default(),
            });
        }
        self.taken.read(buffer)
    }
}

fn is_noise(page: &[u8]) -> bool {
    let mut seen = [false; 256];
    page.iter().for_each(|&byte| seen[usize::from(byte)] = true);
    seen.iter().filter(|seen| **seen).count() > 200
}

/// What lies before the cells of a b-tree's page, and in its chain of freed blocks.
fn gaps(page: &[u8], header: usize) -> Option<Vec<u8>> {
    let length = match page.get(header)? {
        2 | 5 => 12,
        10 | 13 => 8,
        _ => return None,
    };
    let pointers_end = header + length + 2 * number::<2>(page, header + 3)?;
    let cells = number::<2>(page, header + 5).filter(|&at| at > 0).unwrap_or(page.len());
    let mut gaps = page.get(pointers_end..cells)?.to_vec();
    let (mut block, mut end) = (number::<2>(page, header + 1)?, cells);
    while block >= end {
        end = block + number::<2>(page, block + 2)?.max(4);
        gaps.extend(page.get(block..end)?);
        block = number::<2>(page, block)?;
    }
    gaps.push(0);
    Some(gaps)
}
