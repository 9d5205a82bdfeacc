//! The model's two files, which are pinned by their hashes and kept in the store's folder.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use cap_std::fs::{OpenOptions, OpenOptionsExt};
use sha2::{Digest, Sha256};

use crate::model::error::{Error, Result};
use crate::os::folders::{self, Folder};

pub const FOLDER: &str = "model";
pub const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";

pub struct Pinned {
    pub name: &'static str,
    /// In the model's repository.
    pub path: &'static str,
    pub bytes: u64,
    sha256: &'static str,
}

pub const VOCABULARY: Pinned = Pinned {
    name: "vocab.txt",
    path: "vocab.txt",
    bytes: 231_508,
    sha256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
};
pub const WEIGHTS: Pinned = Pinned {
    name: "model_quantized.onnx",
    path: "onnx/model_quantized.onnx",
    bytes: 22_972_370,
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};
pub const ALL: [&Pinned; 2] = [&VOCABULARY, &WEIGHTS];

/// A file gets this date once its hash is checked. Any write changes it, so a search need not hash again.
fn date_of_check() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000)
}

pub fn folder(home: &Path) -> PathBuf {
    home.join(FOLDER)
}

pub fn is_absent(home: &Path) -> bool {
    ALL.iter().all(|file| folders::is_missing(&folder(home).join(file.name)))
}

/// The model's folder, unless it has no model. A damaged one is an error.
pub fn checked(home: &Path) -> Result<Option<Folder>> {
    examined(home, |pinned, file| {
        let metadata = file.metadata()?;
        let is_untouched =
            metadata.len() == pinned.bytes && metadata.modified()? == date_of_check();
        Ok(is_untouched || pinned.content(file)?.is_some())
    })
}

/// The same, whatever the files' dates say.
pub fn hashed(home: &Path) -> Result<Option<Folder>> {
    examined(home, |pinned, file| Ok(pinned.content(file)?.is_some()))
}

fn examined(
    home: &Path,
    is_whole: fn(&Pinned, File) -> io::Result<bool>,
) -> Result<Option<Folder>> {
    if is_absent(home) {
        return Ok(None);
    }
    let path = folder(home);
    let folder = Folder::grant(&path).map_err(|cause| Error::io("open", &path, &cause))?;
    for pinned in ALL {
        let fault = match folder.read(pinned.name.as_ref()).and_then(|file| is_whole(pinned, file))
        {
            Ok(true) => continue,
            Ok(false) => "has the wrong hash".to_owned(),
            Err(cause) => format!("cannot be read ({})", cause.kind()),
        };
        let message = format!("the model is damaged: {} {fault}", path.join(pinned.name).display());
        return Err(Error::input(
            message,
            "Run `efface model install`. Until then, search goes by words.",
        ));
    }
    Ok(Some(folder))
}

impl Pinned {
    /// All of `input`, if it is this file.
    pub fn content(&self, input: impl Read) -> io::Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        input.take(self.bytes + 1).read_to_end(&mut bytes)?;
        Ok((hex::encode(Sha256::digest(&bytes)) == self.sha256).then_some(bytes))
    }

    /// It appears whole or not at all.
    pub fn put(&self, folder: &Folder, content: &[u8]) -> io::Result<()> {
        let part = format!("{}.part", self.name);
        let _ = folder.dir.remove_file(&part);
        let mut options = OpenOptions::new();
        let mut file =
            folder.open_regular(part.as_ref(), options.write(true).create_new(true).mode(0o400))?;
        let written = file.write_all(content).and_then(|()| file.set_modified(date_of_check()));
        let placed = written
            .and_then(|()| file.sync_all())
            .and_then(|()| folder.dir.rename(&part, &folder.dir, self.name));
        placed.inspect_err(|_| _ = folder.dir.remove_file(&part))
    }
}
