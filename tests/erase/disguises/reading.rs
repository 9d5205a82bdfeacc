//! Taking disguises off as a determined reader would: whatever can still be decoded counts.

use std::io::{self, Read};

use flate2::read::{GzDecoder, ZlibDecoder};

use super::forms::Disguise::{self, *};
use super::secrets::Secret;

/// Stands between two readings, so that they do not join.
const BREAK: &str = "\n\x01\n";

/// A piece of `secret` that can be read in `bytes`, with any number of its disguises taken off.
pub fn readable(secret: &Secret, stack: &[Disguise], bytes: &[u8]) -> Option<String> {
    secret.piece_in(bytes).or_else(|| {
        let (outer, inner) = stack.split_last()?;
        readable(secret, inner, &undo(*outer, bytes))
    })
}

pub fn undo(disguise: Disguise, bytes: &[u8]) -> Vec<u8> {
    let text = || String::from_utf8_lossy(bytes);
    let lines =
        |strip: fn(&str) -> &str| text().split('\n').map(strip).collect::<Vec<_>>().join("\n");
    let read = match disguise {
        Json | AsciiJson | EscapeDefault | EscapeDebug | Regex | ShellBackslashes => {
            without_backslashes(&text())
        }
        // Filler may have taken a quotation mark, which turns the quoting inside out.
        Shlex | ShellQuotes => {
            ["", "'", "\""].map(|open| unquoted(&format!("{open}{}", text()))).join(BREAK)
        }
        Sql => text().replace("''", "'"),
        Csv => text().replace("\"\"", "\""),
        Html | NumericEntities => html_escape::decode_html_entities(&text()).into_owned(),
        Percent => {
            let pairs = form_urlencoded::parse(bytes);
            pairs.map(|(name, value)| [name, value].concat()).collect()
        }
        Wrapped => text().replace(['\r', '\n'], ""),
        Coloured => {
            let text = text();
            let mut parts = text.split("\x1b[");
            let first = parts.next();
            let rest = parts.map(|part| part.split_once(['m', 'K']).map_or(part, |(_, rest)| rest));
            first.into_iter().chain(rest).collect()
        }
        Numbered => lines(|line| {
            let rest = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
            ["\t", "→", ":", " | "].iter().find_map(|mark| rest.strip_prefix(mark)).unwrap_or(line)
        }),
        Diff => lines(|line| line.strip_prefix(['+', '-', '>']).unwrap_or(line)),
        Indented => lines(str::trim_start),
        ListOfLines => {
            without_backslashes(&text().replace("\",\n  \"", "\n").replace("\",\"", "\n"))
        }
        EndCut | StartCut => return bytes.to_vec(),
        Utf16 => {
            let decoded = |encoding: &'static encoding_rs::Encoding| {
                let from = |start| bytes.get(start..).unwrap_or_default();
                [0, 1].map(|start| encoding.decode_without_bom_handling(from(start)).0).join(BREAK)
            };
            [encoding_rs::UTF_16LE, encoding_rs::UTF_16BE].map(decoded).join(BREAK)
        }
        Base64 | Base64Url | Base64Lines => return from_digits(bytes, 6, base64_digit),
        Hex | SpacedHex => return from_digits(bytes, 4, hex_digit),
        HexDump => {
            let columns = lines(|line| line.get(10..line.len().min(49)).unwrap_or_default());
            let margin = lines(|line| line.get(51..).unwrap_or_default()).replace('\n', "");
            return [from_digits(columns.as_bytes(), 4, hex_digit), margin.into_bytes()].concat();
        }
        Gzip | Zlib | Zstd => {
            let magic: &[u8] = match disguise {
                Gzip => b"\x1f\x8b",
                Zlib => b"\x78",
                _ => b"\x28\xb5",
            };
            let mut unpacked = Vec::new();
            for start in memchr::memmem::find_iter(bytes, magic) {
                // What came out before an error can be read too.
                let _ = unpack(disguise, &bytes[start..], &mut unpacked);
            }
            return unpacked;
        }
    };
    read.into_bytes()
}

pub fn unpack(disguise: Disguise, bytes: &[u8], unpacked: &mut Vec<u8>) -> io::Result<usize> {
    match disguise {
        Gzip => GzDecoder::new(bytes).read_to_end(unpacked),
        Zlib => ZlibDecoder::new(bytes).read_to_end(unpacked),
        _ => zstd::Decoder::new(bytes)?.read_to_end(unpacked),
    }
}

fn hex_digit(byte: u8) -> Option<u32> {
    char::from(byte).to_digit(16)
}

fn base64_digit(byte: u8) -> Option<u32> {
    Some(u32::from(match byte {
        b'A'..=b'Z' => byte - b'A',
        b'a'..=b'z' => byte - b'a' + 26,
        b'0'..=b'9' => byte - b'0' + 52,
        b'+' | b'-' => 62,
        b'/' | b'_' => 63,
        _ => return None,
    }))
}

/// Decodes each run of digits at every alignment, since filler or a cut may have shifted it.
fn from_digits(bytes: &[u8], width: u32, digit: fn(u8) -> Option<u32>) -> Vec<u8> {
    let digits: Vec<_> =
        bytes.iter().filter(|b| !b.is_ascii_whitespace()).map(|&b| digit(b)).collect();
    let mut decoded = Vec::new();
    for run in digits.split(Option::is_none).filter(|run| run.len() >= 8) {
        for start in 0..if width == 6 { 4 } else { 2 } {
            let (mut bits, mut count) = (0_u32, 0);
            for digit in run[start..].iter().flatten() {
                (bits, count) = (bits << width | digit, count + width);
                if count >= 8 {
                    count -= 8;
                    decoded.push((bits >> count) as u8);
                }
            }
            decoded.extend(BREAK.as_bytes());
        }
    }
    decoded
}

fn without_backslashes(mut text: &str) -> String {
    let mut units: Vec<u16> = Vec::new();
    while let Some((before, rest)) = text.split_once('\\') {
        units.extend(before.encode_utf16());
        let short =
            || Some((u16::from_str_radix(rest.strip_prefix('u')?.get(..4)?, 16).ok()?, &rest[5..]));
        let braced = || {
            let (digits, rest) = rest.strip_prefix("u{")?.split_once('}')?;
            Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest))
        };
        if let Some((unit, rest)) = short() {
            units.push(unit);
            text = rest;
            continue;
        }
        let mut chars = rest.chars();
        let c = match chars.next() {
            Some('n') | None => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some(c) => c,
        };
        let (c, rest) = braced().unwrap_or((c, chars.as_str()));
        units.extend(&*c.encode_utf16(&mut [0; 2]));
        text = rest;
    }
    String::from_utf16_lossy(&units) + text
}

/// Reads as a shell does, but keeps white space and accepts an open quotation.
fn unquoted(text: &str) -> String {
    let (mut read, mut open, mut chars) = (String::new(), None, text.chars());
    while let Some(c) = chars.next() {
        match (open, c) {
            (None, '\'' | '"') => open = Some(c),
            (Some(quote), _) if quote == c => open = None,
            (None | Some('"'), '\\') => read.extend(chars.next()),
            _ => read.push(c),
        }
    }
    read
}
