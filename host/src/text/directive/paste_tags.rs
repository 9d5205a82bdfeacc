//! The tags that an agent puts around a paste, in the transcript and in a hook's prompt alike.

use std::ops::Range;

pub const PASTE_TAG: &str = "pasted_content";
const OPENING: &str = "<pasted_content";
/// Room for the attributes. The bound keeps a text full of stray openings linear.
const LONGEST_TAG: usize = 96;

pub struct Paste {
    /// With its tags.
    pub whole: Range<usize>,
    pub inside: Range<usize>,
}

/// The closing tag repeats the id, so pasted text cannot end its own paste. An opening tag that ends
/// its line runs to the end if unclosed, since that is how the public part of a prompt may stop.
pub fn pastes(text: &str) -> Vec<Paste> {
    let mut found: Vec<Paste> = Vec::new();
    let mut closings = None;
    for start in memchr::memmem::find_iter(text.as_bytes(), OPENING) {
        let tag = &text.as_bytes()[start..text.len().min(start + LONGEST_TAG)];
        let is_free = found.last().is_none_or(|last| last.whole.end <= start);
        let Some(length) = memchr::memchr(b'>', tag).filter(|_| is_free) else { continue };
        let (name, from) = (&text[start + 1..=start + length], start + length + 1);
        let closings: &Vec<usize> = closings.get_or_insert_with(|| {
            text.match_indices("</pasted_content").map(|(at, _)| at).collect()
        });
        let later = &closings[closings.partition_point(|&at| at < from)..];
        let closed_by = |name: &str| {
            let at = *later.iter().find(|&&at| text[at + 2..].starts_with(name))?;
            Some(at..at + 2 + name.len())
        };
        let ends_line = from == text.len() || text[from..].starts_with(['\r', '\n']);
        let unclosed = (ends_line || !later.is_empty()).then_some(text.len()..text.len());
        if let Some(end) = closed_by(name).or_else(|| closed_by("pasted_content>")).or(unclosed) {
            found.push(Paste { whole: start..end.end, inside: from..end.start });
        }
    }
    found
}

/// The prompt with each paste in the place of its element.
pub fn without_paste_tags(text: String) -> String {
    let (mut bare, mut from) = (String::new(), 0);
    for Paste { whole, inside } in pastes(&text) {
        bare += &text[from..whole.start];
        bare += text[inside].trim_matches(['\r', '\n']);
        from = whole.end;
    }
    if from == 0 { text } else { (bare + &text[from..]).trim().to_owned() }
}
