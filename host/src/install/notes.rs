//! What `--remove` must know of the time before setup.
//!
//! Removal takes away the folders, files, objects and lists that it leaves empty. Those that were
//! there before setup are noted with their spelling, so that they stay. A permission rule or a status
//! line has no room for a mark, so each that setup added is noted too, with no spelling. No setting of
//! the owner's is ever noted.

use std::collections::BTreeMap;
use std::path::Path;

use crate::model::limit;

pub const FILE_NAME: &str = "efface-setup.json";

pub struct Notes(BTreeMap<String, String>);

impl Notes {
    /// Notes that cannot be read cost only some empty brackets, so they count as none.
    pub fn parse(text: Option<&str>) -> Self {
        let text = text.filter(|text| limit::check_json(FILE_NAME, text).is_ok());
        let mut notes: BTreeMap<String, String> =
            text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        notes.retain(|_, spelling| is_blank(spelling));
        Self(notes)
    }

    pub fn text(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| format!("{:#}\n", serde_json::json!(self.0)))
    }

    /// Notes `spelling` if it is blank. `pointer` is a place inside the file, or empty for all of it.
    pub fn note_blank(&mut self, path: &Path, pointer: &str, spelling: &str) {
        if is_blank(spelling) {
            self.0.insert(key(path, pointer), spelling.to_owned());
        }
    }

    pub fn note_added(&mut self, path: &Path, pointer: &str) {
        self.0.insert(key(path, pointer), String::new());
    }

    pub fn was_added(&self, path: &Path, pointer: &str) -> bool {
        self.spelling(path, pointer).is_some()
    }

    pub fn spelling(&self, path: &Path, pointer: &str) -> Option<&str> {
        self.0.get(&key(path, pointer)).map(String::as_str)
    }
}

fn key(path: &Path, pointer: &str) -> String {
    format!("{}#{pointer}", path.display())
}

pub fn is_blank(text: &str) -> bool {
    let marks = text.chars().filter(|c| !c.is_ascii_whitespace() && *c != '\u{feff}');
    matches!(marks.take(3).collect::<String>().as_str(), "" | "{}" | "[]")
}
