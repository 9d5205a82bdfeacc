//! Opening a transcript as JSON Lines, whether it is kept so, as one document or as rows.
//!
//! The transcript of a session in a database has the path `DATABASE/SESSION`.

use std::io::{self, Cursor, Read, Seek};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rusqlite::Connection;

use crate::agents;
use crate::agents::transcripts::{Container, Queries};
use crate::os::folders::{self, database};
use crate::text::decode;

const MOST_DOCUMENT_BYTES: u64 = 256 << 20;
const UNKNOWN_SHAPE: &str = "its format is unknown; a newer efface may be able to read it";

pub trait Seekable: Read + Seek {}

impl<T: Read + Seek> Seekable for T {}

/// How the file holds sessions, if an agent knows it for a document or a database.
pub fn container(path: &Path) -> Option<Container> {
    agents::ALL.iter().find_map(|agent| agent.container(path))
}

/// The file that holds the transcript.
pub fn file_of(transcript: &Path) -> &Path {
    in_database(transcript).map_or(transcript, |(file, ..)| file)
}

fn in_database(transcript: &Path) -> Option<(&Path, &'static Queries, &str)> {
    let (file, session) = (transcript.parent()?, transcript.file_name()?.to_str()?);
    let Container::Database(queries) = container(file)? else { return None };
    (!folders::is_folder(file)).then_some((file, queries, session))
}

pub fn open(transcript: &Path) -> io::Result<Box<dyn Seekable>> {
    if let Some((file, queries, session)) = in_database(transcript) {
        return Ok(Box::new(Database::open(file, queries)?.lines(session)?));
    }
    let file = folders::open_transcript(transcript)?;
    Ok(match container(transcript) {
        Some(Container::Document(render)) => Box::new(rendered(transcript, file, render)?),
        _ => Box::new(file),
    })
}

/// The same for a file of one session that is open already.
pub fn as_lines<'a>(path: &Path, input: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    Ok(match container(path) {
        Some(Container::Document(render)) => Box::new(rendered(path, input, render)?),
        _ => Box::new(input),
    })
}

fn rendered(
    path: &Path,
    input: impl Read,
    render: fn(&Path, &str) -> Option<String>,
) -> io::Result<Cursor<String>> {
    let mut bytes = Vec::new();
    if input.take(MOST_DOCUMENT_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_DOCUMENT_BYTES {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than 256 MiB"));
    }
    // Spaces in its place keep every offset.
    if let Some(mark @ [0xef, 0xbb, 0xbf]) = bytes.get_mut(..3) {
        mark.fill(b' ');
    }
    let text = decode::text(&bytes).map_err(|error| io::Error::other(error.message))?;
    render(path, &text).map(Cursor::new).ok_or_else(|| io::Error::other(UNKNOWN_SHAPE))
}

/// The file's inode, and a number that changes as the transcript grows. It reads no message.
pub fn extent(transcript: &Path) -> io::Result<(u64, u64)> {
    let metadata = folders::open_transcript(file_of(transcript))?.metadata()?;
    let length = match in_database(transcript) {
        Some((file, queries, session)) => Database::open(file, queries)?.revision(session)?,
        None => metadata.len(),
    };
    Ok((metadata.ino(), length))
}

pub struct Database {
    db: Connection,
    queries: &'static Queries,
}

impl Database {
    pub fn open(file: &Path, queries: &'static Queries) -> io::Result<Self> {
        Ok(Self { db: database::open(file)?, queries })
    }

    pub fn sessions(&self) -> io::Result<Vec<String>> {
        let mut select = self.prepare(self.queries.sessions)?;
        select.query_map([], |row| row.get(0)).and_then(Iterator::collect).map_err(io::Error::other)
    }

    pub fn header(&self, session: &str) -> io::Result<Vec<u8>> {
        self.select(self.queries.header, session)
    }

    pub fn lines(&self, session: &str) -> io::Result<Cursor<Vec<u8>>> {
        let Queries { lines, optional_lines, .. } = self.queries;
        let lines = lines.iter().find(|sql| self.prepare(sql).is_ok());
        let lines = lines.ok_or_else(|| io::Error::other(UNKNOWN_SHAPE))?;
        let mut all = [self.header(session)?, self.select(lines, session)?].concat();
        if self.prepare(optional_lines).is_ok() {
            all.extend(self.select(optional_lines, session)?);
        }
        Ok(Cursor::new(all))
    }

    fn select(&self, sql: &str, session: &str) -> io::Result<Vec<u8>> {
        let (mut select, mut lines) = (self.prepare(sql)?, Vec::new());
        let mut rows = select.query([session]).map_err(io::Error::other)?;
        while let Some(row) = rows.next().map_err(io::Error::other)? {
            let cell = row.get_ref(0).map_err(io::Error::other)?;
            let json = cell.as_bytes().map_err(io::Error::other)?;
            lines.extend(json.iter().map(|&byte| if byte == b'\n' { b' ' } else { byte }));
            lines.push(b'\n');
        }
        Ok(lines)
    }

    fn revision(&self, session: &str) -> io::Result<u64> {
        let revision = self.prepare(self.queries.revision)?.query_row([session], |row| row.get(0));
        revision.map(i64::cast_unsigned).map_err(io::Error::other)
    }

    /// The database has been opened, so a statement fails here for a missing table or column.
    fn prepare(&self, sql: &str) -> io::Result<rusqlite::CachedStatement<'_>> {
        self.db.prepare_cached(sql).map_err(|_| io::Error::other(UNKNOWN_SHAPE))
    }
}
