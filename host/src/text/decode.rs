//! Text as programs save it: UTF-8 or UTF-16, with or without a byte order mark, and maybe packed.

use std::io::{self, BufRead, Read};

use crate::model::error::{Error, Result};

/// How many leading bytes [`Encoding::of`] wants to see.
pub const SAMPLE: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16(Order),
    /// Recognised only so that the refusal can name it.
    Utf32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Little,
    Big,
}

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

impl Encoding {
    pub fn of(head: &[u8]) -> Self {
        match head {
            [0xEF, 0xBB, 0xBF, ..] => Self::Utf8,
            [0xFF, 0xFE, 0, 0, ..]
            | [0, 0, 0xFE, 0xFF, ..]
            | [1..=255, 0, 0, 0, 1..=255, 0, 0, 0, ..]
            | [0, 0, 0, 1..=255, 0, 0, 0, 1..=255, ..] => Self::Utf32,
            [0xFF, 0xFE, ..] | [1..=127, 0, 1..=127, 0, ..] => Self::Utf16(Order::Little),
            [0xFE, 0xFF, ..] | [0, 1..=127, 0, 1..=127, ..] => Self::Utf16(Order::Big),
            _ => Self::by_share(&head[..head.len().min(SAMPLE)]),
        }
    }

    /// In UTF-16 the high byte of most alphabets is a control code that UTF-8 text never holds.
    /// NUL padding has no letter beside it, so it does not count.
    fn by_share(sample: &[u8]) -> Self {
        let (pairs, _) = sample.as_chunks::<2>();
        let is_letter = |unit: u16| matches!(unit.to_be_bytes(), [0..=8, 9..=255]);
        [Order::Little, Order::Big]
            .map(|order| (order, pairs.iter().filter(|&&p| is_letter(order.unit(p))).count()))
            .into_iter()
            .max_by_key(|&(_, letters)| letters)
            .filter(|&(_, letters)| letters >= 2 && letters * 4 >= pairs.len())
            .map_or(Self::Utf8, |(order, _)| Self::Utf16(order))
    }
}

impl Order {
    pub fn unit(self, pair: [u8; 2]) -> u16 {
        match self {
            Self::Little => u16::from_le_bytes(pair),
            Self::Big => u16::from_be_bytes(pair),
        }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let bytes = match self {
            Self::Little => u16::to_le_bytes,
            Self::Big => u16::to_be_bytes,
        };
        text.encode_utf16().flat_map(bytes).collect()
    }

    /// A lone surrogate becomes U+FFFD.
    fn decode(self, pairs: &[[u8; 2]]) -> String {
        char::decode_utf16(pairs.iter().map(|&pair| self.unit(pair)))
            .map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER))
            .collect()
    }
}

/// A whole small file, without its byte order mark. Line ends stay as they are.
pub fn text(bytes: &[u8]) -> Result<String> {
    let refuse = |cause: &str| Error::input(cause, "Save it as UTF-8 and run this again.");
    let text = match Encoding::of(bytes) {
        Encoding::Utf8 => String::from_utf8(bytes.to_vec()).map_err(|fault| {
            let valid = &bytes[..fault.utf8_error().valid_up_to()];
            let line = memchr::memchr_iter(b'\n', valid).count() + 1;
            refuse(&format!(
                "line {line} is not UTF-8 or UTF-16: the file is binary, or in an older encoding \
                 such as Windows-1252"
            ))
        })?,
        Encoding::Utf16(order) => {
            let (pairs, []) = bytes.as_chunks::<2>() else {
                return Err(refuse("the file is UTF-16, but ends in the middle of a character"));
            };
            order.decode(pairs)
        }
        Encoding::Utf32 => return Err(refuse("the file is in UTF-32")),
    };
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
    if text.contains('\0') {
        return Err(refuse("the file holds NUL bytes, so it is binary or in an unknown encoding"));
    }
    Ok(text.to_owned())
}

/// Reads a UTF-16 stream as UTF-8.
pub struct Utf16<R> {
    input: R,
    order: Order,
    /// The start of a character whose end has not arrived.
    held: Vec<u8>,
    ready: io::Cursor<String>,
}

impl<R: BufRead> Utf16<R> {
    pub fn new(input: R, order: Order) -> Self {
        Self { input, order, held: Vec::new(), ready: io::Cursor::default() }
    }

    /// False at the end of the input.
    fn refill(&mut self) -> io::Result<bool> {
        let chunk = self.input.fill_buf()?;
        let taken = chunk.len();
        self.held.extend_from_slice(chunk);
        self.input.consume(taken);

        let (mut pairs, _) = self.held.as_chunks::<2>();
        if let [whole @ .., last] = pairs
            && taken > 0
            && (0xD800..0xDC00).contains(&self.order.unit(*last))
        {
            pairs = whole;
        }
        let text = self.order.decode(pairs);
        let used = pairs.len() * 2;
        self.held.drain(..used);
        self.ready = io::Cursor::new(text);
        Ok(taken > 0 || used > 0)
    }
}

impl<R: BufRead> Read for Utf16<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.ready.read(out)?;
            if count > 0 || out.is_empty() || !self.refill()? {
                return Ok(count);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    }

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        for clean in ["{\"text\": \"备份 🦀\"}\r\n", "пароль от сейфа", "pw"] {
            for saved in [clean.to_owned(), format!("\u{feff}{clean}")] {
                assert_eq!(text(saved.as_bytes()).unwrap(), clean);
                assert_eq!(text(&utf16(&saved, u16::to_le_bytes)).unwrap(), clean);
                assert_eq!(text(&utf16(&saved, u16::to_be_bytes)).unwrap(), clean);
            }
        }
        assert_eq!(text(b"").unwrap(), "");
    }

    #[test]
    fn other_encodings_are_named() {
        let cause = |bytes: &[u8]| text(bytes).unwrap_err().message;
        assert!(cause(b"ok\ncaf\xe9").starts_with("line 2 is not UTF-8"));
        assert!(cause(b"\xff\xfe\0\0a\0\0\0").contains("UTF-32"));
        assert!(cause(b"\xff\xfea\0b").contains("middle of a character"));
        assert!(cause(b"SQLite format 3\0 and more").contains("binary"));
    }

    #[test]
    fn a_character_split_between_reads_stays_whole() {
        let bytes = utf16("a🦀é🦀", u16::to_be_bytes);
        for capacity in 1..8 {
            let input = io::BufReader::with_capacity(capacity, bytes.as_slice());
            assert_eq!(io::read_to_string(Utf16::new(input, Order::Big)).unwrap(), "a🦀é🦀");
        }
    }
}
