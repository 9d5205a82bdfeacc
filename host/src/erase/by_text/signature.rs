//! Where a packed stream may begin, and whether its first bytes bear that out.

use std::path::Path;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::erase::edit::format::Format;
use crate::text::decode::{self, Packing};
use crate::text::finder::signatures;

const RAW: &[&[u8]] = &[
    b"\x1f\x8b\x08",
    b"\x28\xb5\x2f\xfd",
    b"\x78\x01",
    b"\x78\x5e",
    b"\x78\x9c",
    b"\x78\xda",
    b"PK\x03\x04",
    b"\xfd7zXZ",
    b"1AY&SY",
    b"\x04\x22\x4d\x18",
    b"\xff\x06\0\0sNaPpY",
    b"mozLz40\0",
    b"7z\xbc\xaf",
];
/// What comes before bzip2's pattern. Its own first three letters are too common.
const BZIP2_LEAD: usize = 4;

const PROGRAMS: &[&[u8]] =
    &[b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90\0", b"\0asm", b"!<arch>\n"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    Raw,
    Base64,
    /// As `kubectl` prints a Helm release.
    Base64Twice,
    Hex,
}

impl Spelling {
    /// How long the next digit is written, with its value and its width in bits. White space and
    /// the backslashes of escapes have no value.
    pub fn digit(self, text: &[u8]) -> Option<(usize, Option<(u32, u32)>)> {
        let coded = |digits: &[u8]| u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
        let (length, byte) = match *text {
            [b'\\', b'n' | b'r' | b't', ..] => return Some((2, None)),
            [b'\\', b'u', b'0', b'0', high, low, ..] => (6, coded(&[high, low])?),
            [b'%', high, low, ..] => (3, coded(&[high, low])?),
            [b'\\' | b'\n' | b'\r' | b'\t' | b' ', ..] => return Some((1, None)),
            _ => (1, *text.first()?),
        };
        let value = match byte {
            _ if self == Self::Hex => {
                return Some((length, Some((char::from(byte).to_digit(16)?, 4))));
            }
            b'A'..=b'Z' => byte - b'A',
            b'a'..=b'z' => byte - b'a' + 26,
            b'0'..=b'9' => byte - b'0' + 52,
            b'+' | b'-' => 62,
            b'/' | b'_' => 63,
            _ => return None,
        };
        Some((length, Some((value.into(), 6))))
    }
}

fn searcher<P: AsRef<[u8]>>(patterns: impl IntoIterator<Item = P>) -> AhoCorasick {
    // This kind of match is the one that gets the vectorised search.
    let built = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(patterns);
    built.expect("the patterns are few and short")
}

/// The places worth a closer look, in order.
pub fn all(bytes: &[u8], is_start: bool) -> Vec<(usize, Spelling)> {
    static IN_BINARY: LazyLock<AhoCorasick> = LazyLock::new(|| searcher(RAW));
    let spelling = |at: usize| match bytes[at] {
        b'0'..=b'9' => Spelling::Hex,
        b'S' => Spelling::Base64Twice,
        _ => Spelling::Base64,
    };
    let mut all: Vec<_> =
        signatures::find(bytes).into_iter().map(|at| (at, spelling(at))).collect();
    // No packed stream is valid UTF-8. The bytes may begin or end in the middle of a character.
    let torn = bytes.iter().take(3).take_while(|byte| (0x80..0xc0).contains(*byte)).count();
    let rest = &bytes[torn + decode::valid_utf8(&bytes[torn..])..];
    if str::from_utf8(rest).is_err_and(|error| error.error_len().is_some()) {
        let lead = |at: usize| if bytes[at] == b'1' { BZIP2_LEAD } else { 0 };
        let starts =
            IN_BINARY.find_iter(bytes).filter_map(|m| m.start().checked_sub(lead(m.start())));
        all.extend(starts.map(|at| (at, Spelling::Raw)));
        // Zlib with a small window has too many headers to be looked for everywhere.
        all.extend((is_start && decode::is_zlib_header(bytes)).then_some((0, Spelling::Raw)));
        all.sort_by_key(|(at, _)| *at);
        all.dedup();
    }
    all
}

pub enum Signature {
    /// Unless it is certain, data that does not unpack began so by chance.
    Packed { packing: Packing, is_certain: bool },
    /// A format that cannot be opened, by its name.
    Foreign(&'static str),
}

/// Far into the data, where chance has had many tries, the fields after a signature must fit too.
pub fn judge(start: &[u8], is_early: bool) -> Option<Signature> {
    if decode::is_zlib_header(start) {
        let (is_sound, is_certain) = decode::try_zlib(start);
        return (is_sound || is_certain)
            .then_some(Signature::Packed { packing: Packing::Zlib, is_certain });
    }
    let fits = match *start {
        [0x1f, 0x8b, 8, flags, _, _, _, _, level, system, ..] => {
            flags < 0x20 && (is_early || matches!((level, system), (0 | 2 | 4, 0..=19 | 255)))
        }
        [0x28, 0xb5, 0x2f, 0xfd, descriptor, ..] => is_early || descriptor & 0x18 == 0,
        [b'P', b'K', 3, 4, version, _, _, _, _, method, ..] => {
            is_early || version < 64 && method == 0
        }
        [0x04, 0x22, 0x4d, 0x18, flags, ..] => is_early || flags & 0xc2 == 0x40,
        _ => true,
    };
    match Format::of(start, Path::new("")) {
        Format::Packed(packing) => Some(Signature::Packed { packing, is_certain: fits }),
        Format::Archive(kind) if fits => Some(Signature::Foreign(kind)),
        _ => None,
    }
}

/// Whether an encoded value may begin after these bytes.
pub fn ends_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', _] | [.., b'0', b'x'] | [.., b'%', _, _] | [] => true,
        [.., b'\\', b'u', _, _, _, _] => true,
        // A colour code.
        [code @ .., b'm'] => {
            code.iter().rev().find(|byte| !b"0123456789;".contains(byte)) == Some(&b'[')
        }
        [.., last] => !last.is_ascii_alphanumeric() && *last != b'+',
    }
}

pub fn is_program(head: &[u8]) -> bool {
    PROGRAMS.iter().any(|magic| head.starts_with(magic))
}
