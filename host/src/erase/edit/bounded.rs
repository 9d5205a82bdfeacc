//! Reading a line or a file that has to be held whole.

use std::io::{self, BufRead, BufReader, Read};

use super::source::Source;
use crate::erase::obstacle::Obstacle;

const MOST_MIB: usize = 128;
pub const MOST_BYTES: usize = MOST_MIB << 20;

/// `why` says which limit the file is past.
pub fn too_large(why: &str) -> io::Error {
    Obstacle::TooLarge { why: why.to_owned() }.into()
}

pub fn too_long(what: &str) -> io::Error {
    too_large(&format!("{what} has {MOST_MIB} MiB or more"))
}

pub fn whole(input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(MOST_BYTES as u64).read_to_end(&mut bytes)?;
    checked("it", bytes)
}

/// Each with its line feed, if it has one. A caller stops at the first failure.
pub fn lines(input: impl Read) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    let mut input = BufReader::new(input);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        match input.by_ref().take(MOST_BYTES as u64).read_until(b'\n', &mut line) {
            Ok(0) => None,
            read => Some(read.and_then(|_| checked("a line of it", line))),
        }
    })
}

fn checked(what: &str, bytes: Vec<u8>) -> io::Result<Vec<u8>> {
    if bytes.len() == MOST_BYTES {
        Err(too_long(what))
    } else if Source::new(&bytes).has_too_many_values() {
        Err(too_large(&format!("{what} has millions of JSON values")))
    } else {
        Ok(bytes)
    }
}
