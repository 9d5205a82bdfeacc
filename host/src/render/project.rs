//! A project's names, and the projects that may be the same.

use super::Show;
use crate::model::Operation;
use crate::ops::project::doubts::Doubt;
use crate::ops::project::{Changed, Shown};
use crate::os::folders;
use crate::text::page::{Page, counted, say};

const MOST_DOUBTS: usize = 5;

impl Show for Shown {
    fn show(&self, page: &mut Page) {
        page.line(format!("Project:  {}", self.identity));
        self.former_identities.iter().for_each(|name| page.line(format!("Formerly: {name}")));
        self.remotes.iter().for_each(|remote| page.line(format!("Remote:   {remote}")));
        for folder in &self.folders {
            let gone = if folders::is_folder(folder) { "" } else { " (gone)" };
            page.line(format!("Folder:   {}{gone}", folder.display()));
        }
        page.line(format!(
            "Holds:    {}, {}",
            counted(self.sources, "source"),
            counted(self.records, "record")
        ));
        if self.excluded {
            say!(page, "It is excluded, so nothing new is stored.");
        }
        show_doubts(page, &self.doubts);
    }
}

impl Show for Changed {
    fn show(&self, page: &mut Page) {
        match self.operation {
            Operation::Merge => say!(
                page,
                "Merged {} into {}. Its refs and keys are as they were.",
                self.from,
                self.now.identity
            ),
            _ => say!(page, "Renamed {}. The old name still finds it.", self.from),
        }
        page.gap();
        self.now.show(page);
    }
}

pub fn show_doubts(page: &mut Page, doubts: &[Doubt]) {
    for doubt in doubts.iter().take(MOST_DOUBTS) {
        page.gap();
        say!(page, "{} If it is:", doubt.sentence());
        page.line(format!("  {}", doubt.command));
    }
    if doubts.len() > MOST_DOUBTS {
        say!(page, "And {} more, which --json lists.", doubts.len() - MOST_DOUBTS);
    }
}
