//! What `verify` and `leaks` found: places and counts.

use super::Show;
use crate::ops::forget::preview::Place;
use crate::ops::leaks::{Leak, Leaks};
use crate::ops::places::NotSearched;
use crate::ops::verify::{Sighting, Verified};
use crate::text::page::{Page, counted, say, size, some_of};

/// A secret's further places are in the JSON alone.
const MOST_PLACES: usize = 10;

const REASONING: &str = "Not searched: signed or encrypted reasoning, which cannot be read. In these \
    files it follows the words, or words that were forgotten, and so may hold them. To remove it, run \
    `efface forget --text` on the same places with --drop-reasoning.";

const TRACES: &str = "Traces, which a forget leaves: a few characters of the words, or a token that \
    resembles them, such as a later password. Look at them yourself.";

const METHOD: &str = "The words were looked for whole and in pieces, escaped, encoded and compressed. \
    Nothing can find them in a picture, in encrypted data or in other words.";

fn sightings(page: &mut Page, all: &[Sighting], noun: &str, most: usize) {
    for Sighting { place, matches } in all.iter().take(most) {
        page.line(format!("  {place}: {}", counted(*matches, noun)));
    }
    if all.len() > most {
        say!(page, "  and {}, which --json lists", counted(all.len() - most, "more place"));
    }
}

impl Show for Verified {
    fn next(&self, _: bool) -> Option<&'static str> {
        (self.exit() == 1).then_some("`efface forget --text`, on the same places, erases them.")
    }

    fn show(&self, page: &mut Page) {
        agents_first(page, &self.not_searched);
        let scanned = size(self.bytes_scanned);
        match (self.found.len(), self.unreadable.len()) {
            (0, 0) => say!(page, "No copy was found in the {scanned} that were searched."),
            (0, _) => say!(
                page,
                "No copy was found in the {scanned} that were searched, but not all could be read."
            ),
            (places, _) => {
                say!(page, "Found in {}, of {scanned} searched:", counted(places, "place"))
            }
        }
        sightings(page, &self.found, "match", usize::MAX);
        if !self.traces.is_empty() {
            page.gap();
            say!(page, "{TRACES}");
            sightings(page, &self.traces, "trace", MOST_PLACES);
        }
        page.gap();
        say!(page, "Searched: {}. {METHOD}", some_of(&self.searched, MOST_PLACES));
        unreadable(page, &self.unreadable);
        if !self.reasoning.is_empty() {
            page.gap();
            say!(page, "{REASONING}");
            self.reasoning.iter().for_each(|file| page.line(format!("  {file}")));
        }
        // The lists have pushed the verdict off the screen.
        if self.found.len() + self.traces.len() + self.reasoning.len() > MOST_PLACES {
            page.gap();
            say!(page, "In all, copies were found in {}.", counted(self.found.len(), "place"));
        }
    }

    fn exit(&self) -> u8 {
        exit(!self.found.is_empty(), &self.unreadable)
    }
}

impl Show for Leaks {
    fn next(&self, _: bool) -> Option<&'static str> {
        self.secrets.is_empty().then_some("`efface search WORDS` finds what was said. `efface guard on` stops secrets before they are sent.")
    }

    fn show(&self, page: &mut Page) {
        agents_first(page, &self.not_searched);
        self.show_secrets(page);
        if !self.secrets.is_empty() {
            page.gap();
            say!(
                page,
                "Rotate each one that is real. To erase some, run `efface forget --leaks` on the same places, such as --agents."
            );
        }
        for path in &self.login_files {
            page.gap();
            say!(page, "{path} is an agent's own login file, and is left alone.");
        }
        unreadable(page, &self.unreadable);
    }

    fn exit(&self) -> u8 {
        exit(!self.secrets.is_empty(), &self.unreadable)
    }
}

fn exit(found: bool, unreadable: &[Place]) -> u8 {
    match () {
        () if found => 1,
        () if !unreadable.is_empty() => 4,
        () => 0,
    }
}

impl Leaks {
    pub fn title(&self) -> String {
        format!("Found {} of a known shape.", counted(self.secrets.len(), "secret"))
    }

    fn show_secrets(&self, page: &mut Page) {
        say!(page, "{}", self.title());
        for leak in &self.secrets {
            page.gap();
            say!(page, "{}. {}", leak.number, leak.heading());
            leak.places().iter().for_each(|place| page.line(format!("   {place}")));
        }
    }
}

impl Leak {
    pub fn heading(&self) -> String {
        let (copies, places) = (counted(self.matches, "copy"), counted(self.places.len(), "place"));
        let login = if self.is_login { ", and an agent's login" } else { "" };
        let word = if self.is_ordinary { " (a common word: only as the credential)" } else { "" };
        format!("{}: {copies} in {places}{login}{word}", self.kind)
    }

    pub fn places(&self) -> Vec<String> {
        let first =
            self.places.iter().take(MOST_PLACES).map(|at| format!("{} ({})", at.place, at.matches));
        let more = self.places.len().checked_sub(MOST_PLACES).filter(|more| *more > 0);
        first.chain(more.map(|more| format!("and {more} more"))).collect()
    }
}

/// A secret that masking kept out of the store is still in the transcript, so this comes first.
fn agents_first(page: &mut Page, NotSearched { agents, shells, stores }: &NotSearched) {
    let kinds =
        [("agents' folders", agents, "--agents"), ("shells' histories", shells, "--shells")];
    for (kind, names, flag) in kinds.into_iter().filter(|(_, names, _)| !names.is_empty()) {
        say!(page, "The {kind} were not searched ({}); {flag} includes them.", some_of(names, 4));
    }
    stores.iter().for_each(|store| say!(page, "Not searched: {store}."));
    page.gap();
}

fn unreadable(page: &mut Page, places: &[Place]) {
    if !places.is_empty() {
        page.gap();
        say!(page, "Could not be read:");
        places.iter().for_each(|Place { place, why, .. }| say!(page, "  {place}: {why}"));
    }
}
