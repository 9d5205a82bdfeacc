//! Reading Gemini CLI's sessions.

mod chat;
mod document;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use self::chat::Chat;
use super::{Gemini, files, speech};
use crate::agents::transcripts::{Container, Dialect, Transcripts};
use crate::model::Author;
use crate::model::error::Result;
use crate::os::folders::Folder;
use crate::text::json::Object;

/// So many characters of a session's id end the name of its file.
const SHORT_ID: usize = 8;

impl Transcripts for Gemini {
    fn transcript_folders(&self) -> Result<Vec<PathBuf>> {
        let mut folders = Vec::new();
        for home in files::state_folders()? {
            folders.extend(entries(&home.join("tmp")).iter().map(|project| project.join("chats")));
        }
        Ok(folders)
    }

    fn container(&self, path: &Path) -> Option<Container> {
        let name = path.file_name()?.to_str()?;
        let is_chat = name.starts_with("session-") && name.ends_with(".json");
        (is_chat && path.parent()?.ends_with("chats"))
            .then_some(Container::Document(document::lines))
    }

    fn is_transcript_of(&self, path: &str, session: &str) -> bool {
        let ends = |short| path.ends_with(&format!("-{short}.jsonl"));
        path.contains("/chats/session-") && session.get(..SHORT_ID).is_some_and(ends)
    }

    fn session_variable(&self) -> &'static str {
        "GEMINI_SESSION_ID"
    }

    fn dialect(&self, line: &Object, _name: &str) -> Option<Box<dyn Dialect>> {
        Some(Box::new(Chat::of(line)?))
    }

    fn working_folder(&self, _line: &Object) -> Option<PathBuf> {
        None
    }

    fn spoken(&self, author: Author, blocks: &[Cow<str>]) -> Option<String> {
        speech::spoken(author, blocks)
    }
}

/// The paths of a folder's entries, in the order of their names.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let listing = Folder::grant(folder).and_then(|folder| folder.dir.entries());
    let listing = listing.into_iter().flatten().flatten();
    let mut paths: Vec<_> = listing.map(|entry| folder.join(entry.file_name())).collect();
    paths.sort();
    paths
}
