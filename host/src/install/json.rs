//! Editing JSON by splicing its text, so that every other byte stays as the owner saved it.

use std::ops::Range;

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{BOM, line_end};
use crate::model::error::{Error, Result};
use crate::model::limit;
use crate::text::json::Value as Written;

/// A valid document whose top is an object. Places in it are pointers, such as `/hooks/Stop/0`.
pub struct Json {
    text: String,
}

/// A member of an object, or an item of a list.
struct Child {
    name: String,
    /// Where its key begins, if it has one.
    start: usize,
    value: Range<usize>,
}

impl Json {
    /// A blank text is an empty object.
    pub fn parse(text: &str) -> Result<Self> {
        limit::check_json("it", text)?;
        let body = text.trim_start_matches(BOM);
        if body.trim_ascii().is_empty() {
            return Ok(Self { text: format!("{{}}{}", line_end(text)) });
        }
        let top: &RawValue = serde_json::from_str(body)
            .map_err(|cause| super::unusable(format!("line {} is not valid JSON", cause.line())))?;
        match top.get().starts_with('{') {
            true => Ok(Self { text: text.to_owned() }),
            false => Err(super::unusable("it is not a JSON object")),
        }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    pub fn raw(&self, pointer: &str) -> Option<&str> {
        self.span(pointer).map(|span| &self.text[span])
    }

    pub fn get<T: DeserializeOwned>(&self, pointer: &str) -> Option<T> {
        serde_json::from_str(self.raw(pointer)?).ok()
    }

    /// The pointer and the text of each place that `pattern` fits. A `*` in it stands for any name.
    pub fn find(&self, pattern: &str) -> Vec<(String, &str)> {
        let mut places = Vec::from_iter(self.span("").map(|top| (String::new(), top)));
        for name in pattern.split('/').skip(1) {
            for (pointer, span) in std::mem::take(&mut places) {
                if name == "*" {
                    let children = self.children(&span).into_iter();
                    places.extend(children.map(|c| (format!("{pointer}/{}", c.name), c.value)));
                } else {
                    places.extend(
                        self.child(&span, name).map(|at| (format!("{pointer}/{name}"), at)),
                    );
                }
            }
        }
        places.into_iter().map(|(pointer, span)| (pointer, &self.text[span])).collect()
    }

    /// Sets a member of an object, making the objects above it where they are missing.
    pub fn set(&mut self, pointer: &str, value: &Value) -> Result<()> {
        if self.get::<Value>(pointer).as_ref() == Some(value) {
            return Ok(());
        }
        if let Some(span) = self.span(pointer) {
            let spelling = self.spell(value, self.indent_at(span.start));
            self.text.replace_range(span, &spelling);
            return Ok(());
        }
        let (parent, name) = split(pointer);
        match self.span(parent) {
            Some(_) => self.append(parent, Some(name), value),
            None => self.set(parent, &serde_json::json!({ name: value })),
        }
    }

    /// Adds to the end of a list, making it where it is missing.
    pub fn push(&mut self, pointer: &str, value: &Value) -> Result<()> {
        match self.span(pointer) {
            Some(_) => self.append(pointer, None, value),
            None => self.set(pointer, &serde_json::json!([value])),
        }
    }

    /// Takes out exactly the bytes that adding it put in.
    pub fn remove(&mut self, pointer: &str) {
        let (parent, name) = split(pointer);
        let Some(span) = self.span(parent) else { return };
        let children = self.children(&span);
        let Some(at) = children.iter().rposition(|child| child.name == name) else { return };
        let bytes = match (children[..at].last(), children.get(at + 1)) {
            (Some(before), _) => before.value.end..children[at].value.end,
            (None, Some(after)) => children[at].start..after.start,
            (None, None) => span.start + 1..span.end - 1,
        };
        self.text.replace_range(bytes, "");
    }

    /// Puts other JSON text in a value's place, if that text is valid.
    pub fn respell(&mut self, pointer: &str, spelling: &str) {
        if let (Some(span), Ok(raw)) =
            (self.span(pointer), serde_json::from_str::<&RawValue>(spelling))
        {
            self.text.replace_range(span, raw.get());
        }
    }

    fn append(&mut self, pointer: &str, name: Option<&str>, value: &Value) -> Result<()> {
        let (opening, kind) = if name.is_some() { ('{', "an object") } else { ('[', "a list") };
        let span = self.span(pointer).ok_or_else(|| Error::internal("no place to append to"))?;
        if !self.text[span.clone()].starts_with(opening) {
            return Err(super::unusable(format!("{} is not {kind}", &pointer[1..])));
        }
        let key = name.map_or(String::new(), |name| format!("{}: ", Value::from(name)));
        let (bytes, addition) = match self.children(&span).last() {
            Some(last) => {
                let gap = &self.text[self.text[..last.start].trim_ascii_end().len()..last.start];
                let spelling = match gap.contains('\n') {
                    true => self.spell(value, self.indent_at(last.start)),
                    false => value.to_string(),
                };
                (last.value.end..last.value.end, format!(",{gap}{key}{spelling}"))
            }
            None => {
                let (end, outer) = (line_end(&self.text), self.indent_at(span.start));
                let inner = format!("{outer}{}", self.indent_step());
                let spelling = self.spell(value, &inner);
                (span.start + 1..span.end - 1, format!("{end}{inner}{key}{spelling}{end}{outer}"))
            }
        };
        self.text.replace_range(bytes, &addition);
        Ok(())
    }

    /// `value` in the file's own indentation and line ends.
    fn spell(&self, value: &Value, indent: &str) -> String {
        let step = self.indent_step();
        let reindent = |line: &str| {
            let body = line.trim_start_matches(' ');
            step.repeat((line.len() - body.len()) / 2) + body
        };
        let lines: Vec<String> = format!("{value:#}").lines().map(reindent).collect();
        lines.join(&format!("{}{indent}", line_end(&self.text)))
    }

    fn indent_step(&self) -> &str {
        let mut indents = self.text.lines().map(leading_blanks);
        indents.find(|indent| !indent.is_empty()).unwrap_or("  ")
    }

    fn indent_at(&self, at: usize) -> &str {
        leading_blanks(self.text[..at].rsplit('\n').next().unwrap_or_default())
    }

    fn span(&self, pointer: &str) -> Option<Range<usize>> {
        let top = self.text.find('{')?..self.text.trim_ascii_end().len();
        pointer.split('/').skip(1).try_fold(top, |span, name| self.child(&span, name))
    }

    /// Of two members with one name the last counts, as it does for the agents.
    fn child(&self, span: &Range<usize>, name: &str) -> Option<Range<usize>> {
        Some(self.children(span).into_iter().rfind(|child| child.name == name)?.value)
    }

    fn children(&self, span: &Range<usize>) -> Vec<Child> {
        let offset = |part: Written| part.raw().as_ptr().addr() - self.text.as_ptr().addr();
        let child = |(index, (key, value)): (usize, (Option<Written>, Written))| Child {
            name: key.and_then(Written::string).map_or_else(|| index.to_string(), String::from),
            start: offset(key.unwrap_or(value)),
            value: offset(value)..offset(value) + value.raw().len(),
        };
        let members = Written::parse(&self.text[span.clone()]).map(Written::members);
        members.into_iter().flatten().enumerate().map(child).collect()
    }
}

/// A pointer's parent and last name.
pub fn split(pointer: &str) -> (&str, &str) {
    pointer.rsplit_once('/').unwrap_or_default()
}

fn leading_blanks(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
