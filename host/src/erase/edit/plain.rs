//! Searching one stream, and overwriting a file in place beside a program that appends to it.

use std::fs::{File, Metadata, Permissions};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt};
use std::time::SystemTime;

use cap_std::fs::OpenOptions;
use memchr::memmem;

use super::format::{self, from_start};
use crate::erase::by_text::stream::{self, Patch, Syntax};
use crate::erase::places::Target;
use crate::erase::{CHANGED, Findings, Options, Patcher, refusal};
use crate::os::fail_point;
use crate::text::filler::FILLER_MARK;
use crate::text::finder::Matcher;

/// Also says whether the words occur at all, by chance or not.
pub fn search<R: Read>(
    open: impl Fn() -> io::Result<R>,
    syntax: Syntax,
    matcher: &dyn Matcher,
    options: Options,
) -> io::Result<(Findings, bool)> {
    let wanted = options.drop_reasoning && syntax == Syntax::Json;
    let mut input = MarkWatch { input: open()?, wanted, seen: false, tail: Vec::new() };
    let counted = stream::count(&mut input, matcher)?;
    let mut findings = Findings { bytes: counted.bytes, ..Findings::default() };
    if counted.matches > 0 || input.seen {
        drop(input);
        let ignore = &mut |_| Ok(());
        findings.add_survey(stream::survey(
            open()?,
            syntax,
            matcher,
            options.drop_reasoning,
            ignore,
        )?);
    }
    Ok((findings, counted.matches > 0))
}

/// Notices filler from an earlier sweep, whose file may still have reasoning to drop.
struct MarkWatch<R> {
    input: R,
    wanted: bool,
    seen: bool,
    tail: Vec<u8>,
}

impl<R: Read> Read for MarkWatch<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.input.read(buffer)?;
        if self.wanted && !self.seen {
            self.tail.extend_from_slice(&buffer[..read]);
            self.seen = memmem::find(&self.tail, FILLER_MARK.as_bytes()).is_some();
            self.tail.drain(..self.tail.len().saturating_sub(FILLER_MARK.len()));
        }
        Ok(read)
    }
}

pub fn clean(target: &Target, file: &File, patcher: Patcher) -> io::Result<()> {
    let before = file.metadata()?;
    let syntax = stream::syntax(&format::head(&mut from_start(file))?);
    let writer = open_for_writing(target, file, &before)?;
    let mut write = |patch: Patch| {
        // A file that shrank was written anew, and the offsets belong to its old content.
        if writer.metadata()?.len() < before.len() {
            return Err(refusal(CHANGED));
        }
        fail_point::reach("sweep-patch");
        writer.write_all_at(&patch.bytes, patch.offset)
    };
    let surveyed = patcher(&mut from_start(file), syntax, &mut write);
    // Only a file's owner may set these. For anyone else the words being gone is what counts.
    let _ = restore(&writer, &before);
    surveyed.and(writer.sync_all())
}

fn open_for_writing(target: &Target, file: &File, before: &Metadata) -> io::Result<File> {
    let open = || target.folder.open_regular(&target.relative, OpenOptions::new().write(true));
    let writer = match open() {
        Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {
            file.set_permissions(Permissions::from_mode(before.mode() | 0o200)).or(Err(cause))?;
            let writer = open();
            file.set_permissions(before.permissions())?;
            writer?
        }
        writer => writer?,
    };
    let opened = writer.metadata()?;
    match (opened.dev(), opened.ino()) == (before.dev(), before.ino()) {
        true => Ok(writer),
        false => Err(refusal(CHANGED)),
    }
}

fn restore(file: &File, before: &Metadata) -> io::Result<()> {
    let has_grown = || file.metadata().map(|now| now.len() != before.len());
    if !has_grown()? {
        file.set_modified(before.modified()?)?;
        if has_grown()? {
            file.set_modified(SystemTime::now())?;
        }
    }
    // A write clears the set-id bits.
    if before.mode() & 0o6000 != 0 {
        file.set_permissions(before.permissions())?;
    }
    Ok(())
}
