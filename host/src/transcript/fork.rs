//! The messages that a Codex fork copies from its parent, under the date of the copying.

use super::cursor::Place;
use super::json::Object;
use crate::model::{Time, is_uuid};

/// Nothing marks the last copy, so all that is written this soon after the header counts as one.
const COPYING_MILLISECONDS: i64 = 10_000;

pub struct Fork {
    /// The first and the last date of its header.
    made: Option<(Time, Time)>,
    /// When its oldest known ancestor began.
    began: Time,
    /// The header that named that ancestor.
    pub landmark: Place,
}

impl Fork {
    pub fn of(line: &Object, header: &Object, place: Place) -> Option<Self> {
        let began = beginning(&header.string("forked_from_id")?);
        let dates = || [line, header].into_iter().filter_map(|object| object.time("timestamp"));
        Some(Self { made: dates().min().zip(dates().max()), began, landmark: place })
    }

    /// Takes in a copied header, which shows that the parent is a fork too.
    pub fn descend_from(&mut self, parent: &Self) {
        if parent.began < self.began {
            (self.began, self.landmark) = (parent.began, parent.landmark);
        }
    }

    pub fn inherited(&self, at: Option<Time>) -> Option<(Time, Time)> {
        let Some((first, last)) = self.made else {
            return Some((self.began, at.unwrap_or(Time(i64::MAX))));
        };
        let copying = first..=Time(last.0.saturating_add(COPYING_MILLISECONDS));
        at.is_none_or(|at| copying.contains(&at)).then_some((self.began, last))
    }
}

/// A UUID of version 7 starts with its date. Any other thread may be of any age.
fn beginning(thread: &str) -> Time {
    let is_dated = is_uuid(thread) && thread.as_bytes()[14] == b'7';
    let date = || i64::from_str_radix(&thread[..13].replace('-', ""), 16).ok();
    Time(is_dated.then(date).flatten().unwrap_or(i64::MIN))
}
