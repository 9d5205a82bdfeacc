//! The rows of an agent's debug log that mention a forgotten project's folder or a private call,
//! though they do not name its thread.

use super::Editor;
use crate::agents;
use crate::erase::edit::sqlite::rows::Row;
use crate::model::is_id_character;

impl Editor<'_> {
    pub(super) fn is_logged_about(&mut self, row: &Row) -> bool {
        let mut logs = agents::ALL.iter().filter_map(|agent| agent.streamed_log());
        let Some((log, body)) = logs.find_map(|log| Some((log, row.text(log.body)?))) else {
            return false;
        };
        let entries = self.entries;
        let is_private =
            |word: &str| word.starts_with(log.call_prefix) && entries.calls.contains(word);
        // The test looks at the disk, and most rows repeat one path.
        let is_removed = |path: &str| {
            let test = || entries.folders.as_ref().is_some_and(|test| test(path));
            *self.tested_folders.entry(path.to_owned()).or_insert_with(test)
        };
        body.split(|c| !is_id_character(c)).any(is_private)
            || entries.folders.is_some() && (log.paths)(&body).into_iter().any(is_removed)
    }
}
