//! Opening, closing and listing windows from the command line.

use serde::Serialize;

use super::{adapters, note};
use crate::model::Time;
use crate::model::error::{Error, Result};
use crate::ops::{Context, capture};
use crate::os::overlay;
use crate::store::Window;

#[derive(Serialize)]
pub struct Privacy {
    /// Whether the caller's own writes would be dropped.
    pub private: bool,
    /// Whether the caller runs under `efface private run`.
    pub in_private_run: bool,
    /// All that are open, the oldest first.
    pub windows: Vec<Window>,
}

#[derive(Serialize)]
pub struct Started {
    #[serde(flatten)]
    pub now: Privacy,
    pub note: Option<note::Left>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct Stopped {
    /// How many windows were closed.
    pub closed: usize,
    /// The session whose windows those were.
    pub session: Option<String>,
    /// The sessions whose private turns the agents' own files still hold.
    pub agent_copies: Vec<String>,
    #[serde(flatten)]
    pub now: Privacy,
    pub warnings: Vec<String>,
}

/// A caller that is confined to a project sees no other project's sessions.
pub fn status(context: &Context) -> Result<Privacy> {
    let (mut windows, scope) = (context.store.open_windows()?, context.scope()?);
    let private = super::is_inside(context, &windows)?;
    windows.retain(|window| window.project.is_none_or(|project| scope.allows(project)));
    Ok(Privacy { private, in_private_run: overlay::is_inside(), windows })
}

pub fn start(context: &Context, note: Option<&str>) -> Result<Started> {
    refuse_in_private_run()?;
    let store = &context.store;
    let note = note.map(|text| note::leave(context, text)).transpose()?;
    // Capture rests inside the window. Whatever this misses is read after it.
    let _ = capture::recent(context);
    let is_outermost = store.write(|| {
        let is_outermost = whole_store(context)?.is_empty();
        store.open_window(None, Time::now()).map(|()| is_outermost)
    })?;
    let warnings = if is_outermost { adapters::start() } else { Vec::new() };
    Ok(Started { now: status(context)?, note, warnings })
}

/// Closes the newest window over the whole store.
pub fn stop(context: &Context) -> Result<Stopped> {
    refuse_in_private_run()?;
    let store = &context.store;
    let open = store.write(|| {
        let open = whole_store(context)?;
        store.close_window(None, Time::now()).map(|()| open)
    })?;
    let (mut warnings, mut agent_copies) = (Vec::new(), Vec::new());
    if let [outermost] = &open[..] {
        // Writes are back by now. The adapters clean up, and the agents' logs come last.
        warnings = adapters::stop();
        agent_copies = store.attended(Some(outermost.opened))?;
    }
    let closed = open.len().min(1);
    Ok(Stopped { closed, session: None, agent_copies, now: status(context)?, warnings })
}

/// Closes every window of the session whose id begins with `start`.
pub fn stop_session(context: &Context, start: &str) -> Result<Stopped> {
    refuse_in_private_run()?;
    let (store, start) = (&context.store, start.trim().to_lowercase());
    let mut names = store.write(|| {
        let open = store.open_windows()?.into_iter().filter_map(|window| window.session);
        let mut names: Vec<_> = open.filter(|n| n.to_lowercase().starts_with(&start)).collect();
        if names.iter().any(|name| name.to_lowercase() == start) {
            names.retain(|name| name.to_lowercase() == start);
        }
        if start.is_empty() || names.iter().any(|name| *name != names[0]) {
            let hint = "Give more of the id. `efface private status` lists the sessions.";
            return Err(Error::usage("that does not name one session", hint));
        }
        names.iter().try_for_each(|name| store.close_window(Some(name), Time::now()))?;
        Ok(names)
    })?;
    let (closed, session) = (names.len(), names.pop());
    let windows = store.windows()?;
    let earlier = session.iter().flat_map(|name| windows.passed_through(name));
    let agent_copies = session.iter().cloned().chain(earlier).collect();
    Ok(Stopped { closed, session, agent_copies, now: status(context)?, warnings: Vec::new() })
}

fn whole_store(context: &Context) -> Result<Vec<Window>> {
    let mut open = context.store.open_windows()?;
    open.retain(|window| window.session.is_none());
    Ok(open)
}

/// The store is not covered, so the change would outlast the run.
fn refuse_in_private_run() -> Result<()> {
    match overlay::is_inside() {
        true => Err(Error::usage(
            "this runs inside `efface private run`, which is private until its command exits",
            "Open or close other windows from a terminal outside it.",
        )),
        false => Ok(()),
    }
}
