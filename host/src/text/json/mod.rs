//! JSON read one level at a time, borrowing from the line.
//!
//! A value is decoded only when asked for. So tool output and images are never copied, a member of
//! an unexpected type spoils nothing else, and no depth of nesting can overflow the stack.

pub mod grammar;

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, IgnoredAny, Visitor};
use serde_json::error::Category;
use serde_json::value::RawValue;

use self::grammar::Scanner;
use crate::model::Time;

/// Bounds the index of one object or array, which outweighs the bytes of tiny members.
const MAX_MEMBERS: usize = 1 << 16;

/// A value that is well formed but not yet decoded.
#[derive(Clone, Copy)]
pub struct Value<'a>(&'a str);

impl<'a> Value<'a> {
    pub fn parse(json: &'a str) -> Option<Self> {
        let mut scanner = Scanner::new(json);
        scanner.value().filter(|_| scanner.is_done()).map(Self)
    }

    /// As it is written: a slice of the line.
    pub fn raw(self) -> &'a str {
        self.0
    }

    pub fn string(self) -> Option<Cow<'a, str>> {
        let inside = self.0.strip_prefix('"')?.strip_suffix('"')?;
        match inside.contains('\\') {
            true => serde_json::from_str::<Text>(self.0).ok().map(|text| text.0),
            false => Some(inside.into()),
        }
    }

    /// A string, or a number as it is written.
    pub fn scalar(self) -> Option<Cow<'a, str>> {
        let is_number = self.0.starts_with(|c: char| c == '-' || c.is_ascii_digit());
        if is_number { Some(self.0.into()) } else { self.string() }
    }

    pub fn object(self) -> Option<Object<'a>> {
        Object::parse(self.0)
    }

    pub fn array(self) -> Option<Vec<Value<'a>>> {
        let mut elements = Vec::new();
        Scanner::new(self.0).whole(*b"[]", |scanner| {
            elements.push(Self(scanner.value()?));
            (elements.len() <= MAX_MEMBERS).then_some(())
        })?;
        Some(elements)
    }

    /// All of it, decoded. `None` if it nests deeper than `levels`.
    fn decoded(self, levels: usize) -> Option<serde_json::Value> {
        // Only a lone surrogate, or the parser's own limit on depth, fails this.
        serde_json::from_str(self.0).ok().or_else(|| {
            let inner = |value: Self| value.decoded(levels.checked_sub(1)?);
            let members = self.members().into_iter();
            match self.0.as_bytes().first()? {
                b'{' => members.map(|(name, v)| Some((name?.string()?, inner(v)?))).collect(),
                b'[' => members.map(|(_, value)| inner(value)).collect(),
                _ => self.scalar().map(Into::into),
            }
        })
    }

    /// An object's names and values, or an array's values, at any width. Empty for a scalar.
    /// [`crate::model::limit::check_json`] bounds the memory that this takes.
    pub fn members(self) -> Vec<(Option<Self>, Self)> {
        let (is_object, mut members) = (self.0.starts_with('{'), Vec::new());
        Scanner::new(self.0).whole(if is_object { *b"{}" } else { *b"[]" }, |scanner| {
            let name = if is_object { Some(Self(scanner.name()?)) } else { None };
            members.push((name, Self(scanner.value()?)));
            Some(())
        });
        members
    }
}

/// The value's text, if it is a string. A lone surrogate becomes U+FFFD.
pub fn string(value: &RawValue) -> Option<Cow<'_, str>> {
    Value(value.get()).string()
}

/// All of the value, likewise. `None` if it nests too deep to be walked.
pub fn decoded(value: &RawValue) -> Option<serde_json::Value> {
    Value(value.get()).decoded(128)
}

/// A member that is `null` counts as absent.
pub struct Object<'a>(Vec<(Cow<'a, str>, Value<'a>)>);

impl<'a> Object<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let mut members = Vec::with_capacity(16);
        Scanner::new(line).whole(*b"{}", |scanner| {
            members.push((Value(scanner.name()?).string()?, Value(scanner.value()?)));
            (members.len() <= MAX_MEMBERS).then_some(())
        })?;
        Some(Self(members))
    }

    pub fn into_members(self) -> Vec<(Cow<'a, str>, Value<'a>)> {
        self.0
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_ref())
    }

    pub fn get(&self, name: &str) -> Option<Value<'a>> {
        self.find(|other| other == name)
    }

    pub fn get_any_case(&self, name: &str) -> Option<Value<'a>> {
        self.find(|other| other.eq_ignore_ascii_case(name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn flag(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| value.0 == "true")
    }

    /// An empty string counts as absent.
    pub fn string(&self, name: &str) -> Option<Cow<'a, str>> {
        self.get(name)?.string().filter(|text| !text.is_empty())
    }

    pub fn is(&self, name: &str, any_of: &[&str]) -> bool {
        self.string(name).is_some_and(|text| any_of.contains(&text.as_ref()))
    }

    pub fn object(&self, name: &str) -> Option<Object<'a>> {
        self.get(name)?.object()
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        self.get(name)?.0.parse().ok()
    }

    pub fn time(&self, name: &str) -> Option<Time> {
        Time::parse(&self.get(name)?.scalar()?).ok()
    }

    fn find(&self, wanted: impl Fn(&str) -> bool) -> Option<Value<'a>> {
        let (_, value) = self.0.iter().rfind(|(name, _)| wanted(name))?;
        (value.0 != "null").then_some(*value)
    }
}

/// What is wrong with a text that [`Object::parse`] refuses.
pub fn fault(json: &str) -> Category {
    serde_json::from_str::<IgnoredAny>(json).map_or_else(|e| e.classify(), |_| Category::Data)
}

/// A string asked for as bytes, which is the one way that serde_json lets a lone surrogate pass.
struct Text<'a>(Cow<'a, str>);

impl<'de> Deserialize<'de> for Text<'de> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_bytes(TextVisitor)
    }
}

struct TextVisitor;

impl<'de> Visitor<'de> for TextVisitor {
    type Value = Text<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_borrowed_bytes<E: de::Error>(self, bytes: &'de [u8]) -> Result<Text<'de>, E> {
        str::from_utf8(bytes).map(|text| Text(text.into())).map_err(E::custom)
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text<'de>, E> {
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            // A surrogate arrives as three invalid bytes, of which only the first is 0xED.
            if chunk.invalid().starts_with(&[0xED]) {
                text.push(char::REPLACEMENT_CHARACTER);
            }
        }
        Ok(Text(text.into()))
    }
}
