//! A second opinion on where given words are. It only reads, and reports places and counts.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use serde::Serialize;

use super::forget::Guard;
use super::forget::preview::Place;
use super::places::Grants;
use super::texts::Sought;
use crate::erase::{self, Erasure, Options, Scan};
use crate::model::error::Result;
use crate::os::folders;
use crate::store::{FILE_NAME, Index, Patience, Store};
use crate::text::finder::Matcher;
use crate::text::terms;

#[derive(Default, Serialize)]
pub struct Verified {
    /// What a forget would overwrite, or list.
    pub found: Vec<Sighting>,
    /// What resembles the words, and a forget would leave.
    pub traces: Vec<Sighting>,
    pub unreadable: Vec<Place>,
    /// The files in which signed or encrypted reasoning follows the words, or words that were
    /// forgotten. It cannot be read.
    pub reasoning: Vec<String>,
    pub searched: Vec<String>,
    pub not_searched: Vec<String>,
    pub bytes_scanned: u64,
}

#[derive(Serialize)]
pub struct Sighting {
    pub place: String,
    pub matches: u64,
}

pub fn verify(home: &Path, sought: Sought, grants: &Grants) -> Result<Verified> {
    let (sought, places) = (Rc::new(sought), grants.open(home)?);
    let guard = Guard::Words(Rc::clone(&sought));
    let mut verified = Verified { not_searched: grants.not_searched(), ..Verified::default() };
    let path = home.join(FILE_NAME);
    verified.searched = [home.to_owned()].into_iter().chain(grants.searched()).map(shown).collect();
    // The store is closed again before its files are read, which would drop a connection's locks.
    match in_rows_and_index(home, &sought) {
        Ok([found, traces]) => (verified.found, verified.traces) = (found, traces),
        Err(error) => verified.unreadable.push(Place::new(path.display(), error.message)),
    }
    if folders::is_folder(home) {
        let mut raw = erase::scan_raw(home, &*sought.finder);
        // Pages cut every value into pieces, those of a password's successor too. The rows were read whole.
        for (path, file) in &mut raw.files {
            file.found.matches -= file.found.pieces;
            *raw.traces.entry(path.clone()).or_default() += file.found.pieces;
        }
        raw.traces.retain(|_, _| verified.found.is_empty() && verified.traces.is_empty());
        verified.add(&raw);
    }
    // Planning to drop reasoning is what finds it behind the filler of an earlier sweep.
    verified.add(&Erasure::search(&places, &sought.finder, Options { drop_reasoning: true }));
    let found =
        verified.found.iter_mut().chain(&mut verified.traces).map(|sighting| &mut sighting.place);
    let unreadable =
        verified.unreadable.iter_mut().flat_map(|place| [&mut place.place, &mut place.why]);
    found
        .chain(unreadable)
        .chain(&mut verified.reasoning)
        .chain(&mut verified.searched)
        .chain(&mut verified.not_searched)
        .for_each(|name| *name = guard.path(name));
    Ok(verified)
}

/// A raw scan misses words that run across two pages, and the index stores its terms in pieces.
/// Gives the matches, then the traces.
fn in_rows_and_index(home: &Path, sought: &Sought) -> Result<[Vec<Sighting>; 2]> {
    let store = Store::open(home, Patience::NORMAL)?;
    store.read(|| {
        let [mut places, mut traces] = [const { BTreeMap::<String, u64>::new() }; 2];
        store.each_text(|cell, text| {
            let resembling = sought.finder.find_with_traces(text.as_bytes()).1.len();
            for (all, count) in [(&mut places, sought.spans(text).len()), (&mut traces, resembling)]
            {
                if count > 0 {
                    *all.entry(cell.place()).or_default() += count as u64;
                }
            }
        })?;
        for (index, name) in
            [(Index::Sources, "the index of sources"), (Index::Records, "the index of records")]
        {
            for words in &sought.words {
                let stale = store.stale_matches(index, &terms::phrase(words.expose()))?;
                places.extend((stale > 0).then(|| (name.to_owned(), stale)));
            }
        }
        let sighting = |(place, matches)| Sighting { place, matches };
        Ok([places, traces].map(|all| all.into_iter().map(sighting).collect()))
    })
}

fn shown(path: impl AsRef<Path>) -> String {
    path.as_ref().display().to_string()
}

impl Verified {
    fn add(&mut self, scan: &Scan) {
        self.bytes_scanned += scan.bytes;
        let traces = scan.traces.iter().filter(|(_, matches)| **matches > 0);
        self.traces.extend(traces.map(|(path, &matches)| Sighting { place: shown(path), matches }));
        for (path, file) in &scan.files {
            let (place, file) = (path.display(), &file.found);
            self.reasoning.extend(file.drops_reasoning.then(|| place.to_string()));
            match file.matches {
                0 => self
                    .unreadable
                    .extend(file.obstacles.iter().map(|why| Place::new(&place, why.to_string()))),
                matches => self.found.push(Sighting { place: place.to_string(), matches }),
            }
        }
        self.unreadable.extend(
            scan.unreadable.iter().map(|(path, why)| Place::new(path.display(), why.to_string())),
        );
    }
}
