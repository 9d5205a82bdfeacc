//! Recognising kept-out words by a keyed fingerprint, without holding the words.
//!
//! A text is read as units: letters in one case, and one space for each run of white space. A keyed
//! rolling hash sieves every window of the words' length, and an HMAC decides.

use std::ops::Range;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::spellings::spellings;
use crate::text::offsets::Offsets;

pub type Key = [u8; 32];

/// For each spelling: its HMAC, then its length, its sieve and two zeros under a keyed pad.
const ENTRY_BYTES: usize = 32 + 8;

/// What the store keeps of `words`. Without the key it tells nothing of them, not even their length.
pub fn fingerprint(key: &Key, words: &str) -> Vec<u8> {
    let (keyed, words) = (Keyed::new(key), words.trim());
    // Upper case can have other letters, as `SS` is for `ß`.
    let all = spellings(words).into_iter().chain([words.to_uppercase(), words.to_lowercase()]);
    let mut entries: Vec<Vec<u8>> = all.map(|spelling| keyed.entry(spelling.as_bytes())).collect();
    entries.sort();
    entries.dedup();
    entries.concat()
}

pub struct Fingerprints {
    keyed: Keyed,
    spellings: Vec<Spelling>,
}

struct Spelling {
    digest: [u8; 32],
    units: u32,
    sieve: u16,
}

impl Fingerprints {
    pub fn new(key: &Key) -> Self {
        Self { keyed: Keyed::new(key), spellings: Vec::new() }
    }

    /// False if the fingerprint was made with another key.
    pub fn add(&mut self, fingerprint: &[u8]) -> bool {
        let open = |entry: &[u8]| {
            let (digest, sealed) = entry.split_first_chunk()?;
            let plain = u64::from_le_bytes(sealed.try_into().ok()?) ^ self.keyed.pad(digest);
            let (units, sieve) = (plain as u32, (plain >> 32) as u16);
            (plain >> 48 == 0 && units > 0).then_some(Spelling { digest: *digest, units, sieve })
        };
        let opened: Option<Vec<_>> = fingerprint.chunks(ENTRY_BYTES).map(open).collect();
        opened.map(|spellings| self.spellings.extend(spellings)).is_some()
    }

    /// In no order, and perhaps overlapping.
    pub(super) fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        if self.spellings.iter().all(|spelling| spelling.units as usize > text.len()) {
            return found;
        }
        let (mut offsets, mut hashes) = (Offsets::default(), Vec::with_capacity(text.len() + 1));
        let mut hash = 0;
        hashes.push(hash);
        each_unit(text, |at, unit| {
            hash = self.keyed.roll(hash, unit);
            offsets.note(hashes.len() - 1, at);
            hashes.push(hash);
        });
        offsets.note(hashes.len() - 1, text.len());
        for &Spelling { digest, units, sieve } in &self.spellings {
            let (shift, units) = (self.keyed.base.wrapping_pow(units), units as usize);
            let passes = |(before, after): (&u32, &u32)| {
                (after.wrapping_sub(before.wrapping_mul(shift)) >> 16) as u16 == sieve
            };
            let (ends, mut free) = (hashes.get(units..).unwrap_or_default(), 0);
            for (block, (befores, afters)) in
                hashes.chunks(BLOCK).zip(ends.chunks(BLOCK)).enumerate()
            {
                let windows = || befores.iter().zip(afters);
                if !windows().fold(false, |any, window| any | passes(window)) {
                    continue;
                }
                for (at, _) in (block * BLOCK..).zip(windows()).filter(|(_, w)| passes(*w)) {
                    let range = offsets.original(at)..offsets.original(at + units);
                    if at >= free && self.keyed.digest(&text[range.clone()]) == digest {
                        found.push(range);
                        free = at + units;
                    }
                }
            }
        }
        found
    }
}

/// Windows are sieved this many at a time, with no branch, so that the compiler can use SIMD.
const BLOCK: usize = 256;

struct Keyed {
    mac: Hmac<Sha256>,
    /// Of the rolling hash. Both are odd.
    base: u32,
    spread: u32,
}

impl Keyed {
    fn new(key: &Key) -> Self {
        let mac = Hmac::new_from_slice(key).expect("an HMAC takes a key of any length");
        let mut keyed = Self { mac, base: 0, spread: 0 };
        let random = keyed.number(b"sieve", &[]);
        (keyed.base, keyed.spread) = (random as u32 | 3, (random >> 32) as u32 | 1);
        keyed
    }

    fn sign(&self, purpose: &[u8; 5], bytes: &[u8]) -> [u8; 32] {
        self.mac.clone().chain_update(purpose).chain_update(bytes).finalize().into_bytes().into()
    }

    fn number(&self, purpose: &[u8; 5], bytes: &[u8]) -> u64 {
        u64::from_le_bytes(self.sign(purpose, bytes).as_chunks().0[0])
    }

    fn pad(&self, digest: &[u8; 32]) -> u64 {
        self.number(b"cover", digest)
    }

    fn digest(&self, text: &[u8]) -> [u8; 32] {
        let mut folded = String::new();
        each_unit(text, |_, unit| folded.push(unit));
        self.sign(b"words", folded.as_bytes())
    }

    fn roll(&self, hash: u32, unit: char) -> u32 {
        let mixed = u32::from(unit).wrapping_mul(self.spread).rotate_left(15);
        hash.wrapping_mul(self.base).wrapping_add(mixed)
    }

    fn entry(&self, text: &[u8]) -> Vec<u8> {
        let (digest, mut hash, mut units) = (self.digest(text), 0, 0);
        each_unit(text, |_, unit| (hash, units) = (self.roll(hash, unit), units + 1));
        let sealed = (u64::from(hash >> 16) << 32 | units) ^ self.pad(&digest);
        [&digest[..], &sealed.to_le_bytes()].concat()
    }
}

/// Visits each unit with the offset at which it begins.
fn each_unit(text: &[u8], mut visit: impl FnMut(usize, char)) {
    let (mut start, mut last) = (0, '\0');
    for chunk in text.utf8_chunks() {
        for (at, c) in chunk.valid().char_indices() {
            let unit = fold(c);
            if (last, unit) != (' ', ' ') {
                visit(start + at, unit);
            }
            last = unit;
        }
        start += chunk.valid().len() + chunk.invalid().len();
    }
}

fn fold(c: char) -> char {
    fn only(mut letters: impl ExactSizeIterator<Item = char>) -> Option<char> {
        (letters.len() == 1).then(|| letters.next())?
    }
    match c {
        _ if c.is_whitespace() => ' ',
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        // Through upper case, which joins `σ` and `ς`.
        _ => only(c.to_uppercase()).unwrap_or(c).to_lowercase().next().unwrap_or(c),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::text::mask::spellings::find_unescaped;

    fn found<'a>(words: &str, text: &'a str) -> Vec<&'a str> {
        let mut kept = Fingerprints::new(&[7; 32]);
        assert!(kept.add(&fingerprint(&[7; 32], words)));
        let ranges =
            crate::text::ranges::merged(find_unescaped(text.as_bytes(), |text| kept.find(text)));
        ranges.into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn the_words_are_found_in_any_case_and_spacing() {
        for (words, copy) in [
            ("Tulip#2291-x", "tULIP#2291-X"),
            ("Große Straße 11", "GROSSE STRASSE 11"),
            ("Οδυσσεύς 1234", "ΟΔΥΣΣΕΎΣ 1234"),
            (" two words\nand more\n", "Two\r\n  words and\tmore"),
            ("caf\u{e9} au lait", "CAFE\u{301} au lait"),
            (r#"say "when" now"#, r#"say \"when\" now"#),
            ("Tom&Jerry päss 77", r"Tom\u0026Jerry p\u00e4ss 77"),
            ("Tom&Jerry päss 77", "Tom%26Jerry+p%C3%A4ss+77"),
            (r"50%41 a\n/b&c", r"50%41 a\\n\/b&amp;c"),
            ("p@ss/word#991", "p%40ss%2fword%23991"),
        ] {
            assert_eq!(found(words, &format!("é{copy}, so")), [copy]);
        }
        assert_eq!(found("Tulip#2291-x", "Tulip#2291-y Tulip#2291-"), [""; 0]);
    }

    #[test]
    fn another_key_opens_nothing_and_shares_no_bytes() {
        let [own, other] = [1, 2].map(|byte| fingerprint(&[byte; 32], "Tulip2291xyz"));
        assert!(!Fingerprints::new(&[2; 32]).add(&own));
        assert!(own.windows(3).all(|bytes| !other.windows(3).any(|others| bytes == others)));
    }

    proptest! {
        #[test]
        fn the_words_are_found_wherever_they_stand(
            words in "[!-~]\\PC{9,40}[!-~]", before in "\\PC{0,700}", after in "\\PC{0,9}",
        ) {
            let text = format!("{before}{words}{after}");
            prop_assert!(found(&words, &text).iter().any(|copy| copy.contains(&words)));
        }
    }
}
