//! Reading Claude Code's sessions.

mod answers;
mod calls;
mod session;

use std::borrow::Cow;
use std::path::PathBuf;

use self::session::Session;
use super::Claude;
use crate::agents::files::Files;
use crate::agents::transcripts::{Dialect, Transcripts};
use crate::agents::words;
use crate::model::Author;
use crate::model::error::Result;
use crate::os::folders::Folder;
use crate::text::directive;
use crate::text::json::Object;

impl Transcripts for Claude {
    fn transcript_folders(&self) -> Result<Vec<PathBuf>> {
        Ok(vec![self.home()?.join("projects")])
    }

    /// Its record of the calls that it makes beside the conversation.
    fn is_side_file(&self, name: &str) -> bool {
        name == "calls.jsonl.record"
    }

    fn session_variable(&self) -> &'static str {
        "CLAUDE_CODE_SESSION_ID"
    }

    fn running_transcript(&self) -> Option<PathBuf> {
        let session = std::env::var(self.session_variable()).ok().filter(|id| !id.contains('/'))?;
        let projects = Folder::grant(self.transcript_folders().ok()?.first()?).ok()?;
        let folders = projects.dir.entries().ok()?.flatten();
        folders
            .map(|folder| PathBuf::from(folder.file_name()).join(format!("{session}.jsonl")))
            .find(|path| projects.dir.is_file(path))
            .map(|path| projects.path.join(path))
    }

    fn dialect(&self, line: &Object, name: &str) -> Option<Box<dyn Dialect>> {
        session::shows(line).then(|| Box::new(Session { name: name.to_owned() }) as _)
    }

    fn working_folder(&self, line: &Object) -> Option<PathBuf> {
        Some(PathBuf::from(&*line.string("cwd")?))
    }

    fn spoken(&self, author: Author, blocks: &[Cow<str>]) -> Option<String> {
        match author {
            Author::Owner => words::join(blocks, session::typed),
            _ => words::join(blocks, |block| block.into()),
        }
    }

    fn without_markup(&self, prompt: String) -> String {
        directive::without_paste_tags(prompt)
    }
}
