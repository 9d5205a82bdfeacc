//! What is left on disk of forgotten text, after a plain delete and after `efface forget`.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use crate::library::{Library, Shared};
use crate::random::Random;
use crate::report::{self, Target};
use crate::{Options, Result, expect, terminal};

/// The stemmer leaves a word of these letters whole.
const LETTERS: &[u8] = b"bcdfghjkmnpqrtvwxz";
const LENGTH: usize = 16;
/// FTS5 drops the letters that a term shares with the one before it, so the scan is for the end.
const TAIL: usize = 11;
const SOURCES_FOR_EACH_MARKER: usize = 10;

pub fn run(options: &Options, _: &mut Shared) -> Result<()> {
    let mut random = Random(options.seed);
    let markers: Vec<String> = (0..options.scaled(1000))
        .map(|_| (0..LENGTH).map(|_| char::from(random.pick(LETTERS))).collect())
        .collect();
    let sources = markers.len() * SOURCES_FOR_EACH_MARKER;
    let Library { machine, plain } = Library::new(options, sources, |id, text| {
        if id % SOURCES_FOR_EACH_MARKER == 0 {
            text.insert_str(0, &format!("{} ", markers[id / SOURCES_FOR_EACH_MARKER - 1]));
        }
    })?;
    let store = machine.path("store");
    for folder in [&store, &plain.folder] {
        expect("markers found before forgetting", found(folder, &markers)?, markers.len())?;
    }
    for id in (1..=markers.len()).map(|number| number * SOURCES_FOR_EACH_MARKER) {
        terminal::forget(&machine, id)?;
        plain.delete(id)?;
    }
    let what = format!("markers left of {}", markers.len());
    let detail = format!("a plain delete leaves {}", found(&plain.folder, &markers)?);
    let left = found(&store, &markers)?;
    report::figure(&what, left as f64, Target::AtMost(0.0), &detail);
    expect("markers left in the store", left, 0)
}

fn found(folder: &Path, markers: &[String]) -> Result<usize> {
    let mut unseen: HashSet<Vec<u8>> =
        markers.iter().map(|marker| marker.as_bytes()[LENGTH - TAIL..].to_vec()).collect();
    for entry in fs::read_dir(folder)? {
        let mut bytes = fs::read(entry?.path())?;
        bytes.make_ascii_lowercase();
        for window in bytes.split(|byte| !LETTERS.contains(byte)).flat_map(|run| run.windows(TAIL))
        {
            unseen.remove(window);
        }
    }
    Ok(markers.len() - unseen.len())
}
