//! Finding every file that has a copy of the chosen turns.

pub mod answers;
pub mod blanker;
pub mod calls;
pub mod conversation;
pub mod copies;
pub mod cuts;
pub mod forks;
pub mod memory_lines;
pub mod phrases;
pub mod scattered;
pub mod unnamed;
pub mod whole_line;

use std::collections::HashSet;
use std::io::{self, Read};
use std::rc::Rc;

use rayon::prelude::*;

use self::blanker::Blanker;
use self::conversation::{Said, Turns, chosen_origin};
use self::scattered::Verdicts;
use super::edit::json::edited;
use super::edit::{self, Emit};
use super::findings::Options;
use super::inventory::{self, Inventory, Transcript};
use super::job::{self, Job, Rehearse, Rewrite, Stage, Tally};
use super::mentions::{self, Mention};
use super::obstacle::Note;
use super::owners::names_session;
use super::places::{Places, Target};
use super::planner::Planner;
use super::shared_files::Entries;
use crate::agents::files::Role;
use crate::agents::{self, Lists};
use crate::ingest::transcript::Message;
use crate::model::{Author, SourceKind};
use crate::text::filler::{BARE_MARK, marked};

pub fn plan(planner: &mut Planner, turns: &Turns) {
    let inventory = planner.inventory;
    memory_lines::plan(planner, &turns.memory_lines);
    let mut turns = turns.clone();
    forks::choose_copies(&inventory.transcripts, &mut turns);
    let mut holders = holders(planner, inventory.transcripts.iter().collect(), &turns);
    let (turns, mut entries) = (Rc::new(turns), Entries::default());
    add_dated(planner, &mut holders, &turns);
    let (mut since, mut attached, mut kept) = (None, HashSet::new(), HashSet::new());
    let all = &inventory.transcripts;
    let mut bases = Vec::new();
    for &base in
        holders.iter().filter(|base| all.iter().any(|file| forks::inherits(all, file, base)))
    {
        bases.extend(Said::read(base, Some(&turns)).map(|said| (base, Rc::new(said))));
    }
    let bases_of = |file: &Transcript| -> Vec<Rc<Said>> {
        let own = bases.iter().filter(|(base, _)| forks::inherits(all, file, base));
        own.map(|(_, said)| Rc::clone(said)).collect()
    };
    let is_heir = |file: &&Transcript| !is_among(file, &holders) && !bases_of(file).is_empty();
    for heir in all.iter().filter(is_heir) {
        let bases = bases_of(heir);
        // Its title and its preview are made of an inherited prompt.
        entries.said.entry(heir.session.clone()).or_default().extend(bases.iter().cloned());
        let turns = Turns { bases, ..Turns::default() };
        planner.consider(&heir.target, BlankTurns(heir.clone(), Some(Rc::new(turns))));
    }
    for &file in &holders {
        let turns = match bases_of(file) {
            bases if bases.is_empty() => Rc::clone(&turns),
            bases => Rc::new(Turns { bases, ..Turns::clone(&turns) }),
        };
        let job = BlankTurns(file.clone(), Some(Rc::clone(&turns)));
        let tally = job.rehearse(&file.target, planner.options).unwrap_or_default();
        // A subagent's own lines name it too.
        let own = |id: &String| names_call(&inventory::name(&file.target), &[id.clone()].into());
        entries.calls.extend(tally.calls.into_iter().filter(|id| !own(id)));
        entries.asides.extend(tally.asides);
        attached.extend(tally.attachments.into_iter().map(|name| mentions::by(file, name)));
        kept.extend(tally.kept_attachments);
        job.plan(planner, &mut entries);
        let Ok(said) = Said::read(file, Some(&turns)) else { continue };
        planner.plan.found.extend(said.chosen().map(|turn| turn.item.origin));
        planner.plan.found.extend(said.calls.chosen.iter().map(|action| action.item.origin));
        let spoken = said.chosen().filter(|turn| !turn.is_switch);
        planner.words.extend(spoken.map(|turn| turn.item.text.clone()));
        since = since.into_iter().chain(said.earliest()).min();
        entries.said.entry(file.session.clone()).or_default().push(Rc::new(said));
    }
    // An old copy of a transcript lacks the later turns, which a copy might be mistaken for.
    for copies in entries.said.values_mut() {
        copies.sort_by_key(|said| usize::MAX - said.turns.len());
    }
    attachments(planner, &holders, &attached, &kept);
    side_files(planner, &mut entries);
    unnamed::plan(planner, &entries, None);
    entries.plan(planner);
    let files: Vec<&Target> = holders.iter().map(|file| &file.target).collect();
    planner.note_running(files.iter().copied());
    planner.note_memories(&files, since);
}

/// With no choice of turns, all that the transcript says.
pub struct BlankTurns(pub Transcript, pub Option<Rc<Turns>>);

impl BlankTurns {
    /// Scattered messages are blanked with the other entries of the files that they lie in.
    fn plan(self, planner: &mut Planner, entries: &mut Entries) {
        let target = &self.0.target.clone();
        if !self.0.is_scattered() {
            return planner.consider(target, self);
        }
        match entries.messages.add(&self.0, self.1.as_deref(), planner.options) {
            Ok(Tally { obstacles, notes, asides, .. }) => {
                entries.asides.extend(asides);
                obstacles.into_iter().for_each(|why| planner.obstruct(target, why));
                notes.into_iter().for_each(|note| planner.note(target, note));
            }
            Err(cause) => planner.fail(target, &cause),
        }
    }

    fn edit(&self, input: &mut dyn Read, options: Options, emit: Emit) -> io::Result<Tally> {
        let said = Said::read(&self.0, self.1.as_deref())?;
        let mut blanker = Blanker::new(&said, self.1.is_none(), options);
        if self.0.is_document() {
            edit::whole(input, emit, |document| blanker.document(document))?;
        } else {
            edit::by_line(input, emit, |start, line, ended| blanker.line(start, line, ended))?;
        }
        Ok(blanker.tally)
    }
}

impl Job for BlankTurns {
    fn stage(&self) -> Stage {
        Stage::Turns
    }

    fn carry_out(&self, target: &Target, options: Options) -> io::Result<()> {
        edit::patch(target, &|input, emit| self.edit(input, options, emit).map(drop))
    }
}

impl Rehearse for BlankTurns {
    fn rehearse(&self, target: &Target, options: Options) -> io::Result<Tally> {
        if self.0.is_scattered() {
            return Verdicts::default().add(&self.0, self.1.as_deref(), options);
        }
        job::dry_run(target, |input, emit| self.edit(input, options, emit))
    }
}

/// The messages of each transcript of a session and of its subagents. A plan reports those that
/// cannot be read.
pub fn conversations(places: &Places, session: &str) -> Vec<Vec<Message>> {
    let inventory = Inventory::of(places);
    let own = inventory.transcripts.iter().filter(|file| file.belongs_to(session));
    let mut all = Vec::from_iter(own.filter_map(|file| conversation::messages(file).ok()));
    all.iter_mut().for_each(|own| own.retain(|message| message.item.kind != SourceKind::Action));
    all
}

/// Those of `files` that have any of the turns.
pub fn holders<'a>(
    planner: &mut Planner,
    files: Vec<&'a Transcript>,
    turns: &Turns,
) -> Vec<&'a Transcript> {
    let mut holders = Vec::new();
    if turns.chosen.is_empty() {
        return holders;
    }
    let chosen = &turns.chosen;
    let holds = |file: &'a Transcript| {
        let is_chosen = |message: &Message| chosen_origin(chosen, message).is_some();
        (file, conversation::messages(file).map(|all| all.iter().any(is_chosen)))
    };
    for (file, holds) in files.into_par_iter().map(holds).collect::<Vec<_>>() {
        match holds {
            Ok(holds) => holders.extend(holds.then_some(file)),
            Err(cause) => planner.fail(&file.target, &cause),
        }
    }
    holders.sort_by_cached_key(|file| file.target.path());
    holders
}

fn is_among(file: &Transcript, files: &[&Transcript]) -> bool {
    files.iter().any(|known| std::ptr::eq(*known, file))
}

/// A window can hold a session's tool calls and none of its turns. A transcript of the session that
/// cannot be read joins too, and so is reported.
fn add_dated<'a>(planner: &Planner<'a>, holders: &mut Vec<&'a Transcript>, turns: &Rc<Turns>) {
    let Some(session) = &turns.session else { return };
    for file in &planner.inventory.transcripts {
        if !file.belongs_to(session) || is_among(file, holders) {
            continue;
        }
        let job = BlankTurns(file.clone(), Some(Rc::clone(turns)));
        let tally = job.rehearse(&file.target, planner.options);
        if !tally.is_ok_and(|tally| tally.changes == 0 && tally.obstacles.is_empty()) {
            holders.push(file);
        }
    }
}

/// The attachments of private stretches. `kept` are those that the holders go on mentioning.
fn attachments(
    planner: &mut Planner,
    holders: &[&Transcript],
    attached: &HashSet<Mention>,
    kept: &HashSet<String>,
) {
    let inventory = planner.inventory;
    let files = mentions::files(inventory, attached);
    if files.is_empty() {
        return;
    }
    let others: Vec<_> = inventory.transcripts.iter().filter(|f| !is_among(f, holders)).collect();
    let used = mentions::used(planner, &others);
    for (target, (_, name)) in files {
        if kept.contains(&name) || used.contains(&name) {
            planner.note(target, Note::SharedAttachment);
        } else {
            let lists = Lists::of(target.agent);
            planner.consider(target, Rewrite(move |file: &[u8]| Ok(blank_file(lists, file, true))));
        }
    }
}

/// The sessions' debug logs and pasted files, and what the subagents and tools of a private stretch
/// wrote.
fn side_files(planner: &mut Planner, entries: &mut Entries) {
    let inventory = planner.inventory;
    let calls = entries.calls.clone();
    let is_call = |name: &str| names_call(name, &calls);
    for file in &inventory.transcripts {
        let is_subagent = entries.said.contains_key(file.parent.as_ref().unwrap_or(&file.session));
        if is_subagent && (is_call(&inventory::name(&file.target)) || is_call(&file.session)) {
            planner.withdraw(&file.target);
            BlankTurns(file.clone(), None).plan(planner, entries);
        }
    }
    for target in inventory.files().filter(|target| !target.is(Role::Foreign)) {
        let mut parts = inventory::parts(target);
        let session =
            parts.find_map(|part| names_session(part, |id| entries.said.contains_key(id)));
        let Some(session) = session.filter(|_| !target.is(Role::JsonLines)) else {
            continue;
        };
        // Only the names within the session's own folder are left.
        if parts.any(is_call) {
            let (lists, is_free) = (Lists::of(target.agent), target.is(Role::ToolResult));
            planner
                .consider(target, Rewrite(move |file: &[u8]| Ok(blank_file(lists, file, is_free))));
        } else if let Some(copies) = entries.said.get(session)
            && target.is(Role::SessionText)
        {
            let copies = copies.clone();
            planner.consider(target, Rewrite(move |file: &[u8]| Ok(blank_within(&copies, file))));
        } else if let Some(copies) = entries.said.get(session)
            && target.is(Role::Title)
        {
            let copies = copies.clone();
            planner.consider(target, Rewrite(move |file: &[u8]| Ok(blank_titles(&copies, file))));
        }
    }
}

/// Whether a file or a session is named after one of these calls or subagents.
fn names_call(name: &str, calls: &HashSet<String>) -> bool {
    let stem = name.split('.').next().unwrap_or(name);
    let id = agents::names(|schema| schema.subagent_prefixes).find_map(|p| stem.strip_prefix(p));
    // The tool's name may stand in front.
    let mut ends = stem.match_indices('_').map(|(at, _)| &stem[at + 1..]);
    calls.contains(id.unwrap_or(stem)) || ends.any(|end| calls.contains(end))
}

fn blank_file(lists: Lists, bytes: &[u8], is_free: bool) -> Option<Vec<u8>> {
    edited(bytes, |source, draft| match source.json().filter(|value| value.scalar().is_none()) {
        Some(value) if is_free => whole_line::blank_free(lists, draft, value),
        Some(value) => whole_line::blank(lists, draft, value),
        None => draft.fill(&source.plain()),
    })
}

/// A title is cut short and quoted, so it goes whole with any part of the first prompt.
fn blank_titles(copies: &[Rc<Said>], bytes: &[u8]) -> Option<Vec<u8>> {
    edited(bytes, |source, draft| {
        for said in copies {
            let first = said.turns.iter().find(|turn| turn.item.author == Author::Owner);
            if first.is_some_and(|turn| turn.is_chosen()) {
                for title in said.agent.titles(source.text()) {
                    draft.put(title.clone(), &marked(BARE_MARK, title.len()));
                }
            }
        }
    })
}

fn blank_within(copies: &[Rc<Said>], bytes: &[u8]) -> Option<Vec<u8>> {
    edited(bytes, |source, draft| {
        copies.iter().for_each(|said| said.blank_within(draft, &source.plain()));
    })
}
