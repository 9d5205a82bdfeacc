//! An erasure in two passes, for any tool and either era. The first stops at the question. The
//! second plans again and brings the answer, which counts only for the plan that was shown.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use super::reply::Reply;
use super::tool::Erasure;
use crate::install::quoted;
use crate::model::error::{Code, Error, Result};
use crate::model::{Cut, Ref};
use crate::ops::Context;
use crate::ops::forget::confirm::{self, Dialog, Question, Refusal};
use crate::ops::forget::preview::Preview;
use crate::ops::forget::{self, Outcome, Report, Request, Target};
use crate::render::dialog::form::Form;

pub enum Answer {
    NotAskedYet,
    Typed { text: String, digest: u64 },
    Refused(Refusal),
}

pub enum Pass {
    Ask { form: Form, digest: u64 },
    Ended(Reply),
}

pub struct Relay {
    answer: Answer,
    is_cancelled: Box<dyn Fn() -> bool>,
    question: Option<Pass>,
}

impl Relay {
    pub fn new(answer: Answer, is_cancelled: impl Fn() -> bool + 'static) -> Self {
        Self { answer, is_cancelled: Box::new(is_cancelled), question: None }
    }
}

impl Dialog for Relay {
    fn ask(&mut self, question: &Question<'_>) -> Result<confirm::Reply> {
        use confirm::Reply::{Deferred, Refused, Typed};
        Ok(match &self.answer {
            Answer::Refused(refusal) => Refused(*refusal),
            _ if (self.is_cancelled)() => Refused(Refusal::Cancelled),
            Answer::Typed { text, digest } if *digest == question.digest => Typed(text.clone()),
            Answer::Typed { .. } => Refused(Refusal::Changed),
            Answer::NotAskedYet => {
                let (form, digest) = (Form::of(question.preview), question.digest);
                self.question = Some(Pass::Ask { form, digest });
                Deferred
            }
        })
    }
}

/// `home` is the store's folder, if a terminal command has to name it.
pub fn pass(
    context: &Context,
    erasure: Erasure,
    relay: Relay,
    home: Option<&Path>,
) -> Result<Pass> {
    let relay = Rc::new(RefCell::new(relay));
    let mut report = forget::forget(context, &erasure.request, relay.clone())?;
    let mut relay = relay.borrow_mut();
    if let Some(question) = relay.question.take() {
        return Ok(question);
    }
    // With nothing left to erase no dialog is opened, but a replayed call must not read as a yes.
    if let (Answer::Refused(refusal), Outcome::Forgotten) = (&relay.answer, report.outcome) {
        (report.outcome, report.refusal) = (Outcome::NotConfirmed, Some(*refusal));
    }
    if let Some(refusal) = report.refusal {
        let command = terminal_command(context, &erasure.request, &report, home);
        report.error = Some(not_confirmed(refusal, &command));
    }
    (erasure.render)(&report).map(Pass::Ended)
}

fn not_confirmed(refusal: Refusal, command: &str) -> Error {
    let next = match refusal {
        Refusal::Changed => "Tell the owner, who may want to see a new preview.",
        Refusal::Declined => {
            "Tell the owner, and do not call again unless they ask. If they saw no form, this client \
             declined it by itself, as some do under full access."
        }
        _ => "Tell the owner, and do not call again unless they ask.",
    };
    Error::new(
        Code::NotConfirmed,
        format!("nothing was forgotten: {}", refusal.cause()),
        format!("{next} The owner can also run this in a terminal of their own:\n{command}"),
    )
}

/// In refs alone: a key or a reason may repeat the words.
fn terminal_command(
    context: &Context,
    request: &Request,
    report: &Report,
    home: Option<&Path>,
) -> String {
    let named = match &request.target {
        Target::Refs(names) => context.refs(names).ok(),
        _ => None,
    };
    let refs = named.unwrap_or_else(|| erased_refs(&report.preview));
    let mut words = vec!["efface forget".to_owned()];
    words.extend(refs.iter().map(Ref::to_string));
    words.extend(request.with_records.then(|| "--with-records".to_owned()));
    words.extend(home.map(|home| format!("--home {}", quoted(&home.to_string_lossy()))));
    words.join(" ")
}

fn erased_refs(preview: &Preview) -> Vec<Ref> {
    let mut refs = Vec::new();
    for source in &preview.sources {
        refs.extend(source.cuts.is_empty().then_some(Ref::Source(source.id)));
        refs.extend(source.cuts.iter().map(|&span| Ref::Cut(Cut { source: source.id, span })));
    }
    let erased = preview.records.iter().filter(|record| record.after.is_none());
    refs.extend(erased.map(|record| Ref::Record(record.id)));
    refs
}
