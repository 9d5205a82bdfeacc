//! One line, cell or document as it stands, and the texts in it.

use std::borrow::Cow;
use std::ops::Range;

use super::escapes;
use crate::model::limit;
use crate::text::json::{Object, Value};

/// Below this depth a value goes whole, so that no nesting can overflow the stack.
pub const DEEPEST: usize = 64;

/// Bytes as text of the same length, whatever they hold.
pub struct Source<'a> {
    pub bytes: &'a [u8],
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

    /// All of it, as a text that has no escapes.
    pub fn plain(&self) -> Text<'_> {
        Text::plain(&self.text)
    }
}

/// A run of a source, and the words that it spells.
#[derive(Clone)]
pub struct Text<'a> {
    pub raw: &'a str,
    pub words: Cow<'a, str>,
    is_escaped: bool,
}

impl<'a> Text<'a> {
    pub fn of(value: Value<'a>) -> Option<Self> {
        let (words, quoted) = (value.string()?, value.raw());
        Some(Self { raw: &quoted[1..quoted.len() - 1], words, is_escaped: true })
    }

    pub fn plain(raw: &'a str) -> Self {
        Self { raw, words: Cow::Borrowed(raw), is_escaped: false }
    }

    /// Every string in a value.
    pub fn all(value: Value<'a>) -> Vec<Self> {
        let mut texts = Vec::new();
        descend(value, &mut |value| texts.extend(Self::of(value)));
        texts
    }

    /// Where the character at `offset` in the words is written.
    pub fn raw_offset(&self, offset: usize) -> usize {
        if !self.is_escaped {
            return offset;
        }
        let (mut raw, mut read) = (0, 0);
        while read < offset
            && let Some((meant, length)) = escapes::character(&self.raw[raw..])
        {
            (raw, read) = (raw + length, read + meant.len_utf8());
        }
        raw
    }
}

/// Where a slice of `text` lies in it.
pub fn span(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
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
        |(key, child): (Option<_>, _)| (key.and_then(Value::string).unwrap_or_default(), child);
    value.members().into_iter().map(named).collect()
}
