//! Recovering logged pieces from a database's raw pages, where deleted rows stay readable.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::pieces::{Piece, formats, unquote};
use crate::erase::edit::format;
use crate::erase::places::Target;

const WAL_HEADER: u64 = 32;
const FRAME_HEADER: u64 = 24;

/// A record's columns from `level` to `process_uuid`, which SQLite stores end to end. The record of
/// a long piece breaks off before the last of them.
static RECORD: LazyLock<Regex> = LazyLock::new(|| {
    let process = r#"(?:"[^"]{0,160}?(pid:[0-9]+:[0-9a-f-]{36}))?"#;
    let heads = formats().map(|format| regex::escape(&[format.piece, format.opening].concat()));
    let heads = heads.collect::<Vec<_>>().join("|");
    Regex::new(&format!(r#"(?s-u)TRACE(?:{heads})((?:[^"\\\x00]|\\.)*){process}"#))
        .expect("the pattern is valid")
});

/// Each piece in the database and in its WAL once, whether or not a row still has it. No
/// connection to the database may be open.
pub(super) fn carve(target: &Target) -> io::Result<Vec<Piece>> {
    let file = target.open()?;
    let Some(page_size) = super::page_size(&format::head(&mut format::from_start(&file))?) else {
        return Ok(Vec::new());
    };
    let (mut pieces, mut seen) = (Vec::new(), HashSet::new());
    let mut read = |input: &mut dyn BufRead, size: u64| {
        let mut page = Vec::new();
        while input.take(size).read_to_end(&mut page)? > 0 {
            // A page fills from its end.
            let found = on_page(&page).into_iter().rev();
            pieces.extend(found.filter(|piece| seen.insert(piece.clone())));
            page.clear();
        }
        io::Result::Ok(())
    };
    read(&mut BufReader::with_capacity(1 << 16, &file), page_size)?;
    match target.with_suffix("-wal").open() {
        Ok(wal) => {
            let mut frames = BufReader::with_capacity(1 << 16, wal);
            io::copy(&mut frames.by_ref().take(WAL_HEADER), &mut io::sink())?;
            read(&mut frames, FRAME_HEADER + page_size)?;
        }
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::InvalidFilename) => {}
        Err(cause) => return Err(cause),
    }
    Ok(pieces)
}

fn on_page(page: &[u8]) -> Vec<Piece> {
    let piece = |record: regex::bytes::Captures| {
        let text = |group| record.get(group).map(|part| String::from_utf8_lossy(part.as_bytes()));
        Some(Piece {
            process: text(2).unwrap_or_default().into_owned(),
            logged: logged(&page[..record.get(0)?.start()]).unwrap_or_default(),
            text: unquote(&text(1)?),
        })
    };
    RECORD.captures_iter(page).filter_map(piece).collect()
}

/// The two columns before `level`: four bytes of seconds, and up to four of nanoseconds. Freeing a
/// cell overwrites its rowid and the start of its header, so the width is told by the header's last
/// byte, the type of a small integer, and by the seconds, which start with a larger byte.
fn logged(before: &[u8]) -> Option<(i64, i64)> {
    let number = |bytes: &[u8]| bytes.iter().fold(0, |sum, &byte| sum << 8 | i64::from(byte));
    (0..=4).rev().find_map(|width| match &before[before.len().checked_sub(width + 5)?..] {
        [0..=9, time @ ..] if time[0] >= 0x40 => Some((number(&time[..4]), number(&time[4..]))),
        _ => None,
    })
}
