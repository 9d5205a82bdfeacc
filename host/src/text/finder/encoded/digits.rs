//! Reads the text out of groups of base64 or hex digits, wherever in them it begins.

use std::ops::Range;

use super::groups::{Group, Radix, ends_line};
use super::text_bytes::TextBytes;
use crate::text::finder::decoded::Decoded;

/// Stretches further apart are no neighbouring lines, and get a blank line between them.
const FAR: usize = 24;

/// Bytes of text in a row.
struct Stretch {
    bits: Range<usize>,
    bytes: Vec<u8>,
}

/// Random base64 has this many bytes of text in a row about once in 100 kB.
fn fewest_bytes(radix: Radix) -> usize {
    if radix == Radix::Hex { 6 } else { 12 }
}

/// Whether the digits have a long stretch at any alignment. It holds nothing, as they may be many.
pub fn holds_text(radix: Radix, bytes: &[u8], text: &TextBytes) -> bool {
    let (bits, step) = (radix.bits(), if radix == Radix::Hex { 4 } else { 2 });
    let (mut last, mut read, mut lengths, mut is_escaped) = (0_u32, 0, [0; 8], false);
    for &byte in bytes {
        let digit = if is_escaped { None } else { radix.value(byte) };
        is_escaped = byte == b'\\';
        let Some(digit) = digit else { continue };
        (last, read) = (last << bits | digit, read + bits);
        let mut unread = bits;
        while unread > 0 {
            unread -= step;
            let (byte, length) = ((last >> unread) as u8, &mut lengths[(read - unread) % 8]);
            *length = if text.has(byte) { *length + usize::from(byte != 0) } else { 0 };
            if *length >= fewest_bytes(radix) {
                return true;
            }
        }
    }
    false
}

/// Each stretch of text on a line of its own, if any is long.
pub fn read(radix: Radix, source: &Decoded, groups: &[Group], text: &TextBytes) -> Option<Decoded> {
    let (mut decoded, mut has_text, bits) = (Decoded::default(), false, radix.bits());
    let (mut end, mut may_go_on) = (0, false);
    for group in groups {
        let values: Vec<u32> =
            group.iter().filter_map(|&at| radix.value(source.bytes[at])).collect();
        for stretch in stretches(radix, &values, text) {
            let start = source.sources[group[stretch.bits.start / bits]].start;
            // A short last line is text from its start, or from behind a diff's marker, to its end.
            let is_all =
                stretch.bits.start <= bits && stretch.bits.end + bits > values.len() * bits;
            has_text |= is_long(radix, &stretch);
            if !(is_long(radix, &stretch) || is_all && may_go_on && start <= end + FAR) {
                continue;
            }
            may_go_on = ends_line(&source.bytes[group[group.len() - 1] + 1..]);
            if start > end + FAR {
                decoded.push(b'\n', 0..0);
            }
            end = source.sources[group[(stretch.bits.end - 1) / bits]].end;
            for (&byte, bit) in stretch.bytes.iter().zip(stretch.bits.step_by(8)) {
                let digit = |bit: usize| source.sources[group[bit / bits]].clone();
                decoded.push_parted(byte, digit(bit), digit(bit + 7));
            }
            decoded.push(b'\n', 0..0);
        }
    }
    has_text.then_some(decoded)
}

fn is_long(radix: Radix, stretch: &Stretch) -> bool {
    stretch.bytes.iter().filter(|&&byte| byte != 0).count() >= fewest_bytes(radix)
}

/// Those of every alignment, in order.
fn stretches(radix: Radix, digits: &[u32], text: &TextBytes) -> Vec<Stretch> {
    let (bits, mut stretches) = (radix.bits(), Vec::new());
    // In hex a byte begins with a digit, and in base64 at any even bit.
    for first in (0..8).step_by(if radix == Radix::Hex { 4 } else { 2 }) {
        let bytes: Vec<u8> = radix.bytes(digits, first).collect();
        let mut bit = first;
        for run in bytes.chunk_by(|&a, &b| text.has(a) == text.has(b)) {
            let end = bit + 8 * run.len();
            if text.has(run[0]) && (run.len() >= fewest_bytes(radix) || bit == 0 || bit == bits) {
                stretches.push(Stretch { bits: bit..end, bytes: run.to_vec() });
            }
            bit = end;
        }
    }
    stretches.sort_by_key(|stretch| stretch.bits.start);
    stretches
}
