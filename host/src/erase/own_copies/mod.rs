//! The copies that efface itself caused: what its replies showed to an agent, and what its tools were
//! given. They can be in any session, and are known by efface's own formats, whatever an agent wraps
//! them in.

mod calls;
mod directives;
mod edges;
mod entries;
mod items;
mod marks;
mod sought;
mod texts;
mod walk;

use std::io::{self, Read};
use std::rc::Rc;
use std::sync::Arc;

use rayon::prelude::*;

pub use self::items::Items;
pub use self::sought::Sought;
use self::walk::Walk;
use super::by_turn::{blanker, whole_line};
use super::edit::json::Draft;
use super::edit::lock::Lock;
use super::edit::source::Source;
use super::edit::sqlite::rows::{self, Row, RowChange};
use super::edit::{self, Emit};
use super::findings::Options;
use super::inventory::{Inventory, Layout};
use super::job::{Job, Rehearse, Stage, Tally};
use super::places::Target;
use super::planner::Planner;
use crate::agents::Lists;
use crate::agents::files::Role;

struct BlankOwnCopies(Arc<Sought>, Layout);

/// Settings, memories and undo snapshots are the owner's files, and no reply is written there.
fn layout(target: &Target) -> Option<Layout> {
    match Layout::of_shared(target) {
        _ if target.is(Role::Foreign) || target.is(Role::Scratch) => None,
        shared @ Some(Layout::Database | Layout::Lines) => shared,
        _ if target.is(Role::JsonLines) => Some(Layout::Lines),
        _ => target.is(Role::Spill).then_some(Layout::Document),
    }
}

/// Call after the selection's own plan, since a file that is removed needs no edit.
pub fn plan(planner: &mut Planner, sought: &mut Sought) {
    let (inventory, removed, options) = (planner.inventory, &planner.plan.removed, planner.options);
    if let Sought::Items(items) = sought {
        planner.words.drain(..).for_each(|words| items.add_text(&words));
        items.recognise(&planner.plan.found);
        learn_arguments(inventory, items, &|target| removed.contains(&target.path()));
        if items.is_empty() {
            return;
        }
    }
    let shared = Arc::new(sought.clone());
    let staying = inventory.files().filter(|file| !removed.contains(&file.path()));
    let jobs: Vec<_> = staying
        .filter_map(|file| Some((file, BlankOwnCopies(Arc::clone(&shared), layout(file)?))))
        .collect();
    let tallies: Vec<_> = jobs.par_iter().map(|(file, job)| job.rehearse(file, options)).collect();
    let mut holders = Vec::new();
    for ((target, job), tally) in jobs.into_iter().zip(tallies) {
        match (tally, &sought) {
            (Ok(tally), _) => {
                holders.extend((tally.changes > 0).then_some(target));
                planner.add(target, tally, Rc::new(job));
            }
            (Err(cause), Sought::Items(_)) => planner.fail(target, &cause),
            // The search for the whole words says what cannot be read.
            (Err(_), Sought::Words(_)) => {}
        }
    }
    planner.note_running(holders.into_iter());
}

/// A transcript that cannot be read is reported by the pass that would change it.
fn learn_arguments(inventory: &Inventory, items: &mut Items, is_removed: &dyn Fn(&Target) -> bool) {
    let files = inventory.transcripts.iter().map(|file| (file, is_removed(&file.target)));
    let files: Vec<_> =
        files.filter(|(_, is_removed)| *is_removed || items.has_records()).collect();
    let learn = |(file, is_removed)| calls::saved_texts(file, items, is_removed);
    let learnt: Vec<_> = files.into_par_iter().map(learn).collect();
    learnt.iter().flatten().flatten().for_each(|text| items.add_text(text));
}

impl Job for BlankOwnCopies {
    fn stage(&self) -> Stage {
        Stage::OwnCopies
    }

    fn carry_out(&self, target: &Target, options: Options) -> io::Result<()> {
        let pass = || Pass::new(&self.0, target, options);
        if self.1 != Layout::Database {
            let _lock = target.is(Role::History).then(|| Lock::take(target)).transpose()?;
            return edit::patch(target, &|input, emit| pass().file(input, self.1, emit).map(drop));
        }
        let mut pass = pass();
        rows::change(target, &self.0.traces(), &mut |row| pass.row(row), &|_| Vec::new())
    }
}

impl Rehearse for BlankOwnCopies {
    fn rehearse(&self, target: &Target, options: Options) -> io::Result<Tally> {
        let (mut pass, layout) = (Pass::new(&self.0, target, options), self.1);
        if layout == Layout::Database {
            let changes = rows::count(target, &[], &mut |row| pass.row(row))?;
            return Ok(Tally { changes, ..Tally::default() });
        }
        let file = target.open()?;
        match self.0.may_be_in_file(edit::contents(&file)?)? {
            true => pass.file(&mut edit::contents(&file)?, layout, &mut |_| Ok(())),
            false => Ok(Tally::default()),
        }
    }
}

/// One reading of one file.
struct Pass<'a> {
    walk: Walk<'a>,
    lists: Lists,
    options: Options,
    tally: Tally,
}

impl<'a> Pass<'a> {
    fn new(sought: &'a Sought, target: &Target, options: Options) -> Self {
        let lists = Lists::of(target.agent);
        Self { walk: Walk::new(sought), lists, options, tally: Tally::default() }
    }

    fn file(mut self, input: &mut dyn Read, layout: Layout, emit: Emit) -> io::Result<Tally> {
        let is_by_line = layout == Layout::Lines;
        match layout {
            _ if matches!(self.walk.sought, Sought::Words(_)) => {
                marks::edit_short(input, is_by_line, emit, |bytes| self.edit(bytes, !is_by_line))?
            }
            Layout::Lines => edit::by_line(input, emit, |_, line, _| Ok(self.edit(line, false)))?,
            _ => _ = edit::whole(input, emit, |bytes| Ok(self.edit(bytes, true)))?,
        }
        Ok(self.tally)
    }

    fn row(&mut self, row: &Row) -> RowChange {
        // Reasoning follows a copy only in a transcript.
        let edit = |(at, (_, cell)): (usize, &(&str, &[u8]))| {
            self.walk.has_met = false;
            Some((at, self.edit(cell, false)?))
        };
        RowChange::Set(row.cells.iter().enumerate().filter_map(edit).collect())
    }

    /// `is_reply` says that all of `bytes` is what a tool or a hook printed.
    fn edit(&mut self, bytes: &[u8], is_reply: bool) -> Option<Vec<u8>> {
        let source = Source::new(bytes);
        let mut draft = Draft::of(&source);
        let edits = self.walk.text(source.text(), usize::from(is_reply));
        let json = self.walk.has_met.then(|| source.json()).flatten();
        let sealed =
            json.map(|line| whole_line::reasoning(self.lists, &draft, line)).unwrap_or_default();
        for edit in edits {
            if !sealed.iter().any(|block| block.locked().contains(&(edit.range.start as u64))) {
                draft.put(edit.range.clone(), &edit.bytes());
            }
        }
        blanker::drop_or_report(&mut draft, sealed, self.options, &mut self.tally);
        draft.finish().inspect(|_| self.tally.changes += 1)
    }
}
