//! Scoring by meaning: each source's passage that is closest to a vector.

use super::reach::Reach;
use crate::meaning::{Vector, passages};
use crate::model::error::Result;
use crate::model::{Author, Scope, SourceId, Span};
use crate::store::Store;

#[derive(Clone, Copy)]
pub struct Closest {
    pub id: SourceId,
    pub cosine: f32,
    /// Its place among [`passages`].
    pub passage: u16,
}

impl Closest {
    /// Where that passage stands.
    pub fn span(self, store: &Store) -> Result<Span> {
        let author = store.source(Scope::All, self.id)?.map_or(Author::Owner, |it| it.author);
        let passages = passages(&store.source_text(self.id)?, author);
        Ok(passages.get(usize::from(self.passage)).cloned().unwrap_or_default().into())
    }
}

/// Of the sources that have vectors, by id.
#[derive(Default)]
pub struct Closeness(Vec<Closest>);

impl Closeness {
    pub fn to(vector: &Vector, store: &Store, reach: &Reach) -> Result<Self> {
        let (probe, mut all, mut passage) = (vector.probe(), Vec::<Closest>::new(), 0);
        store.each_vector(|id, signs| {
            if !reach.has(id) {
                return;
            }
            let cosine = probe.cosine(signs);
            match all.last_mut().filter(|last| last.id == id) {
                Some(last) => {
                    passage += 1;
                    if cosine > last.cosine {
                        *last = Closest { id, cosine, passage };
                    }
                }
                None => {
                    passage = 0;
                    all.push(Closest { id, cosine, passage });
                }
            }
        })?;
        all.sort_by_key(|closest| closest.id);
        Ok(Self(all))
    }

    pub fn of(&self, id: SourceId) -> Option<Closest> {
        self.0.binary_search_by_key(&id, |closest| closest.id).ok().map(|at| self.0[at])
    }

    pub fn mean(&self) -> f32 {
        self.0.iter().map(|closest| closest.cosine).sum::<f32>() / self.0.len().max(1) as f32
    }

    /// Closest first.
    pub fn best(&self, most: usize) -> Vec<Closest> {
        let order = |a: &Closest, b: &Closest| b.cosine.total_cmp(&a.cosine).then(b.id.cmp(&a.id));
        let mut best = self.0.clone();
        if best.len() > most {
            best.select_nth_unstable_by(most, order);
            best.truncate(most);
        }
        best.sort_by(order);
        best
    }
}
