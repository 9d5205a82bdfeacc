//! The candidates for a topic, with none of their text.

use super::{Show, date};
use crate::ops::topic::{Candidate, Gathered};
use crate::text::page::{Page, counted, say, some_of};

impl Show for Gathered {
    fn next(&self, _: bool) -> Option<&'static str> {
        (!self.candidates.is_empty())
            .then_some("run it without --dry-run, to see the texts and tick what goes.")
    }

    fn show(&self, page: &mut Page) {
        say!(
            page,
            "Preview: nothing was forgotten. {}, best first.",
            counted(self.candidates.len(), "candidate")
        );
        self.candidates.iter().for_each(|candidate| page.line(format!("  {}", heading(candidate))));
        page.gap();
        say!(page, "{}", self.coverage.caveat());
    }

    fn exit(&self) -> u8 {
        self.candidates.is_empty().into()
    }
}

pub fn heading(Candidate { refs, kind, at, project, line, .. }: &Candidate) -> String {
    match line {
        Some(line) => format!("{kind}  {}:{}", line.file.display(), line.line),
        None => format!(
            "{}  {}  {kind}  {}",
            date(*at),
            project.as_deref().unwrap_or_default(),
            some_of(refs, 6)
        ),
    }
}
