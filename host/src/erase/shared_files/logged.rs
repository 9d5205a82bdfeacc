//! The rows of an agent's debug log that mention a forgotten project's folder or a private call,
//! though they do not name its thread.

use std::sync::LazyLock;

use regex::Regex;

use super::Editor;
use crate::erase::edit::sqlite::rows::Row;
use crate::model::is_id_character;

/// An absolute path: a span's working folder, in quotes, or bare.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"cwd=(/[^}]*)\}|"(/[^"]*)"|[ =`(](/[^\s"}`,)]*)"#).expect("the pattern is valid")
});

impl Editor<'_> {
    pub(super) fn is_logged_about(&mut self, row: &Row) -> bool {
        let Some(body) = row.text("feedback_log_body") else { return false };
        let entries = self.entries;
        let is_private = |word: &str| word.starts_with("call_") && entries.calls.contains(word);
        // The test looks at the disk, and most rows repeat one path.
        let mut is_removed = |path: &str| {
            let test = || entries.folders.as_ref().is_some_and(|test| test(path));
            *self.tested_folders.entry(path.to_owned()).or_insert_with(test)
        };
        body.split(|c| !is_id_character(c)).any(is_private)
            || entries.folders.is_some()
                && PATH.captures_iter(&body).any(|found| is_removed(found.extract::<1>().1[0]))
    }
}
