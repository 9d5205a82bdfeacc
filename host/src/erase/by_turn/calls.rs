//! The tool calls of one transcript that go with its chosen turns, and the lines that belong to them.

use std::collections::HashSet;
use std::ops::Range;

use super::whole_line::call_ids;
use crate::agents::Lists;
use crate::erase::edit::source::descend;
use crate::ingest::transcript::Message;
use crate::model::is_id_character;
use crate::text::json::Value;

/// A shorter id may stand in a text by chance.
const LONG_ID: usize = 16;

#[derive(Default)]
pub struct Calls {
    pub chosen: Vec<Message>,
    /// The ids that only chosen calls have.
    pub ids: HashSet<String>,
    kept: HashSet<String>,
    /// Some providers number their calls anew in each reply. Such an id means the chosen call only
    /// between these offsets.
    reused: Vec<(String, Range<u64>)>,
    /// Those that lose all their calls, each up to its last reply.
    exchanges: Vec<Range<u64>>,
}

impl Calls {
    /// `prompts` are the offsets at which the exchanges begin, and `turns` those of all messages, in order.
    pub fn new(chosen: Vec<Message>, kept: &[Message], prompts: &[u64], turns: &[u64]) -> Self {
        let exchange = |call: &Message| {
            let (before, after) =
                prompts.split_at(prompts.partition_point(|at| *at <= call.bytes.start));
            *before.last().unwrap_or(&0)..*after.first().unwrap_or(&u64::MAX)
        };
        let shared = HashSet::<Range<u64>>::from_iter(kept.iter().map(exchange));
        let kept = HashSet::from_iter(kept.iter().filter_map(|call| call.item.id.clone()));
        let mut calls = Self { kept, ..Self::default() };
        for call in &chosen {
            let lines = exchange(call);
            let last = turns[..turns.partition_point(|at| *at < lines.end)].last();
            calls
                .exchanges
                .extend(last.filter(|_| !shared.contains(&lines)).map(|last| lines.start..*last));
            match call.item.id.clone() {
                Some(id) if calls.kept.contains(&id) => calls.reused.push((id, lines)),
                id => calls.ids.extend(id),
            }
        }
        calls.exchanges.dedup();
        Self { chosen, ..calls }
    }

    /// Those between whose call and outcome the line at this offset lies.
    pub fn around(&self, start: u64) -> impl Iterator<Item = &Message> {
        self.chosen.iter().filter(move |call| call.bytes.contains(&start))
    }

    pub fn reused_at(&self, start: u64) -> HashSet<String> {
        self.reused
            .iter()
            .filter(|(_, lines)| lines.contains(&start))
            .map(|(id, _)| id.clone())
            .collect()
    }

    /// Whether a line that holds no speech belongs to the chosen calls alone. Output can come long
    /// after a call's result, and can have an id of its own.
    pub fn own(&self, lists: Lists, start: u64, line: Value) -> bool {
        if self.chosen.is_empty() {
            return false;
        }
        let (mut ids, mut is_of_tool) = (Vec::new(), false);
        descend(line, &mut |value| {
            let Some(object) = value.object() else { return };
            ids.extend(call_ids(lists, &object));
            let mut marks =
                lists.names(|schema| schema.commands).chain(lists.names(|schema| schema.call_ids));
            is_of_tool |= marks.any(|name| object.has(name));
        });
        let reused = self.reused_at(start);
        if ids.iter().any(|id| self.kept.contains(id) && !reused.contains(id)) {
            return false;
        }
        let has_contents = line
            .object()
            .is_some_and(|line| lists.names(|schema| schema.contents).any(|name| line.has(name)));
        let mut words =
            line.raw().split(|c| !is_id_character(c)).filter(|word| word.len() >= LONG_ID);
        ids.iter().any(|id| self.ids.contains(id) || reused.contains(id))
            || words.any(|word| self.ids.contains(word))
            || has_contents && self.around(start).next().is_some()
            || is_of_tool && self.exchanges.iter().any(|it| it.contains(&start))
    }
}
