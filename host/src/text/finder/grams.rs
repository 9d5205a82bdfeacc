//! Finds runs of long words by sampling, at a speed that does not depend on their length.

const GRAM: usize = 5;
/// Every run of 12 bytes holds a whole sample.
const STRIDE: usize = 8;
/// A run is reported from this length.
const SHORTEST_RUN: usize = 9;
const HASH_BITS: u32 = 18;
const WORDS: usize = 1 << (HASH_BITS - 6);

/// The hashes of every five bytes of the texts, whatever their letter case.
pub struct Grams(Box<[u64; WORDS]>);

impl Grams {
    pub fn new(texts: &[impl AsRef<[u8]>]) -> Self {
        let mut bits = Box::new([0; WORDS]);
        for gram in texts.iter().flat_map(|text| text.as_ref().array_windows()) {
            let hash = hash(gram);
            bits[hash / 64] |= 1 << (hash % 64);
        }
        Self(bits)
    }

    fn has(&self, gram: &[u8; GRAM]) -> bool {
        let hash = hash(gram);
        self.0[hash / 64] >> (hash % 64) & 1 == 1
    }

    pub fn find(&self, bytes: &[u8]) -> Vec<usize> {
        let has_at = |at: &usize| bytes[*at..].first_chunk().is_some_and(|gram| self.has(gram));
        let is_in_run = |&at: &usize| {
            let more = SHORTEST_RUN - GRAM;
            let back = (at.saturating_sub(more)..at).rev().take_while(has_at).count();
            back + (at + 1..=at + more).take_while(has_at).count() >= more
        };
        let (blocks, rest) = bytes.as_chunks::<STRIDE>();
        let mut found = Vec::new();
        for (number, &[a, b, c, d, e, ..]) in blocks.iter().enumerate() {
            if self.has(&[a, b, c, d, e]) {
                found.push(number * STRIDE);
            }
        }
        found.extend(Some(bytes.len() - rest.len()).filter(has_at));
        found.retain(is_in_run);
        found
    }
}

fn hash(&[a, b, c, d, e]: &[u8; GRAM]) -> usize {
    let folded = u64::from_le_bytes([a, b, c, d, e, 0, 0, 0]) | 0x20_2020_2020;
    (folded.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - HASH_BITS)) as usize
}
