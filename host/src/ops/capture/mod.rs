//! Capturing what is new in a running session's transcript, through the importer.
//!
//! The transcript is the queue. The cursor moves only together with the messages before it, so
//! whatever fails here is read again next time.

pub mod notes;

use std::io::ErrorKind;
use std::path::Path;

use self::notes::{Note, Trouble};
use super::import::{Imported, Importer, stem};
use super::{Context, private};
use crate::ingest::containers;
use crate::ingest::transcript::{Cursor, Reader, WindowState};
use crate::model::error::{Code, Error, Result};
use crate::model::is_uuid;
use crate::os::folders;
use crate::store::Followed;
use crate::text::mask;

/// How many of a project's transcripts are looked at for turns that no hook has read yet.
const LATELY: u32 = 16;

/// Inside a window over the whole store no cursor moves, so what was said before it is read later.
fn rests(context: &Context) -> Result<bool> {
    Ok(private::is_everywhere(&context.store.open_windows()?))
}

pub fn transcript(context: &Context, path: &Path) -> Result<()> {
    if rests(context)? { Ok(()) } else { read_on(context, path) }
}

/// The private windows at a transcript's end. It stores nothing.
pub fn window_state(context: &Context, path: &Path) -> Result<WindowState> {
    let path = folders::absolute(path);
    let unreadable = |cause| Error::io("read", &path, &cause);
    let (inode, _) = match containers::extent(&path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(WindowState::default()),
        opened => opened.map_err(unreadable)?,
    };
    let earlier = context.store.followed(&mask::clean_name(&path.to_string_lossy()).text)?;
    let cursor = cursor(earlier.as_ref(), inode);
    let file = containers::open(&path).map_err(unreadable)?;
    let mut reader = Reader::resume(file, &path, &cursor).map_err(unreadable)?;
    reader.by_ref().try_for_each(|line| line.map(drop)).map_err(unreadable)?;
    Ok(reader.window_state())
}

fn cursor(earlier: Option<&Followed>, inode: u64) -> Cursor {
    let earlier = earlier.filter(|earlier| earlier.inode == inode);
    earlier.and_then(|earlier| serde_json::from_str(&earlier.position).ok()).unwrap_or_default()
}

/// Reads on from the cursor. The caller has seen that no window is open over the whole store.
pub fn read_on(context: &Context, path: &Path) -> Result<()> {
    match read_once(context, path) {
        // A forget changed files meanwhile, or the mask has learnt more.
        Err(Error { code: Code::Conflict, .. }) => read_once(context, path),
        read => read,
    }
}

fn read_once(context: &Context, path: &Path) -> Result<()> {
    let store = &context.store;
    if store.is_excluded(&context.project)? {
        return Ok(());
    }
    let path = folders::absolute(path);
    let name = mask::clean_name(&path.to_string_lossy()).text.into_owned();
    let unreadable = |cause| Error::io("read", &path, &cause);
    let (mut importer, mut windows) = (Importer::new(context)?, WindowState::default());
    let extent = match containers::extent(&path) {
        // At a session's start the file is yet to be written, but it is noted for later.
        Err(cause) if cause.kind() == ErrorKind::NotFound => None,
        opened => Some(opened.map_err(unreadable)?),
    };
    let earlier = store.followed(&name)?;
    if extent.is_none() && earlier.is_some() {
        return Ok(());
    }
    let mut now = Followed { path: name, inode: 0, length: 0, position: String::new() };
    if let Some(extent) = extent {
        (now.inode, now.length) = extent;
        let file = containers::open(&path).map_err(unreadable)?;
        let cursor = cursor(earlier.as_ref(), now.inode);
        let mut reader = Reader::resume(file, &path, &cursor).map_err(unreadable)?;
        importer.read(&mut reader, &path, true)?;
        if met_damage(&importer.done, reader.open_line()) {
            let code = if importer.done.warnings.is_empty() { Code::BadInput } else { Code::Io };
            let noted = Note::new(&path, context.project.folder.as_deref(), code)
                .leave(store.home(), Trouble::Damaged);
            noted.map_err(|cause| Error::io("write in", store.home(), &cause))?;
        }
        windows = reader.window_state();
        now.position = serde_json::to_string(&reader.cursor()).map_err(Error::internal)?;
    }
    if earlier
        .is_some_and(|earlier| earlier.position == now.position && earlier.length == now.length)
    {
        return importer.flush();
    }
    let last = importer.last.take();
    importer.flush_with(|| {
        if let Some((session, at)) = last {
            // The lines that a fork copied may still name the session that they came from.
            let session = Some(stem(&path)).filter(|stem| is_uuid(stem)).unwrap_or(session);
            private::session::follow(context, &session, windows, at)?;
        }
        store.follow(store.ensure_project(&context.project)?, &now)
    })
}

/// A last line that has no end yet is still being written, and will be read again.
fn met_damage(done: &Imported, open_line: Option<u64>) -> bool {
    !done.warnings.is_empty() || done.damaged_lines.iter().any(|d| Some(d.line) != open_line)
}

/// Reads the transcripts, of any project, that a hook had to leave.
pub fn backlog(context: &Context) -> Result<()> {
    let home = context.store.home();
    for note in Note::all(home, Trouble::Unread) {
        if rests(context)? {
            break;
        }
        let project = note.folder.as_deref().map(folders::project_of);
        let project =
            context.store.as_stored(project.unwrap_or_else(|| context.project.clone()))?;
        match read_on(&Context { project, ..context.clone() }, &note.transcript) {
            Ok(()) => note.remove(home, Trouble::Unread),
            // Its note stays for `doctor`, and must not hold up the others.
            Err(Error { code: Code::Io, .. }) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Reads the backlog, and on in the project's recent transcripts that have grown, such as that of
/// the turn that is running.
pub fn recent(context: &Context) -> Result<()> {
    backlog(context)?;
    let Some(project) = context.project_id()? else { return Ok(()) };
    for followed in context.store.followed_lately(project, LATELY)? {
        let path = Path::new(&followed.path);
        if containers::extent(path).is_ok_and(|now| now != (followed.inode, followed.length)) {
            transcript(context, path)?;
        }
    }
    Ok(())
}
