//! Memories, checkpoints and the audit log.

use super::{Show, key};
use crate::ops::log::{Checked, Log};
use crate::ops::memory::checkpoint::{Checkpoints, Difference, Named, Rollback};
use crate::ops::memory::history::History;
use crate::ops::memory::{Done, Written};
use crate::store::{Break, Checkpoint};
use crate::text::page::{Page, counted, say, some_of};

impl Show for Written {
    fn next(&self, is_terminal: bool) -> Option<&'static str> {
        is_terminal.then_some("`efface brief` shows what a new session is told.")
    }

    fn show(&self, page: &mut Page) {
        let Self { id, version, .. } = self;
        let name = format!(
            "{} ({id}, version {version}{}{})",
            key(&self.key),
            if self.pinned { ", pinned" } else { "" },
            if self.global { ", global" } else { "" }
        );
        match self.outcome {
            Done::Saved => say!(page, "Saved {name}."),
            Done::Revised => say!(page, "Revised {name}."),
            Done::Unchanged => say!(page, "Unchanged: {name} was like that already."),
            Done::Pinned => say!(page, "Pinned {name}."),
            Done::Unretired => say!(page, "Unretired {name}."),
            Done::Retired => say!(
                page,
                "Retired {name}. It is in no search or brief, but its text is still stored. To purge it for good: \
                 efface forget {id}"
            ),
            Done::Forgotten => say!(page, "{id} has been forgotten since, and was not restored."),
        }
        if self.replayed {
            say!(page, "This call was made before, so nothing was written now.");
        }
    }
}

impl Show for History {
    fn show(&self, page: &mut Page) {
        match () {
            () if self.retired => {
                say!(page, "{} is retired, so its values are not shown.", key(&self.key))
            }
            () if !self.exists => say!(page, "{} was forgotten.", key(&self.key)),
            () => page.line(key(&self.key)),
        }
        for version in &self.versions {
            say!(
                page,
                "Version {} ({})  {}  {}",
                version.version,
                version.id,
                version.at.minute(),
                version.state
            );
            version.text.iter().for_each(|text| page.quote("  ", text));
        }
        page.gap();
        for event in &self.entries {
            let id = event.id.map_or(String::new(), |id| format!(" {id}"));
            say!(page, "{}  {}{id}{}", event.at.minute(), event.operation, because(&event.reason));
        }
    }
}

fn because(reason: &Option<String>) -> String {
    reason.as_ref().map_or(String::new(), |reason| format!(": {reason}"))
}

impl Show for Checkpoint {
    fn show(&self, page: &mut Page) {
        say!(
            page,
            "Checkpoint {} holds {} of {}.",
            self.id,
            counted(self.memories, "memory"),
            self.project
        );
    }
}

impl Show for Checkpoints {
    fn show(&self, page: &mut Page) {
        let row = |c: &Checkpoint| {
            vec![
                c.id.to_string(),
                c.at.minute(),
                c.project.clone(),
                counted(c.memories, "memory"),
                c.label.clone().unwrap_or_default(),
            ]
        };
        page.table("", &self.checkpoints.iter().map(row).collect::<Vec<_>>());
        if self.checkpoints.is_empty() {
            say!(page, "No checkpoints.");
        }
    }
}

impl Show for Difference {
    fn show(&self, page: &mut Page) {
        let (added, revised, retired) = (self.added.len(), self.revised.len(), self.retired.len());
        say!(page, "{added} added, {revised} revised, {retired} retired, {} erased.", self.erased);
        names(page, "Added", &self.added);
        names(page, "Revised", &self.revised);
        names(page, "Retired", &self.retired);
    }
}

fn names(page: &mut Page, label: &str, memories: &[Named]) {
    if !memories.is_empty() {
        say!(page, "{label}: {}", some_of(memories.iter().map(|memory| key(&memory.key)), 200));
    }
}

impl Show for Rollback {
    fn show(&self, page: &mut Page) {
        let lead = if self.dry_run { "Preview: a rollback would restore" } else { "Restored" };
        say!(
            page,
            "{lead} {}. Erased, and so not restored: {}. Saved since, and left as they are: {}.",
            counted(self.restored, "memory"),
            self.not_restored,
            self.newer
        );
        names(page, "Memories", &self.memories);
    }
}

impl Show for Log {
    fn show(&self, page: &mut Page) {
        for row in &self.entries {
            let counts = row
                .counts
                .iter()
                .filter(|(_, count)| **count > 0)
                .map(|(name, count)| format!("{name}={count}"));
            let details = [some_of(&row.refs, 8), row.key.clone().unwrap_or_default()]
                .into_iter()
                .chain(counts);
            let details: Vec<String> = details.filter(|detail| !detail.is_empty()).collect();
            say!(
                page,
                "{}  {}  {}  {} {}{}",
                row.id,
                row.at.minute(),
                row.via,
                row.operation,
                details.join(" "),
                because(&row.reason)
            );
        }
        if self.entries.is_empty() {
            say!(page, "The log is empty.");
        }
    }
}

impl Show for Checked {
    fn show(&self, page: &mut Page) {
        match self.broken {
            None => say!(page, "The chain holds, over {}.", counted(self.rows, "row")),
            Some(Break { row, removed: true }) => {
                say!(page, "The chain is broken: row {row} was removed.")
            }
            Some(Break { row, removed: false }) => {
                say!(page, "The chain is broken: row {row} was changed.")
            }
        }
    }

    fn exit(&self) -> u8 {
        u8::from(!self.ok)
    }
}
