//! The directives and phrases of a live prompt, which get exactly one answer however the run ends.

use super::event::{Event, HookFormat, Kind};
use super::private;
use super::reply::Reply;
use crate::model::error::Error;
use crate::ops::{self, Context};
use crate::render::directive::reports;
use crate::store::Window;
use crate::text::directive::{self, Directive, Phrases};

#[derive(Default)]
pub struct Unanswered {
    /// Held until its phrases have been heard.
    prompt: Option<String>,
    directives: Vec<Directive>,
    asks_to_forget: bool,
    reply: Reply,
    /// What the guard tells the owner, beside any other answer.
    pub warning: String,
    format: HookFormat,
}

fn directives_in(text: &str) -> Vec<Directive> {
    directive::parse(text).map(|directed| directed.directives).unwrap_or_default()
}

impl Unanswered {
    pub fn of(event: &Event) -> Self {
        let Some(prompt) = event.prompt() else { return Self::default() };
        // Trimmed as the reader trims it, so that both find the same phrases.
        let (directives, prompt) = (directives_in(prompt), directive::trim(prompt));
        let phrases = Phrases::of(prompt);
        Self {
            prompt: (phrases.is_some() || !directives.is_empty()).then(|| prompt.to_owned()),
            directives,
            asks_to_forget: phrases.is_some_and(|phrases| phrases.asks_to_forget()),
            reply: Reply::default(),
            warning: String::new(),
            format: event.format,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.prompt.is_none() && self.directives.is_empty()
    }

    pub fn reads_chat(&self) -> bool {
        self.asks_to_forget || ops::directive::reads_chat(&self.directives)
    }

    /// Acts on the phrases, and marks the directives that stand inside a window.
    pub fn hear(&mut self, context: &Context, event: &Event, open: &[Window]) -> Result<(), Error> {
        let Some(prompt) = &self.prompt else { return Ok(()) };
        let public = directives_in(&private::hear(context, event, prompt, open, &mut self.reply)?);
        for directive in &mut self.directives {
            directive.private =
                !public.iter().any(|p| (p.verb, &p.text) == (directive.verb, &directive.text));
        }
        self.prompt = None;
        Ok(())
    }

    /// Gives the owner a notice, unless the prompt's phrases have an answer.
    pub fn tell(&mut self, notice: Option<&str>) {
        if let Some(notice) = notice.filter(|_| self.reply.owner.is_empty()) {
            notice.clone_into(&mut self.reply.owner);
        }
    }

    pub fn act(&mut self, context: &Context, captured: bool) {
        if !self.directives.is_empty() {
            self.reply.model += &reports(&ops::directive::act(context, &self.directives), captured);
        }
        std::mem::take(self).send();
    }

    pub fn fail(mut self, error: &Error) {
        if let Some(text) = self.prompt.take().and_then(|prompt| private::unheard(&prompt, error)) {
            self.reply.owner = text;
        }
        if !self.directives.is_empty() {
            self.reply.model += &reports(&ops::directive::failed(&self.directives, error), true);
        }
        self.send();
    }

    fn send(mut self) {
        self.reply.tell(&self.warning);
        self.reply.send(self.format, Kind::Prompt);
    }
}
