//! Trying an edit on a copy in memory, to see that what parsed before still parses.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use saphyr_parser::Event;
use serde::de::IgnoredAny;

use super::patch::{Patch, Patcher};
use crate::erase::obstacle::Obstacle;
use crate::text::decode;

/// The most that is parsed as one document or one line. A parser's tree is many times as large.
const MOST_BYTES: u64 = 4 << 20;

/// Fails with [`Obstacle::WouldNotParse`] if the patches would break the file, or a line of JSON in it.
pub fn check<R: Read>(
    open: impl Fn() -> io::Result<R>,
    path: &Path,
    patcher: Patcher,
) -> io::Result<()> {
    let Some((old, grammar, duplicates)) = document(&open, path)? else {
        let mut lines = JsonLines::of(open()?);
        patcher(&mut open()?, &mut |patch| lines.apply(&patch))?;
        return lines.check_line();
    };
    let mut new = old.clone();
    patcher(&mut &*old, &mut |Patch { offset, bytes }| {
        new[offset as usize..][..bytes.len()].copy_from_slice(&bytes);
        Ok(())
    })?;
    match decode::text(&new).ok().and_then(|text| grammar.parse(&text)) {
        Some(now) if now <= duplicates => Ok(()),
        _ => Err(Obstacle::WouldNotParse { format: grammar.into() }.into()),
    }
}

/// The bytes, their grammar and the number of repeated keys, if they are one document that parses.
fn document<R: Read>(
    open: impl Fn() -> io::Result<R>,
    path: &Path,
) -> io::Result<Option<(Vec<u8>, Grammar, usize)>> {
    // Measured first, so that none of a long file is held.
    let length = io::copy(&mut open()?.take(MOST_BYTES + 1), &mut io::sink())?;
    if length > MOST_BYTES {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(length as usize);
    open()?.take(length).read_to_end(&mut bytes)?;
    let parsed = decode::text(&bytes).ok().and_then(|text| Grammar::of(&text, path));
    Ok(parsed.map(|(grammar, duplicates)| (bytes, grammar, duplicates)))
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE")]
enum Grammar {
    Json,
    #[strum(serialize = "JSON with comments")]
    Jsonc,
    Toml,
    Xml,
    Yaml,
    #[strum(serialize = "YAML front matter")]
    FrontMatter,
}

impl Grammar {
    /// The first that parses the text, and what it makes of it. An undo snapshot or a backup has
    /// lost its ending, so the content decides, except that most prose would pass for YAML.
    fn of(text: &str, path: &Path) -> Option<(Self, usize)> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let endings: Vec<_> = name.trim_start_matches('.').split('.').skip(1).collect();
        let candidates: &[Self] = match text.trim_start().as_bytes() {
            _ if endings.iter().any(|end| end.starts_with("yaml") || end.starts_with("yml")) => {
                &[Self::Json, Self::Yaml]
            }
            [b'{' | b'/', ..] => &[Self::Json, Self::Jsonc],
            [b'[', ..] => &[Self::Json, Self::Toml, Self::Jsonc],
            [b'<', ..] => &[Self::Xml],
            [b'-', b'-', b'-', b'\r' | b'\n', ..] => &[Self::FrontMatter],
            _ if endings.is_empty() && text.contains(": ") => &[Self::Toml, Self::Yaml],
            _ => &[Self::Toml],
        };
        candidates.iter().find_map(|grammar| Some((*grammar, grammar.parse(text)?)))
    }

    /// If the text parses, how many of its keys repeat another.
    fn parse(self, text: &str) -> Option<usize> {
        let parses = match self {
            Self::Json => serde_json::from_str::<IgnoredAny>(text).is_ok(),
            Self::Jsonc => {
                jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).is_ok()
            }
            Self::Toml => toml_edit::Document::parse(text).is_ok(),
            Self::Xml => {
                // Entities can expand to far more than the file's size.
                let allow_dtd = !text.contains("<!ENTITY");
                let options = roxmltree::ParsingOptions { allow_dtd, ..Default::default() };
                roxmltree::Document::parse_with_options(text, options).is_ok()
            }
            Self::Yaml => return duplicate_yaml_keys(text),
            Self::FrontMatter => return duplicate_yaml_keys(text.split("\n---").next()?),
        };
        parses.then_some(0)
    }
}

/// The parser lets these pass, where most programs refuse the file or lose a value.
fn duplicate_yaml_keys(text: &str) -> Option<usize> {
    #[derive(Default)]
    struct Mapping {
        keys: HashSet<String>,
        has_key: bool,
    }
    // A sequence is `None`.
    let mut open: Vec<Option<Mapping>> = Vec::new();
    let mut duplicates = 0;
    for event in saphyr_parser::Parser::new_from_str(text) {
        let (event, _) = event.ok()?;
        if matches!(event, Event::MappingEnd | Event::SequenceEnd) {
            open.pop();
            continue;
        }
        if let Some(Some(mapping)) = open.last_mut() {
            mapping.has_key ^= true;
            if let (true, Event::Scalar(key, ..)) = (mapping.has_key, &event) {
                duplicates += usize::from(!mapping.keys.insert(key.to_string()));
            }
        }
        match event {
            Event::MappingStart(..) => open.push(Some(Mapping::default())),
            Event::SequenceStart(..) => open.push(None),
            _ => {}
        }
    }
    Some(duplicates)
}

/// Trails the patches through a stream of any length, and parses each line that they change.
struct JsonLines<R> {
    input: BufReader<R>,
    start: u64,
    line: Vec<u8>,
    /// Whether the line was a JSON object, once a patch has reached it.
    was_object: Option<bool>,
}

impl<R: Read> JsonLines<R> {
    fn of(input: R) -> Self {
        // Pages that no line reaches cost nothing, where growing would copy and leave holes.
        let line = Vec::with_capacity(MOST_BYTES as usize);
        Self { input: BufReader::with_capacity(1 << 16, input), start: 0, line, was_object: None }
    }

    fn apply(&mut self, patch: &Patch) -> io::Result<()> {
        let (mut offset, mut bytes) = (patch.offset, patch.bytes.as_slice());
        while !bytes.is_empty() {
            while self.start + self.line.len() as u64 <= offset {
                self.next_line()?;
            }
            self.was_object = self.was_object.or_else(|| Some(self.is_object()));
            let rest = &mut self.line[(offset - self.start) as usize..];
            let length = rest.len().min(bytes.len());
            rest[..length].copy_from_slice(&bytes[..length]);
            (offset, bytes) = (offset + length as u64, &bytes[length..]);
        }
        Ok(())
    }

    fn next_line(&mut self) -> io::Result<()> {
        self.check_line()?;
        (self.start, self.was_object) = (self.start + self.line.len() as u64, None);
        self.line.clear();
        match self.input.by_ref().take(MOST_BYTES).read_until(b'\n', &mut self.line)? {
            0 => Err(Obstacle::ChangedMeanwhile.into()),
            _ => Ok(()),
        }
    }

    fn is_object(&self) -> bool {
        self.line.starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(&self.line).is_ok()
    }

    fn check_line(&self) -> io::Result<()> {
        match self.was_object == Some(true) && !self.is_object() {
            true => Err(Obstacle::WouldNotParse { format: "JSON Lines" }.into()),
            false => Ok(()),
        }
    }
}
