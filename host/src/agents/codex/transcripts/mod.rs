//! Reading Codex's sessions.

mod calls;
mod forms;
mod lineage;
mod origins;
mod rollout;
mod speech;

use std::borrow::Cow;
use std::path::PathBuf;

use self::rollout::Rollout;
use super::Codex;
use crate::agents::files::Files;
use crate::agents::transcripts::{Dialect, Transcripts};
use crate::agents::words;
use crate::model::error::Result;
use crate::model::{Author, Origin};
use crate::text::json::Object;

impl Transcripts for Codex {
    fn transcript_folders(&self) -> Result<Vec<PathBuf>> {
        let home = self.home()?;
        Ok(vec![home.join("sessions"), home.join("archived_sessions")])
    }

    fn session_variable(&self) -> &'static str {
        "CODEX_THREAD_ID"
    }

    fn dialect(&self, line: &Object, name: &str) -> Option<Box<dyn Dialect>> {
        rollout::shows(line).then(|| Box::new(Rollout::new(name)) as _)
    }

    fn working_folder(&self, line: &Object) -> Option<PathBuf> {
        Some(PathBuf::from(&*line.object("payload")?.string("cwd")?))
    }

    fn spoken(&self, author: Author, blocks: &[Cow<str>]) -> Option<String> {
        match author {
            Author::Owner => words::join(blocks, speech::typed),
            _ => words::join(blocks, speech::replied),
        }
    }

    fn has_subagent_sessions(&self) -> bool {
        true
    }

    fn alias_by_order(&self, session: &str, author: Author, nth: u64) -> Option<Origin> {
        Some(origins::nth(session, author, nth))
    }
}
