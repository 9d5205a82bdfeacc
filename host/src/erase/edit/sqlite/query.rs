//! Reading cells of any type.

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Result, Row};

pub fn content(value: ValueRef<'_>) -> &[u8] {
    match value {
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => bytes,
        _ => &[],
    }
}

/// The row's first cells, each with its name. `columns` are quoted for SQL.
pub fn named<'a>(row: &'a Row, columns: &'a [String]) -> Result<Vec<(&'a str, ValueRef<'a>)>> {
    let cells = columns.iter().enumerate();
    cells.map(|(at, name)| Ok((name.trim_matches('"'), row.get_ref(at)?))).collect()
}

pub fn each_cell(db: &Connection, sql: &str, mut visit: impl FnMut(ValueRef<'_>)) -> Result<()> {
    let mut select = db.prepare(sql)?;
    let width = select.column_count();
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        (0..width).try_for_each(|column| row.get_ref(column).map(&mut visit))?;
    }
    Ok(())
}
