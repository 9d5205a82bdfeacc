//! The sessions of a session's subagents, which go with it.

use std::path::Path;

use crate::agents;
use crate::ingest::transcript::{Line, Reader};
use crate::model::error::Result;
use crate::ops::import::stem;
use crate::os::folders;
use crate::store::Store;

/// The session, its subagents, and theirs.
pub(super) fn with_subagents(store: &Store, session: &str) -> Result<Vec<String>> {
    // Format 1 stored no parent, so for its threads only their files tell.
    let mut unread = Vec::new();
    for agent in agents::ALL.iter().filter(|agent| agent.has_subagent_sessions()) {
        for (thread, path) in store.unread_sessions(agent.name())? {
            unread.extend(parent_in(Path::new(&path)).map(|parent| (thread, parent)));
        }
    }
    let (mut family, mut next) = (Vec::new(), vec![session.to_owned()]);
    while let Some(id) = next.pop() {
        if !family.contains(&id) {
            next.extend(store.subagents(&id)?);
            next.extend(unread.iter().filter(|(_, parent)| *parent == id).map(|(t, _)| t.clone()));
            family.push(id);
        }
    }
    Ok(family)
}

fn parent_in(path: &Path) -> Option<String> {
    let mut reader = Reader::new(folders::open_transcript(path).ok()?, &stem(path), "").ok()?;
    reader.find_map(|line| match line {
        Ok(Line::Message(message) | Line::Blanked(message)) => Some(message.metadata.parent),
        _ => None,
    })?
}
