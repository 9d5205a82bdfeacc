//! The private windows of a conversation, which its own phrases open and close.

use serde::{Deserialize, Serialize};

use crate::agents::transcripts::Arrival;
use crate::model::{Author, Item, SourceKind, Switch, Time};
use crate::text::directive::Phrases;

/// Where a conversation stands. It holds only numbers, so a cursor may keep it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WindowState {
    /// How many windows are open.
    pub depth: u32,
    /// The millisecond after the last phrase. An undated phrase counts as later than any time.
    marked: Option<i64>,
    /// When a prompt last began by closing a window that this conversation did not open.
    closed_inherited: Option<i64>,
    /// The depth before the last message, if that had a phrase.
    before: Option<u32>,
    /// The prompt that is being answered had private words, which a reply may repeat.
    #[serde(default)]
    has_aside: bool,
}

impl WindowState {
    /// The time up to which this conversation's own phrases tell of its windows.
    pub fn marked(self) -> Option<Time> {
        self.marked.map(Time)
    }

    /// The depth before a live prompt, which the agent may have written down already.
    pub fn depth_before(self, prompt: &Phrases<'_>) -> u32 {
        self.before.filter(|before| prompt.pass(*before).depth == self.depth).unwrap_or(self.depth)
    }

    pub(super) fn hides_replies(self) -> bool {
        self.depth > 0 || self.has_aside
    }

    /// Moves past `item`. If any of it is private, gives the rest of its text.
    pub(super) fn pass(
        &mut self,
        item: &Item,
        arrival: Arrival,
        switch: &mut Option<Switch>,
    ) -> Option<String> {
        let is_prompt = (item.kind, item.author) == (SourceKind::SessionMessage, Author::Owner);
        let phrases = is_prompt.then(|| Phrases::of(&item.text)).flatten();
        // An answer may be an option that the assistant wrote, so it never closes a window.
        if arrival == Arrival::Answer {
            let opens = phrases.is_some_and(|phrases| phrases.opens()) && self.depth == 0;
            if opens {
                (self.depth, self.marked) = (1, Some(after(item)));
            }
            self.before = None;
            return self.hides_replies().then(String::new);
        }
        if let Some(phrases) = phrases.as_ref().filter(|_| self.depth == 0) {
            if phrases.begins_by_closing() {
                self.closed_inherited = item.at.map(|at| at.0);
                *switch = Some(Switch::Closes);
            } else if phrases.opens() {
                let last_phrase = self.marked.max(self.closed_inherited).map(Time);
                *switch = Some(Switch::Opens { last_phrase });
            }
        }
        let interjects = arrival == Arrival::Interjection;
        if is_prompt {
            let hides_words = |phrases: &Phrases<'_>| {
                let mut hidden = phrases.hidden(self.depth).into_iter();
                hidden.any(|range| !phrases.text()[range].trim().is_empty())
            };
            self.has_aside =
                interjects && self.has_aside || phrases.as_ref().is_some_and(hides_words);
        }
        let passage = phrases.map(|phrases| phrases.pass(self.depth));
        self.before = None;
        let Some(passage) = passage.filter(|passage| passage.opened + passage.closed > 0) else {
            let is_private = if is_prompt { self.depth > 0 } else { self.hides_replies() };
            return (is_private && item.kind == SourceKind::SessionMessage).then(String::new);
        };
        let marked = Some(after(item));
        *self = Self { depth: passage.depth, marked, before: Some(self.depth), ..*self };
        Some(passage.public)
    }
}

fn after(item: &Item) -> i64 {
    item.at.map_or(i64::MAX, |at| at.0.saturating_add(1))
}
