//! The prompts that saved a memory. The store keeps a directive's text and not its turn, so only the
//! text leads back to it.

use std::ops::Range;

use super::items::Items;
use crate::text::{directive, mask};

/// What the directives in `prompt` say, where that is one of the texts. The keyword stays, since it
/// keeps the reply out of a later import.
pub fn sayings(items: &Items, prompt: &str) -> Vec<Range<usize>> {
    let directives = directive::parse(prompt).into_iter().flat_map(|found| found.directives);
    let mut ranges = Vec::new();
    for directive in directives {
        let stored = mask::clean(&directive.text).text;
        if !items.has_text(&stored) {
            continue;
        }
        for line in directive.text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let found = prompt.match_indices(line).map(|(at, _)| at..at + line.len());
            for Range { start, end } in found.filter(|range| stands_alone(prompt, range)) {
                // One space stays: beside another `name: value` line, one word reads as pasted output.
                let space = line.find(' ').map_or(end, |at| start + at);
                ranges.extend([start..space, end.min(space + 1)..end]);
            }
        }
    }
    ranges
}

fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let is_word = |c: char| c.is_ascii_alphanumeric();
    !text[..range.start].ends_with(is_word) && !text[range.end..].starts_with(is_word)
}
