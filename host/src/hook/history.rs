//! What a starting session's transcript already holds: where it came from, and an earlier brief.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use memchr::memmem::Finder;

use crate::agents;
use crate::agents::hooks::SessionHeader;
use crate::ops::Context;
use crate::os::folders;
use crate::text::json::{Object, Value};

/// A longer line is read in pieces, none of which parses. No header or brief comes near it.
const LONGEST_LINE: u64 = 1 << 20;
const RECENT_TRANSCRIPTS: u32 = 16;

pub fn header(transcript: &Path) -> Option<SessionHeader> {
    let line = String::from_utf8(lines(transcript, u64::MAX).next()?).ok()?;
    let line = Object::parse(line.trim())?;
    agents::ALL.iter().find_map(|agent| agent.session_header(&line))
}

/// The transcript of `session`, if it is one of the project's latest.
pub fn recent_transcript(context: &Context, session: &str) -> Option<PathBuf> {
    let project = context.project_id().ok()??;
    let recent = context.store.followed_lately(project, RECENT_TRANSCRIPTS).ok()?;
    let is_its = |path: &str| agents::ALL.iter().any(|agent| agent.is_transcript_of(path, session));
    recent.into_iter().find(|file| is_its(&file.path)).map(|file| file.path.into())
}

/// Whether the last brief that the model still has is `brief`. One that is out of date, or that a
/// forget has blanked, differs from it. Whatever cannot be read counts as no brief.
pub fn has_brief(context: &Context, transcript: &Path, brief: &str) -> bool {
    let inherited = header(transcript).and_then(|header| {
        Some(lines(&recent_transcript(context, &header.forked_from?)?, header.inherited_bytes?))
    });
    // Every brief begins with the same words.
    let opening = brief.split(['\n', '"']).next().unwrap_or_default();
    let resets = agents::ALL.iter().flat_map(|agent| agent.context_changes().resets);
    let (opening, resets) = (Finder::new(opening), Vec::from_iter(resets.map(Finder::new)));
    let mut is_current = false;
    for line in inherited.into_iter().flatten().chain(lines(transcript, u64::MAX)) {
        if resets.iter().any(|reset| reset.find(&line).is_some()) {
            is_current = false;
        } else if opening.find(&line).is_some()
            && let Some(given) = hook_context(&line)
        {
            is_current = given.iter().any(|text| text.contains(brief.trim_end()));
        }
    }
    is_current
}

/// The texts that a hook added to the conversation, if this line records that.
fn hook_context(line: &[u8]) -> Option<Vec<String>> {
    let line = Object::parse(str::from_utf8(line).ok()?.trim())?;
    let added =
        agents::ALL.iter().find_map(|agent| (agent.context_changes().added_by_hook)(&line))?;
    let text =
        |block: Value| Some(block.string().or_else(|| block.object()?.string("text"))?.into());
    Some(added.array()?.into_iter().filter_map(text).collect())
}

fn lines(transcript: &Path, bytes: u64) -> impl Iterator<Item = Vec<u8>> + use<> {
    let mut file = folders::open_transcript(transcript).map(|f| BufReader::new(f.take(bytes))).ok();
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        file.as_mut()?.take(LONGEST_LINE).read_until(b'\n', &mut line).ok()?;
        (!line.is_empty()).then_some(line)
    })
}
