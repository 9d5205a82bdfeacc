//! The resumption note: where the work stood, for the project's next session and no other.

use serde::Serialize;

use crate::model::error::{Error, Result};
use crate::model::limit::RESUME_NOTE;
use crate::model::project_name;
use crate::ops::Context;
use crate::text::mask;

#[derive(Serialize)]
pub struct Left {
    pub project: String,
    /// Whether it took the place of an earlier note.
    pub replaced: bool,
    /// How many secrets were masked in it.
    pub masked: usize,
}

/// Works inside a window too, since a note is left on purpose.
pub fn leave(context: &Context, text: &str) -> Result<Left> {
    crate::ops::exclude::guard(context)?;
    let (store, clean) = (&context.store, mask::clean(text));
    let text = clean.text.trim();
    if text.is_empty() {
        return Err(Error::input("the note is empty, or all private", "Say where the work stood."));
    }
    RESUME_NOTE.check("the note", text.len())?;
    let replaced = store.write(|| {
        let project = store.ensure_project(&context.project)?;
        let replaced = store.take_resume_note(project)?.is_some();
        store.put_resume_note(project, text).map(|()| replaced)
    })?;
    if replaced {
        store.clear()?;
    }
    let project = project_name(&context.project.identity).to_owned();
    Ok(Left { project, replaced, masked: clean.masked })
}

/// Removes the note. Clearing may have to wait, so the caller does it after handing the note over.
pub fn take(context: &Context) -> Result<Option<String>> {
    let store = &context.store;
    match context.project_id()? {
        Some(id) if store.resume_note(id)?.is_some() => store.write(|| store.take_resume_note(id)),
        _ => Ok(None),
    }
}
