//! The copies that efface itself caused: what its replies showed to an agent, and what its tools were
//! given. They can be in any session, and are known by efface's own formats, whatever an agent wraps
//! them in.

mod calls;
mod directives;
mod edges;
mod entries;
mod escaped;
mod items;
mod marks;
mod texts;
mod walk;

use std::io::{self, Read};
use std::path::PathBuf;

use self::entries::Entry;
pub use self::items::Items;
use self::walk::Walk;
use super::by_turn::{blanker, whole_line};
use super::edit::json::Draft;
use super::edit::lock::Lock;
use super::edit::source::Source;
use super::inventory::{self, Inventory, Shared};
use super::job::{self, Tally};
use super::plan::Surveyor;
use super::rows::{self, Row, Verdict};
use super::{Emit, Options, Target};
use crate::erase;
use crate::text::finder::Words;

/// Where agents put a reply that is too long for the transcript, or note it.
const SPILL_FOLDERS: &[&str] = &["tool-results", "hook_outputs", "tasks", "debug"];

/// What is forgotten.
#[derive(Clone)]
pub enum Sought {
    Items(Items),
    /// A sweep finds these where they stand whole. This finds what an excerpt left of them.
    Words(Vec<Words>),
}

/// The planned edits. Like a job's, they are worked out anew from each file's bytes.
pub struct OwnCopies {
    pub sought: Sought,
    files: Vec<(Target, Layout)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Lines,
    Whole,
    Rows,
}

impl Layout {
    /// Settings, memories and undo snapshots are the owner's files, and no reply is written there.
    fn of(target: &Target) -> Option<Self> {
        match Shared::of(target) {
            _ if inventory::is_foreign(target) => None,
            _ if inventory::is_under(target, &["scratchpad"]) => None,
            Some(Shared::Database) => Some(Self::Rows),
            Some(Shared::Lines) => Some(Self::Lines),
            _ if inventory::name(target).contains(".jsonl") => Some(Self::Lines),
            _ => inventory::is_under(target, SPILL_FOLDERS).then_some(Self::Whole),
        }
    }
}

/// Call after the selection's own survey, since a file that is removed needs no edit.
pub(super) fn survey(surveyor: &mut Surveyor, mut sought: Sought) -> OwnCopies {
    let inventory = surveyor.inventory;
    if let Sought::Items(items) = &mut sought {
        surveyor.survey.words.drain(..).for_each(|words| items.add_text(&words));
        items.recognise(&surveyor.survey.found);
        learn_arguments(inventory, items, &|target| surveyor.survey.removes(&target.path()));
    }
    let mut own = OwnCopies { sought, files: Vec::new() };
    if matches!(&own.sought, Sought::Items(items) if items.is_empty()) {
        return own;
    }
    let staying = inventory.files().filter(|file| !surveyor.survey.removes(&file.path()));
    let files = staying.filter_map(|file| Some((file, Layout::of(file)?))).collect();
    let options = surveyor.options;
    let rehearse = |(file, layout)| (file, layout, own.rehearse(file, layout, options));
    for (target, layout, tally) in erase::in_parallel(files, rehearse) {
        match tally {
            Ok(tally) => {
                own.files.extend(surveyor.list(target, tally).then(|| (target.clone(), layout)))
            }
            Err(cause) => surveyor.fail(target, &cause),
        }
    }
    own.files.sort_by_cached_key(|(target, _)| target.path());
    surveyor.note_running(own.files.iter().map(|(target, _)| target));
    own
}

/// A transcript that cannot be read is reported by the pass that would change it.
fn learn_arguments(inventory: &Inventory, items: &mut Items, is_removed: &dyn Fn(&Target) -> bool) {
    let files = inventory.transcripts.iter().map(|file| (&file.target, is_removed(&file.target)));
    let files = files.filter(|(_, is_removed)| *is_removed || items.has_records()).collect();
    let learnt = erase::in_parallel(files, |(target, is_removed)| {
        calls::saved_texts(erase::contents(&target.open()?)?, items, is_removed)
    });
    learnt.iter().flatten().flatten().for_each(|text| items.add_text(text));
}

impl OwnCopies {
    /// Changes the files that were surveyed, and no others. Returns the failures.
    pub fn carry_out(&self, options: Options) -> Vec<(PathBuf, io::Error)> {
        let change = |(target, layout): &(Target, Layout)| {
            let mut pass = Pass::new(&self.sought, options);
            let changed = match layout {
                Layout::Rows => {
                    rows::change(target, &self.traces(), &mut |row| pass.row(row), &|_| Vec::new())
                }
                _ => (inventory::is_history(target).then(|| Lock::take(target)).transpose())
                    .and_then(|_lock| {
                        erase::patch(target, &|input, _, emit| {
                            Pass::new(&self.sought, options).file(input, *layout, emit).map(drop)
                        })
                    }),
            };
            Some((target.path(), changed.err()?))
        };
        self.files.iter().filter_map(change).collect()
    }

    fn rehearse(&self, target: &Target, layout: Layout, options: Options) -> io::Result<Tally> {
        let mut pass = Pass::new(&self.sought, options);
        if layout == Layout::Rows {
            let changes = rows::count(target, &[], &mut |row| pass.row(row))?;
            return Ok(Tally { changes, ..Tally::default() });
        }
        let file = target.open()?;
        match self.sought.may_be_in_file(erase::contents(&file)?)? {
            true => pass.file(&mut erase::contents(&file)?, layout, &mut |_| Ok(())),
            false => Ok(Tally::default()),
        }
    }

    fn traces(&self) -> Vec<String> {
        match &self.sought {
            Sought::Items(items) => items.traces(),
            Sought::Words(words) => words.iter().map(|words| words.expose().to_owned()).collect(),
        }
    }
}

/// One reading of one file.
struct Pass<'a> {
    walk: Walk<'a>,
    options: Options,
    tally: Tally,
}

impl<'a> Pass<'a> {
    fn new(sought: &'a Sought, options: Options) -> Self {
        Self { walk: Walk::new(sought), options, tally: Tally::default() }
    }

    fn file(mut self, input: &mut dyn Read, layout: Layout, emit: Emit) -> io::Result<Tally> {
        let is_by_line = layout == Layout::Lines;
        match layout {
            _ if matches!(self.walk.sought, Sought::Words(_)) => {
                marks::edit_short(input, is_by_line, emit, |bytes| self.edit(bytes, !is_by_line))?
            }
            Layout::Lines => job::by_line(input, emit, |_, line, _| Ok(self.edit(line, false)))?,
            _ => _ = job::whole(input, emit, |bytes| Ok(self.edit(bytes, true)))?,
        }
        Ok(self.tally)
    }

    fn row(&mut self, row: &Row) -> Verdict {
        // Reasoning follows a copy only in a transcript.
        let edit = |(at, (_, cell)): (usize, &(&str, &[u8]))| {
            self.walk.has_met = false;
            Some((at, self.edit(cell, false)?))
        };
        Verdict::Set(row.cells.iter().enumerate().filter_map(edit).collect())
    }

    /// `is_reply` says that all of `bytes` is what a tool or a hook printed.
    fn edit(&mut self, bytes: &[u8], is_reply: bool) -> Option<Vec<u8>> {
        let source = Source::new(bytes);
        let mut draft = Draft::of(&source);
        let edits = self.walk.text(source.text(), usize::from(is_reply));
        let json = self.walk.has_met.then(|| source.json()).flatten();
        let sealed = json.map(|line| whole_line::reasoning(&draft, line)).unwrap_or_default();
        for edit in edits {
            if !sealed.iter().any(|block| block.locked().contains(&(edit.range.start as u64))) {
                draft.put(edit.range.clone(), &edit.bytes());
            }
        }
        blanker::drop_or_report(&mut draft, sealed, self.options, &mut self.tally);
        draft.finish().inspect(|_| self.tally.changes += 1)
    }
}

impl Sought {
    /// The ranges of `text` that go, of one entry of a reply.
    fn in_entry(&self, text: &str, entry: &Entry) -> Vec<std::ops::Range<usize>> {
        match self {
            Self::Items(items) => items.in_entry(text, entry),
            Self::Words(words) => edges::remnants(words, text, entry),
        }
    }
}
