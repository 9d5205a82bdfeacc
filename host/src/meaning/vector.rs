//! A text's meaning, and how close that is to the signs that the store keeps of another's.

use crate::model::Signs;

pub const DIMENSIONS: usize = 8 * size_of::<Signs>();

/// Of length 1. It is never stored.
#[derive(Clone)]
pub struct Vector(pub(super) Vec<f32>);

impl Vector {
    /// The direction of the sum.
    pub fn mean<'a>(rows: impl Iterator<Item = &'a [f32]>) -> Self {
        let mut sum = vec![0.0; DIMENSIONS];
        rows.for_each(|row| sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += value));
        let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::EPSILON);
        Self(sum.iter().map(|value| value / length).collect())
    }

    pub fn values(&self) -> &[f32] {
        &self.0
    }

    /// The direction that is left after taking a share of the other away.
    pub fn without(&self, other: &Self, share: f32) -> Self {
        let less = Vec::from_iter(other.0.iter().map(|value| -share * value));
        Self::mean([self.values(), &less].into_iter())
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        self.0.iter().zip(&other.0).map(|(a, b)| a * b).sum()
    }

    /// The first dimension is the highest bit of the first byte.
    pub fn signs(&self) -> Signs {
        let byte = |at: usize| {
            self.0[8 * at..][..8].iter().fold(0, |byte, value| byte << 1 | u8::from(*value > 0.0))
        };
        std::array::from_fn(byte)
    }

    pub fn probe(&self) -> Probe {
        // For two random directions, signs keep this share of their cosine.
        let scale = 1.0 / (DIMENSIONS as f32 / 1_f32.asin()).sqrt();
        let table = |values: &[f32]| {
            std::array::from_fn(|byte| {
                let signed = |(bit, value): (usize, &f32)| match byte & (0x80 >> bit) {
                    0 => -value,
                    _ => *value,
                };
                values.iter().enumerate().map(signed).sum::<f32>() * scale
            })
        };
        Probe(self.0.chunks(8).map(table).collect())
    }
}

/// A vector's product with each value of each byte of signs.
pub struct Probe(Vec<[f32; 256]>);

impl Probe {
    /// An estimate of the cosine with the vector that had these signs.
    pub fn cosine(&self, signs: &Signs) -> f32 {
        // Four sums, so that no addition waits for the one before.
        let mut sums = [0.0; 4];
        for (tables, bytes) in self.0.as_chunks::<4>().0.iter().zip(signs.as_chunks::<4>().0) {
            for lane in 0..4 {
                sums[lane] += tables[lane][usize::from(bytes[lane])];
            }
        }
        sums.iter().sum()
    }
}

#[test]
fn signs_estimate_the_cosine() {
    let wave = |speed: f32| Vec::from_iter((0..DIMENSIONS).map(|n| ((n * n) as f32 * speed).sin()));
    let (a, b) = (wave(0.37), wave(0.91));
    let [own, other, both] = [vec![&a], vec![&b], vec![&a, &b]]
        .map(|rows| Vector::mean(rows.into_iter().map(Vec::as_slice)));
    for vector in [&other, &both] {
        assert!((own.probe().cosine(&vector.signs()) - own.cosine(vector)).abs() < 0.12);
    }
    assert!(own.cosine(&both) > 0.6 && own.cosine(&other) < 0.2);
}
