//! The running total of a search in one file.

use std::collections::{BTreeMap, BTreeSet};

use super::by_text::stream;

#[derive(Default)]
pub struct Findings {
    pub matches: u64,
    pub by_secret: BTreeMap<usize, u64>,
    pub loose: BTreeSet<usize>,
    pub cleanable: bool,
    pub drops_reasoning: bool,
    pub obstacles: Vec<String>,
    /// Why all or part of it was not searched.
    pub unsearched: Option<String>,
    pub bytes: u64,
}

impl Findings {
    pub fn add(&mut self, by_secret: impl IntoIterator<Item = (usize, u64)>) {
        for (secret, count) in by_secret.into_iter().filter(|(_, count)| *count > 0) {
            self.matches += count;
            *self.by_secret.entry(secret).or_default() += count;
        }
    }

    pub fn add_survey(&mut self, survey: stream::Survey) {
        self.add(survey.by_secret);
        self.drops_reasoning |= survey.drops_reasoning;
        self.cleanable |= survey.patches > 0;
        survey.obstacles.into_iter().for_each(|obstacle| self.obstruct(obstacle));
    }

    pub fn obstruct(&mut self, obstacle: &str) {
        if !self.obstacles.iter().any(|known| known == obstacle) {
            self.obstacles.push(obstacle.to_owned());
        }
    }

    /// Where there is anything to clean, `obstacle` stands in the way of all of it.
    pub fn block(&mut self, obstacle: &str) {
        if self.matches > 0 || self.cleanable {
            self.cleanable = false;
            self.obstruct(obstacle);
        }
    }
}
