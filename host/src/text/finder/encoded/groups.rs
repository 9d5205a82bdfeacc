//! Which digits of base64 or hex belong together. A group is the offsets of its digits.

use crate::text::finder::base64;
use crate::text::finder::needle::GAP;

/// A wrapped line has at least this many digits.
const NARROWEST_LINE: usize = 8;
/// Between two wrapped lines there may be this much indentation, numbering and punctuation.
const WIDEST_MARGIN: usize = 40;

pub type Group = Vec<usize>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Radix {
    Base64,
    Hex,
}

impl Radix {
    pub fn bits(self) -> usize {
        if self == Self::Hex { 4 } else { 6 }
    }

    pub fn value(self, digit: u8) -> Option<u32> {
        match self {
            Self::Base64 => Some(base64::value(digit)).filter(|&value| value != GAP),
            Self::Hex => char::from(digit).to_digit(16),
        }
    }

    /// The bytes that begin at bit `first` of the digits' values.
    pub fn bytes(self, digits: &[u32], first: usize) -> impl Iterator<Item = u8> {
        let bits = self.bits();
        (first..(digits.len() * bits).saturating_sub(7)).step_by(8).map(move |bit| {
            let pair = digits[bit / bits] << bits | digits[(bit + 7) / bits];
            (pair >> (2 * bits - 8 - bit % bits)) as u8
        })
    }

    /// Each line on its own, and wrapped lines joined. Neither serves for both: a line may end in the
    /// middle of a byte, and the next may be no part of it.
    pub fn groupings(self, bytes: &[u8]) -> Vec<Vec<Group>> {
        let lines = self.lines(bytes);
        let joined = Some(joined(bytes, &lines)).filter(|joined| joined.len() < lines.len());
        [Some(lines), joined].into_iter().flatten().collect()
    }

    /// Hex may have a separator between its bytes.
    fn lines(self, bytes: &[u8]) -> Vec<Group> {
        let is_prefix = |at: usize| self == Self::Hex && bytes[at..].starts_with(b"0x");
        let mut groups: Vec<Group> = Vec::new();
        for at in (0..bytes.len()).filter(|&at| self.value(bytes[at]).is_some() && !is_prefix(at)) {
            let goes_on = |group: &&mut Group| match &bytes[group[group.len() - 1] + 1..at] {
                [] => true,
                // A single colon follows a line's number.
                b":" => {
                    self == Self::Hex
                        && [at + 2, at.wrapping_sub(4)]
                            .iter()
                            .any(|&at| bytes.get(at) == Some(&b':'))
                }
                b" " | b"+" | b"-" | b"," | b", " | b" 0x" | b",0x" | b", 0x" => self == Self::Hex,
                _ => false,
            };
            match groups.last_mut().filter(goes_on) {
                Some(group) => group.push(at),
                None => groups.push(vec![at]),
            }
        }
        groups
    }
}

/// Joins each line to the next, past a line's number and a diff's marker.
fn joined(bytes: &[u8], lines: &[Group]) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    let mut marker = None;
    for line in lines {
        let is_wrapped = |group: &&mut Group| {
            let margin = &bytes[group[group.len() - 1] + 1..line[0]];
            group.len() >= NARROWEST_LINE
                && margin.len() <= WIDEST_MARGIN
                && (margin.contains(&b'\n') || margin.contains(&b','))
                && ends_line(margin)
                && !bytes[line[line.len() - 1] + 1..].starts_with(b"\":")
                && !margin.iter().any(|&byte| byte == b'=' || byte.is_ascii_alphabetic())
        };
        let after = bytes.get(line[line.len() - 1] + 1);
        let is_number = line.len() < NARROWEST_LINE
            && line.iter().all(|&at| bytes[at].is_ascii_digit())
            && matches!(after, Some(b' ' | b'\t' | b':' | b'|' | 0x80..));
        match groups.last_mut().filter(is_wrapped) {
            Some(_) if is_number => {}
            Some(group) => group.extend(&line[usize::from(marker == Some(bytes[line[0]]))..]),
            None => {
                marker = Some(bytes[line[0]]).filter(|first| b"+-".contains(first));
                groups.push(line.clone());
            }
        }
    }
    groups
}

/// Whether digits that these bytes follow may go on in the next line, or the next entry of a list.
pub fn ends_line(after: &[u8]) -> bool {
    matches!(after, [b'\n' | b'\r' | b' ' | b',', ..] | [b'"' | b'\'', b',' | b' ' | b'\n', ..])
}
