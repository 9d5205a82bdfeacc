//! Taking entries out of a TOML file. They become spaces, and every other byte stays.

use std::io;
use std::ops::Range;

use toml_edit::{Document, InlineTable};

use super::source::Source;
use crate::install::toml_lines;

/// The file without those entries of the top-level `tables` whose key `goes`. `None` if it has none.
/// One that does not parse is an error only if it quotes such a key.
pub fn prune(
    old: &[u8],
    tables: impl Iterator<Item = &'static str>,
    goes: &dyn Fn(&str) -> bool,
) -> io::Result<Option<Vec<u8>>> {
    let source = Source::new(old);
    let (text, mut spans) = (source.text(), Vec::new());
    let Ok(document) = Document::parse(text) else {
        let has_one = text.split(['"', '\'']).any(goes);
        return if has_one { Err(io::Error::other("it is not valid TOML")) } else { Ok(None) };
    };
    for table in tables.filter_map(|name| document.get(name)) {
        if let Some(inline) = table.as_inline_table() {
            spans.extend(inline_entries(inline, text, goes).unwrap_or_default());
        } else if let Some(table) = table.as_table() {
            let entries = table.iter().filter(|(key, _)| goes(key));
            spans.extend(entries.flat_map(|(_, entry)| toml_lines(entry, text)));
        }
    }
    let mut new = old.to_vec();
    for at in spans.into_iter().flatten().filter(|&at| !b"\r\n".contains(&old[at])) {
        new[at] = b' ';
    }
    Ok((new != old).then_some(new))
}

/// Each entry that goes, and one comma with it. TOML 1.0 allows none after the last entry.
fn inline_entries(
    table: &InlineTable,
    text: &str,
    goes: &dyn Fn(&str) -> bool,
) -> Option<Vec<Range<usize>>> {
    let mut entries = Vec::new();
    for (keys, value) in table.get_values() {
        entries.push((value.span()?.end, goes(keys.first()?.get())));
    }
    entries.sort_unstable();
    let (mut spans, mut from, mut kept_comma) = (Vec::new(), table.span()?.start + 1, None);
    for (end, is_removed) in entries {
        let next = next_token(text, end);
        let comma = text[next..].starts_with(',').then_some(next..next + 1);
        if is_removed {
            spans.push(next_token(text, from)..end);
            spans.extend(comma.or_else(|| kept_comma.take()));
        } else {
            kept_comma = comma;
        }
        from = next + 1;
    }
    Some(spans)
}

/// Past the white space and the comments at `from`.
fn next_token(text: &str, from: usize) -> usize {
    let mut rest = text[from..].trim_start();
    while rest.starts_with('#') {
        rest = rest.split_once('\n').map_or("", |(_, after)| after.trim_start());
    }
    text.len() - rest.len()
}
