//! Counting a matcher's matches in the store and the granted folders, for each secret.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::shapes::Credential;
use crate::erase::{self, Group, Options, Places, Scan};
use crate::model::error::Result;
use crate::store::Store;
use crate::text::finder::Matcher;

/// Each place with its number of copies.
pub type Copies = Vec<(String, u64)>;

pub struct Tally {
    /// By [`crate::text::finder::Match::which`], without the login files.
    pub copies: BTreeMap<usize, Copies>,
    pub in_logins: BTreeSet<usize>,
    in_store: BTreeSet<usize>,
    pub scan: Scan,
}

impl Tally {
    pub fn of(store: &Store, places: &Places, matcher: &dyn Matcher) -> Result<Self> {
        let (mut copies, mut stored) = (BTreeMap::<usize, Copies>::new(), 0);
        store.read(|| {
            store.each_text(|cell, text| {
                stored += text.len() as u64;
                for found in matcher.find(text.as_bytes()) {
                    copies.entry(found.which).or_default().push((cell.place(), 1));
                }
            })
        })?;
        let (in_store, mut in_logins) = (copies.keys().copied().collect(), BTreeSet::new());
        let mut scan = erase::scan(places, matcher, Options::default());
        scan.bytes += stored;
        for (path, file) in &scan.files {
            for (&which, &matches) in &file.found.by_secret {
                match file.target.group() {
                    Group::Login => _ = in_logins.insert(which),
                    _ => {
                        copies.entry(which).or_default().push((path.display().to_string(), matches))
                    }
                }
            }
        }
        Ok(Self { copies, in_logins, in_store, scan })
    }

    /// Outside its rows a database has values cut short, run together and in lower case. Gives those
    /// a place with the secret that they stem from.
    pub fn merge_variants(&mut self, secrets: &[Credential]) {
        for (variant, original) in originals(secrets, self.in_store.clone(), &self.scan) {
            let mut more = self.copies.remove(&variant).unwrap_or_default();
            let copies = self.copies.entry(original).or_default();
            more.retain(|(place, _)| copies.iter().all(|(known, _)| known != place));
            copies.append(&mut more);
        }
        self.copies.retain(|_, copies| !copies.is_empty());
    }
}

fn originals(
    secrets: &[Credential],
    mut whole: BTreeSet<usize>,
    scan: &Scan,
) -> BTreeMap<usize, usize> {
    let mut loose: BTreeMap<usize, u64> = BTreeMap::new();
    for file in scan.files.values().map(|file| &file.found) {
        for (&which, &matches) in &file.by_secret {
            match file.loose.contains(&which) {
                true => *loose.entry(which).or_default() += matches,
                false => _ = whole.insert(which),
            }
        }
    }
    let folded: Vec<_> =
        secrets.iter().map(|secret| secret.value.expose().to_lowercase()).collect();
    let mut loose: Vec<_> = loose.into_iter().filter(|(which, _)| !whole.contains(which)).collect();
    // Where no row is left, the commonest spelling is the likeliest.
    loose.sort_by_key(|&(which, count)| (Reverse(count), secrets[which].value.expose()));
    let mut originals = BTreeMap::new();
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
