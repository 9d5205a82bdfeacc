//! SplitMix64, spelt out here so that no update of a crate changes what a seed gives.

use std::ops::Range;

pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    pub fn within(&mut self, range: Range<usize>) -> usize {
        range.start + (self.next() % range.len() as u64) as usize
    }

    pub fn one_in(&mut self, times: usize) -> bool {
        self.within(0..times) == 0
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.within(0..items.len())]
    }

    /// A number whose chance falls as 1/n, like the ranks of words and the sizes of files.
    pub fn zipf(&mut self, range: Range<usize>) -> usize {
        let share = (self.next() >> 11) as f64 / (1_u64 << 53) as f64;
        let number = range.start as f64 * (range.end as f64 / range.start as f64).powf(share);
        (number as usize).min(range.end - 1)
    }
}
