//! Tombstones for private turns, in case a sweep makes an import read their prompt differently. The
//! phrase itself stays, but taking a quotation mark or a code fence can leave it inside a quotation.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::PathBuf;

use super::redact::Guard;
use crate::agents::files::Role;
use crate::erase::{self, FileScan, Group, Obstacle, Scan};
use crate::ingest::transcript::{Format, Line, Reader, Reading};
use crate::model::error::Result;
use crate::model::{Author, Origin};
use crate::ops::import::stem;
use crate::store::Store;
use crate::text::directive;
use crate::text::finder::{Finder, Matcher};

/// A sweep needs little memory whatever the lines' length, and this must not undo that.
const LONGEST_LINE: u64 = 2 << 20;

const KEPT_OUT: &str = "the words changed how a directive or a private window is read. The turns \
    that it kept out stay out of this store, with any public part that was not yet imported. Later \
    turns of that session are not private, and another store would take them all.";
const EXPOSED: &str = "the words changed how a directive or a private window is read, so an \
    import would now store what that kept out. Remove those lines from the file first.";

pub(super) struct Withheld<'a> {
    files: Vec<PrivateTurns<'a>>,
    /// The files that must not be swept, since their tombstones could not be written.
    pub failures: BTreeMap<PathBuf, Obstacle>,
}

impl<'a> Withheld<'a> {
    /// The wholly private turns get their tombstones now, which costs nothing that would be stored.
    pub fn before_sweep(store: &Store, scan: &'a Scan, finder: Option<&Finder>) -> Self {
        let files = scan.cleanable().filter_map(|(_, file)| PrivateTurns::of(file, finder?));
        let files: Vec<_> = files.collect();
        let written =
            files.iter().try_for_each(|file| file.add_tombstones(store, |turn| turn.is_whole));
        let failure =
            written.err().map(|error| Obstacle::TombstonesFailed { cause: error.to_string() });
        let failures =
            files.iter().filter_map(|own| Some((own.file.target.path(), failure.clone()?)));
        Self { failures: failures.collect(), files }
    }

    /// A warning for each file that no longer keeps its turns out.
    pub fn after_sweep(&self, store: &Store, guard: &Guard) -> Vec<String> {
        let warning = |own: &PrivateTurns| {
            Some(format!("{}: {}", guard.file(&own.file.target.path()), own.after_sweep(store)?))
        };
        self.files.iter().filter_map(warning).collect()
    }
}

/// The turns of one file that an import leaves out, whole or in part.
struct PrivateTurns<'a> {
    file: &'a FileScan,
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

impl<'a> PrivateTurns<'a> {
    /// From the first such turn that has the words. The sweep reports a file that cannot be read.
    fn of(file: &'a FileScan, finder: &Finder) -> Option<Self> {
        let is_transcript =
            file.target.group() == Group::Transcripts || file.target.is(Role::JsonLines);
        let has_words = |text: &str| !finder.find(text.as_bytes()).is_empty();
        let read = (is_transcript).then(|| Self::read(file, has_words))?;
        read.ok().filter(|withheld| !withheld.turns.is_empty())
    }

    /// If the file no longer keeps its turns out, adds tombstones for them all and gives a warning.
    fn after_sweep(&self, store: &Store) -> Option<&'static str> {
        let now = Self::read(self.file, |_| true).ok()?;
        let now: HashSet<Origin> = now.turns.iter().map(|turn| turn.origin).collect();
        self.turns.iter().find(|turn| turn.is_prompt && !now.contains(&turn.origin))?;
        Some(if self.add_tombstones(store, |_| true).is_ok() && self.has_origins {
            KEPT_OUT
        } else {
            EXPOSED
        })
    }

    /// A turn whose public part is stored needs no tombstone, since it is stored only once.
    fn add_tombstones(&self, store: &Store, is_chosen: impl Fn(&Turn) -> bool) -> Result<()> {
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
        let reader = Reader::new(erase::contents(&opened)?, &stem(&file.target.relative), "")?;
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
                    alias: message.metadata.aliases.first().copied(),
                    is_prompt: message.item.author == Author::Owner,
                    is_whole: message.item.text.trim().is_empty(),
                });
            }
        }
        Ok(Self { file, turns, has_origins: reader.format() != Some(Format::SourceLines) })
    }
}
