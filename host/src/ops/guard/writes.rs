//! Whether a tool's call would put a mask into a file, where it would replace the real value.

use std::path::Path;

use serde_json::Value;

use super::look;
use crate::text::mask;

/// Parts of the names of tools, in any agent and any MCP server.
const WRITERS: &[&str] = &["write", "edit", "replace", "patch", "create", "insert", "append"];
const SHELLS: &[&str] = &["bash", "shell", "exec", "terminal"];
/// These keep what they are given to themselves.
const HARMLESS: &[&str] = &["todo", "task"];
/// Programs that write no file unless the shell redirects them.
const READERS: &[&str] =
    &["grep", "rg", "echo", "printf", "cat", "head", "tail", "wc", "cd", "ls", "efface"];
const PATH_FIELDS: &[&str] = &["file_path", "filePath", "path", "notebook_path"];

/// The first mask that the call would write.
pub fn mask_written<'a>(tool: &str, input: &'a Value, folder: &Path) -> Option<&'a str> {
    // Without the name of its MCP server.
    let tool = tool.rsplit("__").next()?.to_lowercase();
    let is = |parts: &[&str]| parts.iter().any(|part| tool.contains(part));
    let mut texts = Vec::new();
    if !is(HARMLESS) && (is(WRITERS) || is(SHELLS)) {
        new_texts(input, &mut texts);
    }
    texts.retain(|text| is(WRITERS) || !only_reads(text));
    let mut masks = texts.into_iter().flat_map(added_lines).flat_map(mask::own_masks).peekable();
    masks.peek()?;
    // A file that speaks of masks, and has no secret to lose, can keep its own.
    let path = PATH_FIELDS.iter().find_map(|field| input[field].as_str());
    let old = path.and_then(|path| look::file_text(&folder.join(path)));
    let old = old.filter(|old| mask::without_certain(old).is_none()).unwrap_or_default();
    masks.find(|mask| !old.contains(mask))
}

/// Every string but what an edit takes away, and what only describes the call.
fn new_texts<'a>(input: &'a Value, texts: &mut Vec<&'a str>) {
    let is_new = |name: &str| {
        !name.starts_with("old") && !["description", "instruction", "justification"].contains(&name)
    };
    match input {
        Value::String(text) => texts.push(text),
        Value::Array(items) => items.iter().for_each(|item| new_texts(item, texts)),
        Value::Object(members) => {
            members.iter().filter(|(name, _)| is_new(name)).for_each(|(_, v)| new_texts(v, texts));
        }
        _ => {}
    }
}

fn added_lines(text: &str) -> impl Iterator<Item = &str> {
    let is_patch = text.trim_start().starts_with("*** Begin Patch");
    text.lines().filter(move |line| !is_patch || line.starts_with('+'))
}

fn only_reads(command: &str) -> bool {
    let quiet =
        ["2>&1", "2>/dev/null"].iter().fold(command.to_owned(), |c, part| c.replace(part, ""));
    let is_reader = |step: &str| {
        let mut programs = step.split_whitespace().skip_while(|word| *word == "git");
        programs.next().is_none_or(|program| READERS.contains(&program))
    };
    !quiet.contains(['>', '`']) && quiet.split(['|', '&', ';', '\n', '(']).all(is_reader)
}
