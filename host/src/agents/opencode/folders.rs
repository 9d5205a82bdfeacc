//! OpenCode's folders, which follow XDG on macOS too, and its databases.

use std::path::{Path, PathBuf};

use crate::model::error::Result;
use crate::os::folders::{Folder, known};

pub const DATA: (&str, &str) = ("XDG_DATA_HOME", ".local/share");
pub const CONFIG: (&str, &str) = ("XDG_CONFIG_HOME", ".config");
pub const STATE: (&str, &str) = ("XDG_STATE_HOME", ".local/state");
pub const DATABASE_VARIABLE: &str = "OPENCODE_DB";

pub fn of((variable, default): (&str, &str)) -> Result<PathBuf> {
    let default = || known::user_home().map(|home| home.join(default));
    Ok(known::variable(variable).map_or_else(default, Ok)?.join("opencode"))
}

/// The one that a release writes to.
pub fn database() -> Result<PathBuf> {
    Ok(of(DATA)?.join(known::variable(DATABASE_VARIABLE).unwrap_or("opencode.db".into())))
}

/// A build that is no release has its own, `opencode-CHANNEL.db`.
pub fn is_database(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("opencode") && name.ends_with(".db")
        || known::variable(DATABASE_VARIABLE)
            .is_some_and(|named| named.file_name() == path.file_name())
}

pub fn databases() -> Result<Vec<PathBuf>> {
    let data = of(DATA)?;
    let entries = Folder::grant(&data).and_then(|folder| folder.dir.entries());
    let paths = entries.into_iter().flatten().flatten().map(|entry| data.join(entry.file_name()));
    let mut found: Vec<_> = paths.filter(|path| is_database(path)).chain([database()?]).collect();
    found.sort();
    found.dedup();
    Ok(found)
}
