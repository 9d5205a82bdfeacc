//! A set of sources that stays small and quick at a million.

use super::SourceId;

#[derive(Clone, Default)]
pub struct IdSet(Vec<u64>);

impl IdSet {
    pub fn insert(&mut self, SourceId(id): SourceId) {
        let word = id as usize / 64;
        if word >= self.0.len() {
            self.0.resize(word + 1, 0);
        }
        self.0[word] |= 1 << (id % 64);
    }

    pub fn contains(&self, SourceId(id): SourceId) -> bool {
        self.0.get(id as usize / 64).is_some_and(|word| word & (1 << (id % 64)) != 0)
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    /// Two numbers between which all its ids lie.
    pub fn bounds(&self) -> [u64; 2] {
        let first = self.0.iter().position(|word| *word != 0).unwrap_or(0);
        [first, self.0.len()].map(|word| word as u64 * 64)
    }
}
