//! The guard's state, its watched files and its fingerprints.

pub mod notices;

use super::Show;
use crate::install::quoted;
use crate::ops::guard::kept_out::{Dropped, List};
use crate::ops::guard::switch::{Guarded, Status};
use crate::ops::guard::watch::{Unwatched, WatchedFile, Watching};
use crate::store::KEY_FILE;
use crate::text::page::{Page, counted, say, some_of};

const MOST_NAMES: usize = 20;

impl Show for Status {
    fn show(&self, page: &mut Page) {
        match self.on {
            true if !self.agents.iter().any(|agent| agent.set_up) => {
                say!(page, "The guard is on, but guards nothing until an agent is set up.");
            }
            true => say!(page, "The guard is on. So far: {}.", self.tally),
            false => say!(page, "The guard is off. `efface guard on` turns it on."),
        }
        for Guarded { agent, title, set_up, error } in &self.agents {
            match error {
                Some(error) => say!(page, "  {title}: {error}. {}", error.hint),
                None if !self.on => {}
                None if *set_up => say!(page, "  {title}: has the guard's hooks"),
                None => say!(page, "  {title}: unguarded until you run efface setup {agent}"),
            }
        }
        if self.on && self.agents.is_empty() {
            say!(page, "  No agent was found. Start yours once, and run efface setup.");
        }
        page.gap();
        self.watched.iter().for_each(|file| file.show(page));
        if !self.kept_out.is_empty() {
            let count = counted(self.kept_out.len(), "fingerprint");
            say!(page, "Kept out of the store: {count}, which `efface guard list` shows.");
            if self.kept_out.iter().any(|words| !words.works) {
                say!(
                    page,
                    "  Not all of them work: {KEY_FILE} is gone or changed. Run efface doctor."
                );
            }
        }
        if !self.suggested.is_empty() {
            page.gap();
            say!(page, "These files hold secrets. To have the guard know their values too:");
            for path in self.suggested.iter().take(MOST_NAMES) {
                page.line(format!("  efface guard watch {}", quoted(path)));
            }
        }
        page.gap();
        self.next.iter().for_each(|step| say!(page, "{step}"));
    }

    fn exit(&self) -> u8 {
        self.failure.map_or(0, |code| code.exit())
    }
}

impl WatchedFile {
    fn show(&self, page: &mut Page) {
        page.line(format!("Watching {}", self.path));
        match &self.error {
            Some(error) => say!(page, "  Its values are unguarded: {error}."),
            None if self.secrets.is_empty() => say!(page, "  It holds no secret at present."),
            None => say!(page, "  Guarding the values of: {}", some_of(&self.secrets, MOST_NAMES)),
        }
        if !self.too_common.is_empty() {
            let names = some_of(&self.too_common, MOST_NAMES);
            say!(page, "  Not guarded, being too short, an everyday word or a stand-in: {names}");
        }
    }
}

impl Show for Watching {
    fn show(&self, page: &mut Page) {
        self.watched.iter().for_each(|file| file.show(page));
        say!(
            page,
            "Only the path is stored. The values are masked in all that is stored from now on."
        );
        if self.stored > 0 {
            let texts = counted(self.stored, "stored text");
            say!(
                page,
                "One of them is already in {texts}: `efface forget --text --agents` erases it."
            );
        }
        if !self.on {
            say!(page, "To keep them from the model too, run `efface guard on`.");
        }
    }
}

impl Show for Unwatched {
    fn show(&self, page: &mut Page) {
        self.unwatched.iter().for_each(|path| page.line(format!("No longer watching {path}")));
    }
}

impl Show for List {
    fn show(&self, page: &mut Page) {
        if self.kept_out.is_empty() {
            return say!(
                page,
                "No words are kept out. `efface forget --text --keep-out` adds some."
            );
        }
        for words in &self.kept_out {
            let broken = format!("  does not work: {KEY_FILE} is gone or changed");
            let (id, at) = (words.id, words.at.minute());
            page.line(format!("{id}  {at} UTC{}", if words.works { "" } else { &broken }));
        }
    }
}

impl Show for Dropped {
    fn show(&self, page: &mut Page) {
        say!(page, "Dropped {}. Its words can be stored again.", self.dropped);
        match self.cleared {
            true => say!(page, "The bytes are cleared from the store."),
            false => say!(page, "{}", super::forget::NOT_CLEARED),
        }
    }

    fn exit(&self) -> u8 {
        if self.cleared { 0 } else { 4 }
    }
}
