//! Which working folder each of the folders in `tmp` and `history` stands for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::os::folders::{self, settings};

pub const REGISTRY: &str = "projects.json";
const MARKER: &str = ".project_root";

/// The working folder that a file in `tmp/NAME` belongs to.
pub fn root_of(file: &Path) -> Option<PathBuf> {
    let is_project = |folder: &&Path| folder.parent().is_some_and(|above| above.ends_with("tmp"));
    let mut projects = file.ancestors().skip(1).filter(is_project);
    projects
        .find_map(|folder| text(&folder.join(MARKER)).map(PathBuf::from).or_else(|| hashed(folder)))
}

/// The name of the folders for the project at `root`.
pub fn name_of(home: &Path, root: &str) -> Option<String> {
    registry(home)?.remove(root)
}

/// Older versions name the folder by a hash of the path, which only a known path can explain.
fn hashed(folder: &Path) -> Option<PathBuf> {
    let name =
        folder.file_name()?.to_str().filter(|name| name.len() == 2 * Sha256::output_size())?;
    let registered = registry(folder.parent()?.parent()?).unwrap_or_default().into_keys();
    let here = folders::working_folder().unwrap_or_default();
    let mut known = registered.map(PathBuf::from).chain(here.ancestors().map(Path::to_owned));
    known.find(|root| hex::encode(Sha256::digest(root.as_os_str().as_encoded_bytes())) == name)
}

/// The folders' names, by the projects' paths.
fn registry(home: &Path) -> Option<BTreeMap<String, String>> {
    #[derive(Deserialize)]
    struct Registry {
        projects: BTreeMap<String, String>,
    }
    let registry: Registry = serde_json::from_str(&text(&home.join(REGISTRY))?).ok()?;
    Some(registry.projects)
}

fn text(file: &Path) -> Option<String> {
    let text = settings::read(file).ok()??;
    Some(text.trim_start_matches('\u{feff}').trim().to_owned()).filter(|text| !text.is_empty())
}
