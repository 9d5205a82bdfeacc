//! What is kept out of the store for an earlier prompt's sake: directives, and the replies to them.
//!
//! A cursor holds none of this but the places of those prompts. Reading them again rebuilds it.

use super::line::Format;
use crate::agents::transcripts::{Arrival, Place};
use crate::model::{Author, Item, SourceKind};
use crate::text::directive::{self, Directed, Directive, Gist, Verb};
use crate::text::filler::is_filler;
use crate::text::terms::Echo;

#[derive(Default)]
pub struct DirectiveFilter {
    /// The prompts with directives that are being answered.
    answering: Vec<Prompt>,
}

struct Prompt {
    place: Place,
    /// Set for source lines, which can interleave several. An agent's file is one conversation.
    session: Option<String>,
    withheld: Withheld,
}

enum Withheld {
    Replies,
    /// The prompt saved these values and asked for other things too, whose answers are worth keeping.
    Repeats(Vec<Gist>, Echo),
}

impl DirectiveFilter {
    /// Takes out of `item` what must not be stored, which may be all of its text.
    pub fn apply(&mut self, item: &mut Item, place: Place, format: Format, arrival: Arrival) {
        if item.kind != SourceKind::SessionMessage {
            return;
        }
        let session = item.session.as_ref().filter(|_| format == Format::SourceLines).cloned();
        if item.author == Author::Assistant || arrival == Arrival::Answer {
            for prompt in self.answering.iter().filter(|prompt| prompt.session == session) {
                item.text = prompt.withheld.left_of(&item.text);
            }
        }
        if item.author == Author::Owner {
            self.answering.retain(|prompt| arrival != Arrival::Turn || prompt.session != session);
            if let Some(directed) = directive::parse(&item.text) {
                self.answering.push(Prompt { place, session, withheld: Withheld::of(&directed) });
                item.text = directed.rest;
            }
        }
    }

    pub fn is_answering(&self) -> bool {
        !self.answering.is_empty()
    }

    pub fn landmarks(&self) -> impl Iterator<Item = Place> {
        self.answering.iter().map(|prompt| prompt.place)
    }
}

impl Withheld {
    fn of(Directed { directives, rest }: &Directed) -> Self {
        // Once a memory's words are blanked, nothing tells which sentences repeat them.
        let saves = |d: &Directive| {
            matches!(d.verb, Verb::Save | Verb::Pin) && (d.text.is_empty() || !is_filler(&d.text))
        };
        if rest.is_empty() || !directives.iter().all(saves) {
            return Self::Replies;
        }
        let mut echo = Echo::default();
        directives.iter().for_each(|directive| echo.add(&directive.text, 1));
        echo.seal();
        Self::Repeats(directives.iter().map(|directive| Gist::of(&directive.text)).collect(), echo)
    }

    fn left_of(&self, reply: &str) -> String {
        let Self::Repeats(values, echo) = self else { return String::new() };
        // A sentence that goes must not take a private part's opening tag with it.
        let reply = &crate::text::mask::clean(reply).text;
        let repeats = |sentence: &str| {
            let gist = Gist::of(sentence);
            values.iter().any(|value| value.shows_in(&gist))
                || echo.is_in(sentence)
                || echo.shares_long_word(sentence)
        };
        let sentences = directive::sentences(reply).into_iter();
        directive::without(reply, sentences.filter(|sentence| repeats(&reply[sentence.clone()])))
    }
}
