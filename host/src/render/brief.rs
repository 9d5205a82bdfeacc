//! The brief that a session starts with.

use super::{Show, as_data, key};
use crate::ingest::transcript::ADVICE_TAG;
use crate::model::{GLOBAL, Stance};
use crate::ops::brief::{Brief, Standing};
use crate::text::page::{Page, shorten};

/// Agents move long hook output to a file, from about 2,500 tokens or 10,000 characters. This many
/// bytes stay under both, in any script.
pub(super) const MOST_BYTES: usize = 5000;
const MOST_COLUMNS: usize = 300;

const ADVICE: &str = "efface keeps this project's memory. Use its search tool before you decide \
    something that may have been settled, and record_save when the owner makes a decision or sets a \
    constraint, quoting their words.";

impl Show for Brief {
    fn show(&self, page: &mut Page) {
        let (mut lines, mut shown) = (String::new(), 0);
        for line in self.records.iter().map(line) {
            if lines.len() + line.len() > MOST_BYTES {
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
    }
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
