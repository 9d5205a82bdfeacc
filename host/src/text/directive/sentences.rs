//! Splitting a text into lines and sentences.

use std::ops::Range;

const ABBREVIATIONS: &[&str] = &["dr", "e.g", "i.e", "mr", "mrs", "ms", "prof", "st", "vs"];
const CLOSERS: [char; 7] = ['"', '\'', '”', '’', ')', '*', '_'];

/// Each line, without its line feed.
pub fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split('\n').scan(0, |at, line| {
        let start = std::mem::replace(at, *at + line.len() + 1);
        Some(start..start + line.len())
    })
}

/// Each sentence with its closing marks, and no white space around it. None runs past its line.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), 0);
    for (at, mark) in text.match_indices(['.', '!', '?', '。', '！', '？', '\n']) {
        let rest = text[at + mark.len()..].trim_start_matches(CLOSERS);
        let is_spaced = rest.is_empty() || rest.starts_with(char::is_whitespace);
        let end = match mark {
            "\n" => at + 1,
            "." | "!" | "?" if !is_spaced => continue,
            "." if ends_in_abbreviation(&text[start..at]) => continue,
            _ => text.len() - rest.len(),
        };
        found.push(trimmed(text, start..end));
        start = end;
    }
    found.push(trimmed(text, start..text.len()));
    found.retain(|sentence| !sentence.is_empty());
    found
}

pub fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let rest = text[range.clone()].trim_start();
    let start = range.end - rest.len();
    start..start + rest.trim_end().len()
}

/// `text` without these ranges, which are in order. A line that is left empty goes too.
pub fn without(text: &str, ranges: impl IntoIterator<Item = Range<usize>>) -> String {
    let (mut kept, mut from) = (String::new(), 0);
    for range in ranges {
        kept.push_str(&text[from.min(range.start)..range.start]);
        let mut rest = text[range.end..].trim_start_matches([' ', '\t', '\r']);
        if kept.is_empty() || kept.ends_with('\n') {
            rest = rest.strip_prefix('\n').unwrap_or(rest);
        }
        from = text.len() - rest.len();
    }
    (kept + &text[from..]).trim().to_owned()
}

fn ends_in_abbreviation(text: &str) -> bool {
    let word = text.rsplit([' ', '(']).next().unwrap_or_default();
    ABBREVIATIONS.iter().any(|short| short.eq_ignore_ascii_case(word))
}
