//! One file's text before and after, and writing several such files together.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::model::error::{Code, Error, Result};
use crate::os::folders::settings::{self, Staged};

pub const BOM: char = '\u{feff}';

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Server,
    Hooks,
    Skill,
    Notes,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Created,
    Changed,
    Deleted,
    Unchanged,
}

/// `None` stands for no file.
pub struct Edit {
    pub part: Part,
    pub path: PathBuf,
    pub(super) before: Option<String>,
    pub(super) after: Option<String>,
}

impl Edit {
    pub(super) fn read(part: Part, path: &Path) -> Result<Self> {
        let path = std::path::absolute(path).map_err(|cause| Error::io("find", path, &cause))?;
        let before = settings::read(&path)?;
        Ok(Self { part, path, after: before.clone(), before })
    }

    pub(super) fn parse<'a, T>(&'a self, parse: impl FnOnce(&'a str) -> Result<T>) -> Result<T> {
        parse(self.after.as_deref().unwrap_or_default()).map_err(|e| e.at(self.path.display()))
    }

    pub(super) fn rewrite(&mut self, rewrite: impl FnOnce(&str) -> Result<String>) -> Result<()> {
        let text = self.parse(rewrite)?;
        if self.after.is_some() || !text.is_empty() {
            self.after = Some(text);
        }
        Ok(())
    }

    pub fn change(&self) -> Change {
        match (&self.before, &self.after) {
            (before, after) if before == after => Change::Unchanged,
            (None, _) => Change::Created,
            (_, None) => Change::Deleted,
            _ => Change::Changed,
        }
    }
}

/// Every new text is on the disk before the first takes a file's place, so that a full disk or a
/// read-only folder changes none.
pub fn save(edits: &[Edit]) -> Result<()> {
    let changed = || edits.iter().filter(|edit| edit.change() != Change::Unchanged);
    let staged = changed().filter_map(|edit| Some(Staged::new(&edit.path, edit.after.as_ref()?)));
    let staged = staged.collect::<Result<Vec<_>>>()?;
    for edit in changed() {
        // A running agent rewrites its settings as it pleases.
        if settings::read(&edit.path)? != edit.before {
            let message = format!("another program has just changed {}", edit.path.display());
            return Err(Error::new(
                Code::Conflict,
                message,
                "No file was changed. Run this again.",
            ));
        }
    }
    staged.into_iter().try_for_each(Staged::commit)?;
    changed().filter(|edit| edit.after.is_none()).try_for_each(|edit| settings::delete(&edit.path))
}

pub fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

pub fn unusable(why: impl Into<String>) -> Error {
    Error::input(why, "No file was changed. Correct it and run this again.")
}
