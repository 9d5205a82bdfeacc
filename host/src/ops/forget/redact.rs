//! Keeping the words out of everything that a forget prints or stores.

use std::path::Path;
use std::rc::Rc;

use crate::agents::files::Running;
use crate::model::CUT_MARKER;
use crate::model::error::{Error, Result};
use crate::model::limit::REASON;
use crate::ops::texts::Sought;
use crate::text::mask;
use crate::text::terms::Echo;

pub enum Guard {
    /// Forgetting by ref: a text repeats the words by sharing enough of them.
    Echo(Echo),
    /// Forgetting by text: by containing them.
    Words(Rc<Sought>),
}

impl Guard {
    pub fn repeats(&self, label: &str) -> bool {
        match self {
            Self::Echo(echo) => echo.is_in_label(label),
            Self::Words(sought) => !sought.spans(label).is_empty(),
        }
    }

    /// The test for a text that the log would keep.
    pub fn is_in_reason(&self, text: &str) -> bool {
        self.repeats(text) || matches!(self, Self::Echo(echo) if echo.shares_long_word(text))
    }

    pub fn key(&self, key: Option<String>) -> Option<String> {
        key.filter(|key| !self.repeats(key))
    }

    /// A path or a name, with a marker for each part that repeats the words.
    pub fn path(&self, path: &str) -> String {
        if !self.repeats(path) {
            return path.to_owned();
        }
        let parts: Vec<&str> = path
            .split('/')
            .map(|part| if self.repeats(part) { CUT_MARKER } else { part })
            .collect();
        // The words may also run across several parts.
        Some(parts.join("/"))
            .filter(|path| !self.repeats(path))
            .unwrap_or_else(|| CUT_MARKER.to_owned())
    }

    pub fn file(&self, path: &Path) -> String {
        self.path(&path.to_string_lossy())
    }

    pub fn session(&self, session: &Running) -> Running {
        Running { name: self.path(&session.name), ..session.clone() }
    }

    /// The reason as the log will keep it.
    pub fn reason(&self, reason: Option<&str>) -> Result<Option<String>> {
        let Some(reason) = reason.map(str::trim).filter(|reason| !reason.is_empty()) else {
            return Ok(None);
        };
        let fault = if !REASON.allows(reason) {
            &format!("the reason is over {REASON}")
        } else if self.is_in_reason(reason) {
            "the reason repeats the words to be forgotten, and the log would keep it"
        } else {
            return Ok(Some(mask::clean(reason).text.into_owned()));
        };
        Err(Error::input(fault, "Nothing was forgotten. Say why in a few other words."))
    }
}
