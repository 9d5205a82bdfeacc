//! Other programs' SQLite databases.
//!
//! Closing any descriptor of a database drops every lock that this process holds on it. So its raw
//! bytes are read first, and SQLite opens it only once those descriptors are closed.

mod carving;
mod cell;
mod clean;
mod free_space;
mod indexes;
mod layer;
mod pieces;
mod query;
mod raw;
pub mod rows;
mod schema;
mod search;

use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;

use cap_std::fs::MetadataExt as _;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

pub use self::clean::clean;
pub use self::raw::Raw;
pub use self::search::search;
use crate::erase::obstacle::Obstacle;
use crate::erase::places::{SIDE_FILES, Target};
use crate::os::folders::database::{PATIENCE, uri, uses_wal};

/// Opens the file that `granted` describes, with the URI parameters in `query`.
fn connect(
    target: &Target,
    granted: &Metadata,
    access: OpenFlags,
    query: &str,
) -> io::Result<Connection> {
    let is_odd = |end: &&str| target.with_suffix(end).metadata().is_ok_and(|side| !side.is_file());
    if let Some(end) = SIDE_FILES.into_iter().find(is_odd) {
        return Err(Obstacle::IrregularSideFile { suffix: end }.into());
    }
    let flags = access
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NOFOLLOW
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    #[expect(clippy::disallowed_methods, reason = "SQLite opens by path and takes no handle")]
    let db = Connection::open_with_flags(uri(&target.path(), query), flags).map_err(failure)?;
    // SQLite went by the path, which no granted handle confines.
    let by_path = crate::os::folders::identity(&target.path())?;
    let by_handle = target.metadata().map(|file| (file.dev(), file.ino()))?;
    if [by_path, by_handle] != [(granted.dev(), granted.ino()); 2] {
        return Err(Obstacle::ChangedMeanwhile.into());
    }
    let configure = || {
        db.busy_timeout(PATIENCE)?;
        // A trigger could copy the old value, and a foreign key could delete or refuse rows.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, false)?;
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
        let is_reader = access == OpenFlags::SQLITE_OPEN_READ_ONLY;
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, is_reader)?;
        db.execute_batch("PRAGMA temp_store = MEMORY")
    };
    configure().map_err(failure)?;
    Ok(db)
}

fn failure(error: rusqlite::Error) -> io::Error {
    use ErrorCode::*;
    io::Error::from(match error.sqlite_error_code() {
        Some(DatabaseBusy | DatabaseLocked) => Obstacle::DatabaseLocked,
        Some(ReadOnly | CannotOpen | PermissionDenied) => Obstacle::DatabaseReadOnly,
        Some(DiskFull) => Obstacle::DiskFull,
        Some(OutOfMemory) => Obstacle::OutOfMemory,
        Some(SystemIoFailure) => Obstacle::DiskFailed,
        Some(DatabaseCorrupt | NotADatabase) => Obstacle::DatabaseDamaged,
        Some(ConstraintViolation) => Obstacle::FillerRefused,
        _ => Obstacle::NeedsExtensions,
    })
}

fn page_size(head: &[u8]) -> Option<u64> {
    match u16::from_be_bytes(*head.get(16..)?.first_chunk()?) {
        1 => Some(1 << 16),
        size => (size >= 512).then_some(size.into()),
    }
}
