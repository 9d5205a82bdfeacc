//! Where the store and the agents' folders are. Nothing here touches the disk.

use std::env;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::model::error::{Error, Result};

/// A variable that names a path. An empty one counts as unset.
pub fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub fn user_home() -> Result<PathBuf> {
    etcetera::home_dir().map_err(|_| no_home())
}

fn no_home() -> Error {
    Error::usage("cannot find the home folder", "Set HOME, or pass --home.")
}

/// The store's folder: `--home`, else `EFFACE_HOME`, else the platform's data folder.
pub fn store_home(flag: Option<&Path>) -> Result<PathBuf> {
    let path = match flag.map(Path::to_owned).or_else(|| variable("EFFACE_HOME")) {
        Some(path) => path,
        None => {
            let platform = etcetera::base_strategy::choose_native_strategy();
            platform.map_err(|_| no_home())?.data_dir().join("efface")
        }
    };
    std::path::absolute(&path).map_err(|cause| Error::io("find", &path, &cause))
}

/// Picks entries of a folder by their names.
pub type Names = fn(&str) -> bool;

/// A place to which an agent copies what was said. It need not exist.
pub enum Copies {
    /// A file, or a folder with all that it holds.
    At(PathBuf),
    /// Some entries of a folder that other programs use too.
    Among(PathBuf, Names),
}

/// mem0's history and settings, and the default folders of its local vector stores.
pub fn mem0_copies() -> Result<Vec<Copies>> {
    let home =
        variable("MEM0_DIR").map_or_else(|| user_home().map(|home| home.join(".mem0")), Ok)?;
    // It names /tmp whatever TMPDIR says.
    let vectors = ["qdrant", "chroma", "faiss"].map(|name| Path::new("/tmp").join(name));
    Ok([home].into_iter().chain(vectors).map(Copies::At).collect())
}

/// The owner's table of adapters.
pub fn adapters_file() -> Result<PathBuf> {
    Ok(settings_file()?.with_file_name("adapters.toml"))
}

/// In `$XDG_CONFIG_HOME`, else `~/.config`, on macOS too.
pub fn settings_file() -> Result<PathBuf> {
    let platform = etcetera::choose_base_strategy().map_err(|_| no_home())?;
    Ok(platform.config_dir().join("efface/settings.toml"))
}

pub fn temp_folder() -> PathBuf {
    variable("TMPDIR").unwrap_or_else(|| "/tmp".into())
}
