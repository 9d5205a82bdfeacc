//! Edits to one line, cell or document that keep its length, and keep its JSON well formed.

use std::ops::Range;

use super::source::{DEEPEST, Source, Text, children, span};
use crate::text::filler::{filler, is_filler};
use crate::text::json::Value;

/// The bytes after an edit, if any differ.
pub fn edited(bytes: &[u8], edit: impl FnOnce(&Source, &mut Draft)) -> Option<Vec<u8>> {
    let source = Source::new(bytes);
    let mut draft = Draft::of(&source);
    edit(&source, &mut draft);
    draft.finish()
}

pub struct Draft<'a> {
    source: &'a Source<'a>,
    edited: Option<Vec<u8>>,
}

impl<'a> Draft<'a> {
    pub fn of(source: &'a Source<'a>) -> Self {
        Self { source, edited: None }
    }

    /// The new bytes, if any differ.
    pub fn finish(self) -> Option<Vec<u8>> {
        self.edited.filter(|edited| edited != self.source.bytes)
    }

    /// Where a part of the source lies in it.
    pub fn range(&self, part: &str) -> Range<usize> {
        span(self.source.text(), part)
    }

    /// Spaces take the rest of the range. Does nothing, and says so, if `with` is too long.
    pub fn put(&mut self, range: Range<usize>, with: &[u8]) -> bool {
        let fits = with.len() <= range.len();
        if fits {
            let bytes = &mut self.edited.get_or_insert_with(|| self.source.bytes.to_vec())[range];
            bytes.fill(b' ');
            bytes[..with.len()].copy_from_slice(with);
        }
        fits
    }

    pub fn replace(&mut self, value: Value, json: &str) -> bool {
        self.put(self.range(value.raw()), json.as_bytes())
    }

    pub fn rewrite(&mut self, text: &Text, ascii: &str) -> bool {
        self.put(self.range(text.raw), ascii.as_bytes())
    }

    pub fn fill(&mut self, text: &Text) {
        if !is_filler(&text.words) {
            self.put(self.range(text.raw), &filler(text.raw.len()));
        }
    }

    /// Fills a range of the text's words.
    pub fn fill_part(&mut self, text: &Text, part: Range<usize>) {
        let base = self.range(text.raw).start;
        let range = base + text.raw_offset(part.start)..base + text.raw_offset(part.end);
        self.put(range.clone(), &filler(range.len()));
    }

    /// Fills each occurrence of `words` in the text.
    pub fn fill_each(&mut self, text: &Text, words: &str) {
        for (at, _) in text.words.match_indices(words) {
            self.fill_part(text, at..at + words.len());
        }
    }

    /// Leaves the keys, and nothing of the strings and numbers.
    pub fn wipe(&mut self, value: Value) {
        let mut pending = vec![(value, 0)];
        while let Some((value, depth)) = pending.pop() {
            match (Text::of(value), value.raw().as_bytes()) {
                (Some(text), _) => self.fill(&text),
                (_, [b'-' | b'0'..=b'9', ..]) => _ = self.replace(value, "0"),
                (_, [b'{' | b'[', ..]) if depth == DEEPEST => _ = self.replace(value, "{}"),
                _ => pending.extend(children(value).into_iter().map(|(_, v)| (v, depth + 1))),
            }
        }
    }

    /// Turns the members that `goes` picks into spaces, at any depth, each with its comma. Nothing
    /// inside a member that `stays_whole` is looked at.
    pub fn prune(
        &mut self,
        value: Value,
        stays_whole: &dyn Fn(&str) -> bool,
        goes: &dyn Fn(&str, Value) -> bool,
    ) -> u64 {
        let (mut pending, mut pruned) = (vec![(value, 0)], 0);
        while let Some((parent, depth)) = pending.pop() {
            let (mut from, mut is_first) = (self.range(parent.raw()).start + 1, true);
            let mut has_gap = false;
            for (name, child) in children(parent) {
                let end = self.range(child.raw()).end;
                let member = &self.source.bytes[from..end];
                if goes(&name, child) {
                    let spaces = member.iter().map(|&b| if b == b'\n' { b } else { b' ' });
                    self.put(from..end, &spaces.collect::<Vec<u8>>());
                    (pruned, has_gap) = (pruned + 1, true);
                } else {
                    if let Some(comma) =
                        memchr::memchr(b',', member).filter(|_| is_first && has_gap)
                    {
                        self.put(from + comma..from + comma + 1, b"");
                    }
                    is_first = false;
                    let descends = depth < DEEPEST && !stays_whole(&name);
                    pending.extend(descends.then_some((child, depth + 1)));
                }
                from = end;
            }
        }
        pruned
    }
}
