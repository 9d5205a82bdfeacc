//! Importing an export, all or nothing: whole into an empty store, and merged into any other.

mod first_format;
mod lines;
mod merge;
mod rules;
mod sizes;
mod spans;
mod whole;

use std::io;
use std::path::Path;

use serde::Serialize;

use self::lines::Rows;
use super::Context;
use crate::ingest::transcript::Line;
use crate::model::Ref;
use crate::model::error::{Code, Error, Result};

#[derive(Default, Serialize)]
pub struct Restored {
    pub file: String,
    /// The store was empty, so all arrived under its own refs.
    pub whole: bool,
    pub sources: Tally,
    pub records: Tally,
    /// How many were added.
    pub tombstones: u64,
    /// Credentials that were masked in what was added.
    pub masked: u64,
    /// Rows of the export's log that a merge left out.
    pub log_left_out: u64,
    /// The first row at which the restored log does not check.
    pub log_broken_at: Option<u32>,
    pub clashes: Vec<Clash>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub added: u64,
    pub unchanged: u64,
    /// Kept out by a tombstone.
    pub forgotten: u64,
    /// Kept out by a clash.
    pub clashed: u64,
}

/// The export and the store disagree, and the store's side stays.
#[derive(Serialize)]
pub struct Clash {
    pub line: u64,
    /// What the store holds.
    #[serde(rename = "ref")]
    pub with: Ref,
    pub why: Why,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Why {
    /// The export's store erased it, or cut words from it.
    ForgottenThere,
    KeyTaken,
    /// Both stores revised the memory.
    Diverged,
    /// It says something else there, or was amended, retired or unretired in one store alone.
    Differs,
}

/// `lines` are all of the file's, from its header on.
pub fn restore(
    context: &Context,
    path: &Path,
    lines: &mut dyn Iterator<Item = io::Result<Line>>,
    dry_run: bool,
) -> Result<Restored> {
    let store = &context.store;
    let restored = Rows::open(path, lines).and_then(|mut rows| {
        store.write_or_rehearse(!dry_run, || {
            let restored = match store.is_empty()? {
                true => whole::restore(context, &mut rows),
                false => merge_outside_exclusions(context, &mut rows),
            }?;
            rows.first_erasures.iter().try_for_each(|erasures| erasures.write(store))?;
            Ok(restored)
        })
    });
    let file = path.display().to_string();
    Ok(Restored { file: file.clone(), ..restored.map_err(|error| error.at(file))? })
}

/// Records cite and replace each other, so an export is not taken in part.
fn merge_outside_exclusions(context: &Context, rows: &mut Rows<'_>) -> Result<Restored> {
    let exclusions = context.store.exclusions()?;
    let held = || {
        let projects = super::exclude::held_of(&context.store, &exclusions)?;
        Ok::<u64, Error>(projects.iter().map(|held| held.sources + held.records.unwrap_or(0)).sum())
    };
    let (before, restored) = (held()?, merge::merge(context, rows)?);
    if held()? > before {
        let hint = "Nothing in this export was imported. Export the other projects with --project, or lift the exclusion.";
        return Err(Error::input("it would add to a project that is excluded here", hint));
    }
    Ok(restored)
}

fn bad_line(line: u64, why: impl std::fmt::Display) -> Error {
    let hint = "Nothing in this export was imported. Mend that line, or export again.";
    Error::input(format!("line {line}: {why}"), hint)
}

fn large_line(line: u64, error: Error) -> Error {
    Error { code: Code::TooLarge, ..bad_line(line, error) }
}
