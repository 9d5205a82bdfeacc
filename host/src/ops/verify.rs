//! A second opinion on where given words are. It only reads, and reports places and counts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::Serialize;

use super::forget::Guard;
use super::forget::preview::Place;
use super::places::{Grants, NotSearched};
use super::texts::Sought;
use crate::erase::{self, Erasure, FileScan, Options, Scan};
use crate::meaning::files;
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
    pub not_searched: NotSearched,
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
    let mut verified = Verified { not_searched: grants.left_out(), ..Verified::default() };
    let path = home.join(FILE_NAME);
    verified.searched = [vec![home.display().to_string()], grants.searched()].concat();
    // The store is closed again before its files are read, which would drop a connection's locks.
    match in_rows_and_index(home, &sought) {
        Ok([found, traces]) => (verified.found, verified.traces) = (found, traces),
        Err(error) => verified.unreadable.push(Place::new(path.display(), error.message)),
    }
    let named = verified.found.iter_mut().chain(&mut verified.traces).map(|at| &mut at.place);
    named
        .chain(verified.unreadable.iter_mut().flat_map(|at| [&mut at.place, &mut at.why]))
        .chain(&mut verified.searched)
        .chain(verified.not_searched.names_mut())
        .for_each(|name| *name = guard.path(name));
    if folders::is_folder(home) {
        let mut raw = erase::scan_raw(home, &*sought.finder);
        // The model's vocabulary has most words, and its hash shows that it is as it was published.
        if let Ok(Some(model)) = files::hashed(home) {
            let is_pinned =
                |path: &Path| files::ALL.iter().any(|file| path == model.path.join(file.name));
            raw.files.retain(|path, _| !is_pinned(path));
            raw.traces.retain(|path, _| !is_pinned(path));
        }
        // Pages cut any value into pieces, and the rows were read whole. So here a piece is a trace.
        for (path, file) in &mut raw.files {
            file.found.matches -= file.found.pieces;
            *raw.traces.entry(path.clone()).or_default() += file.found.pieces;
        }
        raw.traces.retain(|_, _| verified.found.is_empty() && verified.traces.is_empty());
        verified.add(&raw, &guard);
    }
    // Planning to drop reasoning is what finds it behind the filler of an earlier sweep.
    let options = Options::new(true);
    verified.add(&Erasure::search(&places, &sought.finder, options), &guard);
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
        Ok([places, traces].map(|all| {
            let mut all: Vec<_> = all.into_iter().map(sighting).collect();
            // So that s4 comes before s10.
            all.sort_by_key(|at| at.place.len());
            all
        }))
    })
}

impl Verified {
    fn add(&mut self, scan: &Scan, guard: &Guard) {
        let unreadable = scan.unreadable.iter().map(|(path, _)| path);
        let paths = scan.files.keys().chain(scan.traces.keys()).chain(unreadable);
        let names = guard.files(paths.map(PathBuf::as_path));
        let sighting = |path: &PathBuf, matches| Sighting { place: names[path].clone(), matches };
        let place = |path: &PathBuf, why| Place::new(&names[path], guard.obstacle(why));
        self.bytes_scanned += scan.bytes;
        let traces = scan.traces.iter().filter(|(_, matches)| **matches > 0);
        self.traces.extend(traces.map(|(path, &matches)| sighting(path, matches)));
        for (path, FileScan { found, .. }) in &scan.files {
            self.reasoning.extend(found.drops_reasoning.then(|| names[path].clone()));
            match found.matches {
                0 => self.unreadable.extend(found.obstacles.iter().map(|why| place(path, why))),
                matches => self.found.push(sighting(path, matches)),
            }
        }
        self.unreadable.extend(scan.unreadable.iter().map(|(path, why)| place(path, why)));
    }
}
