//! Opening another program's SQLite database so that no file is created or changed.

use std::fmt::Write;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

pub const PATIENCE: Duration = Duration::from_secs(2);

/// With exclusive locking and no real locks, SQLite indexes the WAL in memory and needs no `-shm`.
const PRIVATE_INDEX: &str = "vfs=unix-none";

pub fn uri(path: &Path, query: &str) -> String {
    let mut uri = String::from("file:");
    for byte in path.as_os_str().as_encoded_bytes() {
        let _ = write!(uri, "%{byte:02x}");
    }
    format!("{uri}?{query}")
}

pub fn uses_wal(head: &[u8]) -> bool {
    head.get(18) == Some(&2)
}

/// Calls `read` with each way of opening that creates no file, until one works. A way is the URI's
/// parameters, and the statements to run first.
pub fn each_way<T, E>(
    has_wal: bool,
    uses_wal: bool,
    mut read: impl FnMut(&str, &str) -> Result<T, E>,
) -> Result<T, E> {
    match (has_wal, uses_wal) {
        (true, _) => read("readonly_shm=1", "")
            .or_else(|_| read(PRIVATE_INDEX, "PRAGMA locking_mode = EXCLUSIVE")),
        // Any other way of opening it would create the WAL.
        (false, true) => read("immutable=1", ""),
        (false, false) => read("mode=ro", "").or_else(|_| read("immutable=1", "")),
    }
}

/// A database that an agent or the owner named.
pub fn open(path: &Path) -> io::Result<Connection> {
    let (path, mut head) = (super::canonical(path)?, Vec::new());
    super::open_transcript(&path)?.take(100).read_to_end(&mut head)?;
    let side = |end: &str| std::fs::metadata(format!("{}{end}", path.display())).ok();
    // SQLite would wait for ever on a pipe.
    if ["-wal", "-shm", "-journal"].into_iter().filter_map(side).any(|file| !file.is_file()) {
        return Err(io::Error::other("a file beside it is not a regular file"));
    }
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let opened =
        each_way(side("-wal").is_some_and(|wal| wal.len() > 0), uses_wal(&head), |query, first| {
            let db = Connection::open_with_flags(uri(&path, query), flags)?;
            db.busy_timeout(PATIENCE)?;
            db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            db.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
            db.execute_batch(first)?;
            db.execute_batch("PRAGMA temp_store = MEMORY; SELECT count(*) FROM sqlite_schema")?;
            Ok::<_, rusqlite::Error>(db)
        });
    opened.map_err(io::Error::other)
}
