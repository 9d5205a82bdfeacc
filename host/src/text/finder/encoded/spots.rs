//! The pass that finds encoded text, looking at only a sample of the bytes.
//!
//! Encoded text repeats a short pattern, in which each place admits only some bytes: the first hex
//! digit of a letter is 4 to 7, and base64 has rules of the same kind. One bit stands for each
//! pattern at each phase, so a sample is tried against all of them at once.

use std::ops::Range;

use super::digits::holds_text;
use super::groups::Radix;
use super::text_bytes::TextBytes;
use crate::text::finder::base64;

/// One unit of each encoding, and how long a run of them must be. `0` to `3` are the digits of base64,
/// and `H` and `L` those of hex, with `h` for a printable byte. `s` is a separator, and `e` any part of
/// one or of an escape, as in `, 0x` and `\\u00`. `t` is a byte of text, and `z` a zero byte.
/// `c` is a letter or a digit, and `p` what may part it from the next.
const PATTERNS: [(&str, usize, Option<Radix>); 14] = [
    ("0123", 16, Some(Radix::Base64)),
    ("HL", 24, Some(Radix::Hex)),
    ("HLs", 17, Some(Radix::Hex)),
    ("HLHLs", 19, Some(Radix::Hex)),
    ("HLHLss", 23, Some(Radix::Hex)),
    ("HLHLsss", 27, Some(Radix::Hex)),
    ("hLee", 24, None),
    ("hLeee", 30, None),
    ("hLeeee", 36, None),
    ("hLeeeee", 42, None),
    ("tz", 16, None),
    ("cp", 16, None),
    ("cppp", 24, None),
    ("cpppp", 30, None),
];

const SAMPLE: usize = 6;
/// Every run of 15 bytes holds a whole sample.
const STRIDE: usize = 10;
/// A run of 16 bytes goes on this far before a sample, or after it.
const FLANK: usize = 5;
/// In the middle of other digits a short run is chance, as in an image.
const SHORTEST_INSIDE_DATA: usize = 28;

/// For each byte, whether it may stand at a place.
type Class = [bool; 256];

struct Phase {
    pattern: usize,
    /// The place in the pattern of a sample's first byte.
    place: usize,
}

pub struct Spots {
    classes: Vec<Vec<Class>>,
    phases: Vec<Phase>,
    /// For each byte of a sample and its flanks, by its value, the phases that admit it.
    admitted: Box<[[u64; 256]; SAMPLE + 2 * FLANK]>,
}

impl Spots {
    pub fn new(text: &TextBytes) -> Self {
        let classes: Vec<Vec<Class>> = (PATTERNS.iter())
            .map(|(places, ..)| places.bytes().map(|place| class(place, text)).collect())
            .collect();
        let (mut phases, mut admitted) = (Vec::new(), Box::new([[0; 256]; SAMPLE + 2 * FLANK]));
        for (pattern, places) in classes.iter().enumerate() {
            for place in 0..places.len() {
                let first = place + FLANK * (places.len() - 1);
                for (row, class) in admitted.iter_mut().zip(places.iter().cycle().skip(first)) {
                    for (bits, &admits) in row.iter_mut().zip(class) {
                        *bits |= u64::from(admits) << phases.len();
                    }
                }
                phases.push(Phase { pattern, place });
            }
        }
        Self { classes, phases, admitted }
    }

    pub fn find(&self, bytes: &[u8], text: &TextBytes) -> Vec<Range<usize>> {
        let (mut spots, mut passed) = (Vec::<Range<usize>>::new(), [0; PATTERNS.len()]);
        for (at, mut phases) in self.samples(bytes) {
            while phases != 0 && spots.last().is_none_or(|spot| at + SAMPLE > spot.end) {
                let phase = &self.phases[phases.trailing_zeros() as usize];
                phases &= phases - 1;
                if at + SAMPLE <= passed[phase.pattern] {
                    continue;
                }
                let (_, shortest, radix) = PATTERNS[phase.pattern];
                let run = self.run(bytes, at, phase);
                if run.len() < shortest
                    || run.len() < SHORTEST_INSIDE_DATA && is_in_data(bytes, &run)
                {
                    continue;
                }
                passed[phase.pattern] = run.end;
                // A digit at either end may be shared with a byte that is no text.
                let around = &bytes[run.start.saturating_sub(1)..bytes.len().min(run.end + 1)];
                if radix.is_none_or(|radix| holds_text(radix, around, text)) {
                    spots.push(run);
                }
            }
        }
        spots
    }

    /// Each sample that some phases admit together with one of its flanks, and those phases.
    fn samples(&self, bytes: &[u8]) -> Vec<(usize, u64)> {
        const BATCH: usize = 256;
        let admitted = |first: usize, bytes: &[u8]| {
            let rows = self.admitted[first..].iter().zip(bytes);
            rows.fold(u64::MAX, |phases, (row, &byte)| phases & row[usize::from(byte)])
        };
        let (mut samples, mut batch) = (Vec::new(), [(0, 0); BATCH]);
        let (strides, _) = bytes.as_chunks::<STRIDE>();
        for (number, strides) in strides.chunks(BATCH - 1).enumerate() {
            // Whether a sample passes cannot be predicted, so this loop has no branch.
            let mut count = 0;
            for (place, stride) in strides.iter().enumerate() {
                let phases = admitted(FLANK, &stride[..SAMPLE]);
                batch[count % BATCH] = (place, phases);
                count += usize::from(phases != 0);
            }
            for &(place, phases) in &batch[..count] {
                let at = (number * (BATCH - 1) + place) * STRIDE;
                let before =
                    bytes[..at].last_chunk::<FLANK>().map_or(0, |flank| admitted(0, flank));
                let after = bytes[at + SAMPLE..].first_chunk::<FLANK>();
                let phases = phases & (before | after.map_or(0, |f| admitted(FLANK + SAMPLE, f)));
                samples.extend((phases != 0).then_some((at, phases)));
            }
        }
        let at = strides.len() * STRIDE;
        samples.extend(bytes[at..].first_chunk::<SAMPLE>().map(|last| (at, admitted(FLANK, last))));
        samples
    }

    /// How far the pattern goes on to either side of a sample, across line ends.
    fn run(&self, bytes: &[u8], at: usize, phase: &Phase) -> Range<usize> {
        let places = &self.classes[phase.pattern];
        let (mut run, mut place) = (at..at, phase.place);
        let next = |place: usize| if place + 1 == places.len() { 0 } else { place + 1 };
        let previous = |place: usize| place.checked_sub(1).unwrap_or(places.len() - 1);
        // A line end stands in the place of a separator, where the pattern has one.
        let is_separator = |place: usize| places[place][usize::from(b',')];
        loop {
            let (length, fills_place) = match bytes[run.end..] {
                [b'\\', b'n', ..] => (2, is_separator(place)),
                [b'\\', b'r', ..] => (2, false),
                [byte, ..] if places[place][usize::from(byte)] => (1, true),
                [byte @ (b'\n' | b'\r'), ..] => (1, byte == b'\n' && is_separator(place)),
                _ => break,
            };
            run.end += length;
            place = if fills_place { next(place) } else { place };
        }
        place = previous(phase.place);
        // What lies further back had a sample of its own.
        while run.start > at.saturating_sub(8 * STRIDE) {
            let (length, fills_place) = match bytes[..run.start] {
                [.., b'\\', b'n'] => (2, is_separator(place)),
                [.., b'\\', b'r'] => (2, false),
                [.., byte] if places[place][usize::from(byte)] => (1, true),
                [.., byte @ (b'\n' | b'\r')] => (1, byte == b'\n' && is_separator(place)),
                _ => break,
            };
            run.start -= length;
            place = if fills_place { previous(place) } else { place };
        }
        run
    }
}

fn is_in_data(bytes: &[u8], run: &Range<usize>) -> bool {
    let sides = [bytes[..run.start].last_chunk::<8>(), bytes[run.end..].first_chunk()];
    sides.iter().all(|side| side.is_some_and(|side| side.iter().all(|&b| base64::value(b) < 64)))
}

fn class(place: u8, text: &TextBytes) -> Class {
    // The values that the leading bits of a byte of text can have.
    let leading = |bits: u32| {
        let bytes = (0..=255).filter(|&byte| text.has(byte));
        bytes.fold(0u64, |set, byte| set | 1 << (byte >> (8 - bits)))
    };
    let (six, four, two) = match place {
        b'0'..=b'2' | b'H' | b'h' => (leading(6), leading(4), leading(2)),
        _ => (0, 0, 0),
    };
    std::array::from_fn(|byte| {
        let byte = byte as u8;
        let digit = Some(base64::value(byte)).filter(|&value| value < 64);
        let has = |set: u64, value: u32| set >> value & 1 == 1;
        match place {
            b'0' => digit.is_some_and(|value| has(six, value)),
            b'1' => digit.is_some_and(|value| has(four, value & 0b1111)),
            b'2' => digit.is_some_and(|value| has(two, value & 0b11)),
            b'3' => digit.is_some(),
            b'H' => char::from(byte).to_digit(16).is_some_and(|value| has(four, value)),
            b'L' => byte.is_ascii_hexdigit(),
            b'h' => {
                char::from(byte).to_digit(16).is_some_and(|value| value > 1 && has(four, value))
            }
            b's' => br" +:-,%\".contains(&byte),
            b'e' => br" +:-,%\&#;xu0".contains(&byte),
            b'c' => byte.is_ascii_alphanumeric() || b"-_!#$%&*+=?@^~".contains(&byte),
            b'p' => b" .,'\"\n".contains(&byte),
            b't' => byte != 0 && text.has(byte),
            _ => byte == 0,
        }
    })
}
