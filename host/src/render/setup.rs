//! What `setup` changed, and what `doctor` found.

use super::Show;
use crate::install::{Change, Part};
use crate::ops::doctor::{Check, Diagnosis};
use crate::ops::setup::{Setup, Step};
use crate::ops::setup_all::{Failure, Setups};
use crate::text::page::{Page, counted, say, size};

impl Setup {
    fn show_changes(&self, page: &mut Page) {
        let title = self.title;
        let changed: Vec<_> = self.files.iter().filter(|f| f.change != Change::Unchanged).collect();
        match (self.removed, changed.is_empty()) {
            (false, false) => say!(page, "efface is set up for {title}."),
            (false, true) => say!(page, "efface was already set up for {title}. Nothing changed."),
            (true, false) => say!(page, "efface is removed from {title}."),
            (true, true) => say!(page, "efface was not set up for {title}. Nothing changed."),
        }
        for file in changed {
            let change = match file.change {
                Change::Created => "created",
                Change::Deleted => "deleted",
                Change::Changed | Change::Unchanged => "changed",
            };
            let part = match file.part {
                Part::Server => "MCP server",
                Part::Hooks => "hooks",
                Part::Skill => "skill",
                Part::Notes => "notes for --remove",
            };
            page.line(format!("  {change} {} ({part})", file.path));
        }
        for lookalike in &self.left_alone {
            page.line(format!("  left alone: {lookalike}, which efface did not write"));
        }
    }

    fn show_store(&self, page: &mut Page) {
        page.gap();
        match (self.removed, self.store_bytes) {
            (false, _) => page.line(format!("Program: {}\nStore:   {}", self.program, self.store)),
            (true, None) => page.line(format!("There is no store in {}.", self.store)),
            (true, Some(bytes)) => {
                page.line(format!("The store stays in {} ({}).", self.store, size(bytes)));
            }
        }
        if self.guard && !self.removed {
            say!(page, "Guard:   on. `efface guard status` suggests files for it to watch.");
        }
    }
}

fn show_steps(page: &mut Page, steps: &[Step]) {
    for step in steps {
        page.gap();
        match step {
            Step::Prose(text) => page.wrapped(text),
            Step::WithCommand(text) => page.line(text),
        }
    }
}

impl Show for Setup {
    fn show(&self, page: &mut Page) {
        self.show_changes(page);
        self.show_store(page);
        show_steps(page, &self.next);
    }
}

impl Show for Setups {
    fn show(&self, page: &mut Page) {
        if self.agents.is_empty() && self.failed.is_empty() {
            say!(page, "No agent was found, and nothing changed.");
            if !self.removed {
                let names = self.not_found.join(", ");
                say!(page, "Start your agent once, or run efface setup with its name: {names}.");
            }
        }
        for setup in &self.agents {
            setup.show_changes(page);
            show_steps(page, &setup.next);
            page.gap();
        }
        for Failure { title, error, .. } in &self.failed {
            page.strong("FAILED ");
            page.line(format!("{title}: {}", error.message));
            say!(page, "{}", error.hint);
            page.gap();
        }
        // After a removal, each agent may have had a store of its own.
        for same in self.agents.chunk_by(|a, b| a.store == b.store) {
            same[0].show_store(page);
        }
        show_steps(page, &self.next);
    }

    fn exit(&self) -> u8 {
        match self.failed.first() {
            Some(failure) => failure.error.code.exit(),
            None => u8::from(self.agents.is_empty() && !self.removed),
        }
    }
}

impl Show for Diagnosis {
    fn show(&self, page: &mut Page) {
        for Check { name, finding } in &self.checks {
            match (finding.ok, &finding.next) {
                (true, None) => page.push("ok    "),
                (true, Some(_)) => page.push("note  "),
                (false, _) => page.strong("FAULT "),
            }
            page.line(format!("{name}: {}", finding.detail));
            if let Some(next) = &finding.next {
                page.line(format!("      {next}"));
            }
        }
        page.gap();
        match self.checks.iter().filter(|check| !check.finding.ok).count() {
            0 => page.line("Nothing is wrong."),
            faults => page.line(format!("Found {}.", counted(faults, "fault"))),
        }
    }
}
