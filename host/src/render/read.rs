//! Sources and records in full.

use super::lists::state;
use super::{Show, ground, key, rolled_back};
use crate::model::{Cause, Time};
use crate::ops::read::{Quoted, Read, Reading, RecordRead, SourceRead};
use crate::store::Record;
use crate::text::page::{Page, say, shorten, some_of};

impl Show for Reading {
    fn show(&self, page: &mut Page) {
        for item in &self.items {
            page.gap();
            match item {
                Read::Source(read) => source(page, read),
                Read::Record(read) => record(page, read),
                Read::Cut { cut, text } => {
                    page.line(cut);
                    page.quote("  ", text);
                }
                Read::Forgotten { what, forgotten, .. } => {
                    say!(page, "{what} was forgotten on {}.", forgotten.date())
                }
            }
        }
    }
}

fn source(page: &mut Page, SourceRead { source, text, cited_by, is_context }: &SourceRead) {
    let at = source.at.map_or("undated".to_owned(), Time::minute);
    say!(
        page,
        "{}  {}  {}{}  {at}  {}",
        source.id,
        if *is_context { "context" } else { source.kind.name() },
        source.author,
        rolled_back(source),
        source.project
    );
    if let Some(session) = source.session.as_ref().filter(|_| !is_context) {
        say!(page, "  Session {session}");
    }
    page.quote("  ", text);
    if !cited_by.is_empty() {
        say!(page, "  Cited by {}", some_of(cited_by, 50));
    }
}

fn record(page: &mut Page, read: &RecordRead) {
    let record = &read.record;
    let stance = record.stance.map_or(String::new(), |stance| format!(" ({stance})"));
    say!(page, "{}  {}  {}{stance}  {}", record.id, key(&record.key), record.kind, record.project);
    page.quote("  ", &read.text);
    if let Some(why) = &read.why {
        page.line("  Why:");
        page.quote("    ", why);
    }
    say!(page, "  State: {}: {}", state(record), ground(record.ground));
    chain(page, read);
    for (label, list) in [("Paths", &read.paths), ("Tags", &read.tags)] {
        if !list.is_empty() {
            say!(page, "  {label}: {}", list.join(", "));
        }
    }
    quotes(page, "  Evidence", &read.evidence);
    quotes(page, "  Adoption", &read.adoption);
    for option in &read.options {
        page.line(format!("  Option, {}:", option.option.outcome));
        [Some(&option.option.text), option.option.why.as_ref()]
            .into_iter()
            .flatten()
            .for_each(|t| page.quote("    ", t));
        quotes(page, "    Evidence", &option.evidence);
    }
    quotes(page, "  The owner's reason", &read.reasons);
    page.line("  Changes:");
    for change in &read.changes {
        let from = change.before.map_or(String::new(), |before| format!("{before} -> "));
        let cause = match change.cause {
            Cause::Saved if change.before.is_none() => "when saved".to_owned(),
            Cause::Saved => "after another record was saved".to_owned(),
            Cause::Amended => "after an amendment".to_owned(),
            Cause::Imported => "on importing an export".to_owned(),
            Cause::Forget => format!("after a forget (receipt {})", change.log),
        };
        say!(
            page,
            "    {}  {from}{} {cause}: {}",
            change.at.minute(),
            change.after,
            ground(change.ground)
        );
    }
}

/// Each record stands below the one that it replaces.
fn chain(page: &mut Page, RecordRead { record, predecessors, successors, .. }: &RecordRead) {
    if predecessors.is_empty() && successors.is_empty() {
        return;
    }
    page.line("  Chain:");
    let mut draw = |depth: usize, branch: &str, record: &Record, mark: &str| {
        let lead = format!(
            "    {}{}",
            "   ".repeat(depth.saturating_sub(1)),
            if depth > 0 { branch } else { "" }
        );
        let rest = format!(" ({}){mark}", record.state);
        let name = shorten(
            &format!("{} {}", record.id, key(&record.key)),
            page.room(lead.chars().count() + rest.len()),
        );
        page.line(format!("{lead}{name}{rest}"));
    };
    for (depth, earlier) in predecessors.iter().enumerate() {
        let before = earlier
            .supersedes
            .filter(|_| depth == 0)
            .map_or(String::new(), |id| format!(", after {id}"));
        draw(depth, "└─ ", earlier, &before);
    }
    draw(predecessors.len(), "└─ ", record, "  <- this one");
    for (index, later) in successors.iter().enumerate() {
        draw(
            predecessors.len() + 1,
            if index + 1 == successors.len() { "└─ " } else { "├─ " },
            later,
            "",
        );
    }
}

fn quotes(page: &mut Page, label: &str, quotes: &[Quoted]) {
    let indent = " ".repeat(label.len() - label.trim_start().len() + 2);
    for quoted in quotes {
        let role = quoted.role.map_or(String::new(), |role| format!(" ({role})"));
        let retracted = if quoted.retracted { ", retracted" } else { "" };
        match (&quoted.quote, quoted.span) {
            (Some(quote), Some(span)) => {
                page.line(format!(
                    "{label}{role}: {}:{}-{}{retracted}",
                    quoted.source, span.start, span.end
                ));
                page.quote(&indent, quote);
            }
            _ => page.line(format!("{label}{role}: {}, forgotten{retracted}", quoted.source)),
        }
    }
}
