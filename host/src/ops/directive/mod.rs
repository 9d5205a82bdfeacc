//! Acting on the directives of the owner's live prompt. None of them erases anything.

mod entry;
mod fix;
mod matching;
mod picking;

pub use self::entry::{Entry, Part};
pub use self::fix::Fixed;
pub use self::matching::Matches;
use super::Context;
use super::memory::{self, Remember, Value, Written};
use super::search::{self, Found};
use crate::model::error::{Code, Error, Result};
use crate::text::directive::{Directive, Verb};

const RECALLED: u32 = 6;

pub struct Report {
    pub verb: Verb,
    pub outcome: Result<Outcome>,
}

pub enum Outcome {
    /// The directive had no text.
    Bare,
    Saved(Written),
    Fixed(Fixed),
    Recalled(Found),
    Matched(Matches),
}

/// Whether one of them looks at what was said, which should then be captured first.
pub fn reads_chat(directives: &[Directive]) -> bool {
    directives.iter().any(|directive| matches!(directive.verb, Verb::Recall | Verb::Forget))
}

pub fn act(context: &Context, directives: &[Directive]) -> Vec<Report> {
    let mut reports = Vec::new();
    for (index, directive) in directives.iter().enumerate() {
        match outcome(context, directive) {
            // Waiting once more for each would outlast the hook's time, and lose the reports.
            Err(error) if error.code == Code::StoreBusy => {
                reports.extend(failed(&directives[index..], &error));
                break;
            }
            outcome => reports.push(Report { verb: directive.verb, outcome }),
        }
    }
    reports
}

pub fn failed(directives: &[Directive], error: &Error) -> Vec<Report> {
    directives.iter().map(|d| Report { verb: d.verb, outcome: Err(error.clone()) }).collect()
}

fn outcome(context: &Context, Directive { verb, text, private }: &Directive) -> Result<Outcome> {
    Ok(match verb {
        _ if text.is_empty() => Outcome::Bare,
        Verb::Save | Verb::Pin | Verb::Fix if *private => return Err(super::private::not_kept()),
        Verb::Save | Verb::Pin => {
            let (value, pin) = (Value::text(text), *verb == Verb::Pin);
            Outcome::Saved(memory::remember(
                context,
                &Remember { value, pin, ..Remember::default() },
            )?)
        }
        Verb::Fix => Outcome::Fixed(fix::fix(context, text)?),
        Verb::Recall => Outcome::Recalled(recall(context, text)?),
        Verb::Forget => Outcome::Matched(matching::matching(context, text)?),
    })
}

fn recall(context: &Context, query: &str) -> Result<Found> {
    search::search(context, &search::Request { query, limit: RECALLED, ..Default::default() })
}
