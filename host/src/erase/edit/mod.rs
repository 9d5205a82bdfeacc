//! Making the edits, in each format that a file can have.

pub mod bounded;
pub mod compressed;
pub mod escapes;
pub mod format;
pub mod json;
pub mod lock;
mod patch;
pub mod plain;
mod reparse;
pub mod source;
pub mod sqlite;
pub mod toml;

use std::fs::File;
use std::io::{self, Read};

use self::format::Format;
pub use self::patch::{Emit, Patch, Patcher, by_line, whole};
use super::obstacle::Obstacle;
use super::places::Target;

/// Patches a file in place and durably, or replaces it if it is compressed.
pub fn patch(target: &Target, patcher: Patcher) -> io::Result<()> {
    let file = target.open()?;
    match Format::of_file(&file, &target.path())? {
        Format::Bare => plain::clean(target, &file, patcher),
        Format::Packed(packing) => compressed::clean(target, &file, packing, patcher),
        _ => Err(Obstacle::ChangedMeanwhile.into()),
    }
}

/// Fails if [`patch`] would break the file's syntax. It writes nothing.
pub fn check(target: &Target, patcher: Patcher) -> io::Result<()> {
    let (file, path) = (target.open()?, target.path());
    match Format::of_file(&file, &path)? {
        Format::Bare | Format::Packed(_) => reparse::check(|| contents(&file), &path, patcher),
        _ => Ok(()),
    }
}

/// The bytes that a [`Patcher`] would get.
pub fn contents(file: &File) -> io::Result<Box<dyn Read + '_>> {
    match Format::of_file(file, "".as_ref())? {
        Format::Packed(packing) => compressed::unpack(file, packing),
        _ => Ok(Box::new(format::from_start(file))),
    }
}
