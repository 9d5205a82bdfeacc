//! Keeping a session's stored windows in step with the phrases that were said in it.
//!
//! The transcript decides what of it is stored. The rows are for those who do not read it: write
//! tools, `status`, and the files of subagents.

use std::ops::Range;

use crate::ingest::transcript::WindowState;
use crate::model::Time;
use crate::model::error::Result;
use crate::ops::Context;
use crate::store::{Store, Window};
use crate::text::directive::{Passage, Phrases};

fn opened_at(store: &Store, session: &str) -> Result<Vec<Time>> {
    let open = store.open_windows()?;
    Ok(open.iter().filter(|window| window.is_of(session)).map(|window| window.opened).collect())
}

/// How many windows are open in the session, by its rows or its transcript.
pub fn depth(
    context: &Context,
    session: Option<&str>,
    windows: Option<WindowState>,
) -> Result<u32> {
    let rows = session.map_or(Ok(Vec::new()), |session| opened_at(&context.store, session))?;
    Ok((rows.len() as u32).max(windows.map_or(0, |windows| windows.depth)))
}

/// Acts on a live prompt. Counting from the transcript, where there is one, makes a second delivery
/// of the prompt arrive at the same depth as the first.
pub fn hear(
    context: &Context,
    session: &str,
    windows: Option<WindowState>,
    phrases: &Phrases<'_>,
) -> Result<Passage> {
    let store = &context.store;
    store.write(|| {
        let opened = opened_at(store, session)?;
        let rows = opened.len() as u32;
        // An inherited window, or one from before a resume into a new file, has no phrase in the
        // transcript. It goes by dates, so it cannot end in the middle of a prompt.
        let lacks_it = |s: WindowState| s.depth == 0 && opened.last().copied() > s.marked();
        let is_unseen = windows.is_some_and(lacks_it);
        let is_by_date = is_unseen && !phrases.opens();
        let has_words = |range: Range<usize>| !phrases.text()[range].trim().is_empty();
        if is_by_date && phrases.hidden(1).into_iter().any(has_words) {
            return Ok(Passage { depth: rows, opened: 0, closed: 0, public: String::new() });
        }
        let windows = windows.filter(|_| !is_by_date);
        let mut passage = phrases.pass(windows.map_or(rows, |s| s.depth_before(phrases)));
        if !phrases.closes() {
            passage.depth = passage.depth.max(rows);
        }
        let is_inherited = |w: &Window| w.is_of(session) && w.inherited_from.is_some();
        if is_unseen
            && !phrases.begins_by_closing()
            && store.open_windows()?.iter().any(is_inherited)
        {
            passage.public.clear();
        }
        let (project, now) = (store.ensure_project(&context.project)?, Time::now());
        (rows..passage.depth).try_for_each(|_| store.open_window(Some((project, session)), now))?;
        (passage.depth..rows).try_for_each(|_| store.close_window(Some(session), now))?;
        Ok(passage)
    })
}

/// Opens a window over a session that takes the place of a private one.
pub fn inherit(context: &Context, session: &str, from: &Window) -> Result<()> {
    let store = &context.store;
    store.write(|| {
        let project = store.ensure_project(&context.project)?;
        if opened_at(store, session)?.is_empty() {
            store.inherit_window(project, session, from)?;
        }
        store.note_prompted(project, session)
    })
}

/// Catches up with phrases that no live prompt brought, as in a fork. `last` is the time of the
/// transcript's last message. Call it inside a write.
pub fn follow(
    context: &Context,
    session: &str,
    windows: WindowState,
    last: Option<Time>,
) -> Result<()> {
    let (store, Some(marked)) = (&context.store, windows.marked()) else { return Ok(()) };
    let (open, at) = (opened_at(store, session)?, marked.min(Time::now()));
    // The transcript lags: it may have yet to show the prompt that opened or closed the last row.
    if open.last().is_some_and(|opened| *opened <= marked) {
        (windows.depth as usize..open.len())
            .try_for_each(|_| store.close_window(Some(session), at))?;
    }
    if open.len() < windows.depth as usize && store.last_closing(session)? <= last {
        let over = (store.ensure_project(&context.project)?, session);
        (open.len()..windows.depth as usize).try_for_each(|_| store.open_window(Some(over), at))?;
    }
    Ok(())
}

/// Notes that the session is active. With no window open, this touches nothing.
pub fn attend(context: &Context, open: &[Window], session: &str, is_typed: bool) -> Result<()> {
    let store = &context.store;
    if let Some(outermost) = open.iter().find(|window| window.session.is_none()) {
        store.write(|| store.attend(session, outermost.opened))?;
    }
    if is_typed
        && open.iter().any(|window| window.session.is_some())
        && let Some(project) = context.project_id()?
        && open.iter().any(|w| w.project == Some(project) && w.prompted != w.is_of(session))
    {
        store.write(|| store.note_prompted(project, session))?;
    }
    Ok(())
}
