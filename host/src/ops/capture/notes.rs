//! What the hook notes down about its failures. The notes lie beside the store, which may be the
//! very thing that is busy or broken, and hold paths, codes and times but nothing that was said.

use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use cap_std::fs::{OpenOptions, OpenOptionsExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::model::Time;
use crate::model::error::Code;
use crate::os::folders::{self, Folder};

/// Inside the store's folder, and made only when there is something to note.
pub const FOLDER: &str = "efface-hook";
const FAULT_FILE: &str = "fault.json";

/// The hook's last failure that left no transcript unread.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Fault {
    pub code: Code,
    /// Milliseconds since 1970.
    pub at: i64,
}

impl Fault {
    pub fn note(home: &Path, code: Code) {
        // A folder that cannot be written is something that `doctor` finds by itself.
        let _ = write(home, FAULT_FILE, &Self { code, at: Time::now().0 });
    }

    pub fn last(home: &Path) -> Option<Self> {
        read(&open(home)?, FAULT_FILE)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trouble {
    /// The transcript is to be read again.
    Unread,
    /// Some of it could not be read, and trying again would not help.
    Damaged,
}

impl Trouble {
    pub const ALL: [Self; 2] = [Self::Unread, Self::Damaged];

    fn ending(self) -> &'static str {
        match self {
            Self::Unread => ".unread",
            Self::Damaged => ".damaged",
        }
    }
}

/// A transcript that was not captured in full.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub transcript: PathBuf,
    /// Where the session works.
    pub folder: Option<PathBuf>,
    pub code: Code,
    /// Milliseconds since 1970.
    pub at: i64,
}

impl Note {
    pub fn new(transcript: &Path, folder: Option<&Path>, code: Code) -> Self {
        let (transcript, folder) = (folders::absolute(transcript), folder.map(folders::absolute));
        Self { transcript, folder, code, at: Time::now().0 }
    }

    /// Takes the place of an earlier note of this trouble with this transcript.
    pub fn leave(&self, home: &Path, trouble: Trouble) -> io::Result<()> {
        write(home, &self.name(trouble), self)
    }

    /// The oldest first.
    pub fn all(home: &Path, trouble: Trouble) -> Vec<Self> {
        let Some(folder) = open(home) else { return Vec::new() };
        let entries = folder.dir.entries().into_iter().flatten().flatten();
        let mut notes: Vec<Self> = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|name| name.ends_with(trouble.ending()))
            .filter_map(|name| read(&folder, &name))
            .collect();
        notes.sort_by_key(|note| note.at);
        notes
    }

    /// A newer note in its place stays, since it may stand for later turns.
    pub fn remove(&self, home: &Path, trouble: Trouble) {
        let name = self.name(trouble);
        if let Some(folder) = open(home).filter(|folder| read(folder, &name).as_ref() == Some(self))
        {
            // One that stays only has its transcript looked at again.
            let _ = folder.dir.remove_file(name);
        }
    }

    fn name(&self, trouble: Trouble) -> String {
        let hash = Sha256::digest(self.transcript.as_os_str().as_bytes());
        let digits = hash.iter().take(12).map(|byte| format!("{byte:02x}"));
        digits.collect::<String>() + trouble.ending()
    }
}

fn open(home: &Path) -> Option<Folder> {
    Folder::grant(&home.join(FOLDER)).ok()
}

fn read<T: DeserializeOwned>(folder: &Folder, name: &str) -> Option<T> {
    serde_json::from_str(&folder.read(Path::new(name)).and_then(io::read_to_string).ok()?).ok()
}

/// Through a draft, so that a full disk spoils no earlier note and no reader sees half of one.
fn write(home: &Path, name: &str, note: &impl Serialize) -> io::Result<()> {
    let (folder, bytes) = (Folder::create_private(&home.join(FOLDER))?, serde_json::to_vec(note)?);
    let draft = PathBuf::from(format!("{name}.{}", std::process::id()));
    let mut options = OpenOptions::new();
    options.write(true).create(true).truncate(true).mode(0o600);
    let written = folder.open_regular(&draft, &mut options)?.write_all(&bytes);
    written.and_then(|()| folder.dir.rename(&draft, &folder.dir, name)).inspect_err(|_| {
        let _ = folder.dir.remove_file(&draft);
    })
}
