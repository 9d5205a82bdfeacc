//! Files that hold a list of values, each written and read by its format's own library.

use std::error::Error;
use std::fs;
use std::path::Path;

use rusqlite::Connection;
use rusqlite::types::Value as Cell;
use toml_edit::DocumentMut;
use yaml_rust2::{Yaml, YamlEmitter, YamlLoader};

use crate::support::{Value, json, json_lines};

const LOG_PREFIX: &str = "\n2026-03-04T05:06:07Z INFO worker: ";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Container {
    Json,
    JsonLines,
    Yaml,
    /// With block scalars for values of several lines.
    BlockYaml,
    Toml,
    Log,
    TextCells,
    BlobCells,
    /// One value is the whole file.
    Bare,
}

use Container::{Bare, BlobCells, BlockYaml, Json, JsonLines, Log, TextCells, Toml};

pub const CONTAINERS: [Container; 9] =
    [Json, JsonLines, Container::Yaml, BlockYaml, Toml, Log, TextCells, BlobCells, Bare];

impl Container {
    pub fn takes_bytes(self) -> bool {
        matches!(self, BlobCells | Bare)
    }

    pub fn extension(self) -> &'static str {
        match self {
            Json => ".json",
            JsonLines => ".jsonl",
            Self::Yaml | BlockYaml => ".yaml",
            Toml => ".toml",
            Log => ".log",
            TextCells | BlobCells => ".sqlite",
            Bare => "",
        }
    }

    pub fn write(self, path: &Path, values: &[Vec<u8>]) {
        let texts = values.iter().map(|value| str::from_utf8(value).unwrap());
        let named = texts.clone().enumerate().map(|(at, text)| (format!("entry_{at}"), text));
        let content = match self {
            Json => format!("{:#}\n", Value::from_iter(named)),
            JsonLines => json_lines(&Vec::from_iter(texts.map(|text| json!({"text": text})))),
            Self::Yaml | BlockYaml => {
                let entries =
                    named.map(|(name, text)| (Yaml::String(name), Yaml::String(text.into())));
                let mut content = String::new();
                let mut emitter = YamlEmitter::new(&mut content);
                emitter.multiline_strings(self == BlockYaml);
                emitter.dump(&Yaml::Hash(entries.collect())).unwrap();
                content + "\n"
            }
            Toml => DocumentMut::from(toml_edit::Table::from_iter(named)).to_string(),
            Log => texts.fold("started".to_owned(), |log, text| log + LOG_PREFIX + text),
            TextCells | BlobCells => {
                let db = Connection::open(path).unwrap();
                let schema = "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; BEGIN;
                              CREATE TABLE entries (id INTEGER PRIMARY KEY, value)";
                db.execute_batch(schema).unwrap();
                let cells: Vec<Cell> = match self {
                    TextCells => texts.map(|text| Cell::Text(text.into())).collect(),
                    _ => values.iter().cloned().map(Cell::Blob).collect(),
                };
                for cell in cells {
                    db.execute("INSERT INTO entries (value) VALUES (?1)", [cell]).unwrap();
                }
                return db.execute_batch("COMMIT").unwrap();
            }
            Bare => return fs::write(path, values.concat()).unwrap(),
        };
        fs::write(path, content).unwrap();
    }

    /// Fails if the file does not parse, or a value has another type than was written.
    pub fn read(self, path: &Path) -> Result<Vec<Vec<u8>>, Box<dyn Error>> {
        let content = || fs::read_to_string(path);
        let string = |text: Option<&str>| Ok(text.ok_or("a value is not a string")?.into());
        match self {
            Json => {
                let entries: serde_json::Map<String, Value> = serde_json::from_str(&content()?)?;
                entries.values().map(|value| string(value.as_str())).collect()
            }
            JsonLines => {
                let value = |line| string(serde_json::from_str::<Value>(line)?["text"].as_str());
                content()?.lines().map(value).collect()
            }
            Self::Yaml | BlockYaml => {
                let documents = YamlLoader::load_from_str(&content()?)?;
                let entries = documents.first().and_then(Yaml::as_hash).ok_or("not a mapping")?;
                entries.values().map(|value| string(value.as_str())).collect()
            }
            Toml => {
                let entries: DocumentMut = content()?.parse()?;
                entries.iter().map(|(_, value)| string(value.as_str())).collect()
            }
            Log => Ok(content()?.split(LOG_PREFIX).skip(1).map(Vec::from).collect()),
            TextCells | BlobCells => {
                let db = Connection::open(path)?;
                let check: String = db.query_row("PRAGMA integrity_check", [], |row| row.get(0))?;
                if check != "ok" {
                    return Err(check.into());
                }
                let mut query = db.prepare("SELECT value FROM entries ORDER BY id")?;
                let cells = query.query_map([], |row| match self {
                    TextCells => row.get(0).map(String::into_bytes),
                    _ => row.get(0),
                });
                Ok(cells?.collect::<Result<_, _>>()?)
            }
            Bare => Ok(vec![fs::read(path)?]),
        }
    }
}
