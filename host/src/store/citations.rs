//! Citations: the byte spans of sources that records rest on.

use super::Store;
use crate::model::error::Result;
use crate::model::{Purpose, RecordId, Role, SourceId, Span};

#[derive(Clone, Copy)]
pub struct NewCitation {
    pub source: SourceId,
    pub span: Span,
    pub purpose: Purpose,
    pub role: Option<Role>,
    /// The position of the option that it is evidence on.
    pub option: Option<u32>,
}

pub struct Citation {
    pub cites: NewCitation,
    pub retracted: bool,
    /// Its words were forgotten.
    pub lost: bool,
}

impl Store {
    pub fn add_citation(&self, record: RecordId, new: &NewCitation) -> Result<()> {
        self.run(
            "INSERT INTO citations (record, source, start, end, purpose, role, option)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
            (record, new.source, new.span.start, new.span.end, new.purpose, new.role, new.option),
        )
        .map(drop)
    }

    pub fn citations(&self, record: RecordId) -> Result<Vec<Citation>> {
        let sql = "SELECT source, start, end, purpose, role, option, retracted, lost
                   FROM citations WHERE record = ?1 ORDER BY id";
        self.rows(sql, [record], |row| {
            let cites = NewCitation {
                source: row.get(0)?,
                span: Span { start: row.get(1)?, end: row.get(2)? },
                purpose: row.get(3)?,
                role: row.get(4)?,
                option: row.get(5)?,
            };
            Ok(Citation { cites, retracted: row.get(6)?, lost: row.get(7)? })
        })
    }

    /// Returns how many citations it retracted.
    pub fn retract(&self, record: RecordId, source: SourceId, purpose: Purpose) -> Result<usize> {
        self.run(
            "UPDATE citations SET retracted = 1
             WHERE record = ?1 AND source = ?2 AND purpose = ?3 AND NOT retracted",
            (record, source, purpose),
        )
    }

    /// The records that cite a source's surviving words.
    pub fn citing(&self, source: SourceId) -> Result<Vec<RecordId>> {
        let sql =
            "SELECT DISTINCT record FROM citations WHERE source = ?1 AND NOT lost ORDER BY record";
        self.values(sql, [source])
    }
}
