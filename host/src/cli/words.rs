//! Getting the words to look for. They are never an argument, since shells keep a history.

use super::args::{Places, Text};
use crate::model::error::{Code, Error, Result};
use crate::ops::leaks::{Leak, Leaks};
use crate::ops::places::Grants;
use crate::os::folders;
use crate::os::terminal::Tty;
use crate::text::decode;
use crate::text::finder::Words;
use crate::ui::checklist::Checklist;
use crate::ui::list::Row;

const MOST_FILE_BYTES: usize = 1 << 20;

impl Text {
    pub fn is_given(&self) -> bool {
        self.text || self.text_file.is_some()
    }

    pub fn read(&self) -> Result<Words> {
        let Some(path) = &self.text_file else { return trimmed(&hidden()?) };
        let bytes =
            folders::read_named(path, MOST_FILE_BYTES).map_err(|error| match error.code {
                // The words themselves may have been given in place of the path.
                Code::Io => Error::new(
                    Code::Io,
                    "cannot read the file given to --text-file",
                    "Check the path, or use --text.",
                ),
                _ => error,
            })?;
        trimmed(&decode::text(&bytes)?)
    }
}

/// A paste often brings unseen characters along, with which the words would miss most of their copies.
fn trimmed(text: &str) -> Result<Words> {
    let is_unseen = |c: char| c.is_whitespace() || "\u{200b}\u{2060}\u{feff}".contains(c);
    let text = text.trim_matches(is_unseen);
    // These come of a wrong encoding or of an arrow key, and a search would then find nothing.
    if text.contains(|c: char| c.is_control() && !matches!(c, '\t' | '\n' | '\r')) {
        return Err(Error::input(
            "the words hold control characters, from a key such as an arrow or from a file in an \
             unknown encoding",
            "Nothing was searched. Type them again, or save them as UTF-8 for --text-file. \
             If such a character belongs to them, give the part before or after it.",
        ));
    }
    Words::new(text.to_owned())
}

impl Places {
    pub fn grants(&self) -> Grants {
        let &Self { agents, shells, .. } = self;
        Grants { folders: self.folders.clone(), agents, shells, ..Grants::default() }
    }
}

fn hidden() -> Result<String> {
    let hint = "Run this in a terminal, or give the words with --text-file.";
    let tty = Tty::open().ok_or_else(|| {
        Error::new(Code::NotConfirmed, "there is no terminal to ask for the words on", hint)
    })?;
    let mut page = tty.page();
    page.push("The words (hidden): ");
    match tty.ask_hidden(page) {
        None => Err(Error::new(Code::NotConfirmed, "no words were given", "Nothing was changed.")),
        Some((_, true)) => Err(Error::input(
            "more than one line was pasted",
            "Nothing was changed. Give such words with --text-file.",
        )),
        Some((words, false)) => Ok(words),
    }
}

/// Lets the owner pick among the secrets that were found.
pub fn pick(leaks: &Leaks) -> Result<Vec<Words>> {
    let refused = |cause: &str, hint: &str| {
        Error::new(Code::NotConfirmed, format!("nothing was forgotten: {cause}"), hint)
    };
    let tty = Tty::open().ok_or_else(|| {
        refused("there is no terminal to ask the owner on", "Run this in a terminal.")
    })?;
    let row = |leak: &Leak| Row::markable(leak.heading(), leak.places().join("\n"));
    let mut list = Checklist::new(leaks.title(), leaks.secrets.iter().map(row).collect());
    list.ask(&tty)?;
    Ok(list.ticked().map(|at| leaks.secrets[at].value.clone()).collect())
}
