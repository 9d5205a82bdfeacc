//! Overwriting a file in place, beside a program that appends to it.

use std::fs::{File, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt};
use std::time::SystemTime;

use cap_std::fs::OpenOptions;

use super::format::from_start;
use super::patch::{Patch, Patcher};
use crate::erase::obstacle::Obstacle;
use crate::erase::places::Target;
use crate::os::fail_point;

pub fn clean(target: &Target, file: &File, patcher: Patcher) -> io::Result<()> {
    let before = file.metadata()?;
    let writer = open_for_writing(target, file, &before)?;
    let mut write = |patch: Patch| {
        // A file that shrank was written anew, and the offsets belong to its old content.
        if writer.metadata()?.len() < before.len() {
            return Err(Obstacle::ChangedMeanwhile.into());
        }
        fail_point::reach("sweep-patch");
        writer.write_all_at(&patch.bytes, patch.offset)
    };
    let surveyed = patcher(&mut from_start(file), &mut write);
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
        false => Err(Obstacle::ChangedMeanwhile.into()),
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
