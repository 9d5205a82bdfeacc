//! An entry is one thing that was told, with everything that repeats it. This decides which parts
//! make one.

use crate::model::{Author, RecordId, Ref, Time};
use crate::store::Source;
use crate::text::directive::Gist;
use crate::text::terms::Echo;

/// A memory is saved within this many sources of the message that it came from.
pub(super) const SAME_TURN: u32 = 4;
/// A shorter passage is repeated by chance.
pub(super) const LEAST_REPEATED: usize = 8;

/// The first part is what the others repeat.
pub struct Entry(pub Vec<Part>);

/// A memory, a record, or what a message says on the matter.
pub struct Part {
    /// Several only for cuts of sentences that lie apart.
    pub refs: Vec<Ref>,
    pub what: &'static str,
    /// Left out if it repeats the words.
    pub key: Option<String>,
    pub at: Option<Time>,
    pub(super) text: String,
    pub(super) gist: Gist,
    pub(super) stored: Stored,
}

pub(super) enum Stored {
    Record {
        identity: RecordId,
        is_memory: bool,
        cites: Vec<Source>,
    },
    Source(Source),
    /// It was found by meaning, and is an entry by itself.
    Near,
}

/// Entries are never merged: when in doubt, the owner is asked.
pub(super) fn group(parts: Vec<Part>) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    for part in parts {
        let with = |is_tied: fn(&Part, &Part) -> bool| {
            entries.iter().rposition(|entry| {
                entry.has_room_for(&part) && entry.0.iter().any(|other| is_tied(&part, other))
            })
        };
        match with(Part::repeats).or_else(|| with(Part::is_linked_to)) {
            Some(index) => entries[index].0.push(part),
            None => entries.push(Entry(vec![part])),
        }
    }
    entries
}

impl Part {
    pub(super) fn is_same(&self, other: &Self) -> bool {
        match (&self.stored, &other.stored) {
            (Stored::Record { identity: a, .. }, Stored::Record { identity: b, .. }) => a == b,
            (Stored::Source(a), Stored::Source(b)) => a.id == b.id,
            _ => false,
        }
    }

    /// The source, if it is one and not the assistant's.
    pub(super) fn message(&self) -> Option<&Source> {
        match &self.stored {
            Stored::Source(source) if source.author != Author::Assistant => Some(source),
            _ => None,
        }
    }

    /// Two memories were each saved on purpose, so only the very same words make them one. A
    /// message that has a short memory's words among many others is about something else.
    fn repeats(&self, earlier: &Self) -> bool {
        match self.stored {
            _ if self.gist == earlier.gist => true,
            Stored::Record { is_memory: true, .. } => false,
            _ if self.message().is_some() => self.gist.restates(&earlier.gist),
            _ => self.gist.resembles(&earlier.gist),
        }
    }

    /// Whether this is a reply to `earlier`, a record that cites it, or the message behind it.
    fn is_linked_to(&self, earlier: &Self) -> bool {
        match (&self.stored, &earlier.stored) {
            (Stored::Source(reply), Stored::Source(said)) => {
                reply.author == Author::Assistant && reply.session == said.session
            }
            (Stored::Record { cites, .. }, Stored::Source(said)) => {
                cites.iter().any(|cited| cited.id == said.id)
            }
            (Stored::Source(said), Stored::Record { is_memory: true, cites, .. }) => {
                self.gist.shared(&earlier.gist) >= 2
                    && cites.iter().any(|note| note.id.0.abs_diff(said.id.0) <= SAME_TURN)
            }
            _ => false,
        }
    }
}

impl Entry {
    pub fn refs(&self) -> impl Iterator<Item = Ref> {
        self.0.iter().flat_map(|part| part.refs.iter().copied())
    }

    /// Two messages are two things told, unless they have the same words.
    fn has_room_for(&self, part: &Part) -> bool {
        let mut messages = self.0.iter().filter(|other| other.message().is_some());
        part.message().is_none() || messages.all(|other| other.gist == part.gist)
    }

    pub(super) fn hide_keys(&mut self, asked: &[Gist]) {
        let mut echo = Echo::default();
        self.0.iter().for_each(|part| echo.add(&part.text, LEAST_REPEATED));
        echo.seal();
        for part in &mut self.0 {
            part.key.take_if(|key| {
                echo.is_in_label(key) || asked.iter().any(|asked| asked.is_within(&Gist::of(key)))
            });
        }
    }
}
