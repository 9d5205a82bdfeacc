//! The dialog as the message of a chat's form.
//!
//! One agent shows three lines of a message, each cut at the window's width, and another cuts it at
//! the window's height. So the first three lines must be enough to answer by.

use unicode_width::UnicodeWidthStr;

use super::lists::Detail;
use crate::model::Time;
use crate::ops::forget::preview::{Preview, RecordEffect, SourceEffect};
use crate::text::page::{Page, counted, say, shorten};

/// What a window of 80 columns leaves for a line.
const COLUMNS: usize = 76;
const KEY_COLUMNS: usize = 24;
/// The records give way until the message is this short. The sources never do.
const MESSAGE_BYTES: usize = 8 << 10;
const MOST_RECORDS: [usize; 6] = [200, 150, 100, 50, 25, 10];

pub struct Form {
    pub message: String,
    /// For the field. A client may show it in place of the message's end, or cut it off with that.
    pub title: String,
}

/// What an agent wants to do to a global memory. Its texts are masked.
pub struct GlobalChange {
    pub verb: &'static str,
    pub key: Option<String>,
    pub text: String,
    pub tags: Vec<String>,
    /// Every project can read it in the memory's history.
    pub reason: Option<String>,
}

impl Form {
    /// Every project's agents will read the text, so the first line says if it runs past the third.
    pub fn of_global_change(
        yes: &str,
        GlobalChange { verb, key, text, tags, reason }: &GlobalChange,
    ) -> Self {
        let title = format!("Type {yes} to {verb} it for every project");
        let key = key.iter().map(|key| format!("{key}:"));
        let words = key
            .chain(text.split_whitespace().map(str::to_owned))
            .chain(tags.iter().map(|tag| format!("#{tag}")))
            .chain(reason.iter().map(|reason| {
                format!("(reason: {})", Vec::from_iter(reason.split_whitespace()).join(" "))
            }));
        let mut page = Page::plain();
        page.push(Vec::from_iter(words).join(" "));
        let shown = page.into_text();
        let lines = textwrap::wrap(shown.trim_end(), COLUMNS);
        let length = if lines.len() > 2 {
            format!(" (read all {} lines)", lines.len())
        } else {
            String::new()
        };
        Self { message: format!("{title}{length}:\n{}", lines.join("\n")), title }
    }

    pub fn of(preview: &Preview) -> Self {
        let title = preview.prompt().trim_end_matches([':', ' ']).to_owned();
        let mut message = String::new();
        for most in MOST_RECORDS {
            let mut page = Page::plain();
            [totals(preview), refs(preview), states(preview)].iter().for_each(|l| page.line(l));
            page.gap();
            say!(page, "An agent asks efface for this. In all: {}.", preview.totals());
            preview.write(&mut page, Detail::UpTo(most));
            page.gap();
            page.push(&title);
            message = page.into_text();
            if message.len() <= MESSAGE_BYTES {
                break;
            }
        }
        Self { message, title }
    }
}

fn erased_records(preview: &Preview) -> impl Iterator<Item = &RecordEffect> {
    preview.records.iter().filter(|record| record.after.is_none() || record.cut)
}

fn totals(preview: &Preview) -> String {
    let cut = preview.sources.iter().filter(|source| !source.cuts.is_empty()).count();
    let counts = [
        (preview.sources.len() - cut, "", "source"),
        (cut, "part of ", "source"),
        (erased_records(preview).count(), "", "record"),
    ];
    let parts = counts.iter().filter(|(count, ..)| *count > 0);
    let parts: Vec<_> =
        parts.map(|(n, part, noun)| format!("{part}{}", counted(*n, noun))).collect();
    let line = format!("{}{}", preview.prompt(), parts.join(", "));
    Some(format!("{line}, for good")).filter(|line| line.width() <= COLUMNS).unwrap_or(line)
}

fn refs(preview: &Preview) -> String {
    let source = |source: &SourceEffect| {
        let part = if source.cuts.is_empty() { "" } else { "part of " };
        let date = source.at.map_or("undated".to_owned(), Time::date);
        format!("{part}{} {date} {}", source.id, source.who())
    };
    let sources = preview.sources.iter().map(source);
    fit("", sources.chain(erased_records(preview).map(record)).collect(), "")
}

fn states(preview: &Preview) -> String {
    let records = || preview.records.iter();
    let entering = match records().filter(|record| record.becomes_active()).count() {
        0 => String::new(),
        count => format!("; {count} becoming active"),
    };
    match records().filter(|record| record.leaves_active()).map(record).collect::<Vec<_>>() {
        leaving if leaving.is_empty() => format!("No record leaves active{entering}"),
        leaving => fit("Leaving active: ", leaving, &entering),
    }
}

fn record(record: &RecordEffect) -> String {
    let name = record.key.as_deref().unwrap_or(record.kind.name());
    format!("{} {}", record.id, shorten(name, KEY_COLUMNS))
}

/// One line with as many of the items as it holds, and a count of the others.
fn fit(before: &str, items: Vec<String>, after: &str) -> String {
    let line = |shown: usize| {
        let rest = (shown < items.len()).then(|| format!("{} more not shown", items.len() - shown));
        let parts: Vec<&str> = items[..shown].iter().chain(&rest).map(String::as_str).collect();
        format!("{before}{}{after}", parts.join(", "))
    };
    let longest_first = (1..=items.len().min(COLUMNS)).rev();
    longest_first.map(line).find(|line| line.width() <= COLUMNS).unwrap_or_else(|| line(0))
}
