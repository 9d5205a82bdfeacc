//! Edits to one line, cell or document that keep its length, and keep its JSON well formed.

use std::borrow::Cow;
use std::ops::Range;

use crate::overwrite::{filler, is_filler};
use crate::transcript::json::{self, Object, Value};
use crate::{limit, members};

/// Below this depth a value goes whole, so that no nesting can overflow the stack.
const DEEPEST: usize = 64;

/// Bytes as text of the same length, whatever they hold.
pub struct Source<'a> {
    bytes: &'a [u8],
    text: Cow<'a, str>,
}

impl<'a> Source<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let patched = || {
            let chunks = bytes.utf8_chunks();
            chunks.map(|c| c.valid().to_owned() + &"?".repeat(c.invalid().len())).collect()
        };
        Self {
            bytes,
            text: str::from_utf8(bytes).map_or_else(|_| Cow::Owned(patched()), Cow::from),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn json(&self) -> Option<Value<'_>> {
        self.parse().filter(|_| self.fits_in_memory())
    }

    /// It is JSON, but [`Self::json`] does not give it.
    pub fn has_too_many_values(&self) -> bool {
        !self.fits_in_memory() && self.parse().is_some()
    }

    fn fits_in_memory(&self) -> bool {
        limit::check_json("it", &self.text).is_ok()
    }

    /// After a crash, NULs stand between a torn line and the next one.
    fn parse(&self) -> Option<Value<'_>> {
        let text = self.text.trim_matches(|c: char| c.is_whitespace() || "\0\u{feff}".contains(c));
        Value::parse(text.rsplit('\0').next()?)
    }

    pub fn object(&self) -> Option<Object<'_>> {
        self.json()?.object()
    }

    pub fn draft(&self) -> Draft<'_> {
        Draft { source: self, edited: None }
    }

    /// All of it, as a text that has no escapes.
    pub fn plain(&self) -> Text<'_> {
        Text { raw: &self.text, words: Cow::Borrowed(&self.text), is_escaped: false }
    }
}

/// A run of a source, and the words that it spells.
#[derive(Clone)]
pub struct Text<'a> {
    raw: &'a str,
    pub words: Cow<'a, str>,
    is_escaped: bool,
}

impl<'a> Text<'a> {
    pub fn of(value: Value<'a>) -> Option<Self> {
        let (words, quoted) = (value.string()?, value.raw());
        Some(Self { raw: &quoted[1..quoted.len() - 1], words, is_escaped: true })
    }

    /// Every string in a value.
    pub fn all(value: Value<'a>) -> Vec<Self> {
        let mut texts = Vec::new();
        descend(value, &mut |value| texts.extend(Self::of(value)));
        texts
    }

    /// Where the character at `offset` in the words is written.
    fn raw_offset(&self, offset: usize) -> usize {
        if !self.is_escaped {
            return offset;
        }
        let unit = |at: usize| {
            u32::from_str_radix(self.raw.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
        };
        let (mut raw, mut read) = (0, 0);
        while read < offset && raw < self.raw.len() {
            let (written, meant) = match (self.raw.as_bytes()[raw], unit(raw)) {
                (_, Some(0xD800..0xDC00)) if matches!(unit(raw + 6), Some(0xDC00..0xE000)) => {
                    (12, 4)
                }
                (_, Some(unit)) => (6, char::from_u32(unit).map_or(3, char::len_utf8)),
                (b'\\', None) => (2, 1),
                _ => (1, 1),
            };
            (raw, read) = (raw + written, read + meant);
        }
        raw
    }
}

/// Visits a value and all that it holds.
pub fn descend<'a>(value: Value<'a>, visit: &mut dyn FnMut(Value<'a>)) {
    let mut pending = vec![(value, 0)];
    while let Some((value, depth)) = pending.pop() {
        visit(value);
        if depth < DEEPEST {
            pending.extend(children(value).into_iter().rev().map(|(_, child)| (child, depth + 1)));
        }
    }
}

/// An object's members, or an array's elements under empty names.
pub fn children(value: Value<'_>) -> Vec<(Cow<'_, str>, Value<'_>)> {
    let named =
        |(key, child): (Option<_>, _)| (key.and_then(json::string).unwrap_or_default(), child);
    members::of(value.raw()).into_iter().map(named).collect()
}

pub struct Draft<'a> {
    source: &'a Source<'a>,
    edited: Option<Vec<u8>>,
}

impl Draft<'_> {
    /// The new bytes, if any differ.
    pub fn finish(self) -> Option<Vec<u8>> {
        self.edited.filter(|edited| edited != self.source.bytes)
    }

    /// Where a part of the source lies in it.
    pub fn range(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.source.text.as_ptr().addr();
        start..start + part.len()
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

    /// Turns the members that `goes` picks into spaces, at any depth, each with its comma.
    pub fn prune(&mut self, value: Value, goes: &dyn Fn(&str, Value) -> bool) -> u64 {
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
                    pending.extend((depth < DEEPEST).then_some((child, depth + 1)));
                }
                from = end;
            }
        }
        pruned
    }
}
