//! Passing cheaply over the files and lines that hold nothing of efface's.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::Sought;
use crate::erase::edit::{Emit, Patch};
use crate::ingest::transcript::DATA_TAG;

pub const NOTE_TOOL: &str = "resume_note";

/// A server that speaks a dialect has another name, so its calls are known by these.
pub const WRITING_TOOLS: &[&str] = &[
    "remember",
    "revise",
    "record_save",
    NOTE_TOOL,
    "memory_save",
    "memory_lesson_save",
    "commit_mem",
];

/// A sweep needs little memory whatever it reads, and no agent saves a reply in a longer line or file.
const MOST_BYTES_BY_TEXT: usize = 2 << 20;
const CHUNK_BYTES: usize = 256 << 10;
/// More than any mark has, at the deepest level of escapes.
const OVERLAP: usize = 256;

/// Each branch starts with a literal, which is what makes the search fast.
fn replies() -> String {
    format!(r#"{DATA_TAG} note=|  \| |notice\\*":|ref\\*":\\*"[rs][0-9]"#)
}

static REPLIES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&replies()).expect("the pattern is valid"));
static REPLIES_AND_CALLS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!("{}|efface|(?i-u:mem:|lingo)|{}", replies(), WRITING_TOOLS.join("|"));
    Regex::new(&pattern).expect("the pattern is valid")
});

pub fn may_hold_call(text: &str) -> bool {
    REPLIES_AND_CALLS.is_match(text.as_bytes())
}

impl Sought {
    /// Nothing that is sought is in bytes that fail this. By text, only replies shorten the words.
    pub(super) fn may_be_in(&self, bytes: &[u8]) -> bool {
        match self {
            Self::Items(_) => REPLIES_AND_CALLS.is_match(bytes),
            Self::Words(_) => REPLIES.is_match(bytes),
        }
    }

    pub(super) fn may_be_in_file(&self, mut input: impl Read) -> io::Result<bool> {
        let mut chunk = Vec::with_capacity(CHUNK_BYTES + OVERLAP);
        while input.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut chunk)? > 0 {
            if self.may_be_in(&chunk) {
                return Ok(true);
            }
            chunk.drain(..chunk.len().saturating_sub(OVERLAP));
        }
        Ok(false)
    }
}

/// Edits each line, or the whole input, and passes over one that is too long without holding it.
pub fn edit_short(
    input: &mut dyn Read,
    is_by_line: bool,
    emit: Emit,
    mut edit: impl FnMut(&[u8]) -> Option<Vec<u8>>,
) -> io::Result<()> {
    let (mut input, mut old, mut offset) =
        (BufReader::with_capacity(CHUNK_BYTES, input), Vec::new(), 0);
    loop {
        old.clear();
        let mut short = input.by_ref().take(MOST_BYTES_BY_TEXT as u64);
        let mut length = if is_by_line {
            short.read_until(b'\n', &mut old)?
        } else {
            short.read_to_end(&mut old)?
        };
        match length {
            0 => return Ok(()),
            MOST_BYTES_BY_TEXT if !is_by_line => return Ok(()),
            MOST_BYTES_BY_TEXT if !old.ends_with(b"\n") => length += input.skip_until(b'\n')?,
            _ => edit(&old).map_or(Ok(()), |bytes| emit(Patch { offset, bytes }))?,
        }
        offset += length as u64;
    }
}
