//! Blanking the chosen turns of one transcript, and its other copies of them, line by line.

use std::collections::{HashMap, HashSet};
use std::io;

use super::conversation::{Fate, LONG, Said, Turn};
use super::copies::{self, Repeat};
use super::whole_line;
use crate::agents::Lists;
use crate::agents::schema::{Aside, Schema};
use crate::erase::by_text::stream::Block;
use crate::erase::edit::json::Draft;
use crate::erase::edit::source::{Source, Text, children, descend};
use crate::erase::findings::Options;
use crate::erase::job::Tally;
use crate::erase::mentions;
use crate::erase::obstacle::{Note, Obstacle};
use crate::ingest::transcript::DATA_TAG;
use crate::model::Author;
use crate::text::filler::is_filler;
use crate::text::json::{Object, Value};

pub struct Blanker<'a> {
    said: &'a Said,
    schema: &'static Schema,
    options: Options,
    /// The first turn that has not been passed.
    next: usize,
    in_stretch: bool,
    /// The stretch lasts until the next turn, whatever the dates of its lines.
    ignores_dates: bool,
    past_a_chosen_turn: bool,
    /// Whether each long message that is no turn was first written in a private stretch.
    asides: HashMap<String, bool>,
    pub tally: Tally,
}

impl<'a> Blanker<'a> {
    /// With `all`, the private stretch begins on the first line.
    pub fn new(said: &'a Said, all: bool, options: Options) -> Self {
        Self {
            said,
            schema: said.agent.schema(),
            options,
            next: 0,
            in_stretch: all,
            ignores_dates: all,
            past_a_chosen_turn: all || !said.bases.is_empty(),
            asides: HashMap::new(),
            tally: Tally { calls: said.calls.ids.clone(), ..Tally::default() },
        }
    }

    /// The new bytes for the line at `start`, which comes without its line feed.
    pub fn line(&mut self, start: u64, bytes: &[u8], ended: bool) -> io::Result<Option<Vec<u8>>> {
        let end = start + bytes.len() as u64;
        let turn = self.said.turns.get(self.next).filter(|turn| turn.bytes.start < end);
        if let Some(turn) = turn {
            if turn.bytes != (start..end) {
                return Err(Obstacle::ChangedMeanwhile.into());
            }
            self.next += 1;
            self.in_stretch = turn.starts_stretch;
            self.ignores_dates = turn.starts_stretch && !turn.ends_with_window;
            self.past_a_chosen_turn |= turn.is_chosen();
        }
        self.past_a_chosen_turn |= self.said.calls.around(start).next().is_some();
        let source = Source::new(bytes);
        let mut draft = Draft::of(&source);
        match source.json().and_then(|value| Some((value, value.object()?))) {
            Some((value, line)) => {
                for answer in &self.said.answers {
                    answer.blank(&mut draft, self.schema, value, start);
                }
                match turn {
                    Some(turn) => self.own_line(&mut draft, value, &line, turn),
                    None => self.other_line(&mut draft, value, &line, start),
                }
                // The owner's answer is the outcome of a call, and has a fate of its own.
                if turn.is_none_or(|turn| !turn.is_answer) {
                    for calls in [&self.said.calls.ids, &self.said.calls.reused_at(start)] {
                        blank_calls(self.said.lists(), &mut draft, value, calls);
                    }
                }
                if self.past_a_chosen_turn {
                    let sealed = whole_line::reasoning(self.said.lists(), &draft, value);
                    drop_or_report(&mut draft, sealed, self.options, &mut self.tally);
                }
            }
            None if is_filler(source.text()) => {}
            None if self.in_stretch && !ended => {
                _ = self.tally.obstacles.insert(Obstacle::UnfinishedLine)
            }
            None if self.in_stretch => _ = draft.put(0..bytes.len(), b"{}"),
            None => self.said.blank_within(&mut draft, &source.plain()),
        }
        let new = draft.finish();
        let left = Source::new(new.as_deref().unwrap_or(bytes));
        self.tally.kept_attachments.extend(mentions::attachments(left.text()));
        self.tally.changes += u64::from(new.is_some());
        if !self.tally.notes.contains(&Note::Repeated) && self.is_repeated_in(&left) {
            self.tally.notes.insert(Note::Repeated);
        }
        Ok(new)
    }

    /// The same for a transcript that is one document, each of whose messages stands for a line.
    pub fn document(&mut self, bytes: &[u8]) -> io::Result<Option<Vec<u8>>> {
        let source = Source::new(bytes);
        let mut draft = Draft::of(&source);
        let document = source.json().ok_or(Obstacle::DamagedJson)?;
        for (name, member) in children(document) {
            if !self.schema.message_lists.contains(&&*name) {
                Text::all(member).iter().for_each(|text| self.said.blank_within(&mut draft, text));
                continue;
            }
            for (_, message) in children(member) {
                let range = draft.range(message.raw());
                if let Some(new) = self.line(range.start as u64, &bytes[range.clone()], true)? {
                    draft.put(range, &new);
                }
            }
        }
        Ok(draft.finish())
    }

    /// efface's own replies do not count, since they lose the words too.
    fn is_repeated_in(&self, line: &Source) -> bool {
        let Some(line) = line.object().filter(|line| !line.is("type", self.schema.settings_types))
        else {
            return false;
        };
        let contents = self.schema.contents.iter().filter_map(|name| line.get(name));
        let mut texts = contents.flat_map(Text::all);
        texts.any(|text| !text.words.contains(DATA_TAG) && self.said.echo.is_in(&text.words))
    }

    /// A window from the command line can open or close in the middle of a turn.
    fn follow_date(&mut self, aside: &Aside) {
        if let Some(at) = aside.at.filter(|_| !self.ignores_dates) {
            self.in_stretch = self.said.is_in_window(at);
            self.past_a_chosen_turn |= self.in_stretch;
        }
    }

    fn repeats<'l>(&self, line: &Object<'l>, aside: &Aside<'l>) -> Vec<Repeat<'l>> {
        let mut repeats = copies::on(self.said.lists(), line);
        let untyped = aside.copies.iter();
        repeats.extend(untyped.map(|&(author, content)| Repeat {
            author,
            content,
            is_early: false,
        }));
        repeats
    }

    fn own_line(&mut self, draft: &mut Draft, value: Value, line: &Object, turn: &Turn) {
        if self.in_stretch && turn.goes_whole() {
            self.blank_all(draft, value);
        }
        if turn.goes_whole() {
            self.tally.attachments.extend(mentions::outputs(&turn.item.text));
        }
        if turn.is_answer && !matches!(turn.fate, Fate::Unaligned) {
            return;
        }
        for repeat in self.repeats(line, &self.said.agent.aside(line)) {
            if !turn.blank(draft, &repeat.texts()) {
                self.tally.obstacles.insert(Obstacle::CutNotFound);
            }
            blank_attachments(draft, &repeat, turn);
        }
        let framed = self.schema.framed.iter().filter_map(|path| copies::at(line, path));
        for text in framed.flat_map(Text::all) {
            turn.blank(draft, &[text]);
        }
    }

    fn other_line(&mut self, draft: &mut Draft, value: Value, line: &Object, start: u64) {
        let aside = self.said.agent.aside(line);
        self.follow_date(&aside);
        if line.is("type", self.schema.settings_types) || self.next == 0 && aside.may_be_header {
            return;
        }
        if aside.is_trace && self.past_a_chosen_turn {
            return whole_line::blank(self.said.lists(), draft, value);
        }
        let repeats = if aside.is_foreign { Vec::new() } else { self.repeats(line, &aside) };
        if let Some(compaction) = &aside.compaction {
            let repeat = |&(author, content)| Repeat { author, content, is_early: false };
            let retained: Vec<_> = compaction.retained.iter().map(repeat).collect();
            self.blank_inherited(draft, repeats.iter().chain(&retained));
            self.blank_repeats(draft, &retained, start);
        }
        let is_copy = self.blank_repeats(draft, &repeats, start);
        let is_conversation = aside.repeats_calls
            || aside.is_summary
            || repeats.iter().any(|it| it.author == Author::Owner);
        let is_call = || !is_conversation && self.said.calls.own(self.said.lists(), start, value);
        if !is_copy && (self.in_stretch || is_call()) {
            return self.blank_all(draft, value);
        }
        // A subagent's last reply comes back as a tool's result.
        for text in aside.results.into_iter().flat_map(Text::all) {
            self.said.blank_within(draft, &text);
        }
        match aside.compaction.and_then(|compaction| compaction.summary) {
            Some(summary) if self.in_stretch => draft.wipe(summary),
            _ if self.past_a_chosen_turn && aside.is_summary => {
                self.tally.notes.insert(Note::Summary);
            }
            _ => {}
        }
        if aside.repeats_calls {
            blank_calls(self.said.lists(), draft, value, &self.tally.calls);
        }
    }

    /// A thread that reads its start from another file has those turns only in its compactions.
    fn blank_inherited<'r>(
        &self,
        draft: &mut Draft,
        repeats: impl Iterator<Item = &'r Repeat<'r>>,
    ) {
        let chosen =
            &mut |turns: &[&Turn]| turns.iter().position(|turn| turn.is_chosen()).unwrap_or(0);
        for repeat in repeats {
            for base in &self.said.bases {
                let turn = base.blank_copy(draft, repeat.author, &repeat.texts(), chosen);
                turn.inspect(|turn| blank_attachments(draft, repeat, turn));
            }
        }
    }

    /// Whether any of them is the copy of a turn. Turns with the same words are told apart by order.
    fn blank_repeats(&mut self, draft: &mut Draft, repeats: &[Repeat], start: u64) -> bool {
        let (mut met, mut any) = (HashMap::new(), false);
        for repeat in repeats.iter().rev() {
            let mut pick = |turns: &[&Turn]| {
                let before = turns.partition_point(|turn| turn.bytes.start < start);
                let later_copies = met.entry(turns[0].bytes.start).or_insert(0);
                *later_copies += 1;
                if repeat.is_early { before } else { before.saturating_sub(*later_copies) }
            };
            let texts = repeat.texts();
            if let Some(turn) = self.said.blank_copy(draft, repeat.author, &texts, &mut pick) {
                blank_attachments(draft, repeat, turn);
                if turn.goes_whole() && !turn.is_switch && repeats.len() == 1 && self.in_stretch {
                    return false;
                }
                any = true;
                continue;
            }
            // A request joins the turns that follow one another into one message.
            for text in texts.chunks(1) {
                match self.said.blank_copy(draft, repeat.author, text, &mut pick) {
                    Some(_) => any = true,
                    None if self.is_private_aside(&text[0]) || self.in_stretch => {
                        draft.fill(&text[0])
                    }
                    None => self.said.blank_within(draft, &text[0]),
                }
            }
        }
        any
    }

    /// A message that is no turn, such as the output of the owner's command, is private where it is
    /// written again if it was so at first.
    fn is_private_aside(&mut self, text: &Text) -> bool {
        let is_telling = text.words.len() >= LONG && !is_filler(&text.words);
        let is_private = self.schema.restates_history
            && is_telling
            && *self.asides.entry(text.words.to_string()).or_insert(self.in_stretch);
        self.tally.asides.extend(is_private.then(|| text.words.to_string()));
        is_private
    }

    fn blank_all(&mut self, draft: &mut Draft, line: Value) {
        let lists = self.said.lists();
        whole_line::blank(lists, draft, line);
        descend(line, &mut |value| {
            self.tally
                .calls
                .extend(value.object().iter().flat_map(|v| whole_line::call_ids(lists, v)));
        });
        self.tally.calls.extend(mentions::after(|schema| schema.result_folders, line.raw()));
        self.tally.attachments.extend(mentions::attachments(line.raw()));
    }
}

/// For the signed or encrypted reasoning that follows forgotten words.
pub fn drop_or_report(draft: &mut Draft, sealed: Vec<Block>, options: Options, tally: &mut Tally) {
    for block in sealed {
        if !options.drop_reasoning {
            tally.obstacles.insert(Obstacle::ReasoningFollows);
            continue;
        }
        tally.drops_reasoning = true;
        for (range, json) in block.replacements() {
            draft.put(range.start as usize..range.end as usize, json.as_bytes());
        }
    }
}

pub fn blank_attachments(draft: &mut Draft, repeat: &Repeat, turn: &Turn) {
    let goes = turn.goes_whole() || turn.starts_stretch;
    for value in repeat.content.array().filter(|_| goes).unwrap_or_default() {
        value.object().map(|block| {
            whole_line::replace_attachment(Lists::of(turn.agent), draft, value, &block)
        });
    }
}

/// Blanks the copies of these tool calls, and of their results.
pub fn blank_calls(lists: Lists, draft: &mut Draft, value: Value, calls: &HashSet<String>) {
    if calls.is_empty() {
        return;
    }
    descend(value, &mut |value| {
        if value
            .object()
            .is_some_and(|v| whole_line::call_ids(lists, &v).any(|id| calls.contains(&id)))
        {
            whole_line::blank(lists, draft, value);
        }
    });
}
