//! One packing or encoding around the whole of a cell's value, and how to put it back.

use std::io::{self, Read, Write};
use std::path::Path;

use base64::Engine;
use base64::engine::GeneralPurpose;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE, URL_SAFE_NO_PAD};
use flate2::{Compression, Crc, bufread, write};

use crate::erase::by_text::signature;
use crate::erase::by_text::stream::{Syntax, syntax};
use crate::erase::edit::format::Format;
use crate::text::decode::Packing;

/// A larger value is searched as a stream, and cannot be written back.
const MOST_UNPACKED: u64 = 64 << 20;
const LONGEST_HEADER: usize = 16;
const SHORTEST_ENCODED: usize = 8;
static BASE64: [GeneralPurpose; 4] = [STANDARD, STANDARD_NO_PAD, URL_SAFE, URL_SAFE_NO_PAD];

pub struct Layer<'a> {
    before: &'a [u8],
    body: &'a [u8],
    after: &'a [u8],
    kind: Kind,
    pub content: Vec<u8>,
}

#[derive(Clone, Copy)]
enum Kind {
    Hex,
    Base64(&'static GeneralPurpose),
    Packed(Packing),
    /// With no header or checksum of its own.
    Deflate,
}

impl<'a> Layer<'a> {
    pub fn of(value: &'a [u8]) -> Option<Self> {
        if str::from_utf8(value).is_ok() { Self::encoded(value) } else { Self::packed(value) }
    }

    pub fn is_packed(&self) -> bool {
        matches!(self.kind, Kind::Packed(_) | Kind::Deflate)
    }

    fn encoded(value: &'a [u8]) -> Option<Self> {
        let leads: [&[u8]; 3] = [b"\\x", b"0x", b"\""];
        let lead = leads.iter().find(|lead| value.starts_with(lead)).map_or(0, |lead| lead.len());
        let (before, rest) = value.split_at(lead);
        let (body, after) =
            rest.split_at(rest.iter().rposition(|byte| !b"\"\r\n".contains(byte))? + 1);
        let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/-_=".contains(byte);
        if body.len() < SHORTEST_ENCODED || !body.iter().take(64).all(is_digit) {
            return None;
        }
        // An engine refuses any spelling but its own, so the one that reads it also writes it.
        let base64 = || BASE64.iter().find_map(|e| Some((Kind::Base64(e), e.decode(body).ok()?)));
        let (kind, content) =
            hex::decode(body).ok().map(|bytes| (Kind::Hex, bytes)).or_else(base64)?;
        // Ids, hashes and images are spelt so too.
        let head = &content[..content.len().min(256)];
        let is_container = Format::of(head, Path::new("")) != Format::Bare
            || signature::all(head, true).first().is_some_and(|(at, _)| *at <= LONGEST_HEADER);
        (is_container || syntax(head) != Syntax::Binary).then_some(Self {
            before,
            body,
            after,
            kind,
            content,
        })
    }

    fn packed(value: &'a [u8]) -> Option<Self> {
        let behind = |length: usize| {
            let (before, body) = value.split_at_checked(length)?;
            let Format::Packed(packing) = Format::of(body, Path::new("")) else { return None };
            let content = whole(packing.unpack(body).ok()?)?;
            Some(Self { before, body, after: &[], kind: Kind::Packed(packing), content })
        };
        let deflated = || {
            let mut input = bufread::DeflateDecoder::new((value.len() > 16).then_some(value)?);
            let content = whole(&mut input)?;
            let is_text = str::from_utf8(&content).is_ok_and(|text| !text.contains('\0'));
            let layer = Self { before: &[], body: value, after: &[], kind: Kind::Deflate, content };
            (is_text && input.get_ref().is_empty()).then_some(layer)
        };
        (0..=LONGEST_HEADER).find_map(behind).or_else(deflated)
    }

    /// The value with other content, unless something in it would be lost or go stale.
    pub fn around(&self, content: &[u8]) -> Option<Vec<u8>> {
        let body = match self.kind {
            Kind::Hex if self.body.iter().any(u8::is_ascii_uppercase) => {
                hex::encode_upper(content).into()
            }
            Kind::Hex => hex::encode(content).into(),
            Kind::Base64(engine) => engine.encode(content).into(),
            _ if !self.header_holds(content.len()) => return None,
            Kind::Deflate => deflate(content).ok()?,
            Kind::Packed(Packing::Gzip) => self.gzip(content)?,
            // A frame to be skipped holds what only its own program understands.
            Kind::Packed(Packing::Zstd) if has_skippable_frame(self.body) => return None,
            Kind::Packed(Packing::Zstd) => {
                let mut packer =
                    zstd::bulk::Compressor::new(zstd::DEFAULT_COMPRESSION_LEVEL).ok()?;
                packer.include_checksum(self.body.get(4)? & 4 != 0).ok()?;
                packer.compress(content).ok()?
            }
            Kind::Packed(Packing::Zlib) => {
                // The level that the header states tells a reader nothing that it needs.
                let mut output = write::ZlibEncoder::new(Vec::new(), Compression::default());
                output.write_all(content).ok()?;
                [self.body.get(..2)?, output.finish().ok()?.get(2..)?].concat()
            }
        };
        Some([self.before, &body, self.after].concat())
    }

    /// Keeps the header, with its name and time. An extra field can hold the packed length.
    fn gzip(&self, content: &[u8]) -> Option<Vec<u8>> {
        let input = bufread::GzDecoder::new(self.body);
        input.header().filter(|header| header.extra().is_none())?;
        let header = &self.body[..self.body.len() - input.get_ref().len()];
        let mut crc = Crc::new();
        crc.update(content);
        let trailer = [crc.sum(), crc.amount()].map(u32::to_le_bytes);
        Some([header, &deflate(content).ok()?, trailer.as_flattened()].concat())
    }

    /// Whether what stands before the stream is a tag, or the unpacked length and stays true.
    /// Anything else may be a checksum or the packed length.
    fn header_holds(&self, new_length: usize) -> bool {
        let is_tag = |bytes: &[u8]| {
            let versions = bytes.iter().rev().take(2).take_while(|&&byte| byte < 16).count();
            let name = &bytes[..bytes.len() - versions];
            let is_name =
                name.iter().all(|byte| byte.is_ascii_alphanumeric() || b":_-".contains(byte))
                    && name.iter().filter(|byte| byte.is_ascii_digit()).count() <= 1;
            let is_length = lengths(self.body.len()).iter().any(|length| bytes.ends_with(length));
            !is_length && (is_name || bytes.len() == 1)
        };
        let without_length = |length: &Vec<u8>| {
            self.before
                .strip_suffix(&**length)
                .or(self.before.strip_prefix(&**length))
                .is_some_and(is_tag)
        };
        match lengths(self.content.len()).iter().any(without_length) {
            true => new_length == self.content.len(),
            false => is_tag(self.before),
        }
    }
}

/// The ways in which a header gives a length.
fn lengths(length: usize) -> Vec<Vec<u8>> {
    let (little, big) = ((length as u64).to_le_bytes(), (length as u64).to_be_bytes());
    let widths =
        [1, 2, 4, 8].into_iter().filter(|&width| little[width..].iter().all(|&byte| byte == 0));
    widths.flat_map(|width| [little[..width].to_vec(), big[8 - width..].to_vec()]).collect()
}

fn has_skippable_frame(mut frames: &[u8]) -> bool {
    while let [0x28, ..] = frames
        && let Ok(length) = zstd::zstd_safe::find_frame_compressed_size(frames)
    {
        frames = &frames[length..];
    }
    !frames.is_empty()
}

fn whole(input: impl Read) -> Option<Vec<u8>> {
    let mut content = Vec::new();
    let length = input.take(MOST_UNPACKED + 1).read_to_end(&mut content).ok()?;
    (length as u64 <= MOST_UNPACKED).then_some(content)
}

fn deflate(content: &[u8]) -> io::Result<Vec<u8>> {
    let mut output = write::DeflateEncoder::new(Vec::new(), Compression::default());
    output.write_all(content)?;
    output.finish()
}
