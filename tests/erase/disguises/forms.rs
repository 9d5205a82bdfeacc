//! The disguises: what encoders, quoting functions and tools do to a text.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};

use super::secrets::in_lines;
use crate::support::json;
use crate::support::random::Random;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::VariantArray)]
pub enum Disguise {
    Json,
    AsciiJson,
    EscapeDefault,
    EscapeDebug,
    Regex,
    Shlex,
    ShellQuotes,
    ShellBackslashes,
    Sql,
    Csv,
    Html,
    NumericEntities,
    Percent,
    Wrapped,
    Coloured,
    Numbered,
    Diff,
    Indented,
    ListOfLines,
    EndCut,
    StartCut,
    Utf16,
    Base64,
    Base64Url,
    Base64Lines,
    Hex,
    SpacedHex,
    HexDump,
    Gzip,
    Zlib,
    Zstd,
}

use Disguise::*;

impl Disguise {
    pub fn compresses(self) -> bool {
        matches!(self, Gzip | Zlib | Zstd)
    }

    pub fn gives_text(self) -> bool {
        !self.compresses() && self != Utf16
    }

    pub fn takes_bytes(self) -> bool {
        self.compresses()
            || matches!(self, Base64 | Base64Url | Base64Lines | Hex | SpacedHex | HexDump)
    }

    pub fn apply(self, bytes: &[u8], random: &mut Random) -> Vec<u8> {
        let text = || str::from_utf8(bytes).unwrap();
        let shown = match self {
            Json => json!(text()).to_string(),
            AsciiJson => {
                let escaped = |unit: u16| match u8::try_from(unit) {
                    Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
                    _ => format!("\\u{unit:04x}"),
                };
                json!(text()).to_string().encode_utf16().map(escaped).collect()
            }
            EscapeDefault => text().escape_default().to_string(),
            EscapeDebug => text().escape_debug().to_string(),
            Regex => regex::escape(text()),
            Shlex => shlex::try_quote(text()).unwrap().into_owned(),
            ShellQuotes => {
                format!("'{}'", text().replace('\'', random.pick(&[r"'\''", r#"'"'"'"#])))
            }
            ShellBackslashes => escaping(text(), " !\"#$&'()*,;<>?[\\]^`{|}", |c| format!("\\{c}")),
            Sql => format!("'{}'", text().replace('\'', "''")),
            Csv => format!("7,\"{}\",ok", text().replace('"', "\"\"")),
            Html => html_escape::encode_safe(text()).into_owned(),
            NumericEntities => escaping(text(), "&<>\"'\n", |c| format!("&#{};", u32::from(c))),
            Percent => form_urlencoded::byte_serialize(bytes).collect(),
            Wrapped => {
                let width = random.within(10..text().chars().count().clamp(11, 101));
                textwrap::wrap(text(), width).join(random.pick(&["\n", "\n", "\r\n"]))
            }
            Coloured => {
                let mut places = [(); 2].map(|()| place_in(text(), random));
                places.sort_unstable();
                let ([from, to], text) = (places, text());
                let (on, off) = random.pick(&[
                    ("\x1b[31m", "\x1b[0m"),
                    ("\x1b[01;31m\x1b[K", "\x1b[m\x1b[K"),
                    ("\x1b[38;2;230;219;116m", "\x1b[39m"),
                ]);
                [&text[..from], on, &text[from..to], off, &text[to..]].concat()
            }
            Numbered => {
                let (first, mark) = (random.zipf(1..2000), random.pick(&["\t", "→", ":", " | "]));
                each_line(text(), |at| format!("{:>6}{mark}", first + at))
            }
            Diff => {
                let mark = random.pick(&["+", "-", ">"]);
                each_line(text(), |_| mark.into())
            }
            Indented => textwrap::indent(text(), random.pick(&["  ", "        ", "\t"])),
            ListOfLines => {
                let lines = json!(text().lines().collect::<Vec<_>>());
                if random.one_in(2) { format!("{lines:#}") } else { lines.to_string() }
            }
            EndCut => {
                [&text()[..place_in(text(), random)], random.pick(&["", "…", "..."])].concat()
            }
            StartCut => {
                [random.pick(&["", "…", "..."]), &text()[place_in(text(), random)..]].concat()
            }
            Base64 => STANDARD.encode(bytes),
            Base64Url => URL_SAFE_NO_PAD.encode(bytes),
            Base64Lines => in_lines(&STANDARD.encode(bytes), random.pick(&[60, 64, 76])),
            Hex if random.one_in(3) => hex::encode_upper(bytes),
            Hex => hex::encode(bytes),
            SpacedHex => {
                let lines = bytes.chunks(16).map(|line| grouped(line, 1));
                lines.collect::<Vec<_>>().join("\n")
            }
            HexDump => bytes.chunks(16).enumerate().map(|(at, line)| xxd(at * 16, line)).collect(),
            Utf16 => {
                let order = random.pick(&[u16::to_le_bytes, u16::to_le_bytes, u16::to_be_bytes]);
                return "\u{feff}"
                    .encode_utf16()
                    .chain(text().encode_utf16())
                    .flat_map(order)
                    .collect();
            }
            Gzip => {
                let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
                return encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap();
            }
            Zlib => {
                let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
                return encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap();
            }
            Zstd => return zstd::bulk::compress(bytes, 0).unwrap(),
        };
        shown.into_bytes()
    }
}

fn escaping(text: &str, special: &str, escape: impl Fn(char) -> String) -> String {
    text.chars().map(|c| if special.contains(c) { escape(c) } else { c.into() }).collect()
}

fn place_in(text: &str, random: &mut Random) -> usize {
    text.floor_char_boundary(random.within(0..text.len() + 1))
}

fn each_line(text: &str, prefix: impl Fn(usize) -> String) -> String {
    text.split_inclusive('\n').enumerate().map(|(at, line)| prefix(at) + line).collect()
}

fn grouped(bytes: &[u8], size: usize) -> String {
    bytes.chunks(size).map(hex::encode).collect::<Vec<_>>().join(" ")
}

fn xxd(offset: usize, line: &[u8]) -> String {
    let shown = |&byte: &u8| if matches!(byte, b' '..=b'~') { char::from(byte) } else { '.' };
    format!(
        "{offset:08x}: {:<39}  {}\n",
        grouped(line, 2),
        String::from_iter(line.iter().map(shown))
    )
}
