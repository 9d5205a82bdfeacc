//! Running the masking table over the store and the granted folders, for secrets that the owner
//! does not know about. The values stay in memory and are never shown.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};

use serde::Serialize;

use super::forget::Guard;
use super::forget::preview::Place;
use super::places::Grants;
use super::texts::Sought;
use super::verify::Sighting;
use crate::erase::{self, Group, Options, Scan};
use crate::model::error::Result;
use crate::store::Store;
use crate::text::finder::{Form, Match, Matcher, Words};
use crate::text::mask;

#[derive(Default, Serialize)]
pub struct Leaks {
    /// Those with the most copies first.
    pub secrets: Vec<Leak>,
    /// The agents' own login files, where credentials belong. They are left alone.
    pub login_files: Vec<String>,
    pub unreadable: Vec<Place>,
    pub not_searched: Vec<String>,
    pub bytes_scanned: u64,
    #[serde(skip)]
    pub logins: Vec<PathBuf>,
}

#[derive(Serialize)]
pub struct Leak {
    /// Counted from 1, and valid for this run alone.
    pub number: usize,
    pub kind: &'static str,
    pub matches: u64,
    pub places: Vec<Sighting>,
    /// An agent is logged in with it.
    pub is_login: bool,
    #[serde(skip)]
    pub value: Words,
}

impl Leaks {
    pub fn values(&self) -> Vec<Words> {
        self.secrets.iter().map(|leak| leak.value.clone()).collect()
    }
}

pub fn leaks(store: &Store, grants: &Grants) -> Result<Leaks> {
    let (shapes, places) = (Shapes::default(), grants.open(store.home())?);
    let mut sightings: Vec<(usize, String, u64)> = Vec::new();
    let mut stored = 0;
    store.read(|| {
        store.each_text(|cell, text| {
            stored += text.len() as u64;
            sightings.extend(
                shapes.find(text.as_bytes()).iter().map(|found| (found.which, cell.place(), 1)),
            );
        })
    })?;
    let scan = erase::scan(&places, &shapes, Options::default());
    let mut leaks = Leaks {
        not_searched: grants.not_searched(),
        bytes_scanned: stored + scan.bytes,
        ..Leaks::default()
    };
    let mut secrets = shapes.into_leaks();
    let originals = originals(&secrets, sightings.iter().map(|sighting| sighting.0), &scan);
    for (path, file) in &scan.files {
        let (group, file) = (file.target.group(), &file.found);
        for (&variant, &matches) in &file.by_secret {
            let which = originals.get(&variant).copied().unwrap_or(variant);
            if which != variant && file.by_secret.contains_key(&which) {
                continue;
            }
            match group {
                Group::Login => secrets[which].is_login = true,
                _ => sightings.push((which, path.display().to_string(), matches)),
            }
        }
        leaks.logins.extend((group == Group::Login).then(|| path.clone()));
    }
    // A path can hold a secret too.
    let guard = Guard::Words(Rc::new(Sought::new(in_paths(&secrets, &sightings))?));
    let shown = |path: &str| guard.path(&mask::clean(path).text);
    for (which, place, matches) in sightings {
        let (leak, place) = (&mut secrets[which], shown(&place));
        leak.matches += matches;
        match leak.places.last_mut().filter(|last| last.place == place) {
            Some(last) => last.matches += matches,
            None => leak.places.push(Sighting { place, matches }),
        }
    }
    secrets.retain(|leak| leak.matches > 0);
    secrets.sort_by(|a, b| {
        (b.matches, a.kind, &a.places[0].place).cmp(&(a.matches, b.kind, &b.places[0].place))
    });
    (1..).zip(&mut secrets).for_each(|(number, leak)| leak.number = number);
    leaks.secrets = secrets;
    leaks.login_files = leaks.logins.iter().map(|path| shown(&path.to_string_lossy())).collect();
    leaks.unreadable = scan
        .unreadable
        .iter()
        .map(|(path, why)| Place::new(shown(&path.to_string_lossy()), why.to_string()))
        .collect();
    Ok(leaks)
}

/// Outside its rows a database has values cut short, run together and in lower case. Gives the
/// secret that each of those stems from.
fn originals(
    secrets: &[Leak],
    in_store: impl Iterator<Item = usize>,
    scan: &Scan,
) -> HashMap<usize, usize> {
    let mut whole: BTreeSet<usize> = in_store.collect();
    let mut loose: BTreeMap<usize, u64> = BTreeMap::new();
    for file in scan.files.values().map(|file| &file.found) {
        for (&which, &matches) in &file.by_secret {
            match file.loose.contains(&which) {
                true => *loose.entry(which).or_default() += matches,
                false => _ = whole.insert(which),
            }
        }
    }
    let folded: Vec<_> = secrets.iter().map(|leak| leak.value.expose().to_lowercase()).collect();
    let mut loose: Vec<_> = loose.into_iter().filter(|(which, _)| !whole.contains(which)).collect();
    // Where no row is left, the commonest spelling is the likeliest.
    loose.sort_by_key(|&(which, count)| (Reverse(count), secrets[which].value.expose()));
    let mut originals = HashMap::new();
    for (which, _) in loose {
        let is_original = |other: &&usize| {
            let (value, other) = (&folded[which], &folded[**other]);
            other.contains(value) || value.contains(other)
        };
        match whole.iter().find(is_original).copied() {
            Some(original) => _ = originals.insert(which, original),
            None => _ = whole.insert(which),
        }
    }
    originals
}

fn in_paths(secrets: &[Leak], sightings: &[(usize, String, u64)]) -> Vec<Words> {
    let mut paths: Vec<&str> = sightings.iter().map(|sighting| sighting.1.as_str()).collect();
    paths.dedup();
    let paths = paths.join("\n").to_lowercase();
    let values = secrets.iter().map(|leak| &leak.value);
    values.filter(|value| paths.contains(&value.expose().to_lowercase())).cloned().collect()
}

/// The masking table as a matcher. It numbers each value the first time it meets it.
#[derive(Default)]
struct Shapes(Mutex<HashMap<String, (usize, &'static str, Words)>>);

impl Matcher for Shapes {
    fn find(&self, bytes: &[u8]) -> Vec<Match> {
        let number = |secret: mask::Secret| {
            let value = unescaped(std::str::from_utf8(&bytes[secret.range.clone()]).ok()?);
            let words = Words::new(value.clone()).ok()?;
            let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            let next = known.len();
            let which = known.entry(value).or_insert((next, secret.shape, words)).0;
            Some(Match::whole(secret.range, Form::Text, which))
        };
        mask::secrets(bytes).into_iter().filter_map(number).collect()
    }

    fn longest(&self) -> usize {
        mask::LONGEST
    }
}

impl Shapes {
    fn into_leaks(self) -> Vec<Leak> {
        let mut known: Vec<_> =
            self.0.into_inner().unwrap_or_else(PoisonError::into_inner).into_values().collect();
        known.sort_by_key(|(which, ..)| *which);
        let leak = |(_, kind, value)| Leak {
            number: 0,
            kind,
            matches: 0,
            places: Vec::new(),
            is_login: false,
            value,
        };
        known.into_iter().map(leak).collect()
    }
}

/// The same key stands raw in one file and JSON-escaped in another, and is one secret.
fn unescaped(value: &str) -> String {
    let mut value = value.to_owned();
    while value.contains('\\')
        && let Ok(inner) = serde_json::from_str(&format!("\"{value}\""))
    {
        value = inner;
    }
    value
}
