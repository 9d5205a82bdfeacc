//! Editing JSON, with comments and trailing commas, so that every other byte stays as it was saved.
//!
//! The text is changed at the parser's ranges. Its CST would not do: it reflows a one-line object to
//! add a member, and drops the comments beside one that it removes.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseOptions, Scanner, ast};
use regex::{Captures, Regex};
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::edit::{BOM, line_end, unusable};
use crate::model::error::{Error, Result};
use crate::model::limit;

const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// A valid document whose top is an object. Places in it are pointers, such as `/hooks/Stop/0`.
pub struct Json {
    pub text: String,
    pub value: Value,
}

/// Where a value stands in the text, and its members. A member of an object begins at its key.
struct Place {
    range: Range<usize>,
    members: Vec<(String, Range<usize>)>,
}

impl Json {
    /// A blank text is an empty object.
    pub fn parse(text: &str) -> Result<Self> {
        limit::check_json("it", text)?;
        if text.trim_start_matches(BOM).trim_ascii().is_empty() {
            return Ok(Self { text: format!("{{}}{}", line_end(text)), value: json!({}) });
        }
        let value = tree(&parsable(text))?.into();
        Ok(Self { text: text.to_owned(), value })
    }

    /// Whether it has neither a comment nor a trailing comma.
    pub fn is_plain(&self) -> bool {
        serde_json::from_str::<IgnoredAny>(self.text.trim_start_matches(BOM)).is_ok()
    }

    pub fn get(&self, pointer: &str) -> Option<&Value> {
        self.value.pointer(pointer)
    }

    /// The text of an object or a list that has no members.
    pub fn empty_spelling(&self, pointer: &str) -> Option<&str> {
        self.get(pointer).filter(|value| **value == json!({}) || **value == json!([]))?;
        Some(&self.text[self.place(pointer).ok()?.range])
    }

    /// Whether [`Self::push`] would find a list there, or could make one.
    pub fn takes_list(&self, pointer: &str) -> bool {
        let mut above = ancestors(pointer).skip(1).filter_map(|pointer| self.get(pointer));
        self.get(pointer).is_none_or(Value::is_array) && above.all(Value::is_object)
    }

    /// Sets a member of an object, making the objects above it where they are missing.
    pub fn set(&mut self, pointer: &str, value: &Value) -> Result<()> {
        let (parent, name) = split(pointer);
        match (self.get(pointer), self.get(parent)) {
            (Some(earlier), _) if earlier == value => Ok(()),
            (Some(_), _) => {
                let range = self.place(pointer)?.range;
                let spelling = self.spell(value, self.indent_at(range.start));
                self.splice(&[(range, &spelling)])
            }
            (None, Some(Value::Object(_))) => {
                self.append(parent, &format!("{}: ", json!(name)), value)
            }
            (None, Some(_)) => Err(unusable(format!("{} is not an object", &parent[1..]))),
            (None, None) => self.set(parent, &json!({ name: value })),
        }
    }

    /// Adds to the end of a list, making it where it is missing.
    pub fn push(&mut self, pointer: &str, value: &Value) -> Result<()> {
        match self.get(pointer) {
            Some(Value::Array(_)) => self.append(pointer, "", value),
            Some(_) => Err(unusable(format!("{} is not a list", &pointer[1..]))),
            None => self.set(pointer, &json!([value])),
        }
    }

    /// Takes out exactly the bytes that adding it put in.
    pub fn remove(&mut self, pointer: &str) -> Result<()> {
        let (parent, name) = split(pointer);
        let Place { range, members } = self.place(parent)?;
        let Some(at) = members.iter().rposition(|member| member.0 == name) else { return Ok(()) };
        let (member, previous) = (&members[at].1, members[..at].last().map(|(_, range)| range.end));
        let comma = self.comma_at(member.end).or_else(|| self.comma_at(previous?));
        let mut start = self.text[..member.start].trim_ascii_end().len();
        // The line end before the member may be the one that closes a comment.
        let follows_comment = self.text[previous.unwrap_or(range.start)..start].contains("//");
        let rest = self.text[member.end..].trim_start_matches([',', ' ', '\t']);
        if follows_comment && !rest.starts_with(['\r', '\n']) {
            start = member.start;
        }
        self.splice(&[(start..member.end, ""), (comma.unwrap_or_default(), "")])
    }

    /// Puts other JSON text in a value's place.
    pub fn respell(&mut self, pointer: &str, spelling: &str) -> Result<()> {
        self.splice(&[(self.place(pointer)?.range, spelling)])
    }

    /// The new member comes after the last one's comments, and is laid out like that one.
    fn append(&mut self, pointer: &str, key: &str, value: &Value) -> Result<()> {
        let Place { range, members } = self.place(pointer)?;
        let (closing, last) = (range.end - 1, members.last().map(|(_, last)| last));
        let at = self.text[..closing].trim_ascii_end().len();
        let (end, outer) = (line_end(&self.text), self.indent_at(range.start));
        let inner = format!("{outer}{}", self.indent_step());
        let Some(last) = last else {
            let member = format!("{end}{inner}{key}{}", self.spell(value, &inner));
            return match at == range.start + 1 {
                true => self.splice(&[(at..closing, &format!("{member}{end}{outer}"))]),
                false => self.splice(&[(at..at, &member)]),
            };
        };
        let gap = &self.text[self.text[..last.start].trim_ascii_end().len()..last.start];
        let member = if gap.contains('\n') || self.text[last.end..at].contains("//") {
            let indent = self.indent_at(last.start);
            format!("{end}{indent}{key}{}", self.spell(value, indent))
        } else {
            format!("{gap}{key}{value}")
        };
        match self.comma_at(last.end) {
            Some(_) => self.splice(&[(at..at, &format!("{member},"))]),
            None => self.splice(&[(last.end..last.end, ","), (at..at, &member)]),
        }
    }

    /// Parses the result, so that no edit can leave a broken file.
    fn splice(&mut self, edits: &[(Range<usize>, &str)]) -> Result<()> {
        let (mut text, mut edits) = (self.text.clone(), edits.to_vec());
        edits.sort_by_key(|(range, _)| range.start);
        edits.into_iter().rev().for_each(|(range, new)| text.replace_range(range, new));
        *self = Self::parse(&text)?;
        Ok(())
    }

    /// The comma that comes next, comments aside.
    fn comma_at(&self, from: usize) -> Option<Range<usize>> {
        let mut scanner = Scanner::new(&self.text[from..], &Default::default());
        loop {
            match scanner.scan().ok()?? {
                Token::CommentLine(_) | Token::CommentBlock(_) => {}
                Token::Comma => {
                    return Some(from + scanner.token_start()..from + scanner.token_end());
                }
                _ => return None,
            }
        }
    }

    /// `value` in the file's own indentation and line ends.
    fn spell(&self, value: &Value, indent: &str) -> String {
        let step = self.indent_step();
        let reindent = |line: &str| step.repeat(leading_blanks(line).len() / 2) + line.trim_start();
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

    /// Of two members with one name the last counts, as it does for the agents.
    fn place(&self, pointer: &str) -> Result<Place> {
        let text = parsable(&self.text);
        let top = tree(&text)?;
        let found = pointer.split('/').skip(1).try_fold(&top, |value, name| {
            members(value).into_iter().rfind(|member| member.0 == name).map(|member| member.2)
        });
        let found = found.ok_or_else(|| Error::internal("a setting has no place in the text"))?;
        let members =
            members(found).into_iter().map(|(name, start, value)| (name, start..value.end()));
        Ok(Place { range: found.start()..found.end(), members: members.collect() })
    }
}

/// A pointer's parent and last name.
pub fn split(pointer: &str) -> (&str, &str) {
    pointer.rsplit_once('/').unwrap_or_default()
}

/// The pointer itself and each above it, apart from the top.
pub fn ancestors(pointer: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(pointer), |pointer| Some(split(pointer).0))
        .take_while(|p| !p.is_empty())
}

/// Each member's name or index, where it begins, and its value.
fn members<'a>(value: &'a ast::Value<'a>) -> Vec<(String, usize, &'a ast::Value<'a>)> {
    match value {
        ast::Value::Object(object) => {
            let properties = object.properties.iter();
            properties.map(|p| (p.name.as_str().to_owned(), p.start(), &p.value)).collect()
        }
        ast::Value::Array(list) => {
            let items = list.elements.iter().enumerate();
            items.map(|(index, item)| (index.to_string(), item.start(), item)).collect()
        }
        _ => Vec::new(),
    }
}

fn tree(text: &str) -> Result<ast::Value<'_>> {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &JSONC)
        .map_err(|cause| unusable(format!("line {} is not valid JSON", cause.line_display())))?;
    let top = parsed.value.filter(|top| top.as_object().is_some());
    top.ok_or_else(|| unusable("it is not a JSON object"))
}

/// A text of the same length without the BOM and the lone surrogates, which the parser refuses.
fn parsable(text: &str) -> Cow<'_, str> {
    static REFUSED: LazyLock<Regex> = LazyLock::new(|| {
        let kept = r"\\\\|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}";
        Regex::new(&format!(r"(^{BOM})|{kept}|(\\u[dD][89a-fA-F][[:xdigit:]]{{2}})"))
            .expect("the pattern is valid")
    });
    REFUSED.replace_all(text, |found: &Captures| match (found.get(1), found.get(2)) {
        (Some(bom), _) => " ".repeat(bom.len()),
        (_, Some(_)) => r"\ufffd".to_owned(),
        _ => found[0].to_owned(),
    })
}

fn leading_blanks(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
