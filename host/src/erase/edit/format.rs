//! Telling a file's format from its first bytes.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::text::decode::{self, Packing};

const HEAD_BYTES: usize = 8 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Its bytes are its content.
    Bare,
    Packed(Packing),
    Sqlite,
    GitObject,
    GitPack,
    /// One that cannot be looked into, by its name.
    Archive(&'static str),
}

impl Format {
    pub fn of_file(file: &File, path: &Path) -> io::Result<Self> {
        Ok(Self::of(&head(&mut from_start(file))?, path))
    }

    pub fn of(head: &[u8], path: &Path) -> Self {
        match head {
            _ if head.starts_with(b"SQLite format 3\0") => Self::Sqlite,
            _ if let Some(packing) = Packing::of(head) => Self::Packed(packing),
            [b'P', b'A', b'C', b'K', 0, 0, 0, 2 | 3, ..] => Self::GitPack,
            [0x78, ..] if is_loose_object(path) => Self::GitObject,
            [0x78, ..] if is_zlib(head) => Self::Packed(Packing::Zlib),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 7, 8, ..] => Self::Archive("zip"),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Self::Archive("xz"),
            [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => Self::Archive("bzip2"),
            [b'7', b'z', 0xbc, 0xaf, 0x27, 0x1c, ..] => Self::Archive("7z"),
            [b'R', b'a', b'r', b'!', 0x1a, 7, ..] => Self::Archive("rar"),
            [0x04, 0x22, 0x4d, 0x18, ..] => Self::Archive("lz4"),
            _ if head.starts_with(b"mozLz40\0") => Self::Archive("lz4"),
            _ if head.starts_with(b"\xff\x06\0\0sNaPpY") => Self::Archive("snappy"),
            [b'L', b'Z', b'I', b'P', 1, ..] => Self::Archive("lzip"),
            [0x1f, 0x9d, 0x8c..=0x90, ..] => Self::Archive("compress"),
            _ => Self::Bare,
        }
    }
}

/// Text can begin with a header such as `x^`. With the three that it hardly can, damage is assumed.
fn is_zlib(head: &[u8]) -> bool {
    let unpacks = || {
        let (is_sound, gives_text) = decode::try_zlib(head);
        gives_text || is_sound && head.iter().any(|&byte| byte < b'\t')
    };
    decode::is_zlib_header(head)
        && str::from_utf8(head).is_err_and(|error| error.error_len().is_some())
        && (matches!(head[1], 0x01 | 0x9c | 0xda) || unpacks())
}

/// Git names an object by its SHA-1 or SHA-256, with the first two digits as the folder.
fn is_loose_object(path: &Path) -> bool {
    let digits = |path: &Path| {
        let name = path.file_name()?.as_encoded_bytes();
        name.iter().all(u8::is_ascii_hexdigit).then_some(name.len())
    };
    matches!(digits(path), Some(38 | 62)) && path.parent().and_then(digits) == Some(2)
}

pub fn head(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD_BYTES);
    input.take(HEAD_BYTES as u64).read_to_end(&mut head)?;
    Ok(head)
}

/// A reader with a position of its own, so that several can share one descriptor.
pub fn from_start(file: &File) -> impl Read + '_ {
    struct At<'a>(&'a File, u64);
    impl Read for At<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read_at(buffer, self.1).inspect(|read| self.1 += *read as u64)
        }
    }
    At(file, 0)
}
