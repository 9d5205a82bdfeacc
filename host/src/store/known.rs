//! What the store keeps of the secrets that must stay out of it: fingerprints, and the paths of
//! watched files.

use std::io::{self, Read, Write};
use std::path::Path;

use cap_std::fs::{OpenOptions, OpenOptionsExt};

use super::Store;
use super::knowledge::{KeptOut, Knowledge, Watched};
use super::marks::Mark;
use crate::model::error::{Code, Error, Result};
use crate::model::{KeptOutId, Time};
use crate::os::folders::{self, Folder};
use crate::text::mask::{self, Fingerprints, Key, Known};

/// Beside the database. Without it a fingerprint tells nothing, and keeps nothing out.
pub const KEY_FILE: &str = "efface.key";

impl Store {
    /// Reads the key and the watched files, and has the mask apply them from now on.
    pub(super) fn learn_secrets(&self) -> Result<Knowledge> {
        let rows: Vec<(KeptOutId, Time, Vec<u8>)> =
            self.rows("SELECT id, at, fingerprint FROM kept_out ORDER BY id", [], |row| {
                row.try_into()
            })?;
        let key = (!rows.is_empty()).then(|| read_key(self.home()).ok()).flatten();
        let mut fingerprints = key.as_ref().map(Fingerprints::new);
        let mut kept_out = Vec::new();
        for (id, at, fingerprint) in rows {
            let works = fingerprints.as_mut().is_some_and(|all| all.add(&fingerprint));
            kept_out.push(KeptOut { id, at, works });
        }
        let paths: Vec<String> = self.values("SELECT path FROM watched ORDER BY id", [])?;
        let watched: Vec<Watched> = paths.into_iter().map(Watched::read).collect();
        let values =
            watched.iter().flat_map(|file| &file.secrets).flat_map(|found| found.values.keys());
        let known = Known::new(fingerprints, &Vec::from_iter(values.map(String::as_str)));
        known.map_err(Error::internal)?.apply();
        Ok(Knowledge { kept_out, watched, edition: self.mark(Mark::MadeKnown)?.into() })
    }

    /// Stands before text is stored, under the write lock: what was masked may have waited for that.
    pub fn check_mask_is_current(&self) -> Result<()> {
        if self.mark(Mark::MadeKnown)? == self.knowledge.edition.get() {
            return Ok(());
        }
        self.knowledge.edition.set(self.learn_secrets()?.edition.get());
        let message = "words were kept out meanwhile, or a file was watched";
        Err(Error::new(Code::Conflict, message, "That part was not stored. Run this again."))
    }

    /// Gives the new number.
    fn raise(&self, mark: Mark) -> Result<i64> {
        let next = self.mark(mark)? + 1;
        self.set_mark(mark, next).map(|()| next)
    }

    /// Call under the write lock, which also guards the making of the key.
    pub fn keep_out(&self, words: &str) -> Result<KeptOutId> {
        let key = read_key(self.home()).or_else(|cause| match cause.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::UnexpectedEof => make_key(self.home()),
            _ => Err(cause),
        });
        let key = key.map_err(|cause| Error::io("use", &self.home().join(KEY_FILE), &cause))?;
        self.raise(Mark::MadeKnown)?;
        let sql = "INSERT INTO kept_out (id, at, fingerprint) VALUES (?1, ?2, ?3)";
        let row = (self.raise(Mark::KeptOut)?, Time::now(), mask::fingerprint(&key, words));
        self.insert(sql, row).map(KeptOutId)
    }

    /// Whether there was such a fingerprint.
    pub fn drop_kept_out(&self, id: KeptOutId) -> Result<bool> {
        self.delete_for_good("DELETE FROM kept_out WHERE id = ?1", id)
    }

    pub fn watch(&self, path: &str) -> Result<()> {
        let sql = "INSERT INTO watched (path) SELECT ?1 WHERE ?1 NOT IN (SELECT path FROM watched)";
        self.run(sql, [path])?;
        self.raise(Mark::MadeKnown).map(drop)
    }

    /// Whether it was watched.
    pub fn unwatch(&self, path: &str) -> Result<bool> {
        self.delete_for_good("DELETE FROM watched WHERE path = ?1", path)
    }

    fn delete_for_good(&self, sql: &str, which: impl rusqlite::ToSql) -> Result<bool> {
        let is_deleted = self.run(sql, (which,))? > 0;
        is_deleted.then(|| self.mark_clearing_unfinished()).transpose()?;
        Ok(is_deleted)
    }
}

fn read_key(home: &Path) -> io::Result<Key> {
    let mut key = Key::default();
    folders::open_transcript(&home.join(KEY_FILE))?.read_exact(&mut key)?;
    Ok(key)
}

/// It is on the disk before any fingerprint that needs it.
fn make_key(home: &Path) -> io::Result<Key> {
    let (folder, mut key, mut options) = (Folder::grant(home)?, Key::default(), OpenOptions::new());
    getrandom::fill(&mut key).map_err(io::Error::other)?;
    options.write(true).create(true).truncate(true).mode(0o600);
    let mut file = folder.open_regular(Path::new(KEY_FILE), &mut options)?;
    file.write_all(&key)?;
    file.sync_all()?;
    folder.dir.open(".")?.sync_all()?;
    Ok(key)
}
