//! Codex's server entry in `config.toml`.
//!
//! The text is spliced wherever TOML allows, because printing a parsed document changes line ends
//! and can move dotted keys.

use std::ops::Range;

use toml_edit::{Array, Document, DocumentMut, Item, Table, Value, value};

use super::{BOM, Launch, line_end, unusable};
use crate::model::error::Result;
use crate::model::limit;

const SERVERS: &str = "mcp_servers";
const NAME: &str = "efface";
/// A call of `forget_apply` lasts until the owner has read the dialog and answered it.
const TOOL_SECONDS: i64 = 900;
/// Codex starts servers with few variables, and these say where the agents' files and `gh`'s are.
const FORWARDED: [&str; 5] =
    ["CODEX_HOME", "CODEX_SQLITE_HOME", "CLAUDE_CONFIG_DIR", "GH_CONFIG_DIR", "XDG_CONFIG_HOME"];

pub fn parse(text: &str) -> Result<Document<&str>> {
    limit::TOML.check("it", text.len())?;
    Document::parse(text).map_err(|cause| {
        let before = text.bytes().take(cause.span().map_or(0, |span| span.start));
        let line = before.filter(|byte| *byte == b'\n').count() + 1;
        unusable(format!("line {line} is not valid TOML"))
    })
}

fn entry<'a>(document: &'a Document<&str>) -> Option<&'a Item> {
    document.get(SERVERS)?.get(NAME)
}

fn args(entry: &Item) -> Vec<String> {
    let args = entry.get("args").and_then(Item::as_array).into_iter().flatten();
    args.filter_map(Value::as_str).map(str::to_owned).collect()
}

pub fn server(text: &str) -> Result<Option<Launch>> {
    let document = parse(text)?;
    let launch =
        |entry: &Item| Some(Launch::parse(entry.get("command")?.as_str()?, &args(entry), "mcp").0);
    Ok(entry(&document).and_then(launch))
}

pub fn is_disabled(text: &str) -> Result<bool> {
    Ok(entry(&parse(text)?).and_then(|entry| entry.get("enabled")?.as_bool()) == Some(false))
}

/// The feature that turns all hooks off, if one does. `codex_hooks` is its older name.
pub fn hooks_disabled_by(text: &str) -> Result<Option<&'static str>> {
    let document = parse(text)?;
    let set = |name| Some((name, document.get("features")?.get(name)?.as_bool()?));
    Ok(set("hooks").or(set("codex_hooks")).filter(|(_, is_on)| !is_on).map(|(name, _)| name))
}

pub fn add_server(text: &str, launch: &Launch) -> Result<String> {
    let document = parse(text)?;
    if document.get(SERVERS).is_some_and(|servers| !servers.is_table_like()) {
        return Err(unusable(format!("{SERVERS} is not a table")));
    }
    let Some(entry) = entry(&document) else { return append(text, launch) };
    let (earlier, mut text) = (args(entry), text.to_owned());
    let args = launch.server_args(&earlier);
    let command = entry.get("command");
    if command.and_then(Item::as_str) == Some(&launch.program) && args == earlier {
        return Ok(text);
    }
    let span = |item: Option<&Item>| item?.as_value()?.span();
    let (Some(command_at), Some(args_at)) = (span(command), span(entry.get("args"))) else {
        return append(&remove_server(&text)?, launch);
    };
    let mut splices =
        [(command_at, value(&launch.program)), (args_at, value(Array::from_iter(args)))];
    splices.sort_by_key(|(span, _)| span.start);
    for (span, item) in splices.into_iter().rev() {
        text.replace_range(span, &item.to_string());
    }
    Ok(text)
}

fn append(text: &str, launch: &Launch) -> Result<String> {
    let table = Table::from_iter([
        ("command", value(&launch.program)),
        ("args", value(Array::from_iter(launch.server_args(&[])))),
        ("env_vars", value(Array::from_iter(FORWARDED))),
        ("tool_timeout_sec", value(TOOL_SECONDS)),
    ]);
    let end = line_end(text);
    let block = format!("[{SERVERS}.{NAME}]\n{table}").replace('\n', end);
    let appended = match text {
        _ if text.trim_start_matches(BOM).is_empty() => format!("{text}{block}"),
        _ if text.ends_with('\n') => format!("{text}{end}{block}"),
        _ => format!("{text}{end}{}", block.trim_end()),
    };
    if parse(&appended).is_ok() {
        return Ok(appended);
    }
    // No header can add to an inline table, so the entry goes in after its opening brace.
    let document = parse(text)?;
    let servers = document.get(SERVERS).and_then(Item::as_inline_table);
    let (span, is_empty) = servers
        .and_then(|servers| Some((servers.span()?, servers.is_empty())))
        .ok_or_else(|| unusable(format!("{SERVERS} cannot take another server")))?;
    let (before, after) = text.split_at(span.start + 1);
    let comma = if is_empty { "" } else { "," };
    Ok(format!("{before}{NAME} = {}{comma}{after}", table.into_inline_table()))
}

pub fn remove_server(text: &str) -> Result<String> {
    let document = parse(text)?;
    let Some(entry) = entry(&document) else { return Ok(text.to_owned()) };
    let mut spans = Vec::new();
    match document.get(SERVERS).and_then(Item::as_inline_table) {
        Some(servers) => {
            let key = servers.key(NAME).and_then(|key| key.span());
            let member = key.zip(entry.span()).map(|(key, entry)| key.start..entry.end);
            spans.extend(member.map(|member| with_comma(text, member)));
        }
        None => lines_of(entry, text, &mut spans),
    }
    spans.sort_by_key(|span| span.start);
    let (mut spliced, mut done) = (String::new(), 0);
    for span in spans {
        spliced.push_str(&text[done..span.start.max(done)]);
        done = span.end.max(done);
    }
    spliced.push_str(&text[done..]);

    let mut rest: DocumentMut = text.parse().map_err(|_| unusable("it is not valid TOML"))?;
    rest.get_mut(SERVERS).and_then(Item::as_table_like_mut).map(|servers| servers.remove(NAME));
    let is_gone = parse(&spliced).is_ok_and(|document| self::entry(&document).is_none());
    // An entry that the owner has rewritten in some rare layout is left to the printer.
    Ok(if is_gone {
        spliced
    } else {
        rest.to_string().replace("\r\n", "\n").replace('\n', line_end(text))
    })
}

/// A member of an inline table with the comma after it, or for the last one, the comma before it.
fn with_comma(text: &str, member: Range<usize>) -> Range<usize> {
    let before = text[..member.start].trim_end().strip_suffix(',');
    match text[member.end..].trim_start().strip_prefix(',') {
        Some(after) => member.start..text.len() - after.len(),
        None => before.map_or(member.start, str::len)..member.end,
    }
}

/// The whole lines of each header and value in `item`. Comments on lines of their own stay.
fn lines_of(item: &Item, text: &str, spans: &mut Vec<Range<usize>>) {
    let is_header = item.as_table().is_some_and(|table| !table.is_implicit() && !table.is_dotted());
    if let Some(span) = item.span().filter(|_| is_header || item.is_value()) {
        let first = text.len() - text.trim_start_matches(BOM).len();
        let from = if is_header { span.start } else { span.end };
        let end = text[from..].find('\n').map_or(text.len(), |at| from + at + 1);
        let mut start = text[..span.start].rfind('\n').map_or(first, |at| at + 1);
        // What `append` put in front: a blank line, or the line end that the file lacked.
        if let Some(before) = text[..start].strip_suffix(line_end(text))
            && is_header
            && (before.ends_with('\n')
                || before.is_empty()
                || !text.ends_with('\n') && is_last(item, text))
        {
            start = before.len();
        }
        spans.push(start..end);
    }
    for (_, child) in item.as_table().into_iter().flatten() {
        lines_of(child, text, spans);
    }
}

/// Whether the text ends with a value of this table.
fn is_last(table: &Item, text: &str) -> bool {
    let mut values = table.as_table().into_iter().flatten();
    values.any(|(_, value)| value.span().is_some_and(|span| span.end == text.len()))
}
