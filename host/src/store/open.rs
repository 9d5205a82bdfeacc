//! Opening the store: the settings that erasure depends on, and migrations.

use std::io::ErrorKind;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use cap_std::fs::{OpenOptions, OpenOptionsExt};
use rusqlite::{Connection, OpenFlags};

use super::{FILE_NAME, Patience, Store, sql};
use crate::model::error::{Code, Error, Result};
use crate::os::fail_point;
use crate::os::folders::Folder;

/// `user_version` counts how many of these a store has had.
const MIGRATIONS: &[&str] =
    &[include_str!("migrations/001.sql"), include_str!("migrations/002.sql")];
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"effa");
/// Older versions leave deleted rows in the gaps of a page, despite `secure_delete`.
const OLDEST_SQLITE: i32 = 3_055_000;

impl Store {
    /// Opens the store in `home`, making it on first use, and finishes any interrupted clearing.
    pub fn open(home: &Path, patience: Patience) -> Result<Self> {
        if rusqlite::version_number() < OLDEST_SQLITE {
            let message = format!("SQLite {} cannot erase reliably", rusqlite::version());
            return Err(Error::new(
                Code::Internal,
                message,
                "Build efface with its bundled SQLite.",
            ));
        }
        let path = home.join(FILE_NAME);
        // SQLite takes a file of one byte for an empty one, and would write over it.
        if create_file(home)? == 1 {
            return Err(sql::foreign(&path.display(), "is not a database"));
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        #[expect(clippy::disallowed_methods, reason = "SQLite opens by path and takes no handle")]
        let db = Connection::open_with_flags(&path, flags).map_err(|e| sql::explain(&e, &path))?;
        db.set_prepared_statement_cache_capacity(64);
        let (db, home) = (Rc::new(db), Rc::new(home.to_owned()));
        let store = Self { db, home, patience, knowledge: Rc::default() };
        store.checked(store.db.busy_timeout(patience.0))?;
        // Until the file is known to be ours, closing must not write to it.
        store.checkpoint_on_close(false)?;
        let format = store.read(|| store.format())?;
        // On macOS a plain sync leaves the bytes in the drive's cache.
        store.batch(
            "PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA synchronous = FULL;
             PRAGMA fullfsync = ON; PRAGMA cache_size = -8192",
        )?;
        if format < MIGRATIONS.len() {
            store.migrate()?;
        }
        store.checkpoint_on_close(true)?;
        store.follow_tokenizer()?;
        store.resume_clearing();
        Ok(Self { knowledge: Rc::new(store.read(|| store.learn_secrets())?), ..store })
    }

    /// How many migrations the file has had. Refuses one that is not ours, or is from a later efface.
    fn format(&self) -> Result<usize> {
        let path = self.path();
        let application = self.value::<i32>("PRAGMA application_id", [])?.unwrap_or(0);
        let format = self.count("PRAGMA user_version", [])? as usize;
        let blank = || Ok::<_, Error>(self.count("SELECT count(*) FROM sqlite_schema", [])? == 0);
        if application != APPLICATION_ID && !(application == 0 && format == 0 && blank()?) {
            return Err(sql::foreign(&path.display(), "is another program's database"));
        }
        if format > MIGRATIONS.len() {
            let (path, known) = (path.display(), MIGRATIONS.len());
            return Err(Error::new(
                Code::StoreNewer,
                format!(
                    "{path} has the newer format {format}, and this efface reads up to {known}"
                ),
                "It was left as it is. Upgrade efface.",
            ));
        }
        Ok(format)
    }

    /// One transaction, so that no backup copy is needed.
    fn migrate(&self) -> Result<()> {
        // Entering WAL mode does not wait for a second process that is doing the same.
        let deadline = Instant::now() + self.patience.0;
        while let Err(error) = self.value::<String>("PRAGMA journal_mode = WAL", []) {
            if error.code != Code::StoreBusy || Instant::now() > deadline {
                return Err(error);
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        self.write(|| {
            let before = self.format()?;
            MIGRATIONS[before..].iter().try_for_each(|sql| self.batch(sql))?;
            if before == 1 {
                self.infer_first_erasures()?;
                self.mark_first_exclusions()?;
            }
            fail_point::reach("store-migrated");
            let format = MIGRATIONS.len();
            self.batch(&format!(
                "PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {format}"
            ))
        })
    }
}

/// SQLite would make the file readable by all. It gives the WAL the mode of this one.
/// Returns the file's length.
fn create_file(home: &Path) -> Result<u64> {
    let created = Folder::create_private(home).and_then(|folder| {
        // Never open an existing one here: closing it would drop this process's locks on it.
        let mut options = OpenOptions::new();
        match folder.dir.open_with(FILE_NAME, options.write(true).create_new(true).mode(0o600)) {
            Err(cause) if cause.kind() != ErrorKind::AlreadyExists => Err(cause),
            _ => Ok(folder.dir.metadata(FILE_NAME).map_or(0, |metadata| metadata.len())),
        }
    });
    created.map_err(|cause| match cause.kind() {
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Error::new(
            Code::StoreReadOnly,
            format!("cannot make a store in {}: the folder is read-only", home.display()),
            "Make it writable, or pass --home with another folder.",
        ),
        _ => Error::io("make a store in", home, &cause),
    })
}
