//! Where the items of a shortened text stood in the original.

/// It keeps only the places at which the two drift apart, which are few.
#[derive(Default)]
pub struct Offsets {
    /// From this item on, the original is so far ahead.
    shifts: Vec<(usize, usize)>,
    ahead: usize,
}

impl Offsets {
    /// Call it in order, at least for each item that follows a gap.
    pub fn note(&mut self, item: usize, original: usize) {
        if original - item != self.ahead {
            self.ahead = original - item;
            self.shifts.push((item, self.ahead));
        }
    }

    pub fn original(&self, item: usize) -> usize {
        let before = &self.shifts[..self.shifts.partition_point(|&(from, _)| from <= item)];
        item + before.last().map_or(0, |&(_, ahead)| ahead)
    }
}
