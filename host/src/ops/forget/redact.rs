//! Keeping the words out of everything that a forget prints or stores.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::agents::files::Running;
use crate::erase::Obstacle;
use crate::model::CUT_MARKER;
use crate::model::error::{Error, Result};
use crate::model::limit::REASON;
use crate::ops::texts::Sought;
use crate::os::folders;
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

    /// A path or a name, with a marker for the words, or for each part that repeats them.
    pub fn path(&self, path: &str) -> String {
        if !self.repeats(path) {
            return path.to_owned();
        }
        let cut = match self {
            Self::Words(sought) => sought.cut(path),
            Self::Echo(_) => None,
        };
        let parts = path.split('/').map(|part| if self.repeats(part) { CUT_MARKER } else { part });
        // The words may also run across several parts.
        let mut choices = cut.into_iter().chain([parts.collect::<Vec<_>>().join("/")]);
        choices.find(|path| !self.repeats(path)).unwrap_or_else(|| CUT_MARKER.to_owned())
    }

    pub fn file(&self, path: &Path) -> String {
        self.path(&path.to_string_lossy())
    }

    /// A name for each path. Those that would look alike get their inode, for `find -inum`, or
    /// else a number.
    pub fn files<'a>(&self, paths: impl Iterator<Item = &'a Path>) -> BTreeMap<PathBuf, String> {
        let mut alike: BTreeMap<String, BTreeSet<&Path>> = BTreeMap::new();
        for path in paths {
            alike.entry(self.file(path)).or_default().insert(path);
        }
        let mut names = BTreeMap::new();
        for (name, paths) in alike {
            let mut taken = BTreeSet::new();
            for (number, path) in (1..).zip(&paths) {
                let by_inode = |(_, inode)| format!("{name} (inode {inode})");
                let name = match paths.len() {
                    1 => name.clone(),
                    count => (folders::identity(path).ok().map(by_inode))
                        .filter(|name| !self.repeats(name) && taken.insert(name.clone()))
                        .unwrap_or_else(|| format!("{name} ({number} of {count})")),
                };
                names.insert(path.to_path_buf(), name);
            }
        }
        names
    }

    /// A marker in efface's own fixed wording would garble the remedy, and give the words away.
    pub fn obstacle(&self, obstacle: &Obstacle) -> String {
        let mut obstacle = obstacle.clone();
        if let Obstacle::BaseOf { session: text, .. }
        | Obstacle::Io { cause: text, .. }
        | Obstacle::TombstonesFailed { cause: text }
        | Obstacle::UnreadableSideFile { cause: text, .. } = &mut obstacle
        {
            *text = self.path(text);
        }
        obstacle.to_string()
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
