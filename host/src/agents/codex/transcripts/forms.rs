//! Codex writes a message once for the model and once more for the screen, in either order.

use std::collections::VecDeque;

use sha2::{Digest, Sha256};

use crate::agents::transcripts::Place;
use crate::model::Author;
use crate::text::filler::is_filler;

/// How many messages in a row by one author can wait for their second form.
const WINDOW: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Item,
    Event,
    CompletedEvent,
}

/// A message that was given out, and the lines on which it has appeared.
struct Said {
    author: Author,
    digest: [u8; 32],
    forms: Vec<(Form, Place)>,
}

#[derive(Default)]
pub struct Forms {
    recent: VecDeque<Said>,
}

impl Forms {
    /// False for another form of a recent message. The same words in the same form, or after the
    /// other side has spoken, were really said again.
    pub fn is_new(&mut self, author: Author, text: &str, form: Form, place: Place) -> bool {
        // The forms join a message's blocks with different white space, and so with different filler.
        let words = text.split_whitespace().filter(|word| !is_filler(word));
        let digest = words.fold(Sha256::new(), Digest::chain_update);
        let digest = digest.finalize().into();
        self.recent.retain(|said| said.author == author);
        let lacks_form = |said: &Said| said.forms.iter().all(|&(seen, _)| seen != form);
        if let Some(said) = self.recent.iter_mut().find(|s| s.digest == digest && lacks_form(s)) {
            said.forms.push((form, place));
            return false;
        }
        if self.recent.len() == WINDOW {
            self.recent.pop_front();
        }
        self.recent.push_back(Said { author, digest, forms: vec![(form, place)] });
        true
    }

    pub fn landmarks(&self) -> impl Iterator<Item = Place> {
        self.recent.iter().flat_map(|said| &said.forms).map(|&(_, place)| place)
    }
}
