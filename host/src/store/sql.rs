//! Running statements, converting the model's types, and wording SQLite's failures.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{ErrorCode, OptionalExtension, Params, Row, ToSql};

use super::Store;
use crate::model::error::{Code, Error, Result};
use crate::model::*;

impl Store {
    pub(super) fn batch(&self, sql: &str) -> Result<()> {
        self.checked(self.db.execute_batch(sql))
    }

    /// Returns the number of rows changed.
    pub(super) fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.checked(self.db.prepare_cached(sql).and_then(|mut query| query.execute(params)))
    }

    /// Returns the new row's id.
    pub(super) fn insert(&self, sql: &str, params: impl Params) -> Result<u32> {
        self.run(sql, params)?;
        u32::try_from(self.db.last_insert_rowid()).map_err(|_| {
            Error::new(Code::TooLarge, "the store has run out of ids", "Start a new store.")
        })
    }

    pub(super) fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        let query = self.db.prepare_cached(sql);
        self.checked(query.and_then(|mut query| query.query_row(params, read).optional()))
    }

    pub(super) fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let query = self.db.prepare_cached(sql);
        self.checked(query.and_then(|mut query| query.query_map(params, read)?.collect()))
    }

    /// Visits the rows one at a time, for results too large to hold.
    pub(super) fn each(
        &self,
        sql: &str,
        params: impl Params,
        mut visit: impl FnMut(&Row<'_>) -> rusqlite::Result<Result<()>>,
    ) -> Result<()> {
        let mut query = self.checked(self.db.prepare_cached(sql))?;
        let mut rows = self.checked(query.query(params))?;
        while let Some(row) = self.checked(rows.next())? {
            self.checked(visit(row))??;
        }
        Ok(())
    }

    /// The first column of the first row. No row and NULL both give `None`.
    pub(super) fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        Ok(self.row(sql, params, |row| row.get(0))?.flatten())
    }

    pub(super) fn values<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        self.rows(sql, params, |row| row.get(0))
    }

    pub(super) fn count(&self, sql: &str, params: impl Params) -> Result<u64> {
        Ok(self.value::<i64>(sql, params)?.unwrap_or(0).unsigned_abs())
    }

    pub(super) fn checked<T>(&self, result: rusqlite::Result<T>) -> Result<T> {
        result.map_err(|cause| explain(&cause, &self.path()))
    }
}

pub(super) fn explain(cause: &rusqlite::Error, path: &std::path::Path) -> Error {
    let is_write_failure =
        |code| matches!(code, ErrorCode::SystemIoFailure | ErrorCode::CannotOpen);
    let is_full = path.parent().is_some_and(crate::os::folders::disk_is_full);
    let path = path.display();
    let damaged = "Restore it from a backup, or move it away to start a new store.";
    let (code, message, hint) = match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => (
            Code::StoreBusy,
            format!("another program has been writing to {path} for too long"),
            "Nothing was changed. Run this again when it has finished.",
        ),
        Some(ErrorCode::NotADatabase) => return foreign(&path, "is not a database"),
        Some(ErrorCode::DatabaseCorrupt) => {
            (Code::StoreDamaged, format!("{path} is damaged"), damaged)
        }
        Some(code) if code == ErrorCode::DiskFull || (is_write_failure(code) && is_full) => (
            Code::DiskFull,
            format!("the disk that holds {path} is full"),
            "Free some space and run this again.",
        ),
        Some(ErrorCode::SystemIoFailure) => (
            Code::Io,
            format!("cannot read or write {path}: the disk is full, over a quota or failing"),
            "Free some space or check the disk, and run this again.",
        ),
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => (
            Code::StoreReadOnly,
            format!("cannot write to {path}: it or its folder is read-only"),
            "Make both writable, or pass --home with another folder.",
        ),
        _ => (Code::StoreDamaged, format!("cannot use {path}: {cause}"), damaged),
    };
    Error::new(code, message, hint)
}

/// The store's name is taken by something else.
pub(super) fn foreign(path: &impl std::fmt::Display, what: &str) -> Error {
    let hint = "It was left as it is. Move it away, or pass --home with another folder.";
    Error::new(Code::StoreDamaged, format!("{path} {what}"), hint)
}

macro_rules! stored_as_inner {
    ($($name:ident),+) => {$(
        impl ToSql for $name {
            fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
                self.0.to_sql(to)
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                FromSql::column_result(value).map(Self)
            }
        }
    )+};
}

macro_rules! stored_by_name {
    ($($name:ident),+) => {$(
        impl ToSql for $name {
            fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
                self.name().to_sql(to)
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                value.as_str()?.parse().map_err(|_| FromSqlError::InvalidType)
            }
        }
    )+};
}

stored_as_inner!(SourceId, RecordId, CitationId, KeptOutId, ProjectId, Time, Origin);
stored_by_name!(SourceKind, Author, RecordKind, Stance, Role, Purpose, OptionOutcome);
stored_by_name!(State, Ground, Cause, Via, Operation, LabelKind);

/// NULL for all projects, as in `?1 IS NULL OR project = ?1`.
impl ToSql for Scope {
    fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
        match self {
            Self::All => rusqlite::types::Null.to_sql(to),
            Self::Only(project) => project.to_sql(to),
        }
    }
}

impl ToSql for Ref {
    fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
        self.to_string().into_sql(to)
    }
}
