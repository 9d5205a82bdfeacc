//! From an export's lines to checked rows: the header, the order, and the trailer's counts.

use std::io;
use std::path::Path;

use serde_json::{Map, Value};

use super::first_format::FirstErasures;
use super::rules::Rules;
use super::sizes::Sizes;
use super::{bad_line, large_line};
use crate::ingest::transcript::Line;
use crate::model::error::{Error, Result};
use crate::model::limit;
use crate::ops::export::{FORMAT, HEADER, TRAILER};
use crate::store::transfer::{Row, TABLES, Table};

pub struct Entry {
    pub line: u64,
    pub row: Row,
    /// Its `text` as the file has it, if the mask changed that.
    pub unmasked: Option<String>,
}

pub struct Rows<'a> {
    path: &'a Path,
    lines: &'a mut dyn Iterator<Item = io::Result<Line>>,
    line: u64,
    /// The position in [`TABLES`] of the last row's.
    reached: usize,
    counts: Vec<u64>,
    rules: Rules,
    sizes: Sizes,
    /// Set for an export of format 1.
    pub first_erasures: Option<FirstErasures>,
    /// It is of one project.
    pub is_narrowed: bool,
}

impl<'a> Rows<'a> {
    pub fn open(
        path: &'a Path,
        lines: &'a mut dyn Iterator<Item = io::Result<Line>>,
    ) -> Result<Self> {
        let (counts, rules, sizes) = (vec![0; TABLES.len()], Rules::default(), Sizes::default());
        let mut rows = Self {
            path,
            lines,
            line: 0,
            reached: 0,
            counts,
            rules,
            sizes,
            first_erasures: None,
            is_narrowed: false,
        };
        let header = rows.object()?.unwrap_or_default();
        rows.is_narrowed = header.get("project").is_some_and(Value::is_string);
        match header.get(HEADER).and_then(Value::as_u64) {
            Some(1) => Ok(Self { first_erasures: Some(FirstErasures::default()), ..rows }),
            Some(FORMAT) => Ok(rows),
            Some(format) if format > FORMAT => Err(Error::input(
                format!("this export has format {format}, and this efface reads up to {FORMAT}"),
                "Nothing in it was imported. Upgrade efface.",
            )),
            _ => Err(bad_line(rows.line, format!("\"{HEADER}\" must be 1 or {FORMAT}"))),
        }
    }

    /// `None` only after a trailer that vouches for all the rows.
    pub fn next(&mut self) -> Result<Option<Entry>> {
        let Some(mut object) = self.object()? else {
            return Err(Error::input(
                format!("the export is cut off after line {}", self.line),
                "Nothing in it was imported. Copy the file again, or export again.",
            ));
        };
        let (line, noun) = (self.line, object.get("type").and_then(Value::as_str));
        if noun == Some(TRAILER) {
            return self.finish(&object).map(|()| None);
        }
        let (position, table) = noun.and_then(Table::called).ok_or_else(|| {
            bad_line(line, "its \"type\" is missing, or unknown to this version of efface")
        })?;
        if position < self.reached {
            let (this, last) = (table.noun, TABLES[self.reached].noun);
            return Err(bad_line(line, format!("each {this} must come before any {last}")));
        }
        crate::os::fail_point::reach("restore-row");
        self.reached = position;
        self.counts[position] += 1;
        self.sizes.check(table.noun, &object).map_err(|error| large_line(line, error))?;
        let row = Row::from_json(table, &object).map_err(|why| bad_line(line, why))?;
        self.rules.check(line, &row).map_err(|why| bad_line(line, why))?;
        self.first_erasures.iter_mut().for_each(|erasures| erasures.follow(&row));
        let unmasked = match object.remove("text") {
            Some(Value::String(text)) if row.text("text") != Some(&text) => Some(text),
            _ => None,
        };
        Ok(Some(Entry { line, row, unmasked }))
    }

    fn finish(&mut self, trailer: &Map<String, Value>) -> Result<()> {
        for (Table { noun, .. }, found) in TABLES.iter().zip(&self.counts) {
            let count = trailer.get("counts").and_then(|counts| counts.get(noun)?.as_u64());
            let count = count.unwrap_or(0);
            if count != *found {
                let why = format!("it counts {count} of type {noun}, but the file has {found}");
                return Err(bad_line(self.line, why));
            }
        }
        if self.object()?.is_some() {
            return Err(bad_line(self.line, "it comes after the export's last line"));
        }
        self.rules.finish()
    }

    fn object(&mut self) -> Result<Option<Map<String, Value>>> {
        let next = self.lines.next().transpose();
        match next.map_err(|cause| Error::io("read all of", self.path, &cause))? {
            None => Ok(None),
            Some(Line::Raw { line, text }) => {
                self.line = line;
                limit::check_json("it", &text).map_err(|error| large_line(line, error))?;
                serde_json::from_str(&text).map_err(|_| bad_line(line, "it is not valid JSON"))
            }
            Some(Line::Damaged { line, why }) => Err(bad_line(line, why)),
            Some(_) => Err(bad_line(self.line + 1, "it is not a row")),
        }
    }
}
