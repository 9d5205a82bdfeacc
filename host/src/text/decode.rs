//! Text as programs save it: UTF-8 or UTF-16, with or without a byte order mark, and maybe packed.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::{Decompress, FlushDecompress, Status};

use crate::model::error::{Error, Result};

/// How many leading bytes tell the packing and the encoding.
pub const HEAD: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Packing {
    Gzip,
    /// Text can begin as it does, so [`Self::of`] never gives it.
    Zlib,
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
            Self::Gzip => Box::new(Explained(flate2::read::MultiGzDecoder::new(input))),
            Self::Zlib => {
                Box::new(WholeZlib(flate2::bufread::ZlibDecoder::new(BufReader::new(input))))
            }
            Self::Zstd => Box::new(Explained(zstd::Decoder::new(input)?)),
        })
    }
}

/// Tells a sound file that the decoder cannot read from a damaged one, as [`io::ErrorKind::Unsupported`].
struct Explained<R>(R);

impl<R: Read> Read for Explained<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // The crates pass on their libraries' messages, and no codes.
        const CAUSES: [(&str, &str); 4] = [
            ("too much memory", "its zstd window is over 128 MiB, which takes `zstd -d --long=31`"),
            (
                "Dictionary mismatch",
                "it was packed with a zstd dictionary, which takes `zstd -d -D`",
            ),
            ("gzip header field too long", "its gzip header has a name or comment over 64 kB"),
            ("invalid gzip header", "padding, other data or damage follows its gzip stream"),
        ];
        self.0.read(buffer).map_err(|cause| {
            let known = CAUSES.iter().find(|(message, _)| cause.to_string().contains(message));
            known.map_or(cause, |(_, why)| io::Error::new(io::ErrorKind::Unsupported, *why))
        })
    }
}

/// Fails where other bytes follow the stream, as the other decoders do by themselves.
struct WholeZlib<R>(flate2::bufread::ZlibDecoder<R>);

impl<R: BufRead> Read for WholeZlib<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if !buffer.is_empty() && !self.0.get_mut().fill_buf()?.is_empty() => {
                Err(io::Error::other("other data follows the zlib stream"))
            }
            read => Ok(read),
        }
    }
}

pub fn is_zlib_header(head: &[u8]) -> bool {
    let is_header = |header: u16| header & 0x8f00 == 0x0800 && header.is_multiple_of(31);
    head.first_chunk().is_some_and(|pair| is_header(u16::from_be_bytes(*pair)))
}

/// Whether the start of a zlib stream unpacks, and whether what comes out before any fault is text.
/// Random bytes often pass for the first, and never for the second.
pub fn try_zlib(head: &[u8]) -> (bool, bool) {
    let (head, mut output) = (&head[..head.len().min(512)], Vec::with_capacity(256));
    let status = Decompress::new(true).decompress_vec(head, &mut output, FlushDecompress::None);
    let is_long = head.len() == 512 || output.len() == output.capacity();
    let start = output[..output.len().min(48)].utf8_chunks().next().map_or("", |text| text.valid());
    let letters = start.chars().take_while(|c| !c.is_control() || c.is_ascii_whitespace());
    let is_text = letters.collect::<std::collections::BTreeSet<_>>().len() >= 8
        && start.len() + 3 >= output.len().clamp(19, 48)
        && !start.contains('\0');
    (status.is_ok_and(|status| is_long || status == Status::StreamEnd), is_text)
}

/// How many leading bytes are UTF-8. The standard library's check is several times slower beyond ASCII.
pub fn valid_utf8(bytes: &[u8]) -> usize {
    Encoding::utf8_valid_up_to(bytes)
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
