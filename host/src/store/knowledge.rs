//! The kept-out words and the watched files, as the store found them when it was opened.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

use serde::Serialize;

use crate::model::error::{Error, Result};
use crate::model::{KeptOutId, Time, limit};
use crate::os::folders;
use crate::text::decode;
use crate::text::settings::{self, Secrets};

#[derive(Clone, Serialize)]
pub struct KeptOut {
    pub id: KeptOutId,
    pub at: Time,
    /// False if the key that it was made with is gone.
    pub works: bool,
}

pub struct Watched {
    pub path: String,
    pub secrets: Result<Secrets>,
}

#[derive(Default)]
pub struct Knowledge {
    pub kept_out: Vec<KeptOut>,
    pub watched: Vec<Watched>,
    /// How many had been made known when the mask last learnt them.
    pub(super) edition: Cell<i64>,
}

impl Watched {
    pub fn read(path: String) -> Self {
        let read = |path: &Path| {
            // A stray byte in a comment is no reason to leave the values unguarded.
            let (bytes, mut text) = (folders::read_regular(path, limit::WATCHED.most)?, Vec::new());
            let decoded = decode::reader(&*bytes, decode::utf16(&bytes)).read_to_end(&mut text);
            decoded.map_err(|cause| Error::io("read", path, &cause))?;
            let text = String::from_utf8_lossy(&text);
            let found = if text.contains('\0') {
                Err("text")
            } else {
                settings::secrets(path, text.trim_start_matches('\u{feff}'))
            };
            found.map_err(|format| {
                Error::input(format!("{} is not valid {format}", path.display()), "Correct it.")
            })
        };
        Self { secrets: read(Path::new(&path)), path }
    }
}

impl Knowledge {
    /// The watched settings whose values stand in the text, each by its name and its file.
    pub fn settings_in(&self, text: &str) -> BTreeSet<(&str, &str)> {
        let mut found = BTreeSet::new();
        for Watched { path, secrets } in &self.watched {
            let held = secrets
                .iter()
                .flat_map(|all| &all.values)
                .filter(|(value, _)| text.contains(*value));
            found.extend(held.map(|(_, name)| (&**name, &**path)));
        }
        found
    }
}
