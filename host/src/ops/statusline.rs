//! Whether what is said in a session now will be stored.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::capture::notes::{Fault, Note, Trouble};
use super::guard::state::Tally;
use super::{Context, capture, guard, private};
use crate::agents;
use crate::ingest::transcript::{self, Reader};
use crate::install::HookStatus;
use crate::model::error::{Code, Result};
use crate::model::{Author, Scope, Via};
use crate::os::folders::{self, known};
use crate::os::overlay;
use crate::store::{Followed, Patience, Store, Window};
use crate::text::mask;

/// What an agent tells its status line.
#[derive(Default, Deserialize)]
pub struct Session {
    session_id: Option<String>,
    transcript_path: Option<PathBuf>,
    cwd: Option<PathBuf>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(tag = "state", content = "cause", rename_all = "snake_case")]
pub enum State {
    Capturing,
    OffTheRecord,
    /// The caller named no session, and one of the project's is off the record.
    WindowOpen,
    Excluded,
    NoHook,
    /// The hook has left whole turns of this session unread.
    Behind,
    Fault(Code),
}

#[derive(Serialize)]
pub struct Line {
    #[serde(flatten)]
    pub state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guard: Option<Tally>,
}

pub fn line(home: Option<&Path>, project: Option<&str>, session: &Session) -> Line {
    let guard = known::store_home(home).ok().and_then(|home| guard::state::tally(&home));
    Line { state: state(home, project, session), guard }
}

fn state(home: Option<&Path>, project: Option<&str>, session: &Session) -> State {
    if overlay::is_inside() {
        return State::OffTheRecord;
    }
    let examine = || {
        let store = Store::open(&known::store_home(home)?, Patience::HOOK)?;
        let context = match &session.cwd {
            Some(folder) => Context::for_agent(store, Via::Cli, folders::project_of(folder))?,
            None => Context::for_owner(store, project)?,
        };
        examine(&context, session)
    };
    examine().unwrap_or_else(|error| State::Fault(error.code))
}

fn examine(context: &Context, session: &Session) -> Result<State> {
    let (store, open) = (&context.store, context.store.open_windows()?);
    let transcript = session.transcript_path.as_deref().filter(|path| path.file_name().is_some());
    let transcript = transcript.map(folders::absolute);
    let transcript = transcript.as_deref();
    if store.is_excluded(&context.project)? {
        return Ok(State::Excluded);
    }
    if private::is_everywhere(&open) {
        return Ok(State::OffTheRecord);
    }
    let followed =
        transcript.map(|path| store.followed(&mask::clean_name(&path.to_string_lossy()).text));
    let followed = followed.transpose()?.flatten();
    if is_private(context, session, transcript, &open)? {
        return Ok(State::OffTheRecord);
    }
    if let Some(code) = fault(store, transcript)? {
        return Ok(State::Fault(code));
    }
    let project = context.project_id()?;
    Ok(if transcript.is_some_and(|path| has_unread_turns(path, followed.as_ref())) {
        State::Behind
    } else if followed.is_none() && !has_hooks() {
        State::NoHook
    } else if session.session_id.is_none() && open.iter().any(|w| w.project == project) {
        State::WindowOpen
    } else {
        State::Capturing
    })
}

/// As in capture, a stored window counts only if it opened after the transcript's last phrase.
fn is_private(
    context: &Context,
    session: &Session,
    transcript: Option<&Path>,
    open: &[Window],
) -> Result<bool> {
    let stretch = transcript.map(|path| capture::window_state(context, path)).transpose()?;
    let stretch = stretch.unwrap_or_default();
    let is_stored = match &session.session_id {
        Some(id) => open.iter().any(|w| w.is_of(id) && Some(w.opened) > stretch.marked()),
        None => private::is_inside(context, open)?,
    };
    Ok(is_stored || stretch.depth > 0)
}

fn fault(store: &Store, transcript: Option<&Path>) -> Result<Option<Code>> {
    // A hook that cannot write there cannot leave a note either.
    if !folders::is_writable(store.home()) || !folders::is_writable(&store.path()) {
        return Ok(Some(Code::StoreReadOnly));
    }
    if folders::disk_is_full(store.home()) {
        return Ok(Some(Code::DiskFull));
    }
    let mut unread = Note::all(store.home(), Trouble::Unread).into_iter();
    if let Some(note) = unread.rfind(|note| transcript.is_none_or(|path| note.transcript == path)) {
        return Ok(Some(note.code));
    }
    let Some(Fault { code, at }) = Fault::last(store.home()) else { return Ok(None) };
    Ok(store.last_capture(Scope::All)?.is_none_or(|captured| captured.0 <= at).then_some(code))
}

/// A hook that runs reads up to each prompt, so only the running turn can lie beyond its cursor. This
/// finds one that is killed or never started, and so leaves no note.
fn has_unread_turns(transcript: &Path, followed: Option<&Followed>) -> bool {
    let reader = || {
        let file = folders::open_transcript(transcript).ok()?;
        let inode = file.metadata().ok()?.ino();
        let position = followed.filter(|followed| followed.inode == inode).map(|f| &f.position);
        let cursor = position.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        Reader::resume(file, transcript, &cursor).ok()
    };
    let mut authors = reader().into_iter().flatten().map_while(Result::ok).filter_map(|line| {
        if let transcript::Line::Message(message) = line { Some(message.item.author) } else { None }
    });
    let two_turns = [Author::Owner, Author::Assistant, Author::Owner, Author::Assistant];
    two_turns.into_iter().all(|next| authors.any(|author| author == next))
}

fn has_hooks() -> bool {
    let program = std::env::args_os().next().unwrap_or_default();
    let runs = |agent| HookStatus::read(agent, &[&program.to_string_lossy()]);
    agents::ALL.iter().copied().any(|agent| runs(agent).is_ok_and(|hooks| hooks.all_run()))
}
