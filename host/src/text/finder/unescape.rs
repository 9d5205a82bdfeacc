//! Takes every escape off a text, at any depth and in any mix: backslashes, percent signs and
//! entities. A colour code becomes the one byte that it begins with.
//!
//! The result is not always the text that was escaped, since that text may itself look escaped. But
//! it is the same for both, so they can be compared.

use std::ops::Range;

use super::decoded::Decoded;

const ENTITIES: [(&str, char); 7] = [
    ("amp", '&'),
    ("lt", '<'),
    ("gt", '>'),
    ("quot", '"'),
    ("apos", '\''),
    ("nbsp", ' '),
    ("sol", '/'),
];

/// `\U0001F9A6` and `&#1114111;`
const LONGEST_ESCAPE: usize = 10;
const LONGEST_COLOUR: usize = 40;

pub const COLOUR: u8 = 0x1b;

/// The sources count from `base`.
pub fn unescaped(bytes: &[u8], base: usize) -> Decoded {
    unescape(bytes, base, true)
}

/// For lines that have nothing to do with each other, so that no escape goes on in the next.
pub fn unescaped_by_line(bytes: &[u8], base: usize) -> Decoded {
    unescape(bytes, base, false)
}

fn unescape(bytes: &[u8], base: usize, may_wrap: bool) -> Decoded {
    let mut text = Decoded::with_capacity(bytes.len());
    // No escape is open once the text is longer than this.
    let (mut open_until, mut line_start, mut last_colour) = (0, 0, None);
    for (at, &byte) in (base..).zip(bytes) {
        text.push(byte, at..at + 1);
        if text.bytes.len() <= open_until {
            while reduce(&mut text, line_start, &mut last_colour) {}
        }
        let length = text.bytes.len();
        match text.bytes[length - 1] {
            b'\\' | b'%' | b'&' => open_until = open_until.max(length + LONGEST_ESCAPE + 2),
            COLOUR | b'[' if length <= open_until || byte == COLOUR => {
                open_until = length + LONGEST_COLOUR
            }
            b'\n' if !may_wrap => line_start = length,
            _ => {}
        }
    }
    text
}

enum Meaning {
    Byte(u8),
    Character(char),
    Colour,
}

/// Replaces the escape that the text ends in, if there is one that begins no earlier than `from`.
fn reduce(text: &mut Decoded, from: usize, last_colour: &mut Option<usize>) -> bool {
    let Some((length, meaning)) = last_escape(&text.bytes[from..]) else { return false };
    let start = text.bytes.len() - length;
    // What a code has become begins no other, though `[M` may follow it.
    if matches!(meaning, Meaning::Colour) && last_colour.replace(start) == Some(start) {
        return false;
    }
    let source: Range<usize> = text.sources[start].start..text.sources[start + length - 1].end;
    text.truncate(start);
    match meaning {
        Meaning::Byte(byte) => text.push(byte, source),
        Meaning::Colour => text.push(COLOUR, source),
        Meaning::Character(character) => {
            let mut buffer = [0; 4];
            character.encode_utf8(&mut buffer).bytes().for_each(|b| text.push(b, source.clone()));
        }
    }
    true
}

fn last_escape(bytes: &[u8]) -> Option<(usize, Meaning)> {
    if let [.., b'\\', byte] = *bytes
        && !byte.is_ascii_alphanumeric()
        && byte != COLOUR
    {
        return Some((2, Meaning::Byte(byte)));
    }
    colour(bytes).map(|length| (length, Meaning::Colour)).or_else(|| spelt(bytes))
}

/// The length of the colour code that the bytes end in.
fn colour(bytes: &[u8]) -> Option<usize> {
    let (_, code) = bytes.split_last().filter(|(last, _)| last.is_ascii_alphabetic())?;
    let digits = code
        .iter()
        .rev()
        .take(LONGEST_COLOUR)
        .take_while(|b| matches!(**b, b'0'..=b';' | b'?' | COLOUR))
        .count();
    match code[..code.len() - digits] {
        [.., COLOUR, b'[' | b'('] => Some(digits + 3),
        [.., b'\\', b'e', b'['] => Some(digits + 4),
        _ => None,
    }
}

/// An escape that spells one character. Wrapping and colouring pay no heed to where it ends.
fn spelt(bytes: &[u8]) -> Option<(usize, Meaning)> {
    let tail = &bytes[bytes.len().saturating_sub(LONGEST_ESCAPE + 2)..];
    let written = &tail[tail.iter().rposition(|byte| b"\\%&".contains(byte))?..];
    let (mut buffer, mut length) = ([0; LONGEST_ESCAPE + 2], 0);
    for &byte in written.iter().filter(|byte| !matches!(**byte, b'\r' | b'\n' | COLOUR)) {
        (buffer[length], length) = (byte, length + 1);
    }
    let escape = &buffer[..length];
    let byte = |digits, radix| Some(Meaning::Byte(number(digits, radix)?.try_into().ok()?));
    let character = |digits, radix| char::from_u32(number(digits, radix)?).map(Meaning::Character);
    let meaning = match escape {
        b"\\n" => Meaning::Byte(b'\n'),
        b"\\r" => Meaning::Byte(b'\r'),
        b"\\t" => Meaning::Byte(b'\t'),
        [b'%', digits @ ..] | [b'\\', b'x', digits @ ..] if digits.len() == 2 => byte(digits, 16)?,
        [b'\\', b'u', b'{', digits @ .., b'}'] => character(digits, 16)?,
        [b'\\', b'u', digits @ ..] if digits.len() == 4 => match character(digits, 16) {
            Some(meaning) => meaning,
            None => return surrogate_pair(bytes),
        },
        [b'\\', b'U', digits @ ..] if digits.len() == 8 => character(digits, 16)?,
        [b'\\', digits @ ..] if digits.len() == 3 => byte(digits, 8)?,
        [b'&', b'#', b'x' | b'X', digits @ .., b';'] => character(digits, 16)?,
        [b'&', b'#', digits @ .., b';'] => character(digits, 10)?,
        [b'&', name @ .., b';'] => {
            Meaning::Character(ENTITIES.iter().find(|(known, _)| known.as_bytes() == name)?.1)
        }
        _ => return None,
    };
    Some((written.len(), meaning))
}

fn surrogate_pair(bytes: &[u8]) -> Option<(usize, Meaning)> {
    let pair = bytes.last_chunk::<12>()?;
    let unit = |escape: &[u8]| number(escape.strip_prefix(b"\\u")?, 16)?.try_into().ok();
    let character = char::decode_utf16([unit(&pair[..6])?, unit(&pair[6..])?]).next()?.ok()?;
    Some((pair.len(), Meaning::Character(character)))
}

fn number(digits: &[u8], radix: u32) -> Option<u32> {
    let digits = str::from_utf8(digits).ok().filter(|digits| !digits.starts_with('+'))?;
    u32::from_str_radix(digits, radix).ok()
}
