//! `efface export`: the lines go to standard output as they are read.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::args::Global;
use super::output::{json, warn};
use crate::model::error::{Error, Result};
use crate::ops;

pub fn run(global: &Global) -> Result<u8> {
    let mut stdout = BufWriter::with_capacity(128 << 10, io::stdout().lock());
    let mut reader_left = false;
    let mut written = |result: io::Result<()>| {
        result.map_err(|cause| {
            reader_left = cause.kind() == io::ErrorKind::BrokenPipe;
            Error::io("write to", Path::new("standard output"), &cause)
        })
    };
    let emit = |line: &_| written(stdout.write_all(json(line)?.as_bytes()));
    let context = global.context()?;
    let kept_out = context.store.knowledge().kept_out.len();
    if kept_out > 0 {
        warn(&format!(
            "The fingerprints of kept-out words stay behind ({kept_out}), as does their key. On \
             another machine, run `efface forget --text --keep-out` again."
        ));
    }
    match ops::export::export(&context, emit).and_then(|()| written(stdout.flush())) {
        Err(error) if !reader_left => Err(error),
        _ => Ok(0),
    }
}
