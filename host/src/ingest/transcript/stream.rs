//! From a file's bytes to its lines: unpacked, in UTF-8, and one at a time.

use std::io::{self, BufRead, BufReader, Read};

use super::unpack_limit::UnpackLimit;
use crate::agents::transcripts::{Damage, Place};
use crate::text::decode::{self, HEAD, Packing};

pub const MAX_LINE: u64 = 256 << 20;
const BUFFER: usize = 128 << 10;

const TOO_LONG: Damage = "the line is longer than 256 MiB";
const BAD_PACKING: Damage =
    "the compressed data is corrupt or cut off from here on, or needs a dictionary";
/// A failure and not a damaged line, which thousands of others could push out of the report.
const UNPACKS_TOO_FAR: &str = "it unpacks to far more than a transcript of its size; \
    if it is one, unpack it and import that";
const PACKED_TWICE: Damage = "the file is compressed twice; unpack it once";
const UTF_32: Damage = "the file is in UTF-32; save it as UTF-8";

pub struct RawLine {
    pub place: Place,
    pub text: Result<String, Damage>,
    /// False for a last line without a line feed, which may still be growing.
    pub ended: bool,
}

pub struct Lines<'a> {
    pub longest: u64,
    input: Box<dyn BufRead + 'a>,
    packed: Option<UnpackLimit>,
    is_utf16: bool,
    /// Why none of it can be read.
    refusal: Option<Damage>,
    line: u64,
    blanks: u64,
    offset: u64,
    done: bool,
}

impl<'a> Lines<'a> {
    /// Tells compression and encoding by the first bytes.
    pub fn sniff(input: impl Read + 'a) -> io::Result<Self> {
        let input = Peeked::new(input);
        let limit = UnpackLimit::default();
        let packing = Packing::of(input.head());
        let input = match packing {
            Some(packing) => packing.unpack(limit.on(input))?,
            None => Box::new(input),
        };
        let input = Peeked::new(input);
        let encoding = decode::utf16(input.head());
        Ok(Self {
            packed: packing.map(|_| limit),
            is_utf16: encoding.is_some(),
            refusal: (decode::is_utf32(input.head()).then_some(UTF_32))
                .or(Packing::of(input.head()).map(|_| PACKED_TWICE)),
            ..Self::plain(decode::reader(input, encoding), 0, 0, 0)
        })
    }

    /// For UTF-8 input of which `line` lines, `blanks` of them blank, and `offset` bytes have been read.
    pub fn plain(input: impl Read + 'a, line: u64, blanks: u64, offset: u64) -> Self {
        let input = Box::new(BufReader::with_capacity(BUFFER, input));
        Self {
            longest: MAX_LINE,
            input,
            packed: None,
            is_utf16: false,
            refusal: None,
            line,
            blanks,
            offset,
            done: false,
        }
    }

    /// Whether offsets in the stream are offsets in the file.
    pub fn is_plain(&self) -> bool {
        self.packed.is_none() && !self.is_utf16 && self.refusal.is_none()
    }

    pub fn next(&mut self) -> io::Result<Option<RawLine>> {
        if self.done {
            return Ok(None);
        }
        self.line += 1;
        let start = self.offset;
        let (text, ended) = match self.read() {
            Ok(read) => read,
            Err(cause) if self.packed.is_some() && is_bad_packing(&cause) => {
                (Err(BAD_PACKING), false)
            }
            Err(cause) => {
                self.done = true;
                return Err(cause);
            }
        };
        self.done = !ended;
        self.blanks += u64::from(is_blank(&text));
        let place = Place {
            line: self.line,
            blanks: self.blanks,
            start,
            end: self.offset - u64::from(ended),
        };
        Ok(Some(RawLine { place, text, ended }))
    }

    fn read(&mut self) -> io::Result<(Result<String, Damage>, bool)> {
        if let Some(why) = self.refusal {
            return Ok((Err(why), false));
        }
        let mut bytes = Vec::new();
        let start = self.offset;
        loop {
            if self.packed.as_ref().is_some_and(|limit| !limit.allows(self.offset, self.line)) {
                return Err(io::Error::new(io::ErrorKind::FileTooLarge, UNPACKS_TOO_FAR));
            }
            let chunk = match self.input.fill_buf() {
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                chunk => chunk?,
            };
            let feed = memchr::memchr(b'\n', chunk);
            let length = feed.unwrap_or(chunk.len());
            let fits = self.offset - start + length as u64 <= self.longest;
            if fits {
                // Doubling from any other size would end at up to twice the limit.
                bytes.reserve_exact((bytes.len() + length).next_power_of_two() - bytes.len());
                bytes.extend_from_slice(&chunk[..length]);
            } else {
                bytes = Vec::new();
            }
            let used = length + usize::from(feed.is_some());
            self.input.consume(used);
            self.offset += used as u64;
            if feed.is_some() || used == 0 {
                return Ok((if fits { Ok(lossy(bytes)) } else { Err(TOO_LONG) }, feed.is_some()));
            }
        }
    }
}

fn is_bad_packing(cause: &io::Error) -> bool {
    cause.raw_os_error().is_none()
        && !matches!(cause.kind(), io::ErrorKind::FileTooLarge | io::ErrorKind::Unsupported)
}

fn is_blank(text: &Result<String, Damage>) -> bool {
    text.as_ref().is_ok_and(|text| text.chars().all(|c| c.is_whitespace() || c == '\u{feff}'))
}

fn lossy(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into())
}

/// A stream whose first bytes can be looked at. A failure among them is kept for its turn, so that
/// the lines in front of it are still read.
struct Peeked<R> {
    head: io::Cursor<Vec<u8>>,
    failure: Option<io::Error>,
    rest: R,
}

impl<R: Read> Peeked<R> {
    fn new(mut rest: R) -> Self {
        let mut head = Vec::with_capacity(HEAD);
        let failure = rest.by_ref().take(HEAD as u64).read_to_end(&mut head).err();
        Self { head: io::Cursor::new(head), failure, rest }
    }

    fn head(&self) -> &[u8] {
        self.head.get_ref()
    }
}

impl<R: Read> Read for Peeked<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match self.head.read(out)? {
            0 => self.failure.take().map_or_else(|| self.rest.read(out), Err),
            count => Ok(count),
        }
    }
}
