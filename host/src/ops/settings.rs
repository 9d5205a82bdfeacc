//! The owner's settings file. It need not exist.

use std::ops::Range;
use std::sync::LazyLock;

use toml_edit::{Document, Item, Key, TableLike};

use crate::agents::programs::{self, Kind, Row};
use crate::model::error::{Error, Result};
use crate::model::limit;
use crate::os::folders::{self, known};
use crate::text::decode;

const SHAPE: &str = "The settings actions and brief_sessions come first. A program's places are a table [places.NAME] with paths = [\"~/...\"], and \
    perhaps remedy = \"...\" or shell = true.";

#[derive(Default)]
pub struct Settings {
    /// More programs to sweep.
    pub places: Vec<Row>,
    pub skips_actions: bool,
    pub brief_sessions: Whose,
}

/// Whose last sessions an agent's brief quotes.
#[derive(Clone, Copy, Default, PartialEq, Eq, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Whose {
    #[default]
    Own,
    All,
    None,
}

/// Where in the file, and what is wrong there. It quotes nothing, since a path can hold a secret.
type Fault = (Option<Range<usize>>, &'static str);

/// The file is read once in a run, so its texts can last as long as the built-in ones.
pub fn settings() -> Result<&'static Settings> {
    static SETTINGS: LazyLock<Result<Settings>> = LazyLock::new(read);
    SETTINGS.as_ref().map_err(Error::clone)
}

fn read() -> Result<Settings> {
    let path = known::settings_file()?;
    // A link to nothing is a fault, and not the absence of settings.
    if folders::is_missing(&path) && folders::identity(&path).is_err() {
        return Ok(Settings::default());
    }
    if folders::is_irregular(&path) {
        return Err(Error::input("this is not a file", "Move it away.").at(path.display()));
    }
    let bytes = folders::read_named(&path, limit::TOML.most)?;
    let text = decode::text(&bytes).map_err(|error| error.at(path.display()))?;
    parse(&text).map_err(|(span, message)| {
        let before = text.bytes().take(span.map_or(0, |span| span.start));
        let line = before.filter(|&byte| byte == b'\n').count() + 1;
        Error::input(message, SHAPE).at(format_args!("{}, line {line}", path.display()))
    })
}

fn parse(text: &str) -> Result<Settings, Fault> {
    let document = Document::parse(text).map_err(|e| (e.span(), "this is not valid TOML"))?;
    let mut settings = Settings::default();
    for (key, item, at) in members(document.as_table()) {
        match (key.to_ascii_lowercase().as_str(), item.as_table_like()) {
            ("places", Some(places)) => {
                for (title, row, at) in members(places) {
                    settings.places.push(place(title, row, at)?);
                }
            }
            ("places", None) => return Err((at, "places is a table of programs")),
            ("actions", _) => {
                settings.skips_actions = !item.as_bool().ok_or((at, "actions is true or false"))?
            }
            ("brief_sessions", _) => {
                let whose = item.as_str().and_then(|whose| whose.trim().parse().ok());
                settings.brief_sessions =
                    whose.ok_or((at, "brief_sessions is \"own\", \"all\" or \"none\""))?;
            }
            _ => return Err((at, "there is no such setting")),
        }
    }
    Ok(settings)
}

fn members(table: &dyn TableLike) -> impl Iterator<Item = (&str, &Item, Option<Range<usize>>)> {
    table.iter().map(|(key, item)| (key, item, table.key(key).and_then(Key::span)))
}

fn place(title: &str, item: &Item, at: Option<Range<usize>>) -> Result<Row, Fault> {
    let table = item.as_table_like().ok_or((at.clone(), "this is outside any program's table"))?;
    let mut row = Row { kind: Kind::Added, ..programs::row(kept(title), &[], &[""]) };
    for (key, value, at) in members(table) {
        match key.to_ascii_lowercase().as_str() {
            "paths" if !row.roots.is_empty() => return Err((at, "paths is given twice")),
            "paths" => row.roots = paths(value).map_err(|message| (at, message))?.leak(),
            "remedy" => {
                let remedy = value.as_str().map(str::trim).filter(|text| !text.is_empty());
                row.remedy = Some(kept(remedy.ok_or((at, "remedy is a sentence in quotes"))?));
            }
            "shell" => {
                let is_shell = value.as_bool().ok_or((at, "shell is true or false"))?;
                row.kind = if is_shell { Kind::AddedShell } else { Kind::Added };
            }
            _ => return Err((at, "a program has no such key")),
        }
    }
    if row.roots.is_empty() { Err((at, "this program has no paths")) } else { Ok(row) }
}

fn paths(value: &Item) -> Result<Vec<&'static str>, &'static str> {
    let listed = || value.as_array()?.iter().map(|path| path.as_str()).collect();
    let paths: Option<Vec<&str>> = value.as_str().map(|one| vec![one]).or_else(listed);
    let checked = |path: &str| {
        let (start, _) = path.split_once('/').unwrap_or((path, ""));
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let is_rooted = start == "~" || path.starts_with('/');
        match is_rooted || start.strip_prefix('$').is_some_and(is_name) {
            _ if path.contains("**") => Err("** is not supported; a folder is taken whole"),
            true => Ok(kept(path)),
            false => Err("a path starts with ~/, $VARIABLE/ or /"),
        }
    };
    paths.ok_or("paths is a list of paths in quotes")?.into_iter().map(checked).collect()
}

fn kept(text: &str) -> &'static str {
    text.to_owned().leak()
}
