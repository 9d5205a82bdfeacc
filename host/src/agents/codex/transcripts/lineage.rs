//! Which messages of a Codex rollout are copies of another thread's, and what identifies them in both.
//!
//! A subagent or a fork may begin with its parent's lines, under new dates and line numbers.

use std::borrow::Cow;

use super::origins;
use crate::agents::transcripts::{Counters, Place};
use crate::model::{Author, Metadata, Origin, ReaderVersion, Time, is_uuid};
use crate::text::json::Object;

/// Where nothing marks the last copy, all that is written this soon after the header may be one.
const COPYING_MILLISECONDS: i64 = 10_000;
/// Shorter ids, such as `msg_1`, recur in other threads.
const SHORTEST_UNIQUE_ID: usize = 24;
const MOST_ANCESTORS: usize = 16;

#[derive(Default)]
pub struct Lineage {
    /// The thread whose subagent this is.
    pub parent: Option<String>,
    pub is_subagent: bool,
    /// The threads that it descends from, nearest first, and the header that named each.
    ancestors: Vec<(String, Place)>,
    /// The first and the last date of its header.
    made: Option<(Time, Time)>,
    /// The ordinal of its first own line, if the header tells.
    own_from: Option<u32>,
    /// The running turn's id, and the line that began it.
    turn: Option<(String, Place)>,
    pub counters: Counters,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Copied {
    No,
    Perhaps,
    Yes,
}

impl Lineage {
    pub fn read_header(&mut self, line: &Object, header: &Object, place: Place) {
        let spawn = || header.object("source")?.object("subagent")?.object("thread_spawn");
        let parent_in = |object: &Object| object.string("parent_thread_id").map(Cow::into_owned);
        self.parent = parent_in(header).or_else(|| parent_in(&spawn()?));
        self.is_subagent = header.has("parent_thread_id")
            || header.is("thread_source", &["subagent"])
            || header.object("source").is_some_and(|source| source.has("subagent"));
        let dates = || [line, header].into_iter().filter_map(|object| object.time("timestamp"));
        self.made = dates().min().zip(dates().max());
        // With a base, it points at its parent's lines instead of copying them.
        let start = header.number("subagent_history_start_ordinal");
        self.own_from = start.or(header.has("history_base").then_some(0));
        self.add_ancestor(header, place);
    }

    /// Takes in a copied header, which may show that an ancestor is a fork too.
    pub fn descend(&mut self, header: &Object, place: Place) {
        if !self.ancestors.is_empty() {
            self.add_ancestor(header, place);
        }
    }

    fn add_ancestor(&mut self, header: &Object, place: Place) {
        if let Some(id) = header.string("forked_from_id")
            && self.ancestors.len() < MOST_ANCESTORS
            && self.ancestors.iter().all(|(known, _)| *known != id)
        {
            self.ancestors.push((id.into_owned(), place));
        }
    }

    pub fn begin_turn(&mut self, payload: &Object, place: Place) {
        if let Some(id) = payload.string("turn_id").filter(|id| is_uuid(id.as_ref()))
            && self.turn.as_ref().is_none_or(|(running, _)| *running != id)
        {
            self.turn = Some((id.into_owned(), place));
            self.counters.in_turn = [0; 2];
        }
    }

    pub fn copied(&self, thread: &str, line: &Object, at: Option<Time>) -> Copied {
        if self.sources().next().is_none() {
            return Copied::No;
        }
        let is_marked = line.object("metadata").is_some_and(|m| m.flag("inherited_user_message"));
        let by_ordinal = || Some(line.number("ordinal")? < self.own_from?);
        let by_turn = || Some(self.turn_began()? < date_of(thread)?);
        let is_soon = |(first, last): (Time, Time)| {
            let copying = first..=Time(last.0.saturating_add(COPYING_MILLISECONDS));
            at.is_none_or(|at| copying.contains(&at))
        };
        match is_marked.then_some(true).or_else(by_ordinal).or_else(by_turn) {
            Some(true) => Copied::Yes,
            None if !self.ancestors.is_empty() && self.made.is_none_or(is_soon) => Copied::Perhaps,
            _ => Copied::No,
        }
    }

    /// Counts the next message, and tells what is known of it.
    pub fn metadata(
        &mut self,
        thread: &str,
        (author, id, at): (Author, Option<&str>, Option<Time>),
        copied: Copied,
    ) -> Metadata {
        let (side, Counters { in_turn, in_thread, .. }) =
            (usize::from(author == Author::Owner), &mut self.counters);
        in_turn[side] += 1;
        in_thread[side] += 1;
        let (in_turn, in_thread) = (in_turn[side], in_thread[side]);
        let id = id.filter(|id| id.len() >= SHORTEST_UNIQUE_ID).map(origins::message);
        let in_turn = || self.turn.as_ref().map(|(turn, _)| origins::nth(turn, author, in_turn));
        let in_thread = |thread: &str| origins::nth(thread, author, in_thread);
        let own = Metadata { parent: self.parent.clone(), ..Metadata::default() };
        if copied == Copied::No {
            let alias = id.or_else(in_turn).unwrap_or_else(|| in_thread(thread));
            return Metadata { aliases: vec![alias], ..own };
        }
        let mut aliases: Vec<Origin> = id.into_iter().chain(in_turn()).collect();
        if self.turn.is_none() {
            aliases.extend(self.ancestors.iter().rev().map(|(id, _)| in_thread(id)));
        }
        let oldest = self.ancestors.iter().map(|(id, _)| date_of(id)).min().flatten();
        let began = self.turn_began().or(oldest).unwrap_or(Time(i64::MIN));
        let ended = self.made.map(|(_, last)| last).or(at).unwrap_or(Time(i64::MAX));
        Metadata {
            aliases,
            inherited: Some((began, ended)),
            copied_from: self.sources().cloned().collect(),
            is_doubtful: self.is_subagent && author == Author::Owner && copied == Copied::Perhaps,
            reader: ReaderVersion::SECOND,
            ..own
        }
    }

    pub fn landmarks(&self) -> impl Iterator<Item = Place> {
        self.ancestors.iter().chain(&self.turn).map(|&(_, place)| place)
    }

    /// The threads that its copies come from.
    fn sources(&self) -> impl Iterator<Item = &String> {
        let parent = self.parent.iter().filter(|_| self.ancestors.is_empty());
        self.ancestors.iter().map(|(id, _)| id).chain(parent)
    }

    fn turn_began(&self) -> Option<Time> {
        date_of(&self.turn.as_ref()?.0)
    }
}

/// A UUID of version 7 starts with its date.
fn date_of(id: &str) -> Option<Time> {
    let id = Some(id).filter(|id| is_uuid(id) && id.as_bytes()[14] == b'7')?;
    i64::from_str_radix(&id[..13].replace('-', ""), 16).ok().map(Time)
}
