//! Whether the guard is on, and what it has done since.
//!
//! This is a file beside the store, so that the guard works when the store is busy or damaged. The
//! guard is on while the file exists. It holds counts, and nothing that was said.

use std::fmt;
use std::io::{self, Seek, Write};
use std::path::Path;

use cap_std::fs::{OpenOptions, OpenOptionsExt};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::model::error::{Error, Result};
use crate::os::folders::{self, Folder};
use crate::text::page::counted;

pub const FILE_NAME: &str = "efface-guard.json";
const MOST_TOLD: usize = 200;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub prompts_blocked: u64,
    pub outputs_masked: u64,
    pub writes_refused: u64,
    /// Prompts that the owner sent with `mem:allow`.
    pub prompts_allowed: u64,
    /// Secrets that the agent let nothing be done about, and events that could not be checked.
    pub unguarded: u64,
}

impl Tally {
    pub fn acts(&self) -> u64 {
        self.prompts_blocked + self.outputs_masked + self.writes_refused
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let always = [
            (self.prompts_blocked, "prompt", "blocked"),
            (self.outputs_masked, "output", "masked"),
            (self.writes_refused, "write", "refused"),
        ];
        let rare =
            [(self.prompts_allowed, "prompt", "allowed"), (self.unguarded, "event", "unguarded")];
        let parts = always.into_iter().chain(rare.into_iter().filter(|part| part.0 > 0));
        let parts = parts.map(|(count, noun, verb)| format!("{} {verb}", counted(count, noun)));
        f.write_str(&Vec::from_iter(parts).join(", "))
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub tally: Tally,
    /// A hash of each recent notice with its session.
    told: Vec<String>,
}

impl State {
    /// Whether this session has yet to be given this notice, which counts as given from now on.
    pub fn is_news(&mut self, session: &str, notice: &str) -> bool {
        let hash =
            hex::encode(&Sha256::new().chain_update(session).chain_update(notice).finalize()[..8]);
        if self.told.contains(&hash) {
            return false;
        }
        self.told.drain(..self.told.len().saturating_sub(MOST_TOLD));
        self.told.push(hash);
        true
    }
}

pub fn is_on(home: &Path) -> bool {
    !folders::is_missing(&home.join(FILE_NAME))
}

/// `None` while the guard is off.
pub fn tally(home: &Path) -> Option<Tally> {
    let read = || {
        let file = Folder::grant(home)?.read(Path::new(FILE_NAME))?;
        file.lock_shared()?;
        io::read_to_string(file)
    };
    is_on(home).then(|| parse(read()).tally)
}

pub fn switch(home: &Path, on: bool) -> Result<()> {
    let mut options = OpenOptions::new();
    options.write(true).create(true).mode(0o600);
    let switched = match on {
        _ if on == is_on(home) => Ok(()),
        true => Folder::create_private(home)
            .and_then(|folder| folder.open_regular(Path::new(FILE_NAME), &mut options).map(drop)),
        false => Folder::grant(home).and_then(|folder| folder.dir.remove_file(FILE_NAME)),
    };
    switched.map_err(|cause| Error::io("write", &home.join(FILE_NAME), &cause))
}

/// If the file cannot be written, a count is lost and a notice repeated, and the guard still acts.
pub fn update<T>(home: &Path, change: impl FnOnce(&mut State) -> T) -> T {
    let open = || {
        let mut options = OpenOptions::new();
        let file = Folder::grant(home)?
            .open_regular(Path::new(FILE_NAME), options.read(true).write(true))?;
        file.lock().map(|()| file)
    };
    let Ok(mut file) = open() else { return change(&mut State::default()) };
    let mut state = parse(io::read_to_string(&file));
    let result = change(&mut state);
    let _ = serde_json::to_vec(&state).map_err(io::Error::from).and_then(|bytes| {
        file.rewind()?;
        file.write_all(&bytes)?;
        file.set_len(bytes.len() as u64)
    });
    result
}

fn parse(text: io::Result<String>) -> State {
    text.ok().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}
