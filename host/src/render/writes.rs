//! What an import or a save did.

use super::{Show, ground, key, remedy};
use crate::model::State;
use crate::ops::Counts;
use crate::ops::import::Imported;
use crate::ops::record::Saved;
use crate::text::page::{Page, counted, say};

/// Damaged lines past this many are in the JSON alone.
const MOST_DAMAGE: usize = 50;

impl Show for Imported {
    fn next(&self, _: bool) -> Option<&'static str> {
        Some(match self.projects {
            Some(_) => "run it without --dry-run. `efface exclude add DIR` keeps a project out.",
            None => {
                "`efface leaks --agents` looks for credentials, and `efface search WORDS` finds what was said."
            }
        })
    }

    fn show(&self, page: &mut Page) {
        let (files, damaged) = (counted(self.files, "file"), counted(self.damaged, "damaged line"));
        let older = if self.older > 0 {
            format!(", {} older or undated", self.older)
        } else {
            String::new()
        };
        let excluded =
            if self.excluded > 0 { format!(", {} excluded", self.excluded) } else { String::new() };
        let lead =
            if self.projects.is_some() { "Dry run, with nothing stored. Of" } else { "Read" };
        say!(page, "{lead} {files}: {}{older}{excluded}, {damaged}.", counts(&self.counts));
        self.exports.iter().for_each(|restored| super::restore::show(page, restored));
        if let Some(project) = &self.project {
            say!(page, "Source lines belong to the project {project}; --project picks another.");
        }
        if let Some(oldest) = self.counts.oldest {
            say!(page, "The oldest new message is from {}.", oldest.date());
        }
        if self.counts.actions > 0 {
            say!(page, "With them: {}.", counted(self.counts.actions, "action"));
        }
        if self.counts.masked > 0 {
            say!(
                page,
                "Masked: {}, which the files still hold. `efface leaks --agents` finds such copies.",
                counted(self.counts.masked, "secret")
            );
        }
        if let Some(projects) = self.projects.as_ref().filter(|projects| !projects.is_empty()) {
            page.gap();
            super::lists::projects(page, projects);
        }
    }

    fn warnings(&self) -> Vec<String> {
        let damage = self.damaged_lines.iter().take(MOST_DAMAGE);
        let mut lines: Vec<String> =
            damage.map(|d| format!("{}:{}: {}", d.file, d.line, d.why)).collect();
        if self.damaged > MOST_DAMAGE as u64 {
            lines.push(format!("{} more lines are damaged", self.damaged - MOST_DAMAGE as u64));
        }
        lines.into_iter().chain(self.warnings.iter().cloned()).collect()
    }
}

pub(super) fn counts(
    Counts { added, unchanged, forgotten, private, withheld, .. }: &Counts,
) -> String {
    let private = if *private > 0 { format!(", {private} private") } else { String::new() };
    let withheld = match withheld {
        0 => String::new(),
        count => format!(", {count} withheld for a forget before the upgrade"),
    };
    format!(
        "{added} added, {unchanged} unchanged, {forgotten} kept out as forgotten{private}{withheld}"
    )
}

impl Show for Saved {
    fn show(&self, page: &mut Page) {
        for record in &self.records {
            match record.state {
                State::Active => say!(page, "{}  {}  active", record.id, key(&record.key)),
                state => say!(
                    page,
                    "{}  {}  {state}: {}",
                    record.id,
                    key(&record.key),
                    ground(record.ground)
                ),
            }
            remedy(record.ground).inspect(|remedy| say!(page, "  To make it active, {remedy}."));
        }
        for change in
            self.changed.iter().filter(|change| self.records.iter().all(|r| r.id != change.id))
        {
            say!(
                page,
                "{}  {}  {} -> {}",
                change.id,
                key(&change.key),
                change.before,
                change.after
            );
        }
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }
}
