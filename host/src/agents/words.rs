//! What all agents' messages share: content blocks, and wrappers around text that nobody typed.

use std::borrow::Cow;
use std::ops::Range;

use super::transcripts::Damage;
use crate::text::json::Value;
use crate::text::{blobs, directive};

/// The wrapper around whatever efface hands to an agent. Storing that again would copy memories
/// into sources that forgetting them does not reach.
pub const DATA_TAG: &str = "efface-memory";
/// The wrapper around efface's own words to an agent, which nobody in the session said.
pub const ADVICE_TAG: &str = "efface-advice";

const BAD_CONTENT: Damage = "the message's content is neither text nor a list of blocks";
const UNKNOWN_BLOCK: Damage =
    "the message has only blocks of an unknown type; a newer efface may be able to read it";

/// Parts of the names of the block types that hold no speech.
const SILENT: &[&str] = &[
    "tool",
    "thinking",
    "reasoning",
    "image",
    "audio",
    "document",
    "file",
    "search_result",
    "encrypted",
    "compaction",
    "fallback",
    "mention",
    "skill",
    "upload",
];

/// The text blocks of a message's content. A tool's result speaks for the whole message, which
/// then has none.
pub fn blocks(content: Option<Value<'_>>) -> Result<Vec<Cow<'_, str>>, Damage> {
    let content = content.ok_or(BAD_CONTENT)?;
    if let Some(text) = content.string() {
        return Ok(vec![text]);
    }
    let (mut texts, mut has_unknown) = (Vec::new(), false);
    for block in content.array().ok_or(BAD_CONTENT)? {
        if let Some(text) = block.string() {
            texts.push(text);
            continue;
        }
        let block = block.object().ok_or(BAD_CONTENT)?;
        match block.string("type").as_deref() {
            Some("tool_result") => return Ok(Vec::new()),
            Some("text" | "Text" | "input_text" | "output_text") | None => {
                texts.extend(block.string("text"));
            }
            Some(other) => has_unknown |= !SILENT.iter().any(|part| other.contains(part)),
        }
    }
    if has_unknown && texts.is_empty() { Err(UNKNOWN_BLOCK) } else { Ok(texts) }
}

/// One text from what `keep` leaves of each block, or `None` if no words are left.
pub fn join(blocks: &[Cow<str>], keep: impl Fn(&str) -> Cow<str>) -> Option<String> {
    let mut text = String::new();
    for block in blocks {
        let block = without_own(block);
        let block = keep(&block);
        let block = blobs::without(directive::trim(&block));
        if !text.is_empty() && !block.is_empty() {
            text.push_str("\n\n");
        }
        text.push_str(&block);
    }
    (!text.is_empty() && text != blobs::MARKER).then_some(text)
}

/// Unlike an agent's wrappers, ours runs to the end if unclosed: agents cut long output short.
fn without_own(text: &str) -> Cow<'_, str> {
    cut(text, |rest| {
        let (start, tag) = memchr::memchr_iter(b'<', rest.as_bytes()).find_map(|at| {
            Some((at, [DATA_TAG, ADVICE_TAG].into_iter().find(|tag| opens_with(&rest[at..], tag))?))
        })?;
        let closing = format!("</{tag}>");
        Some(
            start..rest[start..].find(&closing).map_or(rest.len(), |at| start + at + closing.len()),
        )
    })
}

/// `text` without its `<tag>...</tag>` elements. A tag that is only mentioned stays.
pub fn without<'a>(text: &'a str, tags: &[&str]) -> Cow<'a, str> {
    let mut text = Cow::Borrowed(text);
    if text.contains("</") {
        for tag in tags {
            if let Cow::Owned(shorter) = cut(&text, |rest| element(rest, tag)) {
                text = shorter.into();
            }
        }
    }
    text
}

/// What stands inside the first `<tag>...</tag>`.
pub fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text[element(text, tag)?].split_once('>')?;
    Some(rest.rsplit_once("</")?.0.trim())
}

pub fn opens_with(text: &str, tag: &str) -> bool {
    let after = text.strip_prefix('<').and_then(|rest| rest.strip_prefix(tag));
    after.is_some_and(|after| after.starts_with(['>', ' ', '\n', '\t']))
}

/// The first element. Of several openings before its closing tag, it starts at the first that
/// begins a line, else at the last: the others are mentions in a sentence.
fn element(text: &str, tag: &str) -> Option<Range<usize>> {
    let first = openings(text, tag).next()?;
    let closing = format!("</{tag}>");
    let end = first + text[first..].find(&closing)?;
    let starts = || openings(&text[..end], tag);
    let start =
        starts().find(|&at| at == 0 || text[..at].ends_with('\n')).or_else(|| starts().last())?;
    Some(start..end + closing.len())
}

fn openings(text: &str, tag: &str) -> impl Iterator<Item = usize> {
    memchr::memchr_iter(b'<', text.as_bytes()).filter(move |&at| opens_with(&text[at..], tag))
}

/// Removes each range that `find` gives for the text after the one before.
fn cut(text: &str, find: impl Fn(&str) -> Option<Range<usize>>) -> Cow<'_, str> {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some(range) = find(rest) {
        kept.push_str(&rest[..range.start]);
        rest = &rest[range.end..];
    }
    if rest.len() == text.len() { text.into() } else { (kept + rest).into() }
}
