//! Short compressed streams that a text spells in base64 or hex, with whatever noise between.

use std::io::Read;
use std::ops::Range;

use flate2::{Decompress, FlushDecompress};

use super::groups::{Group, Radix};
use crate::text::decode::{self, Packing};
use crate::text::finder::decoded::Decoded;
use crate::text::finder::signatures;

/// How much of a text one stream may take here. A longer one has to be unpacked as it is read.
pub const LONGEST_SPELT: usize = 8 << 10;
const MOST_UNPACKED: u64 = 1 << 20;
const MOST_PACKINGS: usize = 4;
/// No stream that holds any words has fewer digits.
const FEWEST_DIGITS: usize = 16;

/// From each signature to where the digits thin out.
pub fn spots(bytes: &[u8]) -> Vec<Range<usize>> {
    let is_dense = |part: &[u8]| {
        let marked = part.iter().filter(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
        5 * marked.count() >= part.len()
    };
    let mut spots: Vec<Range<usize>> = Vec::new();
    for at in signatures::find(bytes) {
        let (before, rest) = (&bytes[at.saturating_sub(6)..at], &bytes[at..]);
        // An escape and a colour code end in letters.
        let begins = !before.last().is_some_and(u8::is_ascii_alphanumeric)
            || before.iter().any(|byte| b"\\%[".contains(byte));
        if begins && spots.last().is_none_or(|last| last.end <= at) && may_unpack(rest) {
            let dense =
                rest.chunks(128).take(LONGEST_SPELT / 128).take_while(|part| is_dense(part));
            spots.push(at..at + dense.map(<[u8]>::len).sum::<usize>().max(1));
        }
    }
    spots
}

/// Numbers, ids and other data often begin as zlib does, and seldom go on so.
fn may_unpack(text: &[u8]) -> bool {
    let radix = if text[0].is_ascii_digit() { Radix::Hex } else { Radix::Base64 };
    let digits: Vec<u32> = text.iter().take(128).map_while(|&digit| radix.value(digit)).collect();
    let start: Vec<u8> = radix.bytes(&digits, 0).collect();
    let inflates = || {
        let output = &mut Vec::with_capacity(256);
        Decompress::new(true).decompress_vec(&start, output, FlushDecompress::None).is_ok()
    };
    let is_cut_by_noise = digits.len() < 128
        && text.get(digits.len()).is_some_and(|byte| b" :\\\r\n%&\x1b".contains(byte));
    is_cut_by_noise || Packing::of(&start).is_some() || digits.len() >= FEWEST_DIGITS && inflates()
}

/// Visits what each stream holds. Every byte of that comes from the whole of the stream.
pub fn read(radix: Radix, source: &Decoded, groups: &[Group], visit: &mut dyn FnMut(Decoded)) {
    for group in groups.iter().filter(|group| group.len() >= FEWEST_DIGITS) {
        let values: Vec<u32> =
            group.iter().filter_map(|&at| radix.value(source.bytes[at])).collect();
        let begins_value =
            |&at: &usize| group[at] == 0 || !source.bytes[group[at] - 1].is_ascii_alphanumeric();
        let stream = |at: usize| {
            packing(&Vec::from_iter(radix.bytes(&values[at..], 0).take(decode::HEAD)))?;
            let bytes = unpacked(radix.bytes(&values[at..], 0).collect());
            let place = source.sources[group[at]].start..source.sources[*group.last()?].end;
            (!bytes.is_empty()).then(|| Decoded::from_one_place(bytes, place))
        };
        let starts = (0..=group.len() - FEWEST_DIGITS).filter(begins_value);
        starts.filter_map(stream).take(MOST_PACKINGS).for_each(&mut *visit);
    }
}

fn packing(head: &[u8]) -> Option<Packing> {
    Packing::of(head)
        .or((head.first() == Some(&0x78) && decode::is_zlib_header(head)).then_some(Packing::Zlib))
}

/// As much as unpacks before any fault, since that much can be read.
fn unpacked(mut bytes: Vec<u8>) -> Vec<u8> {
    for depth in 0..MOST_PACKINGS {
        let Some(packing) = packing(&bytes) else {
            return if depth == 0 { Vec::new() } else { bytes };
        };
        let mut inner = Vec::new();
        let _ =
            packing.unpack(&*bytes).and_then(|all| all.take(MOST_UNPACKED).read_to_end(&mut inner));
        bytes = inner;
    }
    bytes
}
