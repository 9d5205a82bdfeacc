//! The secrets that the owner has made known: kept-out words, and the values of watched files.
//!
//! They belong to the process, which works on one store, and are set whenever that is opened. So
//! every caller of the mask applies them, and no way into the store can leave them out.

use std::ops::Range;
use std::sync::{Arc, PoisonError, RwLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind, BuildError, MatchKind};

use super::fingerprint::Fingerprints;
use super::marker::markers_in;
use super::secret::Secret;
use super::spellings::{find_unescaped, spellings};

/// The names in their masks.
pub const KEPT_OUT: &str = "kept-out";
pub const WATCHED: &str = "watched";

static CURRENT: RwLock<Option<Arc<Known>>> = RwLock::new(None);

pub struct Known {
    kept_out: Option<Fingerprints>,
    watched: Option<AhoCorasick>,
}

impl Known {
    pub fn new(kept_out: Option<Fingerprints>, watched: &[&str]) -> Result<Self, BuildError> {
        let mut builder = AhoCorasick::builder();
        // The kind that is quickest to build, which a hook does for one search.
        builder.match_kind(MatchKind::LeftmostLongest).kind(Some(AhoCorasickKind::ContiguousNFA));
        let build = || builder.build(watched.iter().flat_map(|value| spellings(value)));
        Ok(Self { kept_out, watched: (!watched.is_empty()).then(build).transpose()? })
    }

    pub fn apply(self) {
        let is_any = self.kept_out.is_some() || self.watched.is_some();
        *CURRENT.write().unwrap_or_else(PoisonError::into_inner) = is_any.then(|| Arc::new(self));
    }

    /// In no order, and perhaps overlapping.
    pub fn find(&self, text: &[u8]) -> Vec<Secret> {
        let named = |shape| move |range| Secret { shape, range };
        let watched = self.watched.iter().flat_map(|values| {
            find_unescaped(text, |text| values.find_iter(text).map(|at| at.range()).collect())
        });
        let kept_out =
            self.kept_out.iter().flat_map(|words| find_unescaped(text, |text| words.find(text)));
        let mut found =
            Vec::from_iter(watched.map(named(WATCHED)).chain(kept_out.map(named(KEPT_OUT))));
        if !found.is_empty() {
            // Words that are a part of a marker would otherwise be masked again at every pass.
            let markers: Vec<Range<usize>> = markers_in(text).collect();
            found.retain(|Secret { range, .. }| {
                let next = markers.get(markers.partition_point(|marker| marker.end < range.end));
                next.is_none_or(|marker| marker.start > range.start)
            });
        }
        found
    }
}

pub(super) fn find(text: &[u8]) -> Vec<Secret> {
    let known = CURRENT.read().unwrap_or_else(PoisonError::into_inner).clone();
    known.map(|known| known.find(text)).unwrap_or_default()
}

/// Whether a fingerprint has all of these words.
pub fn is_kept_out(words: &str) -> bool {
    let words = words.trim().as_bytes();
    find(words).contains(&Secret { shape: KEPT_OUT, range: 0..words.len() })
}
