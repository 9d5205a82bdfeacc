//! What `agents` found installed.

use super::Show;
use crate::ops::survey::{Installed, Support, Survey};
use crate::text::page::{Page, counted, say, size};

impl Show for Survey {
    fn show(&self, page: &mut Page) {
        if self.installed.is_empty() {
            say!(page, "No agent, memory tool or shell history was found.");
        }
        page.table("", &self.installed.iter().map(Installed::row).collect::<Vec<_>>());
        page.gap();
        if self.installed.iter().any(|agent| agent.set_up == Some(false)) {
            say!(page, "Run efface setup to give each agent the memory.");
        }
        if !self.not_searched.is_empty() {
            say!(page, "Not searched: {}.", self.not_searched.join(", "));
        }
        if !self.not_found.is_empty() {
            say!(page, "Not found: {}.", self.not_found.join(", "));
        }
        say!(page, "More places can be added in {}.", self.settings);
    }
}

impl Installed {
    fn row(&self) -> Vec<String> {
        let does = match (self.support, self.set_up) {
            (Support::Full, Some(true)) => "set up: captures, briefs, erases",
            (Support::Full, Some(false)) => "not set up: imports, erases",
            (Support::Full, None) => "see efface doctor",
            (Support::Sweep, _) => "erases words",
            (Support::PartialSweep, _) => "finds words, erases some",
            (Support::Search, _) => "only finds words",
        };
        let holds = format!("{}, {}", counted(self.files, "file"), size(self.bytes));
        vec![self.title.clone(), holds, self.flag.to_owned(), does.to_owned()]
    }
}
