//! What the owner says to Claude Code in a tool's result: answers to its questions, and the reason for
//! refusing a call.

use std::borrow::Cow;

use memchr::memmem;

use crate::agents::words;
use crate::text::json::{Object, Value};

/// How the result of a refused call begins. Older versions have the reason nowhere else.
const REFUSALS: &[&str] = &["The user doesn't want to", "Permission for this tool use was denied"];
const BEFORE_REASON: &[&str] = &["the user said:", "The user said:", "reason for the rejection:"];
const AFTER_REASON: &str = "\n\nNote: The user's next message";

/// The owner's words on a `user` line that holds a tool's result.
pub fn answers(line: &Object) -> Vec<String> {
    if let Some(reason) = line.string("userFeedback") {
        return vec![reason.into_owned()];
    }
    match line.get("toolUseResult") {
        Some(result) if result.raw().starts_with('{') => to_questions(line, result),
        Some(result) if result.raw().starts_with('[') => None,
        _ => unmarked_reasons(line),
    }
    .unwrap_or_default()
}

fn to_questions(line: &Object, result: Value) -> Option<Vec<String>> {
    // Most results are the long output of other tools, which this spares a second parse.
    memmem::find(result.raw().as_bytes(), b"\"answers\"")?;
    let result = result.object().filter(|_| !line.has("mcpMeta"))?;
    let (notes, mut said) = (result.object("annotations"), Vec::new());
    for (question, answer) in result.object("answers")?.into_members() {
        let choices = answer.array().unwrap_or_else(|| vec![answer]);
        said.extend(choices.into_iter().filter_map(Value::string));
        said.extend(notes.as_ref().and_then(|notes| notes.object(&question)?.string("notes")));
    }
    Some(said.into_iter().map(Cow::into_owned).collect())
}

fn unmarked_reasons(line: &Object) -> Option<Vec<String>> {
    // A tool that was allowed to run can print the same words.
    let was_run = line.object("permissionDecision").is_some_and(|d| !d.is("decision", &["reject"]));
    let is_rule = line.has("toolDenialKind") && !line.is("toolDenialKind", &["user-rejected"]);
    let message = line.get("message").filter(|_| !was_run && !is_rule)?;
    memmem::find(message.raw().as_bytes(), b"\"is_error\"")?;
    let blocks = message.object()?.get("content")?.array()?;
    Some(blocks.into_iter().filter_map(|block| reason(&block.object()?)).collect())
}

fn reason(block: &Object) -> Option<String> {
    let content = block.get("content").filter(|_| block.flag("is_error"));
    let text = words::blocks(content).ok()?.into_iter().next()?;
    REFUSALS.iter().find(|start| text.starts_with(*start))?;
    let start =
        BEFORE_REASON.iter().filter_map(|lead| Some(text.find(lead)? + lead.len())).min()?;
    text[start..].split(AFTER_REASON).next().map(|reason| reason.trim().to_owned())
}
