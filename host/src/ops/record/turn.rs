//! Capturing the turn that is still running, so that a record can quote what was just said.

use std::path::PathBuf;
use std::time::Duration;

use super::cite::QUOTE_NOT_FOUND;
use super::{Document, Saved, save};
use crate::model::Agent;
use crate::model::error::Result;
use crate::ops::{Context, capture};
use crate::os::folders::{Folder, known};

/// An agent writes its transcript a little after the chat shows the words.
const TRANSCRIPT_LAG: Duration = Duration::from_millis(300);

pub fn save_with_running_turn(context: &Context, document: &Document) -> Result<Saved> {
    catch_up(context);
    match save(context, document) {
        Err(error) if error.message.ends_with(QUOTE_NOT_FOUND) => {
            std::thread::sleep(TRANSCRIPT_LAG);
            catch_up(context);
            save(context, document)
        }
        result => result,
    }
}

/// A failure loses nothing, since the hook reads the same lines, and the records may not need them.
fn catch_up(context: &Context) {
    let _ = capture::recent(context);
    if let Some(path) = claude_transcript() {
        let _ = capture::transcript(context, &path);
    }
}

/// The transcript of the session that started this server, which no hook may have named yet.
fn claude_transcript() -> Option<PathBuf> {
    let session = std::env::var("CLAUDE_CODE_SESSION_ID").ok().filter(|id| !id.contains('/'))?;
    let projects = Folder::grant(known::transcript_folders(Agent::Claude).ok()?.first()?).ok()?;
    let folders = projects.dir.entries().ok()?.flatten();
    folders
        .map(|folder| PathBuf::from(folder.file_name()).join(format!("{session}.jsonl")))
        .find(|path| projects.dir.is_file(path))
        .map(|path| projects.path.join(path))
}
