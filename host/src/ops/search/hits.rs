//! A search's hits, with what a reader must know of each.

use serde::Serialize;

use crate::model::error::Result;
use crate::model::{RecordId, Ref, Scope, SourceId, State, Time};
use crate::store::{Record, Source, Store};

/// No chain of successors is followed further.
const MOST_SUCCESSORS: usize = 1000;

#[derive(Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub what: What,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overturned: Option<Overturned>,
    /// Where its passage that is closest in meaning begins.
    #[serde(skip)]
    pub closest: usize,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum What {
    Record(Record),
    Source(Source),
}

/// The hit is a record that is no longer in force, or what such a one rested on.
#[derive(Serialize)]
pub struct Overturned {
    pub record: RecordId,
    /// `None` if it was withdrawn.
    pub by: Option<Successor>,
}

#[derive(Serialize)]
pub struct Successor {
    #[serde(rename = "ref")]
    pub id: RecordId,
    pub at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl Hit {
    /// `None` for a source outside the scope.
    pub fn of(store: &Store, scope: Scope, what: Ref, with_text: bool) -> Result<Option<Self>> {
        let (what, text, why, old) = match what {
            Ref::Record(id) => {
                let Some(record) = store.record(Scope::All, id)? else { return Ok(None) };
                let (text, why) = (record.text.clone(), record.why.clone());
                (What::Record(record.clone()), text, why, Some(record).filter(is_out_of_force))
            }
            Ref::Source(id) => {
                let Some(source) = store.source(scope, id)? else { return Ok(None) };
                (What::Source(source), store.source_text(id)?, None, old_record_on(store, id)?)
            }
            Ref::Cut(_) => return Ok(None),
        };
        let overturned = old.map(|old| overturned(store, old, with_text)).transpose()?;
        let (text, why) = (with_text.then_some(text), why.filter(|_| with_text));
        Ok(Some(Self { what, text, why, overturned, closest: 0 }))
    }
}

fn is_out_of_force(record: &Record) -> bool {
    matches!(record.state, State::Superseded | State::Withdrawn)
}

/// One that cites the source, unless its own successor does too. A reply shares its prompt's, and a
/// prompt its reply's.
fn old_record_on(store: &Store, id: SourceId) -> Result<Option<Record>> {
    let mut citing = store.citing(id)?;
    if citing.is_empty() {
        citing.extend(
            store.other_half(id)?.map(|other| store.citing(other)).transpose()?.unwrap_or_default(),
        );
    }
    for &record in citing.iter().rev() {
        let old = store.record(Scope::All, record)?.filter(is_out_of_force);
        if let Some(old) = old.filter(|old| old.holder.is_none_or(|next| !citing.contains(&next))) {
            return Ok(Some(old));
        }
    }
    Ok(None)
}

fn overturned(store: &Store, old: Record, with_text: bool) -> Result<Overturned> {
    let (record, mut last) = (old.id, old);
    for _ in 0..MOST_SUCCESSORS {
        match last.holder.map(|id| store.record(Scope::All, id)).transpose()?.flatten() {
            Some(next) if last.state == State::Superseded => last = next,
            _ => break,
        }
    }
    let shows = with_text && !last.retired;
    let by = (last.id != record).then(|| Successor {
        id: last.id,
        at: last.at,
        key: last.key.filter(|_| shows),
        text: shows.then_some(last.text),
    });
    Ok(Overturned { record, by })
}
