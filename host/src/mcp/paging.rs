//! Long replies, a page at a time. A cursor is a random name and a page's offset: it lands in
//! transcripts, so it says nothing about the call or the text.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, PoisonError};

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::json;

use super::arguments::Arguments;
use super::reply::Reply;
use super::tool::{Effect, Step, Tool, schema};
use super::workplace::Workplace;
use crate::model::error::{Code, Error, Result};
use crate::render::as_data;

pub const TOOL_NAME: &str = "record_more";

/// Leaves room, under 32 KiB, for the data tags, the cursor and JSON's escapes.
const PAGE_BYTES: usize = 30 << 10;
const MOST_LONG_REPLIES: usize = 32;

#[derive(Default)]
pub struct Pager {
    /// Oldest first.
    long: Mutex<VecDeque<Held>>,
    fingerprints: RandomState,
}

struct Held {
    name: String,
    /// How many erasures the store had seen.
    erasures: Option<i64>,
    long: Arc<Long>,
}

enum Long {
    /// Stored text is never kept: the call is made again, and must give the same reply.
    Repeatable { tool: &'static Tool, arguments: Arguments, fingerprint: u64 },
    /// A write cannot be made again.
    Receipt(Reply),
}

pub fn listing() -> rmcp::model::Tool {
    let description = "Get the next page of a long reply.";
    let schema = schema(&["cursor"], json!({"cursor": {"type": "string"}}));
    Effect::Reads.annotate(rmcp::model::Tool::new(TOOL_NAME, description, schema))
}

impl Pager {
    pub fn first_page(
        &self,
        workplace: &Workplace,
        tool: &'static Tool,
        arguments: &Arguments,
        reply: &Reply,
    ) -> Result<CallToolResult> {
        if length(reply) <= PAGE_BYTES {
            return Ok(whole(reply));
        }
        let long = match tool.effect {
            Effect::Reads => {
                let fingerprint = self.fingerprints.hash_one(reply);
                Long::Repeatable { tool, arguments: arguments.clone(), fingerprint }
            }
            _ => Long::Receipt(reply.clone()),
        };
        // A write has happened by now, so a failure here must not hide its outcome.
        let erasures = erasures(workplace);
        let name = format!("{:016x}", getrandom::u64().map_err(Error::internal)?);
        let mut held = self.long.lock().unwrap_or_else(PoisonError::into_inner);
        if held.len() == MOST_LONG_REPLIES {
            held.pop_front();
        }
        held.push_back(Held { name: name.clone(), erasures, long: Arc::new(long) });
        page(reply, &name, 0).ok_or_else(unknown_cursor)
    }

    /// Drops all that is from before the last erasure: a query or a key may hold what was erased.
    pub fn drop_lapsed(&self, workplace: &Workplace) {
        let mut held = self.long.lock().unwrap_or_else(PoisonError::into_inner);
        if !held.is_empty() {
            let now = erasures(workplace);
            held.retain(|held| now.is_some() && held.erasures == now);
        }
    }

    pub fn next_page(
        &self,
        workplace: &Workplace,
        arguments: &Arguments,
    ) -> Result<CallToolResult> {
        let cursor = arguments.text("cursor")?;
        let (name, offset) =
            cursor.trim().trim_matches('"').split_once('-').ok_or_else(unknown_cursor)?;
        let offset = offset.parse().map_err(|_| unknown_cursor())?;
        let held = || self.long.lock().unwrap_or_else(PoisonError::into_inner);
        let long = held().iter().find(|held| held.name == name).map(|held| held.long.clone());
        let Some(reply) = self.unchanged(workplace, &*long.ok_or_else(unknown_cursor)?)? else {
            held().retain(|held| held.name != name);
            return Err(Error::new(
                Code::Conflict,
                "the cursor is stale: the store has changed since the first page",
                "Repeat a search, a read or a preview to get it as it is now.",
            ));
        };
        page(&reply, name, offset).ok_or_else(unknown_cursor)
    }

    fn unchanged(&self, workplace: &Workplace, long: &Long) -> Result<Option<Reply>> {
        match long {
            Long::Repeatable { tool, arguments, fingerprint } => {
                match (tool.run)(&workplace.enter(arguments)?, arguments) {
                    Ok(Step::Done(reply)) if self.fingerprints.hash_one(&reply) == *fingerprint => {
                        Ok(Some(reply))
                    }
                    Err(error) if !matches!(error.code, Code::NotFound | Code::Usage) => Err(error),
                    _ => Ok(None),
                }
            }
            Long::Receipt(reply) => Ok(Some(reply.clone())),
        }
    }
}

fn erasures(workplace: &Workplace) -> Option<i64> {
    workplace.open().and_then(|store| store.erasures()).ok()
}

fn unknown_cursor() -> Error {
    Error::new(
        Code::NotFound,
        "the cursor is unknown or stale: a server holds its latest ones, until it stops or \
         something is forgotten",
        "Copy it exactly, or repeat the search, read or preview that gave it. A write was done, \
         and must not be repeated.",
    )
}

fn length(reply: &Reply) -> usize {
    reply.outcome.len() + reply.data.len()
}

/// An error is long only if it names a huge argument, and has no use for a second page.
pub fn failure(error: &Error) -> CallToolResult {
    let message = error.message[..error.message.floor_char_boundary(PAGE_BYTES / 4)].to_owned();
    whole(&Reply::failure(&Error { message, ..error.clone() }))
}

fn whole(reply: &Reply) -> CallToolResult {
    result(marked(&reply.outcome, &reply.data), reply.is_error)
}

/// `start` counts through the outcome and then the data. `None` if no page can start there.
fn page(reply: &Reply, name: &str, start: usize) -> Option<CallToolResult> {
    let all = [reply.outcome.as_str(), &reply.data].concat();
    let end = start + page_length(all.get(start..).filter(|rest| !rest.is_empty())?);
    let border = reply.outcome.len().clamp(start, end);
    let mut text = marked(&all[start..border], &all[border..end]);
    if end < all.len() {
        text.push_str(&format!("\nThere is more: call {TOOL_NAME} with cursor: \"{name}-{end}\""));
    }
    Some(result(text, reply.is_error && start == 0))
}

/// A page ends with a line where that leaves it half full, and else before a space if it can.
fn page_length(rest: &str) -> usize {
    if rest.len() <= PAGE_BYTES {
        return rest.len();
    }
    let most = &rest[..rest.floor_char_boundary(PAGE_BYTES)];
    let ends =
        [most.rfind('\n').map(|at| at + 1), most.rfind(' ').map(|at| most[..at].trim_end().len())];
    ends.into_iter().flatten().find(|end| *end > PAGE_BYTES / 2).unwrap_or(most.len())
}

fn marked(outcome: &str, data: &str) -> String {
    match data.trim().is_empty() {
        true => outcome.to_owned(),
        false => format!("{outcome}{}", as_data(data)),
    }
}

pub fn result(text: String, is_error: bool) -> CallToolResult {
    let content = vec![ContentBlock::text(text)];
    if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }
}
