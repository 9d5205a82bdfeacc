//! Describing the components, and writing them out for another runtime. It opens no store.

use std::io::Write;
use std::path::Path;

use cap_std::fs::OpenOptions;
use serde::Serialize;

use crate::model::error::{Error, Result};
use crate::os::folders::Folder;
use crate::sandbox::shipped::{self, CASES, Description, GUEST, JUDGE, Limits, Shipped, WIT};

#[derive(Serialize)]
pub struct Components {
    #[serde(flatten)]
    pub guest: Description,
    pub limits: Limits,
    pub judge: Description,
    pub written: Vec<String>,
}

pub fn component(write_to: Option<&Path>) -> Result<Components> {
    Ok(Components {
        guest: shipped::describe(GUEST)?,
        limits: shipped::limits(),
        judge: shipped::describe(JUDGE)?,
        written: write_to.map(write_all).transpose()?.unwrap_or_default(),
    })
}

fn write_all(path: &Path) -> Result<Vec<String>> {
    let folder =
        Folder::create(path).map_err(|cause| Error::io("make the folder", path, &cause))?;
    (folder.dir.create_dir_all("wit"))
        .map_err(|cause| Error::io("make the folder", &folder.path.join("wit"), &cause))?;
    [GUEST, JUDGE, CASES].into_iter().chain(WIT).map(|file| write(&folder, file)).collect()
}

fn write(folder: &Folder, file: Shipped) -> Result<String> {
    let path = folder.path.join(file.name);
    let mut options = OpenOptions::new();
    folder
        .open_regular(Path::new(file.name), options.write(true).create(true).truncate(true))
        .and_then(|mut open| open.write_all(file.bytes))
        .map_err(|cause| Error::io("write", &path, &cause))?;
    Ok(path.display().to_string())
}
