//! The kept-out words and the watched files, as the store found them when it was opened.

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
}

impl Watched {
    pub fn read(path: String) -> Self {
        let read = |path: &Path| {
            let text = decode::text(&folders::read_regular(path, limit::WATCHED.most)?);
            settings::secrets(path, &text.map_err(|error| error.at(path.display()))?).map_err(
                |format| {
                    Error::input(format!("{} is not valid {format}", path.display()), "Correct it.")
                },
            )
        };
        Self { secrets: read(Path::new(&path)), path }
    }
}
