//! Running the masking table over the store and the granted folders, for secrets that the owner
//! does not know about. The values stay in memory and are never shown.

mod shapes;
mod tally;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

use serde::Serialize;

use self::shapes::{Credential, Shapes};
use self::tally::{Copies, Tally};
use super::forget::Guard;
use super::forget::preview::Place;
use super::places::{Grants, NotSearched};
use super::texts::Sought;
use super::verify::Sighting;
use crate::erase::Group;
use crate::model::error::Result;
use crate::store::Store;
use crate::text::finder::{Finder, Matcher, Words};
use crate::text::mask;

#[derive(Serialize)]
pub struct Leaks {
    /// Live-looking keys first and ordinary words last, and among equals the most copies first.
    pub secrets: Vec<Leak>,
    /// The agents' own login files, where credentials belong. They are left alone.
    pub login_files: Vec<String>,
    pub unreadable: Vec<Place>,
    pub not_searched: NotSearched,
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
    /// Innocent text has such a value too, so it is a copy only where it stands as a credential.
    pub is_ordinary: bool,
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
    let mut seen = Tally::of(store, &places, &shapes)?;
    let credentials = shapes.into_credentials();
    seen.merge_variants(&credentials);
    let values: Vec<_> =
        seen.copies.keys().map(|&which| credentials[which].value.clone()).collect();
    let mut is_login: Vec<_> =
        seen.copies.keys().map(|which| seen.in_logins.contains(which)).collect();
    // A forget also takes the copies that no rule sees, so its finder does the counting. What only
    // the table finds keeps its places, so that it is never dropped from the list.
    if !values.is_empty() {
        let mut taken = Tally::of(store, &places, &Finder::new(&values)?)?;
        for (at, copies) in seen.copies.values_mut().enumerate() {
            *copies = taken.copies.remove(&at).unwrap_or_else(|| std::mem::take(copies));
            is_login[at] |= taken.in_logins.contains(&at);
        }
    }
    // A path can hold a secret too.
    let guard = Guard::Words(Rc::new(Sought::new(in_paths(&values, &seen)?)?));
    let shown = |path: &str| guard.path(&mask::clean(path).text);
    let mut secrets: Vec<_> = (seen.copies.iter().zip(is_login))
        .map(|((&which, copies), is_login)| {
            Leak::new(&credentials[which], copies, is_login, &shown)
        })
        .collect();
    secrets.sort_by_cached_key(|leak| {
        let rank = (leak.is_ordinary, !mask::looks_live(leak.value.expose()));
        (rank, Reverse(leak.matches), leak.kind, leak.places[0].place.clone())
    });
    (1..).zip(&mut secrets).for_each(|(number, leak)| leak.number = number);
    let logins = seen.scan.files.iter().filter(|(_, file)| file.target.group() == Group::Login);
    let logins: Vec<_> = logins.map(|(path, _)| path.clone()).collect();
    let mut not_searched = grants.left_out();
    not_searched.names_mut().for_each(|name| *name = shown(name));
    Ok(Leaks {
        secrets,
        login_files: logins.iter().map(|path| shown(&path.to_string_lossy())).collect(),
        unreadable: (seen.scan.unreadable.iter())
            .map(|(path, why)| Place::new(shown(&path.to_string_lossy()), why.to_string()))
            .collect(),
        not_searched,
        bytes_scanned: seen.scan.bytes,
        logins,
    })
}

impl Leak {
    fn new(
        of: &Credential,
        copies: &Copies,
        is_login: bool,
        shown: &dyn Fn(&str) -> String,
    ) -> Self {
        let sighting = |same: &[(String, u64)]| Sighting {
            place: shown(&same[0].0),
            matches: same.iter().map(|(_, matches)| matches).sum(),
        };
        let places: Vec<_> = copies.chunk_by(|a, b| a.0 == b.0).map(sighting).collect();
        Self {
            number: 0,
            kind: of.kind,
            matches: places.iter().map(|place| place.matches).sum(),
            places,
            is_login,
            is_ordinary: of.value.is_ordinary(),
            value: of.value.clone(),
        }
    }
}

/// The values that any path has, in any form and whether or not it stands as a credential there.
fn in_paths(values: &[Words], tally: &Tally) -> Result<Vec<Words>> {
    let values: Vec<_> =
        values.iter().map(|value| Words::new(value.expose().into())).collect::<Result<_>>()?;
    let files = tally.scan.files.keys().chain(tally.scan.unreadable.iter().map(|(path, _)| path));
    let paths = Vec::from_iter(files.map(|path| path.to_string_lossy())).join("\n\n\n");
    let found = Finder::new(&values)?.find(paths.as_bytes());
    let which: BTreeSet<usize> = found.iter().map(|found| found.which).collect();
    Ok(which.into_iter().map(|which| values[which].clone()).collect())
}
