//! What the owner has marked, and forgetting it through the usual dialog.

use std::cell::RefCell;
use std::rc::Rc;

use crate::model::error::Result;
use crate::model::{Project, Ref};
use crate::ops::Context;
use crate::ops::forget::{self, Outcome, Request, Target};
use crate::ops::places::Grants;
use crate::ops::texts::Sought;
use crate::render::Show;
use crate::render::dialog::terminal::TerminalDialog;
use crate::text::finder::Words;
use crate::text::page::{Page, say};

#[derive(Clone)]
pub enum Mark {
    Item(Ref),
    Session(String),
    /// By its identity.
    Project(String),
    /// A secret, and the login files that are left alone.
    Leak(Words, Vec<std::path::PathBuf>),
}

impl PartialEq for Mark {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Item(a), Self::Item(b)) => a == b,
            (Self::Session(a), Self::Session(b)) | (Self::Project(a), Self::Project(b)) => a == b,
            (Self::Leak(a, _), Self::Leak(b, _)) => a.expose() == b.expose(),
            _ => false,
        }
    }
}

/// One for all the items and one for all the secrets, and one for each session and project.
fn requests(context: &Context, marks: &[Mark], agents: bool) -> Result<Vec<(Context, Request)>> {
    let (mut refs, mut secrets, mut skip, mut wholes) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let grants = Grants { agents, ..Grants::default() };
    let request = |target| Request { grants: grants.clone(), ..Request::of(target) };
    for mark in marks {
        match mark {
            Mark::Item(what) => refs.push(what.to_string()),
            Mark::Leak(words, logins) => {
                secrets.push(words.clone());
                skip.clone_from(logins);
            }
            Mark::Session(name) => {
                wholes.push((context.clone(), request(Target::Session(name.clone()))))
            }
            Mark::Project(identity) => {
                let own = Context {
                    project: Project::named(identity),
                    confined: true,
                    ..context.clone()
                };
                wholes.push((own, request(Target::Project)));
            }
        }
    }
    wholes.sort_by_key(|(_, request)| matches!(request.target, Target::Project));
    let mut all = Vec::from_iter((!refs.is_empty()).then(|| request(Target::Refs(refs))));
    if !secrets.is_empty() {
        let grants = Grants { skip, ..grants.clone() }.for_words()?;
        all.push(Request { grants, ..Request::of(Target::Words(Rc::new(Sought::new(secrets)?))) });
    }
    Ok(all.into_iter().map(|request| (context.clone(), request)).chain(wholes).collect())
}

/// In the store alone, which is quick. The dialog adds the agents' files.
pub fn preview(context: &Context, marks: &[Mark]) -> Result<String> {
    let mut page = Page::plain();
    for (context, request) in requests(context, marks, false)? {
        let preview = forget::preview(&context, &request)?.preview;
        page.gap();
        say!(page, "{}.", preview.totals());
        for record in &preview.records {
            let after = forget::preview::after_name(record.after);
            say!(
                page,
                "{} {}: {} -> {after}",
                record.id,
                record.key.as_deref().unwrap_or_default(),
                record.before
            );
        }
        let repeats = preview.remaining.iter().filter(|place| Ref::parse(&place.place).is_some());
        repeats.for_each(|place| say!(page, "{} repeats it, and stays", place.place));
    }
    Ok(page.into_text())
}

/// Gives the receipts, and whether the owner confirmed every dialog.
pub fn forget(context: &Context, marks: &[Mark], agents: bool) -> Result<(String, bool)> {
    let mut page = Page::plain();
    for (context, request) in requests(context, marks, agents)? {
        page.gap();
        match forget::forget(&context, &request, Rc::new(RefCell::new(TerminalDialog))) {
            Ok(report) if report.outcome != Outcome::NotConfirmed => {
                report.error.iter().for_each(|error| say!(page, "{}.", error.message));
                report.show(&mut page);
            }
            ended => {
                let error = ended.map_or_else(Some, |report| report.error);
                error.iter().for_each(|error| say!(page, "Stopped: {}.", error.message));
                return Ok((page.into_text(), false));
            }
        }
    }
    Ok((page.into_text(), true))
}
