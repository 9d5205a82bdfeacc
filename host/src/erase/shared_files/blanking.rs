//! Blanking the copies of single turns in shared files.

use std::collections::HashSet;
use std::rc::Rc;

use super::{Editor, pastes};
use crate::erase::by_turn::blanker::{blank_attachments, blank_calls};
use crate::erase::by_turn::conversation::{Fate, LONG, Said, Turn};
use crate::erase::by_turn::scattered::Verdicts;
use crate::erase::by_turn::{copies, whole_line};
use crate::erase::edit::json::Draft;
use crate::erase::edit::source::{Source, Text, children, descend};
use crate::erase::edit::sqlite::rows::{Row, RowChange};
use crate::model::{Author, Time, is_id_character};
use crate::text::json::{Object, Value};

/// A prompt that names no session is a turn's if it has its words and was sent this close to it.
const NEAR_MILLISECONDS: u64 = 10_000;

impl<'a> Editor<'a> {
    /// A session's transcripts, or with no session all of this file's agent.
    pub(super) fn transcripts(&self, session: Option<&str>) -> Vec<&'a Said> {
        let said = &self.entries.said;
        match session {
            Some(session) => said.get(session).into_iter().flatten().map(Rc::as_ref).collect(),
            None => {
                let all = said.values().flatten().map(Rc::as_ref);
                all.filter(|said| self.lists.has(said.agent)).collect()
            }
        }
    }

    fn mentioned(&self, text: &str) -> Vec<&'a Said> {
        let mut words = text.split(|c| !is_id_character(c));
        let session = words.find(|word| self.entries.said.contains_key(*word));
        session.map(|session| self.transcripts(Some(session))).unwrap_or_default()
    }

    /// Of turns with the same words, the nearest in time, or else the next in order.
    fn pick(&mut self, place: &str, at: Option<Time>, turns: &[&Turn]) -> usize {
        let met = self.met.entry((place.to_owned(), turns[0].item.origin)).or_default();
        let in_order = std::mem::replace(met, *met + 1);
        let distance = |&index: &usize| (apart(at, turns[index]), index.abs_diff(in_order));
        (0..turns.len()).min_by_key(distance).unwrap_or(0)
    }

    /// The turn that an entry of a history or an index repeats.
    pub(super) fn prompted(&mut self, entry: &Object) -> Option<&'a Turn> {
        let prompt =
            self.lists.names(|schema| schema.prompts).find_map(|name| entry.string(name))?;
        let (session, at) = (self.lists.session_of(entry), self.lists.time_of(entry));
        let typed = [pastes::expand(&prompt, entry, |hash| self.entries.paste(hash)).into()];
        self.transcripts(session.as_deref()).into_iter().find_map(|said| {
            let pick = &mut |turns: &[&Turn]| self.pick("", at, turns);
            let (turn, _) = said.original(Author::Owner, &typed, pick)?;
            (session.is_some() || apart(at, turn) <= NEAR_MILLISECONDS).then_some(turn)
        })
    }

    pub(super) fn blank_line(&mut self, source: &Source, draft: &mut Draft) {
        let Some((value, entry)) = source.json().and_then(|value| Some((value, value.object()?)))
        else {
            let transcripts = self.mentioned(source.text());
            return transcripts.iter().for_each(|said| said.blank_within(draft, &source.plain()));
        };
        let turn = self.prompted(&entry).or_else(|| self.with_lost_paste(&entry));
        let Some(turn) = turn else {
            self.blank_if_private(draft, &entry);
            for said in self
                .lists
                .session_of(&entry)
                .map(|id| self.transcripts(Some(&id)))
                .unwrap_or_default()
            {
                Text::all(value).iter().for_each(|text| said.blank_within(draft, text));
            }
            return;
        };
        let pasted = pastes::of(&entry).into_iter().flat_map(|(format, paste)| {
            [paste.get(format.text), paste.get(format.hash).filter(|_| turn.goes_whole())]
        });
        let prompt = self.lists.names(|schema| schema.prompts).find_map(|name| entry.get(name));
        let texts: Vec<Text> = pasted.chain([prompt]).flatten().filter_map(Text::of).collect();
        turn.blank(draft, &texts);
        let cut = match &turn.fate {
            Fate::Kept | Fate::Unaligned => return,
            Fate::Whole => None,
            Fate::Cut(pieces) => Some(pieces.iter().map(|p| p.words().to_owned()).collect()),
        };
        self.tally
            .pastes
            .extend(pastes::hashes(&entry).into_iter().map(|hash| (hash, cut.clone())));
    }

    /// For an entry that is no turn, such as a command that the agent carried out itself.
    fn blank_if_private(&self, draft: &mut Draft, entry: &Object) {
        let Some((session, at)) = self.lists.session_of(entry).zip(self.lists.time_of(entry))
        else {
            return;
        };
        // Its own longest transcript: an old copy can end inside a window, and a base has others.
        let mut all = self.transcripts(Some(&session)).into_iter();
        let own = all.find(|said| said.session.as_deref() == Some(&session));
        if own.is_some_and(|said| said.was_private_at(at)) {
            let typed =
                self.lists.names(|schema| schema.prompts).filter_map(|name| entry.get(name));
            typed.filter_map(Text::of).for_each(|text| draft.fill(&text));
        }
    }

    /// The paste cache is cleaned before the history and ages out, so what was typed around the
    /// placeholders, and the time, must be enough to know the turn by.
    fn with_lost_paste(&mut self, entry: &Object) -> Option<&'a Turn> {
        let prompt = self.lists.typed_prompt(entry)?;
        let format = pastes::formats().find(|format| prompt.contains(format.opening))?;
        let head = prompt.split(format.opening).next()?;
        let tail = prompt.rsplit(format.closing).next()?;
        let at = self.lists.time_of(entry);
        let transcripts = self.transcripts(Some(&self.lists.session_of(entry)?));
        let fits = transcripts.into_iter().flat_map(|said| &said.turns).filter(|turn| {
            let (text, author) = (&turn.item.text, turn.item.author);
            let is_told = head.len() + tail.len() > 0 || apart(at, turn) <= NEAR_MILLISECONDS;
            let fits = text.starts_with(head.trim()) && text.ends_with(tail.trim());
            author == Author::Owner && is_told && fits
        });
        fits.min_by_key(|turn| apart(at, turn))
    }

    /// Under a session's id a text is known as its turn. Under none, only a long one is.
    pub(super) fn blank_document(&mut self, draft: &mut Draft, document: Value) -> u64 {
        let (mut owned, mut strangers) = (Vec::new(), HashSet::new());
        descend(document, &mut |value| {
            if let Some(entry) = value.object() {
                let mut names = self.lists.names(|schema| schema.session_members);
                match names.find_map(|name| entry.string(name)) {
                    Some(id) if !self.entries.said.contains_key(&*id) => {
                        strangers.extend(Text::all(value).iter().map(|text| text.raw.as_ptr()));
                    }
                    Some(_) if self.prompted(&entry).is_none() => {
                        self.blank_if_private(draft, &entry)
                    }
                    _ => {}
                }
            }
            let members = children(value).into_iter();
            let entry = value
                .object()
                .and_then(|entry| self.lists.session_of(&entry))
                .map(|id| (id, value));
            owned.extend(
                members.chain(entry).filter(|(id, _)| self.entries.said.contains_key(&**id)),
            );
        });
        let owned = owned.into_iter().map(|(session, value)| (Some(session), value));
        let mut changes = 0;
        for (place, (session, value)) in owned.chain([(None, document)]).enumerate() {
            let least = if session.is_some() { 1 } else { LONG };
            let may_be_turn = |text: &&[Text]| {
                let is_strangers = session.is_none() && strangers.contains(&text[0].raw.as_ptr());
                text[0].words.len() >= least && !is_strangers
            };
            for text in Text::all(value).chunks(1).filter(may_be_turn) {
                let turn = self.transcripts(session.as_deref()).into_iter().find_map(|said| {
                    let pick = &mut |turns: &[&Turn]| self.pick(&place.to_string(), None, turns);
                    said.blank_copy(draft, Author::Owner, text, pick)
                });
                let is_chosen = turn.is_some_and(Turn::is_chosen);
                changes += u64::from(is_chosen && session.is_none());
            }
        }
        changes
    }

    pub(super) fn blank_row(&mut self, row: &Row) -> RowChange {
        let in_cells =
            || row.cells.iter().flat_map(|(_, cell)| self.mentioned(Source::new(cell).text()));
        let transcripts = self
            .lists
            .session_of_row(row)
            .map_or_else(|| in_cells().collect(), |id| self.transcripts(Some(&id)));
        let (lists, messages) = (self.lists, &self.entries.messages);
        let (session, owner) =
            (lists.session_of_row(row), Verdicts::id_in(lists, |name| row.text(name)));
        self.tally.drops_reasoning |= owner.as_ref().is_some_and(|id| messages.drops_reasoning(id));
        let mut calls = lists.names(|schema| schema.call_ids).filter_map(|name| row.text(name));
        let is_private_call = calls.any(|id| self.entries.calls.contains(&id));
        self.edit_cells(row, |this, column, source, draft| {
            if session.as_ref().is_some_and(|session| messages.is_derived(session, column)) {
                return draft.fill(&source.plain());
            }
            let is_judged = |value| messages.blank(lists, draft, value, owner.as_deref());
            if session.as_ref().is_some_and(|id| messages.has(id))
                && source.json().is_some_and(is_judged)
            {
                return;
            }
            let Some(said) = transcripts.first() else { return };
            let place = format!("{}.{column}", row.table);
            let pick = &mut |turns: &[&Turn]| this.pick(&place, None, turns);
            match source.json().filter(|value| value.scalar().is_none()) {
                Some(value) => {
                    let mut is_copy = false;
                    for repeat in value.object().iter().flat_map(|v| copies::on(said.lists(), v)) {
                        let turn = said.blank_copy(draft, repeat.author, &repeat.texts(), pick);
                        turn.inspect(|turn| blank_attachments(draft, &repeat, turn));
                        is_copy |= turn.is_some();
                    }
                    if !is_copy {
                        Text::all(value).iter().for_each(|text| said.blank_within(draft, text));
                        blank_calls(said.lists(), draft, value, &this.entries.calls);
                    }
                }
                None if is_private_call && !whole_line::is_structure(lists, column) => {
                    draft.fill(&source.plain());
                }
                None => {
                    let text = [source.plain()];
                    let is_copy = said.lists().lists(|schema| schema.prompts, column)
                        && said.blank_copy(draft, Author::Owner, &text, pick).is_some();
                    if !is_copy {
                        said.blank_within(draft, &text[0]);
                    }
                }
            }
        })
    }
}

fn apart(at: Option<Time>, turn: &Turn) -> u64 {
    at.zip(turn.item.at).map_or(u64::MAX, |(a, b)| a.0.abs_diff(b.0))
}
