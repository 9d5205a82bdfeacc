//! A session that takes the place of one that is off the record.
//!
//! A window belongs to a session id, and `/clear`, `/new`, a fork and a resume all change the id under
//! the owner. The new session inherits the window, or else the owner is told that it has none.

use super::event::{Event, Start};
use super::history;
use crate::agents::hooks::SessionHeader;
use crate::model::error::{Error, Result};
use crate::ops::private::session;
use crate::ops::{Context, capture};
use crate::store::Window;

pub enum Standing {
    /// No private session could be mistaken for this one.
    Unrelated,
    /// It has a window of its own.
    Private,
    Inherited,
    NotInherited(Error),
    /// It is stored, though it may follow a private one.
    Public,
}

/// Opens the window that a starting session inherits.
pub fn start(context: &Context, event: &Event, open: &[Window]) -> Result<Standing> {
    let Some(name) = event.session() else { return Ok(Standing::Unrelated) };
    if open.iter().any(|window| window.is_of(name)) {
        return Ok(Standing::Private);
    }
    if open.iter().all(|window| window.session.is_none())
        || event.start() == Start::Compact
        || context.store.is_excluded(&context.project)?
    {
        return Ok(Standing::Unrelated);
    }
    let windows = event.transcript().and_then(|path| capture::window_state(context, path).ok());
    let windows = windows.unwrap_or_default();
    if windows.depth > 0 {
        return Ok(Standing::Private);
    }
    let (header, latest) = (event.transcript().and_then(history::header), latest(context, open)?);
    let recent = |window: &Window| history::recent_transcript(context, window.session.as_ref()?);
    let replaces = matches!(event.start(), Start::Clear | Start::Fork);
    let predecessor = match &header {
        Some(SessionHeader { is_interactive: false, forked_from: None, .. }) => None,
        // Such a fork holds none of its parent's phrases.
        Some(SessionHeader { forked_from: Some(parent), .. }) => {
            open.iter().find(|w| w.is_of(parent))
        }
        // An agent with headers reports `/new` as any other start, after the first prompt is sent.
        Some(_) => {
            latest.filter(|w| recent(w).is_some_and(|path| history::header(&path).is_some()))
        }
        // Without a header, nothing names the session that was left.
        None => latest.filter(|_| replaces),
    };
    if let Some(from) = predecessor {
        let opened = session::inherit(context, name, from);
        return Ok(opened.map_or_else(Standing::NotInherited, |()| Standing::Inherited));
    }
    // With several terminals, the latest prompt need not be that of the session which was left.
    let has_recent = || open.iter().any(|window| recent(window).is_some());
    let may_follow = match header {
        // After a private prompt, the prompt that comes with this start gives the notice.
        Some(header) => header.is_interactive && latest.is_none() && has_recent(),
        None => latest.is_some() || replaces && has_recent(),
    };
    Ok(if may_follow { Standing::Public } else { Standing::Unrelated })
}

/// The window of the session that had the project's latest prompt, if that is off the record.
pub fn latest<'a>(context: &Context, open: &'a [Window]) -> Result<Option<&'a Window>> {
    let mut prompted = open.iter().filter(|w| w.prompted && w.session.is_some()).peekable();
    let project = if prompted.peek().is_some() { context.project_id()? } else { None };
    Ok(prompted.rfind(|window| window.project == project))
}
