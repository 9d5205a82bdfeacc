//! Gzip, zlib and Zstandard files, also inside each other: read unpacked, and replaced whole by a clean copy.

use std::fs::{File, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, fchown};

use cap_std::fs::{OpenOptions, OpenOptionsExt};
use flate2::write::{GzEncoder, ZlibEncoder};

use super::format::{self, Format, from_start};
use super::patch::{Patch, Patcher};
use crate::erase::obstacle::Obstacle;
use crate::erase::places::Target;
use crate::os::fail_point;
use crate::text::decode::Packing;

const MOST_UNPACKED_GIB: u64 = 16;
const MOST_LAYERS: usize = 4;
/// A packed file inside another is held in memory when it is packed again.
const LARGEST_INNER: u64 = 128 << 20;

/// Fails past the limit, so that a small file cannot keep a scan busy for ever.
pub fn bounded(input: impl Read) -> impl Read {
    bounded_at(input, MOST_UNPACKED_GIB << 30)
}

fn bounded_at(input: impl Read, bytes: u64) -> impl Read {
    struct Bounded<R>(io::Take<R>);
    impl<R: Read> Read for Bounded<R> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            if self.0.limit() > 0 {
                return self.0.read(buffer);
            }
            Err(Obstacle::UnpacksTooLarge { gib: MOST_UNPACKED_GIB }.into())
        }
    }
    Bounded(input.take(bytes))
}

/// The packings around the content, from the outermost, which is `packing`.
pub fn layers(file: &File, packing: Packing) -> Vec<Packing> {
    // Damage is reported by whoever reads on.
    let inner = |layers: &[Packing]| {
        let mut input = through(file, layers).ok()?;
        let Format::Packed(inner) = Format::of(&format::head(&mut input).ok()?, "".as_ref()) else {
            return None;
        };
        let length = io::copy(&mut input.take(LARGEST_INNER), &mut io::sink()).ok()?;
        (length < LARGEST_INNER).then_some(inner)
    };
    let mut layers = vec![packing];
    while layers.len() < MOST_LAYERS
        && let Some(packing) = inner(&layers)
    {
        layers.push(packing);
    }
    layers
}

pub fn through<'a>(file: &'a File, layers: &[Packing]) -> io::Result<Box<dyn Read + 'a>> {
    let mut input: Box<dyn Read> = Box::new(from_start(file));
    for packing in layers {
        input = Box::new(bounded(packing.unpack(input)?));
    }
    Ok(input)
}

pub fn unpack(file: &File, packing: Packing) -> io::Result<Box<dyn Read + '_>> {
    through(file, &layers(file, packing))
}

pub fn clean(target: &Target, file: &File, packing: Packing, patcher: Patcher) -> io::Result<()> {
    let before = file.metadata()?;
    if before.nlink() > 1 {
        return Err(Obstacle::CompressedHardLinks.into());
    }
    let dir = &target.folder.dir;
    let prefix = format!(".efface-{:x}-", before.ino());
    remove_abandoned(target, &prefix);
    let name = format!("{prefix}{:016x}.tmp", getrandom::u64().map_err(io::Error::other)?);
    let temporary = target.relative.with_file_name(name);
    let mut create = OpenOptions::new();
    let copy = dir.open_with(&temporary, create.write(true).create_new(true).mode(0o600))?;
    let copy = copy.into_std();
    let replace = || {
        repack(file, &layers(file, packing), 0, &mut &copy, patcher)?;
        let made = copy.metadata()?;
        if (made.uid(), made.gid()) != (before.uid(), before.gid()) {
            fchown(&copy, Some(before.uid()), Some(before.gid()))?;
        }
        copy.set_permissions(before.permissions())?;
        copy.set_modified(before.modified()?)?;
        copy.sync_all()?;
        if version(&target.open()?.metadata()?) != version(&before) {
            return Err(Obstacle::ChangedMeanwhile.into());
        }
        fail_point::reach("sweep-repacked");
        dir.rename(&temporary, dir, &target.relative)
    };
    replace().inspect_err(|_| drop(dir.remove_file(&temporary)))?;
    dir.open(target.relative.with_file_name("."))?.sync_all()
}

/// A run that was killed leaves its copy of the file behind, under a name that starts so.
fn remove_abandoned(target: &Target, prefix: &str) {
    let entries = target.folder.dir.read_dir(target.relative.with_file_name("."));
    for entry in entries.into_iter().flatten().flatten() {
        let name = entry.file_name();
        if name.to_str().is_some_and(|name| name.starts_with(prefix) && name.ends_with(".tmp")) {
            let _ = entry.remove_file();
        }
    }
}

fn version(file: &Metadata) -> impl PartialEq {
    (file.dev(), file.ino(), file.len(), file.nlink(), file.ctime(), file.ctime_nsec())
}

/// Writes the patched content inside the layers from number `depth` inwards.
fn repack(
    file: &File,
    layers: &[Packing],
    depth: usize,
    output: &mut dyn Write,
    patcher: Patcher,
) -> io::Result<()> {
    let mut inner = Vec::new();
    let is_innermost = depth + 1 == layers.len();
    if !is_innermost {
        repack(file, layers, depth + 1, &mut inner, patcher)?;
    }
    let fill = |mut output: &mut dyn Write| match is_innermost {
        true => copy_patched(file, layers, &mut output, patcher),
        false => output.write_all(&inner),
    };
    match layers[depth] {
        Packing::Gzip => {
            let mut output = GzEncoder::new(output, flate2::Compression::default());
            fill(&mut output)?;
            output.finish().map(drop)
        }
        Packing::Zlib => {
            let mut output = ZlibEncoder::new(output, flate2::Compression::default());
            fill(&mut output)?;
            output.finish().map(drop)
        }
        Packing::Zstd => {
            let mut output = zstd::Encoder::new(output, zstd::DEFAULT_COMPRESSION_LEVEL)?;
            // Some readers need the length in the frame's header.
            let length = match is_innermost {
                true => io::copy(&mut through(file, layers)?, &mut io::sink())?,
                false => inner.len() as u64,
            };
            output.set_pledged_src_size(Some(length))?;
            output.include_checksum(true)?;
            fill(&mut output)?;
            output.finish().map(drop)
        }
    }
}

/// A second decoder trails the survey, so nothing is written before its patches are known.
fn copy_patched(
    file: &File,
    layers: &[Packing],
    output: &mut impl Write,
    patcher: Patcher,
) -> io::Result<()> {
    let mut trailing = through(file, layers)?;
    let mut done = 0;
    let mut apply = |Patch { offset, bytes }| {
        let gap = offset.checked_sub(done).ok_or_else(|| io::Error::other("patches overlap"))?;
        io::copy(&mut trailing.by_ref().take(gap), output)?;
        io::copy(&mut trailing.by_ref().take(bytes.len() as u64), &mut io::sink())?;
        done = offset + bytes.len() as u64;
        output.write_all(&bytes)
    };
    patcher(&mut through(file, layers)?, &mut apply)?;
    io::copy(&mut trailing, output).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::erase::by_text::file::count;
    use crate::text::finder::{Finder, Words};

    #[test]
    fn a_search_fails_at_the_bound_and_does_not_end_there() {
        let finder = Finder::new(&[Words::new("plum-7731".to_owned()).unwrap()]).unwrap();
        let text = format!("{}plum-7731", " ".repeat(1 << 20));
        let packed = zstd::encode_all(text.as_bytes(), 1).unwrap();
        let search = |bound: usize| {
            let input = bounded_at(zstd::Decoder::new(&*packed).unwrap(), bound as u64);
            count(input, &finder).map(|found| found.matches).map_err(|e| e.to_string())
        };
        assert_eq!(search(text.len() + 1), Ok(1));
        for bound in [text.len(), 1 << 19] {
            assert!(search(bound).unwrap_err().starts_with("it unpacks to 16 GiB or more"));
        }
    }
}
