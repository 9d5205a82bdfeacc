//! The last sessions.

use super::{Show, quoted_row};
use crate::model::Time;
use crate::ops::recent::{Recent, Summary};
use crate::text::page::{Page, say};

impl Show for Recent {
    fn next(&self, is_terminal: bool) -> Option<&'static str> {
        (is_terminal && !self.sessions.is_empty())
            .then_some("`efface read SESSION` shows one whole.")
    }

    fn show(&self, page: &mut Page) {
        for summary in &self.sessions {
            page.gap();
            say!(page, "{}", heading(summary));
            let last = summary.last_words.iter().filter(|_| !has_one_message(summary));
            let rows = (summary.first_prompt.iter().map(|quote| ("first", quote)))
                .chain(summary.files.iter().map(|quote| ("file ", quote)))
                .chain(last.map(|quote| ("last ", quote)));
            for (label, quote) in rows {
                quoted_row(page, &format!("  {:<6}  {label}", quote.id), &quote.text);
            }
        }
        if self.sessions.is_empty() {
            say!(page, "No sessions. `efface import --agents` reads the earlier ones.");
        }
    }
}

pub fn heading(Summary { session, agent, branch, project, last, .. }: &Summary) -> String {
    let parts = [
        Some(last.map_or("undated".to_owned(), Time::minute)),
        agent.clone(),
        Some(project.clone()),
        branch.as_ref().map(|branch| format!("on {branch}")),
        Some(format!("session {session}")),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join("  ")
}

pub(super) fn has_one_message(summary: &Summary) -> bool {
    summary.first_prompt.as_ref().map(|it| it.id) == summary.last_words.as_ref().map(|it| it.id)
}
