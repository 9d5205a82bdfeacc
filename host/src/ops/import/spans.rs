//! When each session ran, which is all that is known of the time of an undated message.

use std::collections::HashMap;
use std::path::Path;
use std::time::SystemTime;

use jiff::Timestamp;

use crate::model::{Item, Time};
use crate::os::folders;

/// The first and the last moment.
type Span = (Time, Time);

#[derive(Default)]
pub struct Spans {
    dated: HashMap<String, Span>,
    /// For a session with no date at all, the life of the agent's file.
    written: HashMap<String, Option<Span>>,
}

impl Spans {
    pub fn note(&mut self, item: &Item, transcript: Option<&Path>) {
        let Some(session) = item.session.clone() else { return };
        match (item.at, transcript) {
            (Some(at), _) => {
                let (first, last) = self.dated.entry(session).or_insert((at, at));
                (*first, *last) = (at.min(*first), at.max(*last));
            }
            (None, Some(path)) => {
                self.written.entry(session).or_insert_with(|| life(path));
            }
            (None, None) => {}
        }
    }

    pub fn of(&self, item: &Item) -> Option<Span> {
        let session = item.session.as_ref()?;
        self.dated.get(session).copied().or_else(|| *self.written.get(session)?)
    }
}

fn life(path: &Path) -> Option<Span> {
    let metadata = folders::open_transcript(path).and_then(|file| file.metadata()).ok()?;
    let time = |at: SystemTime| Timestamp::try_from(at).ok().map(|at| Time(at.as_millisecond()));
    let last = time(metadata.modified().ok()?)?;
    Some((metadata.created().ok().and_then(time).map_or(last, |first| first.min(last)), last))
}
