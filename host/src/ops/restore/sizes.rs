//! Holding an export's rows to the limits of the commands that write such rows.

use std::collections::HashMap;

use serde_json::{Map, Value};

use crate::model::SourceKind;
use crate::model::error::Result;
use crate::model::limit::{KEY, LABEL, LIST, Limit, NAME, REASON, RESUME_NOTE, STATEMENT, TEXT};
use crate::text::mask;

#[derive(Default)]
pub struct Sizes {
    /// How many options, and how many labels, each record has so far.
    lists: HashMap<(&'static str, u64), usize>,
}

impl Sizes {
    /// Takes the line as it was parsed, so that nothing is spent on masking what is refused.
    pub fn check(&mut self, noun: &'static str, line: &Map<String, Value>) -> Result<()> {
        for (field, value) in line {
            if let Some((text, limit)) = value.as_str().zip(limit(noun, field, line)) {
                limit.check(&format!("its \"{field}\""), least_length(text, &limit))?;
            }
        }
        if let ("option" | "label", Some(record)) =
            (noun, line.get("record").and_then(Value::as_u64))
        {
            let count = self.lists.entry((noun, record)).or_default();
            *count += 1;
            LIST.check(&format!("its record's list of {noun}s"), *count)?;
        }
        Ok(())
    }
}

/// No command limits the names and paths of projects, folders, files and private windows.
fn limit(noun: &str, field: &str, line: &Map<String, Value>) -> Option<Limit> {
    let is_version = line.get("memory").is_some_and(|memory| !memory.is_null());
    let is_excerpt = line.get("kind").is_some_and(|kind| kind == SourceKind::FileExcerpt.name());
    Some(match (noun, field) {
        ("source", "text") => TEXT,
        ("record", "text") if is_version => TEXT,
        ("record" | "option", "text" | "why") => STATEMENT,
        ("source", "name") if is_excerpt => LABEL,
        ("source", "name" | "association") | ("session", "name") => NAME,
        ("label", "text") => LABEL,
        ("log_text", "key") => KEY,
        ("log_text", "reason") | ("checkpoint", "label") => REASON,
        ("resume_note", "text") => RESUME_NOTE,
        _ => return None,
    })
}

/// The least that the text can have measured when it was given. A mask or a cut marker can be
/// longer than what it replaced, so each counts as one.
fn least_length(text: &str, limit: &Limit) -> usize {
    limit.measure(text) - mask::markers(text).map(|marker| marker.len() - 1).sum::<usize>()
}
