//! Pairing each tool call with its outcome, which makes it an action.

use super::summary;
use crate::agents::calls::ToolEvent;
use crate::agents::transcripts::Place;
use crate::model::{Author, Item, SourceKind, Time};

/// More calls than this never run side by side.
const MOST_OPEN: usize = 64;

#[derive(Clone)]
pub struct Action {
    /// The line of its call.
    pub place: Place,
    pub position: u32,
    /// Where its last line ends.
    pub end: u64,
    pub item: Item,
    pub parent: Option<String>,
    /// The folders of its call and of its outcome.
    pub folders: Vec<String>,
}

/// The calls that still lack an outcome. A cursor holds only their places.
#[derive(Default)]
pub struct OpenCalls(Vec<Action>);

impl OpenCalls {
    /// The action that this event completes. With `takes_all`, so does a call of which nothing is kept.
    pub fn take(
        &mut self,
        event: ToolEvent<'_>,
        place: Place,
        position: u32,
        cwd: Option<&String>,
        takes_all: bool,
    ) -> Option<Action> {
        let find = |open: &[Action], id: Option<&str>| {
            open.iter().rposition(|own| id.is_none() || own.item.id.as_deref() == id)
        };
        match event {
            ToolEvent::Call(call) => {
                if call.is_copy && !takes_all
                    || self.0.iter().any(|open| open.item.origin == call.origin)
                {
                    return None;
                }
                let item = Item {
                    text: summary::of_call(&call.tool, call.input)
                        .or(takes_all.then(String::new))?,
                    origin: call.origin,
                    id: Some(call.id.into_owned()),
                    kind: SourceKind::Action,
                    author: Author::Assistant,
                    association: None,
                    session: Some(call.session),
                    at: call.at,
                };
                self.0.push(Action {
                    place,
                    position,
                    end: place.end,
                    item,
                    parent: call.parent,
                    folders: Vec::from_iter(cwd.cloned()),
                });
                (self.0.len() > MOST_OPEN).then(|| self.0.remove(0))
            }
            ToolEvent::Outcome { id, failure } => {
                let at = find(&self.0, id.as_deref())?;
                if let Some(output) = failure {
                    summary::add_failure(&mut self.0[at].item.text, &output);
                }
                self.0[at].end = place.end;
                self.0[at].folders.extend(cwd.cloned());
                id.map(|_| self.0.remove(at))
            }
        }
    }

    /// A new prompt shows that no outcome will come.
    pub fn abandon(&mut self) -> Vec<Action> {
        std::mem::take(&mut self.0)
    }

    /// At the end of a file, a call may still be running, unless it is this old.
    pub fn overdue(&self) -> Vec<Action> {
        let hour_ago = Time(Time::now().0 - 3_600_000);
        self.0.iter().filter(|open| open.item.at < Some(hour_ago)).cloned().collect()
    }

    pub fn landmarks(&self) -> impl Iterator<Item = Place> {
        self.0.iter().map(|open| open.place)
    }
}
