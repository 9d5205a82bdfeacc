//! Proving where given words are and are not. It only reads, and reports places and counts.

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
use crate::text::terms;

#[derive(Default, Serialize)]
pub struct Verified {
    pub found: Vec<Sighting>,
    pub unreadable: Vec<Place>,
    /// The files in which signed or encrypted reasoning follows the words, or words that were
    /// forgotten. It cannot be read.
    pub reasoning: Vec<String>,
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
    // The store is closed again before its files are read, which would drop a connection's locks.
    match in_rows_and_index(home, &sought) {
        Ok(found) => verified.found.extend(found),
        Err(error) => verified.unreadable.push(Place::new(path.display(), error.message)),
    }
    if folders::is_folder(home) {
        verified.add(&erase::scan_raw(home, &*sought.finder));
    }
    // Planning to drop reasoning is what finds it behind the filler of an earlier sweep.
    verified.add(&Erasure::search(&places, &sought.finder, Options { drop_reasoning: true }));
    let found = verified.found.iter_mut().map(|sighting| &mut sighting.place);
    let unreadable =
        verified.unreadable.iter_mut().flat_map(|place| [&mut place.place, &mut place.why]);
    found
        .chain(unreadable)
        .chain(&mut verified.reasoning)
        .chain(&mut verified.not_searched)
        .for_each(|name| *name = guard.path(name));
    Ok(verified)
}

/// A raw scan misses words that run across two pages, and the index stores its terms in pieces.
fn in_rows_and_index(home: &Path, sought: &Sought) -> Result<Vec<Sighting>> {
    let store = Store::open(home, Patience::NORMAL)?;
    store.read(|| {
        let mut places: BTreeMap<String, u64> = BTreeMap::new();
        for (cell, spans) in sought.in_store(&store)? {
            *places.entry(cell.place()).or_default() += spans.len() as u64;
        }
        for (index, name) in
            [(Index::Sources, "the index of sources"), (Index::Records, "the index of records")]
        {
            for words in &sought.words {
                let stale = store.stale_matches(index, &terms::phrase(words.expose()))?;
                places.extend((stale > 0).then(|| (name.to_owned(), stale)));
            }
        }
        Ok(places.into_iter().map(|(place, matches)| Sighting { place, matches }).collect())
    })
}

impl Verified {
    fn add(&mut self, scan: &Scan) {
        self.bytes_scanned += scan.bytes;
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
