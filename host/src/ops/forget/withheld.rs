//! Keeping out what a file's own words kept out, when a sweep may overwrite those words.
//!
//! Only "off the record" or `mem:forget` in a prompt tells an import to leave the next turns out.

use std::collections::HashSet;
use std::io;

use crate::erase::{self, FileScan, Group};
use crate::ingest::transcript::{Format, Line, Reader, Reading};
use crate::model::error::Result;
use crate::model::{Author, Origin};
use crate::ops::import::stem;
use crate::store::Store;
use crate::text::directive;
use crate::text::finder::{Finder, Matcher};

/// A sweep needs little memory whatever the lines' length, and this must not undo that.
const LONGEST_LINE: u64 = 8 << 20;

const BURIED: &str = "the words covered a directive or the opening of a private window. The turns \
    that it kept out stay out of this store, with any public part that was not yet imported. Later \
    turns of that session are not private, and another store would take them all.";
const EXPOSED: &str = "the words covered a directive or the opening of a private window, so an \
    import would now store what that kept out. Remove those lines from the file first.";

/// The turns of one file that an import leaves out, whole or in part.
pub(super) struct Withheld<'a> {
    pub file: &'a FileScan,
    turns: Vec<Turn>,
    /// The origins of source lines depend on the project that imports them.
    has_origins: bool,
}

struct Turn {
    origin: Origin,
    alias: Option<Origin>,
    is_prompt: bool,
    is_whole: bool,
}

impl<'a> Withheld<'a> {
    /// From the first such turn that has the words. The sweep reports a file that cannot be read.
    pub fn before_sweep(file: &'a FileScan, finder: &Finder) -> Option<Self> {
        let has_words = |text: &str| !finder.find(text.as_bytes()).is_empty();
        let read = (file.group == Group::Transcripts).then(|| Self::read(file, has_words))?;
        read.ok().filter(|withheld| !withheld.turns.is_empty())
    }

    /// Call it before the sweep. It costs nothing that would have been stored.
    pub fn bury_whole_turns(&self, store: &Store) -> Result<()> {
        self.bury(store, |turn| turn.is_whole)
    }

    /// If the file no longer keeps its turns out, buries them all and gives a warning.
    pub fn after_sweep(&self, store: &Store) -> Option<&'static str> {
        let now = Self::read(self.file, |_| true).ok()?;
        let now: HashSet<Origin> = now.turns.iter().map(|turn| turn.origin).collect();
        self.turns.iter().find(|turn| turn.is_prompt && !now.contains(&turn.origin))?;
        Some(if self.bury(store, |_| true).is_ok() && self.has_origins { BURIED } else { EXPOSED })
    }

    /// A turn whose public part is stored needs no tombstone, since it is stored only once.
    fn bury(&self, store: &Store, is_chosen: impl Fn(&Turn) -> bool) -> Result<()> {
        if !self.has_origins {
            return Ok(());
        }
        store.write(|| {
            for turn in self.turns.iter().filter(|turn| is_chosen(turn)) {
                if store.find_revision(turn.origin, None)?.is_none() {
                    store.add_tombstone(turn.origin)?;
                    turn.alias.map(|alias| store.add_tombstone(alias)).transpose()?;
                }
            }
            Ok(())
        })
    }

    fn read(file: &'a FileScan, is_first: impl Fn(&str) -> bool) -> io::Result<Self> {
        let (opened, mut turns) = (file.target.open()?, Vec::new());
        let reader = Reader::new(erase::contents(&opened)?, &stem(&file.path), "")?;
        let mut reader = reader.verbatim().with_longest_line(LONGEST_LINE);
        for line in reader.by_ref() {
            if let Ok(Line::Message(message)) = line
                && let Some(said) = message.verbatim.as_deref()
                && directive::without_paste_tags(said.to_owned()) != message.item.text
                && said != message.item.text
                && (!turns.is_empty() || is_first(said))
            {
                turns.push(Turn {
                    origin: message.item.origin,
                    alias: message.bearing.aliases.first().copied(),
                    is_prompt: message.item.author == Author::Owner,
                    is_whole: message.item.text.trim().is_empty(),
                });
            }
        }
        Ok(Self { file, turns, has_origins: reader.format() != Some(Format::SourceLines) })
    }
}
