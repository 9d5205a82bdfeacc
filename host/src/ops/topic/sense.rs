//! How far a text is about the topic, and not about work that has the same words.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use crate::meaning::{Encoder, Vector, cores};
use crate::model::error::Result;
use crate::text::terms::Query;

/// Below this a text has nothing to do with the topic.
pub const RELATED: f32 = 0.17;
/// These two lists span the direction from private life to work. "My health" must not mean a health check.
const WORK: [&str; 12] = [
    "Fix the bug in this function, and run the tests again.",
    "The API endpoint on the server returns an error after the deploy.",
    "Add a column to the database table, and update the config file.",
    "Refactor the code in this module, then commit it and open a pull request.",
    "The service fails its check in the cluster, and the container restarts.",
    "The background job in the queue times out, so the worker process crashes.",
    "The form on the login page does not validate its input.",
    "Software, source code, servers and databases.",
    "Write a script that parses the JSON and logs each request.",
    "The build fails with a type error in the compiler.",
    "How do I configure the framework, the cache and the library?",
    "Make the button and the layout of the component responsive in CSS.",
];
const LIFE: [&str; 12] = [
    "I had a hard week at home, and I am worried about my family.",
    "Sorry, I am distracted by something personal today.",
    "I have an appointment tomorrow morning.",
    "It has been on my mind, and I feel tired and upset.",
    "My sister and I had an argument at dinner.",
    "I paid the rent and went shopping on Saturday.",
    "The doctor told me to rest.",
    "My boss and my colleagues do not know about it yet.",
    "We took the kids and the cat to the country.",
    "I got a letter from the council, and I must phone them.",
    "He never told me how he felt.",
    "I am going on holiday with a friend next month.",
];
/// A topic this far towards work is work itself.
const PLAINLY_WORK: f32 = 0.12;
/// For a private topic, how much a text's lean towards work counts against it, and up to which lean.
const AGAINST_WORK: f32 = 2.0;
const MOST_LEAN: f32 = 0.3;
/// The topic moves towards so many of the best passages, if they score this much.
const SEEDS: usize = 6;
const SEED_SCORE: f32 = 0.25;
/// A text that the owner ticked is closer to its like than a topic's few words are.
const EXAMPLE: f32 = 0.9;
/// For a text with all the topic's words, and for one with a name from it.
const WORDS: f32 = 0.03;
const NAME: f32 = 0.3;

pub struct Sense<'a> {
    pub query: Query,
    /// The topic's words that can mean only one thing, at work too.
    names: Query,
    encoder: Option<&'a Encoder>,
    /// The topic's, then the examples'. Empty without a model.
    pub vectors: Vec<Vector>,
    /// Work, then life.
    poles: Vec<Vector>,
    /// From 0 for a topic of work to 1 for a private one.
    privacy: f32,
    known: RefCell<HashMap<String, Vector>>,
}

#[derive(Clone, Default)]
pub struct Weight {
    pub score: f32,
    pub has_words: bool,
    /// Above 0 for work, and below for private life.
    pub lean: f32,
    pub vector: Option<Vector>,
}

fn mean<'a>(vectors: impl IntoIterator<Item = &'a Vector>) -> Vector {
    Vector::mean(vectors.into_iter().map(Vector::values))
}

impl<'a> Sense<'a> {
    pub fn new(topic: &str, examples: &[&str], encoder: Option<&'a Encoder>) -> Result<Self> {
        let is_name = |(at, word): &(usize, &str)| {
            *at > 0 && word.starts_with(char::is_uppercase)
                || encoder.is_some_and(|it| !it.knows(word))
        };
        let words =
            topic.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2).enumerate();
        let names = Query::parse(&Vec::from_iter(words.filter(is_name).map(|it| it.1)).join(" "));
        let (vectors, poles, known) = Default::default();
        let mut sense = Self {
            query: Query::parse(topic),
            names,
            encoder,
            vectors,
            poles,
            privacy: 0.0,
            known,
        };
        if encoder.is_some() {
            sense.poles = vec![mean(&sense.encode(&WORK)?), mean(&sense.encode(&LIFE)?)];
            // A few words are far from any sentence, so they are put into some.
            let told = [
                format!("I have been dealing with {topic}."),
                format!("Something personal about {topic}."),
            ];
            let said = sense.encode(&[topic, &told[0], &told[1]])?;
            sense.privacy = (1.0 - sense.lean(&said[0]) / PLAINLY_WORK).clamp(0.0, 1.0);
            let topic = if sense.privacy > 0.5 { mean(&said) } else { said[0].clone() };
            sense.vectors = [vec![topic], sense.encode(examples)?].concat();
        }
        Ok(sense)
    }

    /// None without a model. No text is embedded twice.
    fn encode(&self, texts: &[&str]) -> Result<Vec<Vector>> {
        let (Some(encoder), mut known) = (self.encoder, self.known.borrow_mut()) else {
            return Ok(Vec::new());
        };
        let new = HashSet::<&str>::from_iter(
            texts.iter().copied().filter(|text| !known.contains_key(*text)),
        );
        let new = Vec::from_iter(new);
        known.extend(
            new.iter().map(|text| (*text).to_owned()).zip(encoder.encode_all(&new, cores())?),
        );
        Ok(texts.iter().filter_map(|text| known.get(*text).cloned()).collect())
    }

    fn lean(&self, vector: &Vector) -> f32 {
        self.poles[0].cosine(vector) - self.poles[1].cosine(vector)
    }

    /// What to look for among the stored vectors.
    pub fn away_from_work(&self, vector: &Vector) -> Vector {
        vector.without(&self.poles[0], self.privacy / 2.0)
    }

    /// Moves the topic towards the best of these, which say in sentences what it only names.
    /// Returns whether any was good enough.
    pub fn learn_from(&mut self, texts: &[&str]) -> Result<bool> {
        let mut best =
            self.weigh(&Vec::from_iter(HashSet::<&str>::from_iter(texts.iter().copied())))?;
        best.sort_by(|a, b| b.score.total_cmp(&a.score));
        let seeds = best.iter().take(SEEDS).filter(|it| it.score >= SEED_SCORE);
        let seeds = Vec::from_iter(seeds.filter_map(|it| it.vector.as_ref()));
        let has_seeds = !seeds.is_empty();
        if has_seeds {
            self.vectors[0] = mean([&self.vectors[0], &mean(seeds)]);
        }
        Ok(has_seeds)
    }

    pub fn has_words(&self, text: &str) -> bool {
        !self.query.matches_in(text).is_empty()
    }

    pub fn weigh(&self, texts: &[&str]) -> Result<Vec<Weight>> {
        let mut vectors = self.encode(texts)?.into_iter();
        let weigh = |text: &&str| {
            let (vector, matches) = (vectors.next(), self.query.matches_in(text));
            let distinct = HashSet::<String>::from_iter(
                matches.iter().map(|at| text[at.clone()].to_lowercase()),
            );
            let words = (distinct.len() as f32 / self.query.words() as f32).min(1.0);
            let (mut score, mut lean) = (WORDS * words, 0.0);
            if let Some(vector) = &vector {
                let shares = [1.0].into_iter().chain(std::iter::repeat(EXAMPLE));
                let closeness =
                    self.vectors.iter().zip(shares).map(|(own, share)| share * own.cosine(vector));
                (score, lean) = (score + closeness.fold(f32::MIN, f32::max), self.lean(vector));
            }
            score += match self.names.matches_in(text).is_empty() {
                true => -self.privacy * AGAINST_WORK * lean.clamp(0.0, MOST_LEAN),
                false => NAME,
            };
            Weight { score, has_words: words > 0.0, lean, vector }
        };
        Ok(texts.iter().map(weigh).collect())
    }
}
