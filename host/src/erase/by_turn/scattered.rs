//! Blanking turns whose parts lie in rows or files of their own, each of which names its message.

use std::collections::{HashMap, HashSet};
use std::io;
use std::rc::Rc;

use super::blanker::drop_or_report;
use super::conversation::{Fate, Said, Turn, Turns};
use super::whole_line;
use crate::agents::Lists;
use crate::agents::schema::Scattered;
use crate::erase::by_text::stream::Block;
use crate::erase::edit::json::Draft;
use crate::erase::edit::source::{Text, descend};
use crate::erase::findings::Options;
use crate::erase::inventory::Transcript;
use crate::erase::job::Tally;
use crate::erase::mentions;
use crate::erase::obstacle::{Note, Obstacle};
use crate::text::json::{Object, Value};

/// What becomes of the messages of some sessions.
#[derive(Default)]
pub struct Verdicts {
    /// By a message's id.
    messages: HashMap<String, Verdict>,
    /// By a session's id: its members and columns that were made of what goes.
    derived: HashMap<String, Vec<&'static str>>,
    /// The messages whose signed or encrypted reasoning is dropped.
    unsealed: HashSet<String>,
    /// By a message's id, those of its tool calls that are chosen.
    calls: HashMap<String, HashSet<String>>,
}

enum Verdict {
    /// All of it goes, with its tool calls.
    Private,
    /// Its text has the fate of this turn.
    Turn(Rc<Said>, usize),
}

fn names(lists: Lists) -> impl Iterator<Item = &'static Scattered> {
    lists.schemas().filter_map(|schema| schema.scattered.as_ref())
}

impl Verdicts {
    /// Judges each message of a session. With no choice of turns, all are private.
    pub fn add(
        &mut self,
        file: &Transcript,
        choice: Option<&Turns>,
        options: Options,
    ) -> io::Result<Tally> {
        let (said, mut tally) = (Rc::new(Said::read(file, choice)?), Tally::default());
        let (lists, all) = (said.lists(), choice.is_none());
        let Some(names) = names(lists).next() else { return Ok(tally) };
        let derived = self.derived.entry(file.session.clone()).or_default();
        if all || said.turns.first().is_some_and(Turn::is_chosen) {
            derived.push(names.title);
        }
        let (mut next, mut in_stretch, mut ignores_dates) = (0, all, all);
        // To what a part that goes has left elsewhere: long outputs, the log, the session's columns.
        let mut follow = |value: Value, tally: &mut Tally| {
            tally.changes += 1;
            tally.attachments.extend(mentions::attachments(value.raw()));
            descend(value, &mut |value| {
                let Some(part) = value.object() else { return };
                tally.calls.extend(whole_line::call_ids(lists, &part));
                let commands = lists.names(|schema| schema.commands);
                tally.asides.extend(commands.filter_map(|it| part.string(it).map(String::from)));
                let tools = names.tool_columns.iter().filter(|(tool, _)| part.is("tool", &[tool]));
                derived.extend(tools.map(|(_, column)| column));
            });
        };
        file.each_line(|start, source| {
            let Some((value, line)) = source.json().and_then(|v| Some((v, v.object()?))) else {
                return;
            };
            let Some(id) = line.string("id") else { return };
            let turn = said.turns.get(next).filter(|turn| turn.item.id.as_deref() == Some(&id));
            let aside = file.agent.aside(&line);
            if let Some(turn) = turn {
                (next, in_stretch) = (next + 1, turn.starts_stretch);
                ignores_dates = in_stretch && !turn.ends_with_window;
                let has_moved = turn.bytes.start != start;
                tally.obstacles.extend(has_moved.then_some(Obstacle::ChangedMeanwhile));
                let is_unaligned = matches!(turn.fate, Fate::Unaligned);
                tally.obstacles.extend(is_unaligned.then_some(Obstacle::CutNotFound));
                tally.changes += u64::from(turn.is_chosen());
            } else if let Some(at) = aside.at.filter(|_| !ignores_dates) {
                in_stretch = said.is_in_window(at);
            }
            // A prompt that opens or closes a window keeps its phrases.
            if in_stretch && turn.is_none_or(|turn| turn.goes_whole() && !turn.is_switch) {
                follow(value, &mut tally);
                self.messages.insert(id.into_owned(), Verdict::Private);
                return;
            }
            let mut kept = HashSet::<String>::from_iter(mentions::attachments(source.text()));
            for call in said.calls.around(start).filter_map(|call| call.item.id.as_ref()) {
                self.calls.entry(id.to_string()).or_default().insert(call.clone());
                descend(value, &mut |part| {
                    if part
                        .object()
                        .is_some_and(|it| whole_line::call_ids(lists, &it).any(|id| id == *call))
                    {
                        mentions::attachments(part.raw()).for_each(|name| _ = kept.remove(&name));
                        follow(part, &mut tally);
                    }
                });
            }
            tally.kept_attachments.extend(kept);
            tally.notes.extend((aside.is_summary && tally.changes > 0).then_some(Note::Summary));
            let repeats = |turn: &Turn| !turn.is_chosen() && said.echo.is_in(&turn.item.text);
            tally.notes.extend(turn.is_some_and(repeats).then_some(Note::Repeated));
            if tally.changes > 0 {
                let draft = &mut Draft::of(source);
                let sealed = whole_line::reasoning(lists, draft, value);
                if options.drop_reasoning && !sealed.is_empty() {
                    self.unsealed.insert(id.to_string());
                }
                drop_or_report(draft, sealed, options, &mut tally);
            }
            if turn.is_some() {
                self.messages.insert(id.into_owned(), Verdict::Turn(Rc::clone(&said), next - 1));
            }
        })?;
        Ok(tally)
    }

    /// The message that a row or an object belongs to, by its columns or members.
    pub fn id_in(lists: Lists, find: impl Fn(&str) -> Option<String>) -> Option<String> {
        names(lists).flat_map(|names| names.message_ids).find_map(|name| find(name))
    }

    pub fn is_derived(&self, session: &str, name: &str) -> bool {
        self.derived.get(session).is_some_and(|names| names.contains(&name))
    }

    pub fn drops_reasoning(&self, id: &str) -> bool {
        self.unsealed.contains(id)
    }

    pub fn has(&self, id: &str) -> bool {
        self.messages.contains_key(id)
            || self.drops_reasoning(id)
            || self.derived.contains_key(id)
            || self.calls.contains_key(id)
    }

    /// Blanks a cell or a file. `owner` is the id that its row gives. False if it has neither a
    /// turn's text nor anything private, and so may only quote one.
    pub fn blank(
        &self,
        lists: Lists,
        draft: &mut Draft,
        document: Value,
        owner: Option<&str>,
    ) -> bool {
        let mut is_judged = false;
        descend(document, &mut |value| {
            let Some(object) = value.object() else { return };
            let given =
                owner.filter(|_| std::ptr::eq(value.raw(), document.raw())).map(str::to_owned);
            let own = || Self::id_in(lists, |name| object.string(name).map(String::from));
            let Some(id) = given.or_else(own) else { return };
            for name in self.derived.get(&id).into_iter().flatten() {
                object.get(name).and_then(Text::of).inspect(|text| draft.fill(text));
            }
            let is_call = (self.calls.get(&id)).is_some_and(|calls| {
                whole_line::call_ids(lists, &object).any(|id| calls.contains(&id))
            });
            is_judged |= match self.messages.get(&id) {
                _ if is_call => blank_private(lists, draft, value),
                Some(Verdict::Private) => blank_private(lists, draft, value),
                Some(Verdict::Turn(said, index)) => {
                    blank_turn(lists, draft, value, &object, &said.turns[*index])
                }
                None => false,
            };
            if self.drops_reasoning(&id) {
                let sealed = whole_line::reasoning(lists, draft, value);
                is_judged |= sealed.iter().any(Block::is_whole);
                drop_or_report(draft, sealed, Options::new(true), &mut Tally::default());
            }
        });
        is_judged
    }
}

fn blank_private(lists: Lists, draft: &mut Draft, value: Value) -> bool {
    whole_line::blank(lists, draft, value);
    descend(value, &mut |inner| {
        let Some(object) = inner.object() else { return };
        let members =
            names(lists).flat_map(|names| names.emptied).filter_map(|name| object.get(name));
        members
            .filter(|list| list.array().is_some())
            .for_each(|list| _ = draft.replace(list, "[]"));
    });
    true
}

fn blank_turn(lists: Lists, draft: &mut Draft, value: Value, part: &Object, turn: &Turn) -> bool {
    if turn.goes_whole() && whole_line::replace_attachment(lists, draft, value, part) {
        return true;
    }
    for summary in names(lists).filter_map(|names| part.get(names.summary)) {
        if turn.starts_stretch {
            whole_line::blank(lists, draft, summary);
        }
    }
    let text = part.get("text").filter(|_| part.is("type", &["text"])).and_then(Text::of);
    text.map(|text| turn.blank(draft, &[text])).is_some()
}
