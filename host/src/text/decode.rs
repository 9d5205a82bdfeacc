//! Text as programs save it: UTF-8 or UTF-16, with or without a byte order mark, and maybe packed.

use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::model::error::{Error, Result};

/// How many leading bytes tell the packing and the encoding.
pub const HEAD: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Packing {
    Gzip,
    Zstd,
}

impl Packing {
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1F, 0x8B, 8, ..] => Some(Self::Gzip),
            // A frame of data, or one that is to be skipped.
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    pub fn unpack<'a>(self, input: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
        Ok(match self {
            Self::Gzip => Box::new(flate2::read::MultiGzDecoder::new(input)),
            Self::Zstd => Box::new(zstd::Decoder::new(input)?),
        })
    }
}

/// Which UTF-16 a file is in, if any. Without a mark, a NUL in the first two bytes is the hint. It
/// must recur in the next two, as U+4E00 in one byte order is `N` in the other.
pub fn utf16(head: &[u8]) -> Option<&'static Encoding> {
    match head {
        [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => Encoding::for_bom(head).map(|(marked, _)| marked).filter(|&marked| marked != UTF_8),
    }
}

/// UTF-32 is recognised only so that the refusal can name it.
pub fn is_utf32(head: &[u8]) -> bool {
    matches!(
        head,
        [0xFF, 0xFE, 0, 0, ..]
            | [0, 0, 0xFE, 0xFF, ..]
            | [1..=255, 0, 0, 0, 1..=255, 0, 0, 0, ..]
            | [0, 0, 0, 1..=255, 0, 0, 0, 1..=255, ..]
    )
}

/// Reads `input` as UTF-8. With no `encoding`, its bytes pass unchanged and keep their offsets.
pub fn reader(input: impl Read, encoding: Option<&'static Encoding>) -> impl Read {
    DecodeReaderBytesBuilder::new().encoding(encoding).bom_sniffing(false).build(input)
}

/// A whole small file, without its byte order mark. Line ends stay as they are.
pub fn text(bytes: &[u8]) -> Result<String> {
    let refuse = |cause: &str| Error::input(cause, "Save it as UTF-8 and run this again.");
    if is_utf32(bytes) {
        return Err(refuse("the file is in UTF-32"));
    }
    let (encoding, mut decoded) = (utf16(bytes), Vec::new());
    reader(bytes, encoding).read_to_end(&mut decoded).map_err(Error::internal)?;
    let text = str::from_utf8(&decoded).map_err(|fault| {
        let line = memchr::memchr_iter(b'\n', &decoded[..fault.valid_up_to()]).count() + 1;
        refuse(&format!(
            "line {line} is not UTF-8 or UTF-16: the file is binary, or in an older encoding \
             such as Windows-1252"
        ))
    })?;
    if encoding.is_some() && text.contains(char::REPLACEMENT_CHARACTER) {
        return Err(refuse("the file is UTF-16, but breaks off in the middle of a character"));
    }
    if encoding.is_some() && bytes.ends_with(b"\r\n") {
        return Err(refuse("the file is UTF-16, but its last line end is not"));
    }
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
    if text.contains('\0') {
        return Err(refuse("the file holds NUL bytes, so it is binary or in an unknown encoding"));
    }
    Ok(text.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wide(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    }

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        for clean in ["{\"text\": \"备份 🦀\"}\r\n", "pw: пароль от сейфа", "pw"] {
            for saved in [clean.to_owned(), format!("\u{feff}{clean}")] {
                assert_eq!(text(saved.as_bytes()).unwrap(), clean);
                assert_eq!(text(&wide(&saved, u16::to_le_bytes)).unwrap(), clean);
                assert_eq!(text(&wide(&saved, u16::to_be_bytes)).unwrap(), clean);
            }
        }
        assert_eq!(text(b"").unwrap(), "");
        assert_eq!(text(b"\xff\xfe").unwrap(), "");
    }

    #[test]
    fn other_encodings_are_named() {
        let cause = |bytes: &[u8]| text(bytes).unwrap_err().message;
        assert!(cause(b"ok\ncaf\xe9").starts_with("line 2 is not UTF-8"));
        assert!(cause(b"\xff\xfe\0\0a\0\0\0").contains("UTF-32"));
        assert!(cause(b"\xff\xfea\0b").contains("middle of a character"));
        assert!(cause(b"\xff\xfea\0\r\n").contains("last line end"));
        assert!(cause(b"SQLite format 3\0 and more").contains("binary"));
    }
}
