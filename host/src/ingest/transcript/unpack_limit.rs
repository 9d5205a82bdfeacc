//! How far a compressed file may grow. The allowance rises with the bytes that were read, so a
//! large history passes, and a small file cannot keep an import busy for hours.

use std::cell::Cell;
use std::io::{self, Read};
use std::rc::Rc;

const FREE_BYTES: u64 = 64 << 20;
const BYTES_PER_BYTE: u64 = 200;
/// Lines have a bound of their own, since a blank one costs far more than its byte.
const FREE_LINES: u64 = 100_000;
const LINES_PER_BYTE: u64 = 10;

/// Counts the compressed bytes.
#[derive(Clone, Default)]
pub struct UnpackLimit(Rc<Cell<u64>>);

impl UnpackLimit {
    pub fn on<R: Read>(&self, input: R) -> impl Read + use<R> {
        Counting { input, limit: self.clone() }
    }

    pub fn allows(&self, bytes: u64, lines: u64) -> bool {
        let packed = self.0.get();
        bytes <= FREE_BYTES + packed * BYTES_PER_BYTE
            && lines <= FREE_LINES + packed * LINES_PER_BYTE
    }
}

struct Counting<R> {
    input: R,
    limit: UnpackLimit,
}

impl<R: Read> Read for Counting<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(out)?;
        self.limit.0.update(|packed| packed + count as u64);
        Ok(count)
    }
}
