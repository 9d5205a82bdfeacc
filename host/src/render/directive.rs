//! The reports on a prompt's directives, for the agent to pass on.

use super::brief::MOST_BYTES;
use super::private::NOT_KEPT;
use super::search::overturned;
use super::{as_data, date, key};
use crate::ingest::transcript::ADVICE_TAG;
use crate::model::Ref;
use crate::model::error::Code;
use crate::ops::directive::{Entry, Fixed, Matches, Outcome, Part, Report};
use crate::ops::memory::{Done, Written};
use crate::ops::search::{Found, Hit, What};
use crate::store::Record;
use crate::text::directive::{Verb, sentences};
use crate::text::page::{counted, shorten, some_of};

/// The stored part of one report. With the advice, any one report fits in [`MOST_BYTES`].
const MOST_DATA_BYTES: usize = 2600;
const MOST_REFS: usize = 30;
const MOST_COLUMNS: usize = 300;

const OPENING: &str = "efface has handled the directives in the owner's prompt. Pass each report \
    on to the owner, and save nothing of a directive yourself.";
const NOT_CAPTURED: &str = "The latest messages could not be captured, so they were not searched.";
const BY_TOPIC: &str = "`efface forget --about` in a terminal looks for a whole topic.";
const OTHER_COPIES: &str = "Do not repeat the words. Tell the owner that this open conversation \
    and the agent's own files still hold them, and that `efface forget --text --agents` in a \
    separate terminal reaches those files.";

/// `captured` is false if what was said last may be missing from the store.
pub fn reports(reports: &[Report], captured: bool) -> String {
    let mut text = advice(OPENING);
    if !captured {
        text += &advice(NOT_CAPTURED);
    }
    let mut left_out = Vec::new();
    for report in reports {
        let shown = show(report);
        match left_out.is_empty() && text.len() + shown.len() <= MOST_BYTES {
            true => text += &shown,
            false => left_out.push(report),
        }
    }
    if !left_out.is_empty() {
        let is_stored = |report: &&&Report| {
            matches!(report.outcome, Ok(Outcome::Saved(_) | Outcome::Fixed(Fixed::Revised(_))))
        };
        text += &advice(&format!(
            "There is no room to report on the last {}. Of those, {} stored a memory. The others \
             changed nothing, and the owner should send them again.",
            counted(left_out.len(), "directive"),
            left_out.iter().filter(is_stored).count(),
        ));
    }
    text
}

pub fn advice(text: &str) -> String {
    format!("<{ADVICE_TAG}>{text}</{ADVICE_TAG}>\n")
}

fn show(Report { verb, outcome }: &Report) -> String {
    let name = match verb {
        Verb::Save => "mem:",
        Verb::Pin => "mem:pin",
        Verb::Fix => "mem:fix",
        Verb::Recall => "mem:recall",
        Verb::Forget => "mem:forget",
    };
    let (said, rows) = match outcome {
        Err(error) if error.code == Code::NotKept => (format!("is done. {NOT_KEPT}"), Vec::new()),
        Err(error) => {
            let cause = shorten(&error.message, MOST_COLUMNS).replace('<', "‹");
            let said =
                format!("failed, so nothing durable was saved or removed: {cause}. {}", error.hint);
            (said, Vec::new())
        }
        Ok(Outcome::Bare) => {
            let said = "had no text, so nothing was saved or removed. The text goes on the same \
                line, or in a quotation just before.";
            (said.to_owned(), Vec::new())
        }
        Ok(Outcome::Saved(written) | Outcome::Fixed(Fixed::Revised(written))) => saved(written),
        Ok(Outcome::Fixed(Fixed::Already(memory))) => {
            (format!("changed nothing: {} already says that.", memory.id), Vec::new())
        }
        Ok(Outcome::Fixed(Fixed::Candidates(memories))) => to_revise(memories),
        Ok(Outcome::Recalled(found)) => recalled(found),
        Ok(Outcome::Matched(matches)) => to_forget(matches),
    };
    advice(&format!("{name} {said}")) + &data(&rows)
}

/// efface's own words, and the rows of stored text that go with them.
type Shown = (String, Vec<String>);

fn data(rows: &[String]) -> String {
    let mut text = String::new();
    for (index, row) in rows.iter().enumerate() {
        if text.len() + row.len() > MOST_DATA_BYTES {
            text += &format!("And {} more, which narrower words would show.", rows.len() - index);
            break;
        }
        text += &format!("- {row}\n");
    }
    if text.is_empty() { text } else { as_data(&text) }
}

fn saved(written: &Written) -> Shown {
    let done = match written.outcome {
        Done::Unchanged | Done::Pinned => "found it already saved as",
        Done::Revised => "revised the memory, which is now",
        _ => "saved it durably as",
    };
    let pinned = if written.pinned { ", pinned for every session's start" } else { "" };
    let row = format!("{}, key {}", written.id, shorten(key(&written.key), 80));
    (format!("{done} {}{pinned}.", written.id), vec![row])
}

fn to_revise(memories: &[Record]) -> Shown {
    let said = match memories {
        [] => "changed nothing: no memory matches. `mem: TEXT` saves a new one.",
        _ => {
            "has changed nothing yet. Call revise on the memory below that the owner means, with \
            its whole corrected text. Ask if it is not clear which."
        }
    };
    (said.to_owned(), memories.iter().map(|memory| record_row(memory, &memory.text)).collect())
}

fn record_row(record: &Record, text: &str) -> String {
    format!(
        "{}, key {}, saved {} in {}: {}",
        record.id,
        shorten(key(&record.key), 80),
        record.at.date(),
        shorten(&record.project, 80),
        shorten(text, MOST_COLUMNS)
    )
}

fn recalled(found: &Found) -> Shown {
    let row = |hit: &Hit| {
        let text = hit.text.as_deref().unwrap_or_default();
        let source = match &hit.what {
            What::Record(record) => return record_row(record, text),
            What::Source(source) => source,
        };
        let mut best = sentences(text).into_iter().rev().max_by_key(|at| {
            (found.query.matches_in(&text[at.clone()]).len(), at.contains(&hit.closest))
        });
        best.take_if(|_| text.len() <= MOST_COLUMNS);
        let place =
            source.session.as_ref().map_or(source.kind.to_string(), |s| format!("session {s}"));
        let passage = shorten(&text[best.map_or(0, |best| best.start)..], MOST_COLUMNS);
        let (id, author, place) = (source.id, source.author, shorten(&place, 80));
        format!("{id}, by {author}, {} in {place}: {passage}", date(source.at))
    };
    let rows = found.hits.iter().map(|hit| {
        let why = hit.why.iter().map(|why| format!("| Why: {why}"));
        let more = why.chain(hit.overturned.iter().map(overturned));
        more.fold(row(hit), |row, line| format!("{row}\n  {}", shorten(&line, MOST_COLUMNS)))
    });
    let said = match found.hits.is_empty() {
        true => "found nothing in this project.",
        false => "found these. Answer from them, and say where and when each was saved.",
    };
    (said.to_owned(), rows.collect())
}

fn to_forget(Matches { entries, exact }: &Matches) -> Shown {
    match &entries[..] {
        [] => {
            let said = "found nothing in this project that matches, so nothing was removed.";
            (format!("{said} {BY_TOPIC} {OTHER_COPIES}"), Vec::new())
        }
        [entry] if *exact => {
            let (refs, more) = refs(entry);
            let said = format!(
                "found one entry, and has removed nothing yet. Name it and its date to the owner, \
                 and call forget_apply with exactly these refs: {refs}. The owner confirms in its \
                 dialog, or runs `efface forget {refs}` in a terminal.{more} {OTHER_COPIES}"
            );
            (said, entry.0.iter().map(part).collect())
        }
        _ => {
            let said = format!(
                "found {} {} {}, and has removed nothing. Name them to the owner and ask which \
                 is meant, if any; `efface read REF` in a terminal shows one. Only then call \
                 forget_apply with that entry's refs, or give the command `efface forget REFS`. \
                 {OTHER_COPIES}",
                entries.len(),
                if entries.len() == 1 { "entry" } else { "entries" },
                if *exact { "with those words" } else { "with only a close match" },
            );
            let row = |entry: &Entry| {
                let (refs, more) = refs(entry);
                format!("{}. Refs: {refs}.{more}", some_of(entry.0.iter().map(part), 2))
            };
            (said, entries.iter().map(row).collect())
        }
    }
}

/// The refs, and what to say if they are not all.
fn refs(entry: &Entry) -> (String, &'static str) {
    let refs: Vec<String> = entry.refs().take(MOST_REFS).map(|r: Ref| r.to_string()).collect();
    let more = " It has more copies than that: the same directive again names the next.";
    (refs.join(" "), if entry.refs().count() > MOST_REFS { more } else { "" })
}

fn part(part: &Part) -> String {
    let key = match part.refs[..] {
        [Ref::Record(_)] => format!(", key {}", shorten(key(&part.key), 80)),
        _ => String::new(),
    };
    format!("{} ({}{key}, {})", some_of(&part.refs, 3), part.what, date(part.at))
}
