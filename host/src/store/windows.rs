//! Private windows, which are stretches of time, and the notes that are left on entering one.

use std::ops::Range;

use rusqlite::Row;
use serde::Serialize;

use super::Store;
use crate::model::error::Result;
use crate::model::{Item, Metadata, ProjectId, Switch, Time};
use crate::text::mask;

const COLUMNS: &str = "session, project, opened, closed, prompted, inherited_from";

#[derive(Clone, Serialize)]
pub struct Window {
    /// `None` for a window over the whole store.
    pub session: Option<String>,
    #[serde(skip)]
    pub project: Option<ProjectId>,
    pub opened: Time,
    #[serde(skip)]
    pub closed: Option<Time>,
    /// Whether its session had the project's latest prompt.
    #[serde(skip)]
    pub prompted: bool,
    /// The session whose place its own took. Its own transcript has no phrase that opens it.
    #[serde(skip)]
    pub inherited_from: Option<String>,
}

impl Window {
    pub fn is_of(&self, session: &str) -> bool {
        self.session.as_deref().is_some_and(|own| own == mask::clean_name(session).text)
    }

    fn overlaps(&self, (first, last): (Time, Time)) -> bool {
        self.opened <= last && self.closed.is_none_or(|closed| first < closed)
    }

    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        let (session, project, opened) = (row.get(0)?, row.get(1)?, row.get(2)?);
        let (closed, prompted, inherited_from) = (row.get(3)?, row.get(4)?, row.get(5)?);
        Ok(Self { session, project, opened, closed, prompted, inherited_from })
    }
}

/// Every window there has been.
pub struct Windows {
    windows: Vec<Window>,
    /// The sessions that were active inside a window over the whole store.
    attended: Vec<String>,
}

impl Windows {
    /// The times of the windows over the whole store.
    pub fn over_all(&self) -> Vec<Range<Time>> {
        let whole = self.windows.iter().filter(|window| window.session.is_none());
        whole.map(|window| window.opened..window.closed.unwrap_or(Time(i64::MAX))).collect()
    }

    /// Whether a stored window keeps the item out. `span` is the first and last that is known of
    /// its session, which decides for an undated one.
    pub fn is_private(&self, item: &Item, metadata: &Metadata, span: Option<(Time, Time)>) -> bool {
        let sessions = || item.session.iter().chain(&metadata.parent);
        let time = item.at.map(|at| (at, at));
        let times = || time.or(span).into_iter().chain(metadata.inherited);
        self.windows.iter().any(|w| w.session.is_none() && times().any(|t| w.overlaps(t)))
            || self.is_in_session_window(item, metadata)
            || time.is_none() && sessions().any(|session| self.attended.contains(session))
    }

    /// Whether a window over the item's session, or over its parent, keeps it out.
    pub fn is_in_session_window(&self, item: &Item, metadata: &Metadata) -> bool {
        // An agent dates a prompt before or after the hook that closes the window, so for the prompt
        // that ends an inherited one its phrases decide.
        let holds = |window: &Window| match (&window.inherited_from, metadata.switch, item.at) {
            (Some(_), Some(Switch::Closes), _) => false,
            (Some(_), Some(Switch::Opens { last_phrase }), at) => {
                last_phrase < Some(window.opened) && at.is_none_or(|at| window.opened <= at)
            }
            (_, _, at) => {
                metadata.marked < Some(window.opened)
                    && at.is_none_or(|at| window.overlaps((at, at)))
            }
        };
        let sessions = || item.session.iter().chain(&metadata.parent);
        self.windows.iter().any(|w| holds(w) && sessions().any(|session| w.is_of(session)))
    }

    /// The other sessions that this one's windows passed through, the nearest first.
    pub fn passed_through(&self, session: &str) -> Vec<String> {
        let (mut chain, mut next) = (Vec::new(), vec![session.to_owned()]);
        while let Some(heir) = next.pop() {
            if !chain.contains(&heir) {
                let own = self.windows.iter().filter(|window| window.is_of(&heir));
                next.extend(own.filter_map(|window| window.inherited_from.clone()));
                chain.push(heir);
            }
        }
        chain.split_off(1)
    }
}

impl Store {
    pub fn windows(&self) -> Result<Windows> {
        let windows = self.rows(&format!("SELECT {COLUMNS} FROM windows"), [], Window::read)?;
        let attended = if windows.is_empty() { Vec::new() } else { self.attended(None)? };
        Ok(Windows { windows, attended })
    }

    /// The oldest first.
    pub fn open_windows(&self) -> Result<Vec<Window>> {
        let sql = format!("SELECT {COLUMNS} FROM windows WHERE closed IS NULL ORDER BY id");
        self.rows(&sql, [], Window::read)
    }

    /// Over one session of a project, or else over the whole store.
    pub fn open_window(&self, over: Option<(ProjectId, &str)>, at: Time) -> Result<()> {
        let (project, session) = over.map(|(id, name)| (id, mask::clean_name(name).text)).unzip();
        let sql = "INSERT INTO windows (session, project, opened, prompted) VALUES (?1, ?2, ?3, 1)";
        self.run(sql, (session.as_deref(), project, at)).map(drop)
    }

    /// Opens one over a session that takes the place of the session of `from`.
    pub fn inherit_window(&self, project: ProjectId, session: &str, from: &Window) -> Result<()> {
        let sql = "INSERT INTO windows (session, project, opened, prompted, inherited_from)
                   VALUES (?1, ?2, ?3, 1, ?4)";
        self.run(sql, (&*mask::clean_name(session).text, project, Time::now(), &from.session))
            .map(drop)
    }

    /// Closes the newest of the session, or of the whole store.
    pub fn close_window(&self, session: Option<&str>, at: Time) -> Result<()> {
        let session = session.map(|name| mask::clean_name(name).text);
        self.run(
            "UPDATE windows SET closed = max(opened, ?2)
             WHERE id = (SELECT max(id) FROM windows WHERE closed IS NULL AND session IS ?1)",
            (session.as_deref(), at),
        )
        .map(drop)
    }

    pub fn last_closing(&self, session: &str) -> Result<Option<Time>> {
        let sql = "SELECT max(closed) FROM windows WHERE session = ?1";
        self.value(sql, [&*mask::clean_name(session).text])
    }

    pub fn note_prompted(&self, project: ProjectId, session: &str) -> Result<()> {
        let sql =
            "UPDATE windows SET prompted = (session = ?2) WHERE closed IS NULL AND project = ?1";
        self.run(sql, (project, &*mask::clean_name(session).text)).map(drop)
    }

    /// Notes that the session was active in the window over the whole store that opened then.
    pub fn attend(&self, session: &str, opened: Time) -> Result<()> {
        self.run(
            "INSERT INTO window_sessions (session, opened) SELECT ?1, ?2
             WHERE NOT EXISTS (SELECT 1 FROM window_sessions WHERE session = ?1 AND opened = ?2)",
            (&*mask::clean_name(session).text, opened),
        )
        .map(drop)
    }

    /// The sessions that were active in the window that opened then, or in any.
    pub fn attended(&self, opened: Option<Time>) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT session FROM window_sessions WHERE ?1 IS NULL OR opened = ?1";
        self.values(sql, [opened])
    }

    pub fn resume_note(&self, project: ProjectId) -> Result<Option<String>> {
        self.value("SELECT text FROM resume_notes WHERE project = ?1", [project])
    }

    /// Removes the project's note. The caller clears the bytes after the commit.
    pub fn take_resume_note(&self, project: ProjectId) -> Result<Option<String>> {
        let note = self.resume_note(project)?;
        if note.is_some() {
            self.run("DELETE FROM resume_notes WHERE project = ?1", [project])?;
            self.mark_clearing_unfinished()?;
        }
        Ok(note)
    }

    pub fn put_resume_note(&self, project: ProjectId, text: &str) -> Result<()> {
        let sql = "INSERT INTO resume_notes (project, text) VALUES (?1, ?2)";
        self.run(sql, (project, text)).map(drop)
    }
}
