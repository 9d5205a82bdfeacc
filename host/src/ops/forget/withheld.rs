//! Keeping out what a transcript's own words kept out, when a sweep may overwrite those words.
//!
//! Only "off the record" or `mem:forget` in a prompt tells an import to leave the next turns out.

use std::collections::HashSet;
use std::io;

use crate::error::Result;
use crate::finder::{Finder, Matcher};
use crate::model::Origin;
use crate::ops::import::stem;
use crate::store::Store;
use crate::sweep::{self, FileScan, Group};
use crate::transcript::{Line, Reader, Reading};

/// A sweep needs little memory whatever the lines' length, and this must not undo that.
const LONGEST_LINE: u64 = 8 << 20;

/// By file, the turns that an import leaves out, from the first one that has the words.
pub(super) struct Withheld<'a>(Vec<(&'a FileScan, Vec<Origin>)>);

impl<'a> Withheld<'a> {
    /// Call it before the sweep, which itself reports a file that cannot be read.
    pub fn of(files: &[&'a FileScan], finder: &Finder) -> Self {
        let has_words = |text: &str| !finder.find(text.as_bytes()).is_empty();
        let transcripts = files.iter().filter(|file| file.group == Group::Transcripts);
        let turns = transcripts.filter_map(|&file| Some((file, withheld(file, has_words).ok()?)));
        Self(turns.filter(|(_, turns)| !turns.is_empty()).collect())
    }

    /// A turn whose public part is stored needs no tombstone, since it is stored only once.
    pub fn keep_out(&self, store: &Store) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        store.write(|| {
            for &origin in self.0.iter().flat_map(|(_, turns)| turns) {
                if store.find_revision(origin, None)?.is_none() {
                    store.add_tombstone(origin)?;
                }
            }
            Ok(())
        })
    }

    /// After the sweep, the files that no longer keep all of those turns out by themselves.
    pub fn exposed(&self) -> impl Iterator<Item = &FileScan> {
        self.0.iter().filter_map(|(file, before)| {
            let after: HashSet<Origin> = withheld(file, |_| true).ok()?.into_iter().collect();
            before.iter().any(|origin| !after.contains(origin)).then_some(*file)
        })
    }
}

fn withheld(file: &FileScan, is_first: impl Fn(&str) -> bool) -> io::Result<Vec<Origin>> {
    let (opened, mut origins) = (file.target.open()?, Vec::new());
    let reader = Reader::new(sweep::contents(&opened)?, &stem(&file.path), "")?;
    let mut reader = reader.verbatim().with_longest_line(LONGEST_LINE);
    while let Some(line) = reader.next().filter(|_| reader.may_be_transcript()) {
        if let Ok(Line::Message(message)) = line
            && let Some(said) = message.verbatim.filter(|said| **said != message.item.text)
            && (!origins.is_empty() || is_first(&said))
        {
            origins.push(message.item.origin);
        }
    }
    Ok(origins)
}
