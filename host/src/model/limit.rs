//! The limits that several inputs share: measuring, and refusing. `docs/limits.md` lists them all.

use std::fmt;

use super::error::{Code, Error, Result};

const BYTES: &str = "bytes";
const CHARACTERS: &str = "characters";

pub struct Limit {
    pub most: usize,
    unit: &'static str,
}

/// A source's or a memory's: well above the longest prompt that an agent accepts.
pub const TEXT: Limit = Limit::bytes(16 << 20);
/// A record's text or reason, an option's, or a quote.
pub const STATEMENT: Limit = Limit::bytes(1 << 20);
/// A tag, a path or a memory's metadata.
pub const LABEL: Limit = Limit::bytes(64 << 10);
pub const QUERY: Limit = Limit::bytes(256 << 10);
/// A message's id, session or association.
pub const NAME: Limit = Limit::bytes(4096);
pub const KEY: Limit = Limit::characters(512);
/// A reason in the log, or a checkpoint's label.
pub const REASON: Limit = Limit::characters(512);
/// It has to fit in a hook's output beside the brief.
pub const RESUME_NOTE: Limit = Limit::bytes(2000);
/// An agent's can grow with every project, and reach tens of megabytes.
pub const SETTINGS: Limit = Limit::bytes(256 << 20);
/// Parsed, TOML can take hundreds of times its size.
pub const TOML: Limit = Limit::bytes(1 << 20);
/// It is read each time that the store is opened.
pub const WATCHED: Limit = Limit::bytes(1 << 20);
/// Any list inside one record or memory.
pub const LIST: Limit = Limit::items(1000);
pub const RECORDS: Limit = Limit::items(100_000);
pub const AMENDMENTS: Limit = Limit::items(10_000);
/// Each amendment has its record's whole chain judged again, under the write lock.
pub const JUDGED: Limit = Limit { most: 500_000, unit: "records judged again" };
pub const REFS: Limit = Limit::items(100_000);
/// A parsed value takes some forty times the two bytes that can spell it.
const JSON_VALUES: Limit = Limit { most: 4_000_000, unit: "JSON values" };
/// The protocol's parser holds several copies of each. This leaves room for [`REFS`].
const REQUEST_VALUES: Limit = Limit { most: 150_000, unit: "JSON values" };
/// Below the parser's own 128, past which a request would get no answer at all.
const REQUEST_LEVELS: Limit = Limit { most: 100, unit: "levels of nesting" };

impl Limit {
    pub const fn bytes(most: usize) -> Self {
        Self { most, unit: BYTES }
    }

    const fn characters(most: usize) -> Self {
        Self { most, unit: CHARACTERS }
    }

    const fn items(most: usize) -> Self {
        Self { most, unit: "items" }
    }

    /// The text's length in this limit's unit.
    pub fn measure(&self, text: &str) -> usize {
        if self.unit == CHARACTERS { text.chars().count() } else { text.len() }
    }

    pub fn allows(&self, text: &str) -> bool {
        self.measure(text) <= self.most
    }

    pub fn check(&self, what: &str, amount: usize) -> Result<()> {
        if amount <= self.most {
            return Ok(());
        }
        let message = format!("{what} is over the limit of {self}");
        Err(Error::new(Code::TooLarge, message, "Nothing was changed. Shorten it, or split it."))
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.unit {
            BYTES if self.most.is_multiple_of(1 << 20) => write!(f, "{} MiB", self.most >> 20),
            unit => write!(f, "{} {unit}", self.most),
        }
    }
}

/// Refuses JSON that would fill the memory once parsed. It need not be valid.
pub fn check_json(what: &str, json: &str) -> Result<()> {
    match json.len() <= JSON_VALUES.most {
        true => Ok(()),
        false => JSON_VALUES.check(what, values_and_levels(json.as_bytes()).0),
    }
}

/// The same for a line that the MCP server has read.
pub fn check_request(json: &[u8]) -> Result<()> {
    let (values, levels) = values_and_levels(json);
    REQUEST_VALUES.check("the request", values)?;
    REQUEST_LEVELS.check("the request", levels)
}

/// How deep brackets nest outside strings. The JSON need not be valid.
pub fn levels(json: &str) -> usize {
    values_and_levels(json.as_bytes()).1
}

fn values_and_levels(json: &[u8]) -> (usize, usize) {
    let (mut values, mut level, mut deepest) = (0, 0_usize, 0);
    let (mut in_string, mut bytes) = (false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            _ if in_string => {}
            b',' => values += 1,
            b'[' | b'{' => (values, level) = (values + 1, level + 1),
            b']' | b'}' => level = level.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(level);
    }
    (values, deepest)
}

#[test]
fn commas_in_a_string_are_not_values() {
    let commas = ",".repeat(JSON_VALUES.most + 1);
    assert!(check_json("it", &format!(r#"["\"{commas}"]"#)).is_ok());
    assert!(check_json("it", &format!(r#"["\\"{commas}]"#)).is_err());
}
