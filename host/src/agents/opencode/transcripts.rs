//! Finding OpenCode's sessions.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::messages::Messages;
use super::rendering::{self, KIND};
use super::{OpenCode, folders};
use crate::agents::transcripts::{Container, Dialect, Transcripts};
use crate::agents::words;
use crate::model::error::Result;
use crate::model::{Author, is_id_character};
use crate::text::json::Object;

impl Transcripts for OpenCode {
    fn transcript_folders(&self) -> Result<Vec<PathBuf>> {
        let mut places = folders::databases()?;
        places.push(folders::of(folders::DATA)?.join("storage/session"));
        Ok(places)
    }

    fn container(&self, path: &Path) -> Option<Container> {
        if folders::is_database(path) {
            return Some(Container::Database(&rendering::QUERIES));
        }
        rendering::is_session_file(path).then_some(Container::Document(rendering::from_files))
    }

    fn is_transcript_of(&self, path: &str, session: &str) -> bool {
        path.rsplit_once('/')
            .is_some_and(|(file, id)| id == session && folders::is_database(file.as_ref()))
    }

    /// The plugin sets it for shell commands.
    fn session_variable(&self) -> &'static str {
        "OPENCODE_SESSION_ID"
    }

    fn running_transcript(&self) -> Option<PathBuf> {
        transcript(&std::env::var(self.session_variable()).ok()?)
    }

    fn dialect(&self, line: &Object, _: &str) -> Option<Box<dyn Dialect>> {
        line.is(KIND, &["session"]).then(|| Box::new(Messages::default()) as _)
    }

    fn working_folder(&self, line: &Object) -> Option<PathBuf> {
        Some(PathBuf::from(&*line.string("directory").filter(|_| line.has(KIND))?))
    }

    fn spoken(&self, _: Author, blocks: &[Cow<str>]) -> Option<String> {
        words::join(blocks, |block| block.into())
    }
}

pub fn transcript(session: &str) -> Option<PathBuf> {
    let is_id = !session.is_empty() && session.chars().all(is_id_character);
    is_id.then_some(folders::database().ok()?.join(session))
}
