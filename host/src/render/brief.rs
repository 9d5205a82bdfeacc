//! The brief that a session starts with.

use super::recent::{has_one_message, heading};
use super::{Show, as_data, key};
use crate::ingest::transcript::ADVICE_TAG;
use crate::model::{GLOBAL, Stance};
use crate::ops::brief::{Brief, Standing};
use crate::ops::recent::Summary;
use crate::text::page::{Page, shorten};

/// Agents move long hook output to a file, from about 2,500 tokens or 10,000 characters. This many
/// bytes stay under both, in any script.
pub(super) const MOST_BYTES: usize = 5000;
/// The records leave this much to the last sessions, even in a brief that has none, so that a resumed
/// session's brief equals its first.
const SESSION_BYTES: usize = 800;
/// Their heading and tags.
const FRAME_BYTES: usize = 120;
const MOST_COLUMNS: usize = 300;
const QUOTE_COLUMNS: usize = 160;
const FILES: usize = 3;

const ADVICE: &str = "efface keeps this project's memory. Use its search tool before you decide \
    something that may have been settled, and record_save when the owner makes a decision or sets a \
    constraint, quoting their words.";

impl Show for Brief {
    fn show(&self, page: &mut Page) {
        let (mut lines, mut shown) = (String::new(), 0);
        for line in self.records.iter().map(line) {
            if lines.len() + line.len() > MOST_BYTES - SESSION_BYTES {
                break;
            }
            lines.push_str(&line);
            shown += 1;
        }
        if self.total > shown {
            lines.push_str(&format!("And {} more, which a search finds.\n", self.total - shown));
        }
        page.line(format!("<{ADVICE_TAG}>{ADVICE}</{ADVICE_TAG}>"));
        let open = match (self.privacy.private, self.privacy.windows.is_empty()) {
            (true, _) => Some("A private window is open: search works, and nothing new is kept."),
            (false, false) => Some("A private window is open in a session of this project."),
            (false, true) => None,
        };
        if let Some(open) = open {
            page.line(format!("<{ADVICE_TAG}>{open}</{ADVICE_TAG}>"));
        }
        if self.total > 0 {
            page.push(as_data(&format!("In force in {}:\n{lines}", shorten(&self.project, 80))));
        }
        let mut stops = String::new();
        for stop in self.sessions.iter().map(stop) {
            if lines.len() + stops.len() + stop.len() + FRAME_BYTES <= MOST_BYTES {
                stops.push_str(&stop);
            }
        }
        if !stops.is_empty() {
            page.push(as_data(&format!("Where the last sessions stopped:\n{stops}")));
        }
    }
}

fn stop(summary: &Summary) -> String {
    let last = summary.last_words.iter().filter(|_| !has_one_message(summary));
    let quotes = (summary.first_prompt.iter().map(|quote| ("began", quote)))
        .chain(summary.files.iter().take(FILES).map(|quote| ("file", quote)))
        .chain(last.map(|quote| ("ended", quote)));
    quotes.fold(shorten(&heading(summary), QUOTE_COLUMNS) + "\n", |text, (label, quote)| {
        format!("{text}- {} {label}: {}\n", quote.id, shorten(&quote.text, QUOTE_COLUMNS))
    })
}

fn line(Standing { record, text }: &Standing) -> String {
    let stance = match record.stance {
        _ if record.pinned => ", pinned",
        Some(Stance::Dont) => ", don't",
        Some(Stance::Defer) => ", deferred",
        Some(Stance::Do) | None => "",
    };
    let (key, text) = (shorten(key(&record.key), 80), shorten(text, MOST_COLUMNS));
    let global = if record.project == GLOBAL { ", global" } else { "" };
    format!("- {} {key} ({}{stance}{global}): {text}\n", record.id, record.kind)
}
