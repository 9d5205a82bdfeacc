//! What is done to one file. A job is worked out anew from the file's bytes each time that it runs,
//! so it never writes at an offset that has gone stale.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, Read};
use std::rc::Rc;

use cap_std::fs::MetadataExt;

use super::by_text::stream::Patch;
use super::by_turn::blanker::Blanker;
use super::by_turn::conversation::Said;
use super::edit::bounded;
use super::edit::lock::Lock;
use super::inventory::{Shared, Transcript};
use super::plan::Turns;
use super::shared_files::{Editor, Entries};
use super::{Emit, Options, Target, rows};
use crate::erase;

const LINKED: &str = "it has other hard links, which keep its content: delete those";

/// Gives as many new bytes as it got, or none if nothing changes.
pub type Edit = Box<dyn Fn(&[u8]) -> io::Result<Option<Vec<u8>>>>;

pub enum Job {
    Remove,
    /// With no choice of turns, all that the transcript says.
    Blank(Transcript, Option<Rc<Turns>>),
    Entries(Shared, Rc<Entries>),
    /// Any other edit of a file that is small enough to be held whole.
    Edit(Edit),
}

/// A copy is found through what comes in a later stage, so an interrupted run can be repeated.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Files,
    Entries,
    Turns,
}

#[derive(Default)]
pub struct Tally {
    pub changes: u64,
    pub drops_reasoning: bool,
    pub obstacles: BTreeSet<&'static str>,
    pub notes: BTreeSet<&'static str>,
    /// The ids of the tool calls and subagents in private stretches.
    pub calls: HashSet<String>,
    /// The attachments that private stretches mention.
    pub attachments: HashSet<String>,
    /// Those that the transcript still mentions afterwards.
    pub kept_attachments: HashSet<String>,
    /// The entries of the paste cache that the changed prompts use, each with its words to cut, or
    /// none if all of it goes.
    pub pastes: Vec<(String, Option<Vec<String>>)>,
}

impl Job {
    pub fn stage(&self) -> Stage {
        match self {
            Self::Remove | Self::Edit(_) => Stage::Files,
            Self::Entries(..) => Stage::Entries,
            Self::Blank(..) => Stage::Turns,
        }
    }

    pub fn rehearse(&self, target: &Target, options: Options) -> io::Result<Tally> {
        match self {
            Self::Remove => {
                let obstacles = (target.metadata()?.nlink() > 1).then_some(LINKED);
                Ok(Tally {
                    changes: 1,
                    obstacles: obstacles.into_iter().collect(),
                    ..Tally::default()
                })
            }
            Self::Entries(Shared::Database, entries) => {
                let mut editor = Editor::new(entries);
                let changes = rows::count(target, &entries.traces(), &mut |row| editor.row(row))?;
                let pieces = rows::count_pieces(target, &|log| entries.replies.pieces(log))?;
                Ok(Tally { changes: changes + pieces, ..editor.tally })
            }
            _ => self.edit(&mut erase::contents(&target.open()?)?, options, &mut |_| Ok(())),
        }
    }

    pub fn carry_out(&self, target: &Target, options: Options) -> io::Result<()> {
        let _lock = match self {
            Self::Remove => {
                let Target { folder, relative } = target;
                folder.dir.remove_file(relative)?;
                return folder.dir.open(relative.with_file_name("."))?.sync_all();
            }
            Self::Entries(Shared::Database, entries) => {
                let mut editor = Editor::new(entries);
                let judge = &mut |row: &rows::Row| editor.row(row);
                return rows::change(target, &entries.traces(), judge, &|log| {
                    entries.replies.pieces(log)
                });
            }
            Self::Entries(..) => Some(Lock::take(target)?),
            Self::Blank(..) | Self::Edit(_) => None,
        };
        erase::patch(target, &|input, _, emit| self.edit(input, options, emit).map(drop))
    }

    fn edit(&self, input: &mut dyn Read, options: Options, emit: Emit) -> io::Result<Tally> {
        match self {
            Self::Blank(file, choice) => {
                let said = Said::read(file, choice.as_deref())?;
                let mut blanker = Blanker::new(&said, choice.is_none(), options);
                by_line(input, emit, |start, line, ended| blanker.line(start, line, ended))?;
                Ok(blanker.tally)
            }
            Self::Entries(Shared::Lines, entries) => {
                let mut editor = Editor::new(entries);
                by_line(input, emit, |_, line, _| Ok(editor.line(line)))?;
                Ok(editor.tally)
            }
            Self::Entries(_, entries) => {
                let mut editor = Editor::new(entries);
                whole(input, emit, |document| Ok(editor.document(document)))?;
                Ok(editor.tally)
            }
            Self::Edit(edit) => {
                Ok(Tally { changes: whole(input, emit, edit)?.into(), ..Tally::default() })
            }
            Self::Remove => Ok(Tally::default()),
        }
    }
}

pub fn by_line(
    input: &mut dyn Read,
    emit: Emit,
    mut edit: impl FnMut(u64, &[u8], bool) -> io::Result<Option<Vec<u8>>>,
) -> io::Result<()> {
    let mut start = 0;
    for line in bounded::lines(input) {
        let line = line?;
        let old = line.strip_suffix(b"\n").unwrap_or(&line);
        if let Some(new) = edit(start, old, old.len() < line.len())? {
            emit(difference(start, old, &new))?;
        }
        start += line.len() as u64;
    }
    Ok(())
}

pub fn whole(
    input: &mut dyn Read,
    emit: Emit,
    edit: impl FnOnce(&[u8]) -> io::Result<Option<Vec<u8>>>,
) -> io::Result<bool> {
    let old = bounded::whole(input)?;
    Ok(edit(&old)?.map(|new| emit(difference(0, &old, &new))).transpose()?.is_some())
}

/// One write, so that a kill leaves the line either as it was or as it should be.
fn difference(start: u64, old: &[u8], new: &[u8]) -> Patch {
    let differs = |(old, new): (&u8, &u8)| old != new;
    let first = old.iter().zip(new).position(differs).unwrap_or(0);
    let end = old.iter().zip(new).rposition(differs).map_or(first, |last| last + 1);
    Patch { offset: start + first as u64, bytes: new[first..end].to_vec() }
}
