//! The watched files, and those that look as if they should be.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::model::error::{Code, Error, Result};
use crate::os::folders::{self, Folder};
use crate::store::{Knowledge, Store, Watched};
use crate::text::mask::{self, Known};

/// Parts of the names of files that often hold secrets, and of those that only show their form.
const LIKELY: &[&str] =
    &[".env", "secret", "credential", "netrc", ".npmrc", ".pypirc", ".pem", ".key", ".tfvars"];
const SAMPLES: &[&str] = &["example", "sample", "template", ".dist"];
const SOURCE_ENDINGS: &[&str] = &["rs", "py", "js", "ts", "go", "rb", "java", "md"];

#[derive(Serialize)]
pub struct WatchedFile {
    pub path: String,
    /// The names of the settings whose values are secret.
    pub secrets: BTreeSet<String>,
    /// Those whose values are too short or too common to be looked for.
    pub too_common: BTreeSet<String>,
    pub error: Option<Error>,
}

impl WatchedFile {
    pub(super) fn of(Watched { path, secrets }: &Watched) -> Self {
        let found = secrets.as_ref().ok();
        Self {
            path: path.clone(),
            secrets: found.iter().flat_map(|found| found.values.values().cloned()).collect(),
            too_common: found.map(|found| found.too_common.clone()).unwrap_or_default(),
            error: secrets.as_ref().err().cloned(),
        }
    }
}

#[derive(Serialize)]
pub struct Watching {
    pub on: bool,
    pub watched: Vec<WatchedFile>,
    /// How many texts of the store have one of the values already.
    pub stored: usize,
}

#[derive(Serialize)]
pub struct Unwatched {
    pub unwatched: Vec<String>,
}

/// A file that cannot be read is refused, since that is far more often a slip than a plan.
pub fn watch(store: &Store, files: &[PathBuf]) -> Result<Watching> {
    let files = files.iter().map(|file| Ok(Watched::read(stored_path(file)?)));
    let (files, mut values) = (files.collect::<Result<Vec<_>>>()?, Vec::new());
    for file in &files {
        values
            .extend(file.secrets.as_ref().map_err(Error::clone)?.values.keys().map(String::as_str));
    }
    let values = Known::new(None, &values).map_err(Error::internal)?;
    if files.iter().any(|file| mask::clean_name(&file.path).masked > 0) {
        return Err(Error::input(
            "the file's path holds a secret",
            "Rename it, or watch a link to it.",
        ));
    }
    store.write(|| files.iter().try_for_each(|file| store.watch(&file.path)))?;
    let mut stored = 0;
    store.read(|| {
        store.each_text(|_, text| stored += usize::from(!values.find(text.as_bytes()).is_empty()))
    })?;
    let watched = files.iter().map(WatchedFile::of).collect();
    Ok(Watching { on: super::state::is_on(store.home()), watched, stored })
}

pub fn unwatch(store: &Store, files: &[PathBuf]) -> Result<Unwatched> {
    let unwatched = files.iter().map(|file| stored_path(file)).collect::<Result<Vec<_>>>()?;
    let remove = |path: &String| {
        let hint = "Nothing was changed. `efface guard status` shows the files that are.";
        let unknown = || Error::new(Code::NotFound, format!("{path} is not watched"), hint);
        store.unwatch(path)?.then_some(()).ok_or_else(unknown)
    };
    store.write(|| unwatched.iter().try_for_each(remove))?;
    store.clear()?;
    Ok(Unwatched { unwatched })
}

/// A link stays a link, since it may be pointed at another file later.
fn stored_path(file: &Path) -> Result<String> {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty());
    let path = folders::absolute(folder.unwrap_or(Path::new(".")))
        .join(file.file_name().unwrap_or_default());
    let not_text =
        |_| Error::input("the file's path is not UTF-8", "Rename it, or watch a link to it.");
    path.into_os_string().into_string().map_err(not_text)
}

/// The files with a telling name that hold a secret, in these folders and directly below them.
pub(super) fn likely(known: &Knowledge, folders: &[PathBuf]) -> Vec<String> {
    let entries = |folder: &PathBuf| -> Vec<PathBuf> {
        let entries = Folder::grant(folder).and_then(|folder| folder.dir.entries());
        entries
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| folder.join(entry.file_name()))
            .collect()
    };
    let is_likely = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        has(LIKELY)
            && !has(SAMPLES)
            && !SOURCE_ENDINGS.contains(&name.rsplit('.').next().unwrap_or(""))
    };
    let top: Vec<PathBuf> = folders.iter().flat_map(entries).collect();
    let paths = top.iter().flat_map(entries).chain(top.iter().cloned()).filter(is_likely);
    let is_new = |path: &String| known.watched.iter().all(|file| file.path != *path);
    let files = paths.filter_map(|path| stored_path(&path).ok()).filter(is_new).map(Watched::read);
    let has_secret =
        |file: &Watched| file.secrets.as_ref().is_ok_and(|found| !found.values.is_empty());
    let mut paths: Vec<String> = files.filter(has_secret).map(|file| file.path).collect();
    paths.sort();
    paths.dedup();
    paths
}
