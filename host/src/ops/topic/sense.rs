//! How far a text is about the topic, and not about work that has the same words.

use std::collections::HashSet;

use crate::meaning::{Encoder, Vector, cores};
use crate::model::error::Result;
use crate::text::terms::Query;

/// Below this a text has nothing to do with the topic.
pub const RELATED: f32 = 0.1;
/// What most of a coding agent's memory is about. "My health" must not mean a health check.
const WORK: [&str; 4] = [
    "Fix the bug in this function, and run the tests again.",
    "The API endpoint on the server returns an error after the deploy.",
    "Add a column to the database table, and update the config file.",
    "Refactor the code in this module, then commit it and open a pull request.",
];
/// How much a text's closeness to work counts against it, if the topic is not work itself.
const AGAINST_WORK: f32 = 0.5;
/// A text that the owner ticked is closer to its like than a topic's few words are.
const EXAMPLE: f32 = 0.8;
/// For a text with all the topic's words.
const WORDS: f32 = 0.1;

pub struct Sense<'a> {
    pub query: Query,
    encoder: Option<&'a Encoder>,
    /// The topic's, then the examples'. Empty without a model.
    pub vectors: Vec<Vector>,
    work: Option<Vector>,
    against_work: f32,
}

#[derive(Clone, Default)]
pub struct Weight {
    pub score: f32,
    pub has_words: bool,
    /// Its closeness to work.
    pub work: f32,
    pub vector: Option<Vector>,
}

impl<'a> Sense<'a> {
    pub fn new(topic: &str, examples: &[&str], encoder: Option<&'a Encoder>) -> Result<Self> {
        let mut sense = Self {
            query: Query::parse(topic),
            encoder,
            vectors: Vec::new(),
            work: None,
            against_work: 0.0,
        };
        if let Some(encoder) = encoder {
            sense.vectors =
                encoder.encode_all(&[&WORK[..], &[topic], examples].concat(), cores())?;
            let work = Vector::mean(
                sense.vectors.drain(..WORK.len()).collect::<Vec<_>>().iter().map(Vector::values),
            );
            sense.against_work =
                AGAINST_WORK * (1.0 - sense.vectors[0].cosine(&work) / 0.4).clamp(0.0, 1.0);
            sense.work = Some(work);
        }
        Ok(sense)
    }

    /// What to look for among the stored vectors.
    pub fn away_from_work(&self, vector: &Vector) -> Vector {
        self.work.as_ref().map_or(vector.clone(), |work| vector.without(work, self.against_work))
    }

    pub fn has_words(&self, text: &str) -> bool {
        !self.query.matches_in(text).is_empty()
    }

    pub fn weigh(&self, texts: &[&str]) -> Result<Vec<Weight>> {
        let vectors = self.encoder.map(|encoder| encoder.encode_all(texts, cores())).transpose()?;
        let mut vectors = vectors.into_iter().flatten();
        let weigh = |text: &&str| {
            let (vector, matches) = (vectors.next(), self.query.matches_in(text));
            let distinct = HashSet::<String>::from_iter(
                matches.iter().map(|at| text[at.clone()].to_lowercase()),
            );
            let words = (distinct.len() as f32 / self.query.words() as f32).min(1.0);
            let (mut score, mut work) = (WORDS * words, 0.0);
            if let Some((vector, usual)) = vector.as_ref().zip(self.work.as_ref()) {
                let shares = [1.0].into_iter().chain(std::iter::repeat(EXAMPLE));
                let closeness =
                    self.vectors.iter().zip(shares).map(|(own, share)| share * own.cosine(vector));
                work = usual.cosine(vector);
                score += closeness.fold(f32::MIN, f32::max) - self.against_work * work.max(0.0);
            }
            Weight { score, has_words: words > 0.0, work, vector }
        };
        Ok(texts.iter().map(weigh).collect())
    }
}
