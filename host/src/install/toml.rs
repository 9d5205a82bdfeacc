//! efface's entry in a table of servers in TOML.
//!
//! Only that entry is printed, because printing the whole document changes line ends and moves
//! dotted keys.

use std::ops::Range;

use serde_json::Value as JsonValue;
use toml_edit::{Document, InlineTable, Item, Value};

use super::edit::{BOM, line_end, unusable};
use super::program::NAME;
use crate::model::error::Result;
use crate::model::limit;

fn parse(text: &str) -> Result<Document<&str>> {
    limit::TOML.check("it", text.len())?;
    Document::parse(text).map_err(|cause| {
        let before = text.bytes().take(cause.span().map_or(0, |span| span.start));
        let line = before.filter(|byte| *byte == b'\n').count() + 1;
        unusable(format!("line {line} is not valid TOML"))
    })
}

/// The entry's strings, flags and lists. Null if there is no entry.
pub fn entry(text: &str, servers: &str) -> Result<JsonValue> {
    let document = parse(text)?;
    let entry =
        document.get(servers).and_then(|servers| servers.get(NAME)?.clone().into_value().ok());
    Ok(entry.as_ref().map_or(JsonValue::Null, to_json))
}

/// An earlier entry keeps its place and its other fields, and only gets `command` and `args`.
pub fn add(text: &str, servers: &str, entry: &JsonValue) -> Result<String> {
    let (document, earlier) = (parse(text)?, self::entry(text, servers)?);
    let mut splices = Vec::new();
    for field in ["command", "args"].into_iter().filter(|field| earlier[field] != entry[field]) {
        let span = || document.get(servers)?.get(NAME)?.get(field)?.as_value()?.span();
        let Some(span) = span() else { return append(&remove(text, servers)?, servers, entry) };
        splices.push((span, to_toml(&entry[field]).to_string()));
    }
    splice(text, splices)
}

fn append(text: &str, servers: &str, entry: &JsonValue) -> Result<String> {
    let (document, entry, end) = (parse(text)?, to_toml(entry), line_end(text));
    if let Some(servers) = document.get(servers).filter(|servers| !servers.is_table()) {
        return edit_inline(text, servers, |servers| {
            drop(servers.insert(NAME, entry.decorated(" ", "")))
        });
    }
    let table = Item::from(entry).into_table().unwrap_or_default();
    let block = format!("[{servers}.{NAME}]\n{table}").replace('\n', end);
    let block = match text {
        _ if text.trim_start_matches(BOM).is_empty() => block,
        _ if text.ends_with('\n') => format!("{end}{block}"),
        _ => format!("{end}{}", block.trim_end()),
    };
    splice(text, vec![(text.len()..text.len(), block)])
}

pub fn remove(text: &str, servers: &str) -> Result<String> {
    let document = parse(text)?;
    let found = document.get(servers).and_then(|servers| Some((servers, servers.get(NAME)?)));
    match found {
        None => Ok(text.to_owned()),
        Some((servers, _)) if servers.is_value() => edit_inline(text, servers, |servers| {
            // What stands before the closing brace is held by the last value.
            let is_last = servers.iter().last().is_some_and(|(name, _)| name == NAME);
            let after = servers.remove(NAME).and_then(|entry| entry.decor().suffix().cloned());
            if let Some(after) = after.filter(|_| is_last && !servers.trailing_comma()) {
                servers.set_trailing(after);
            }
        }),
        Some((_, entry)) => {
            let lines = lines_of(entry, text).into_iter();
            splice(text, lines.map(|lines| (lines, String::new())).collect())
        }
    }
}

/// No header can add to an inline table, so that one value is printed again.
fn edit_inline(text: &str, servers: &Item, edit: impl FnOnce(&mut InlineTable)) -> Result<String> {
    let span = servers.span().unwrap_or_default();
    let Ok(Value::InlineTable(mut table)) = text[span.clone()].parse() else {
        return Err(unusable("its list of MCP servers is not a table"));
    };
    edit(&mut table);
    let printed = table.to_string().replace("\r\n", "\n").replace('\n', line_end(text));
    splice(text, vec![(span, printed)])
}

/// Parses the result, so that no edit can leave a broken file. Removed ranges may overlap.
fn splice(text: &str, mut splices: Vec<(Range<usize>, String)>) -> Result<String> {
    splices.sort_by_key(|(span, _)| span.start);
    let (mut spliced, mut done) = (String::new(), 0);
    for (span, new) in splices {
        spliced.extend([&text[done..span.start.max(done)], &new]);
        done = span.end.max(done);
    }
    spliced.push_str(&text[done..]);
    parse(&spliced)?;
    Ok(spliced)
}

/// The whole lines of each header and value in `item`. Comments on lines of their own stay.
pub fn lines_of(item: &Item, text: &str) -> Vec<Range<usize>> {
    let first = text.len() - text.trim_start_matches(BOM).len();
    let whole_lines = |span: Range<usize>| {
        let start = text[..span.start].rfind('\n').map_or(first, |at| at + 1);
        start..text[span.end..].find('\n').map_or(text.len(), |at| span.end + at + 1)
    };
    let tables = item.as_table().into_iter().chain(item.as_array_of_tables().into_iter().flatten());
    let mut lines = Vec::from_iter(item.as_value().and_then(Value::span).map(whole_lines));
    for table in tables {
        lines.extend(table.iter().flat_map(|(_, child)| lines_of(child, text)));
        let header = table.span().filter(|_| !table.is_implicit() && !table.is_dotted());
        let Some(mut header) = header.map(|span| whole_lines(span.start..span.start)) else {
            continue;
        };
        // What `append` put in front: a blank line, or the line end that the file lacked.
        let ends_the_file =
            !text.ends_with('\n') && lines.iter().any(|line| line.end == text.len());
        if let Some(before) = text[..header.start].strip_suffix(line_end(text))
            && (before.is_empty() || before.ends_with('\n') || ends_the_file)
        {
            header.start = before.len();
        }
        lines.push(header);
    }
    lines
}

fn to_json(value: &Value) -> JsonValue {
    match value {
        Value::String(text) => text.value().as_str().into(),
        Value::Boolean(flag) => (*flag.value()).into(),
        Value::Array(items) => items.iter().map(to_json).collect(),
        Value::InlineTable(table) => {
            table.iter().map(|(key, value)| (key, to_json(value))).collect()
        }
        _ => JsonValue::Null,
    }
}

fn to_toml(value: &JsonValue) -> Value {
    match value {
        JsonValue::Object(fields) => {
            fields.iter().map(|(key, value)| (key, to_toml(value))).collect()
        }
        JsonValue::Array(items) => items.iter().map(to_toml).collect(),
        JsonValue::Bool(flag) => (*flag).into(),
        _ => value.as_i64().map_or_else(|| value.as_str().unwrap_or_default().into(), Value::from),
    }
}
