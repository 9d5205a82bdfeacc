//! Same-length changes to a stream of bytes.

use std::io::{self, Read};

use super::bounded;

/// New bytes for as many old ones.
#[derive(Debug, PartialEq, Eq)]
pub struct Patch {
    pub offset: u64,
    pub bytes: Vec<u8>,
}

pub type Emit<'a> = &'a mut dyn FnMut(Patch) -> io::Result<()>;

/// Reads a file's content and emits its patches in order, each after its bytes were read.
pub type Patcher<'a> = &'a dyn Fn(&mut dyn Read, Emit) -> io::Result<()>;

pub fn by_line(
    input: &mut dyn Read,
    emit: Emit,
    mut edit: impl FnMut(u64, &[u8], bool) -> io::Result<Option<Vec<u8>>>,
) -> io::Result<()> {
    let mut start = 0;
    for line in bounded::lines(input) {
        let line = line?;
        let old = line.strip_suffix(b"\n").unwrap_or(&line);
        if let Some(new) = edit(start, old, old.len() < line.len())? {
            emit(difference(start, old, &new))?;
        }
        start += line.len() as u64;
    }
    Ok(())
}

pub fn whole(
    input: &mut dyn Read,
    emit: Emit,
    edit: impl FnOnce(&[u8]) -> io::Result<Option<Vec<u8>>>,
) -> io::Result<bool> {
    let old = bounded::whole(input)?;
    Ok(edit(&old)?.map(|new| emit(difference(0, &old, &new))).transpose()?.is_some())
}

/// One write, so that a kill leaves the line either as it was or as it should be.
fn difference(start: u64, old: &[u8], new: &[u8]) -> Patch {
    let differs = |(old, new): (&u8, &u8)| old != new;
    let first = old.iter().zip(new).position(differs).unwrap_or(0);
    let end = old.iter().zip(new).rposition(differs).map_or(first, |last| last + 1);
    Patch { offset: start + first as u64, bytes: new[first..end].to_vec() }
}
