//! Private windows: the agent keeps its memory, and nothing new is stored.

pub mod adapters;
pub mod note;
pub mod run;
mod servers;
pub mod session;
pub mod window;

use super::Context;
use crate::agents;
use crate::model::Via;
use crate::model::error::{Code, Error, Result};
use crate::os::folders::known;
use crate::os::overlay;
use crate::store::Window;

/// Entry points turn its error into a success that says so.
pub fn guard(context: &Context) -> Result<()> {
    if is_inside(context, &context.store.open_windows()?)? { Err(not_kept()) } else { Ok(()) }
}

pub fn not_kept() -> Error {
    let hint = "Reading and forgetting work as usual. `efface private status` shows the window.";
    Error::new(Code::NotKept, "a private window is open, so nothing was kept", hint)
}

/// Whether no session at all is being stored.
pub fn is_everywhere(open: &[Window]) -> bool {
    open.iter().any(|window| window.session.is_none()) || overlay::is_inside()
}

/// Whether the caller's writes are private. The hook knows its session, and decides for that itself.
pub fn is_inside(context: &Context, open: &[Window]) -> Result<bool> {
    if is_everywhere(open) {
        return Ok(true);
    }
    if open.is_empty() || context.via == Via::Hook {
        return Ok(false);
    }
    let mut sessions =
        agents::ALL.iter().filter_map(|agent| known::variable(agent.session_variable()));
    if sessions.any(|id| open.iter().any(|window| window.is_of(&id.to_string_lossy()))) {
        return Ok(true);
    }
    // A server's variable is missing or stale, and a call most likely answers the latest prompt.
    let project = context.project_id()?;
    Ok(context.via == Via::Mcp && open.iter().any(|w| w.prompted && w.project == project))
}
