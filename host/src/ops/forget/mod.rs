//! Forgetting. Every erasure takes this one path: plan, typed confirmation, commit, clearing.

mod bulk;
mod copies;
mod describe;
mod eraser;
mod files;
mod guard;
mod notes;
mod private;
mod repeats;
mod report;
mod select;

use std::cell::RefCell;
use std::rc::Rc;

use self::describe::Described;
use self::eraser::{Progress, Session};
pub use self::guard::Guard;
pub use self::report::{Outcome, Receipt, Report};
use super::Context;
use super::leaks::Leaks;
use super::memory::Conditions;
use super::places::Grants;
use super::texts::Sought;
use crate::dialog::{Dialog, Refusal};
use crate::error::{Code, Error, Result};
use crate::fail_point;
use crate::model::Time;
use crate::sandbox::{self, Ending};
use crate::store::StoreView;

const OTHER_COPIES: &str = "The open conversation and the agents' own files may still hold these words, \
    also where a search or a brief repeated them. To reach those, run `efface forget --text --agents` \
    in a separate terminal, and never type the words into a chat.";
const ROTATE: &str = "If this was a credential, rotate it: backups and the model provider's copies \
    are out of reach.";
const OTHER_SESSIONS: &str = "Only the selected turns were looked for. If other turns repeat a secret, \
    `efface forget --text --agents` finds it there.";
const NOT_CLEARED: &str = "clearing is unfinished, so what was forgotten earlier is still in the \
    store's files. Close the program that is reading the store, and run this again.";
const STILL_RUNNING: [&str; 3] = [
    "Rotate the credential.",
    "Quit that session: it has the words in memory, and can write them again.",
    "Run this again.",
];

/// What to forget.
#[derive(Clone)]
pub enum Target {
    /// Refs, cuts and keys.
    Refs(Vec<String>),
    /// Every version of a memory.
    Key(String, Conditions),
    Session(String),
    /// All of the context's project.
    Project,
    OlderThan(Time),
    /// Given words, in every project.
    Words(Rc<Sought>),
}

#[derive(Clone)]
pub struct Request {
    pub target: Target,
    /// Also erase the records that would be left with no evidence.
    pub with_records: bool,
    pub reason: Option<String>,
    pub grants: Grants,
    pub drop_reasoning: bool,
    /// Of a session, only what was said in its private windows.
    pub private_only: bool,
}

impl Request {
    pub fn of(target: Target) -> Self {
        Self {
            target,
            with_records: false,
            reason: None,
            grants: Grants::default(),
            drop_reasoning: false,
            private_only: false,
        }
    }

    /// The context that it runs in: a secret knows no projects.
    fn widen(&self, context: &Context) -> Context {
        Context {
            confined: context.confined && !matches!(self.target, Target::Words(_)),
            ..context.clone()
        }
    }
}

/// What would happen. Nothing is asked, and the guest gets nothing to commit with.
pub fn preview(context: &Context, request: &Request) -> Result<Report> {
    let context = &request.widen(context);
    context.store.catch_up()?;
    let planned = context.store.read(|| {
        let selected = select::select(context, request)?;
        let plan = sandbox::preview(view(context)?, &selected.selection)?;
        Ok((describe::describe(context, request, &selected, &plan)?, selected.earlier))
    });
    or_no_match(planned.and_then(|(mut described, earlier)| {
        described.look_outside(&context.store, request)?;
        let report = Report::new(Outcome::Previewed, described.preview.clone(), earlier);
        Ok(if described.is_no_match() { report.unmatched() } else { report })
    }))
}

pub fn forget(
    context: &Context,
    request: &Request,
    dialog: Rc<RefCell<dyn Dialog>>,
) -> Result<Report> {
    let context = &request.widen(context);
    context.store.catch_up()?;
    context.store.begin_read()?;
    let report = plan_ask_and_commit(context, request, dialog);
    context.store.rollback();
    or_no_match(report)
}

fn plan_ask_and_commit(
    context: &Context,
    request: &Request,
    dialog: Rc<RefCell<dyn Dialog>>,
) -> Result<Report> {
    let store = &context.store;
    let selected = select::select(context, request)?;
    let session = Rc::new(RefCell::new(Session::new(context, request, &selected, dialog)));
    let ending = sandbox::forget(view(context)?, session.clone(), &selected.selection)?;
    match ending {
        Ending::Written => store.commit()?,
        _ => store.rollback(),
    }
    let session = session.borrow();
    let described = session.described()?;
    let report = Report::new(Outcome::Previewed, described.preview.clone(), selected.earlier);
    let receipt = match (ending, session.progress) {
        (Ending::Written, Progress::Written(receipt)) => Some(receipt),
        (_, Progress::NothingLeft) => None,
        (_, Progress::Deferred) => return Ok(report),
        (_, progress) => {
            // The refusal stands even if it cannot be logged.
            let _ = store.write(|| session.log_refusal());
            return Ok(report.refused(if let Progress::Refused(refusal) = progress {
                refusal
            } else {
                Refusal::Changed
            }));
        }
    };
    let mut report = Report { outcome: Outcome::Forgotten, receipt, ..report };
    finish(context, request, described, &mut report);
    if !described.is_no_match() {
        return Ok(report);
    }
    report.preview.warnings.extend((!report.cleared).then(|| NOT_CLEARED.to_owned()));
    Ok(report.unmatched())
}

/// The ending of a forget of leaks that found none. Like any other, it finishes a clearing.
pub fn no_leaks(context: &Context, leaks: &Leaks) -> Result<Report> {
    let message = "no secret of a known shape was found";
    let error = Error::new(Code::NotFound, message, "--text forgets any words.");
    let mut report = Report::stopped(error, leaks.not_searched.clone());
    (report.cleared, report.preview.remaining) = (context.store.clear()?, leaks.unreadable.clone());
    report.preview.warnings.extend((!report.cleared).then(|| NOT_CLEARED.to_owned()));
    Ok(report)
}

/// Clears the bytes, sweeps the files and looks at what is left. The erasure has happened, so a
/// failure here is reported and not returned.
fn finish(context: &Context, request: &Request, described: &Described, report: &mut Report) {
    let store = &context.store;
    fail_point::reach("forget-committed");
    match store.clear() {
        Ok(cleared) => report.cleared = cleared,
        Err(error) => report.preview.warnings.push(format!("clearing failed: {error}")),
    }
    fail_point::reach("forget-cleared");
    if let Some(Err(error)) =
        described.sweep.as_ref().map(|sweep| sweep.carry_out(store, &described.guard, report))
    {
        report
            .preview
            .warnings
            .push(format!("the store could not note how the sweep ended: {error}"));
    }
    if let Guard::Words(sought) = &described.guard {
        let left = notes::remove_shown(store.home(), sought, &described.notes);
        report.copies_remain |= !left.is_empty();
        report.preview.remaining.extend(left);
    }
    let session = described.session.as_deref();
    if let Some(copies) = &described.copies {
        // A window that is still open gains turns while the dialog is.
        let private_now = |id| private::turns(store, &request.grants.open(store.home())?, id);
        let later = session.filter(|_| request.private_only).and_then(|id| private_now(id).ok());
        if let Err(error) = copies.carry_out(store, &described.guard, later, report) {
            report
                .preview
                .warnings
                .push(format!("the store could not note how the clean ended: {error}"));
        }
    }
    let look_again = || {
        let late = select::arrived_since(context, request, session)?;
        report.copies_remain |= !late.is_empty();
        report.preview.remaining.extend(late);
        if let Guard::Echo(echo) = &described.guard {
            report.preview.remaining.extend(repeats::since(
                store,
                context.scope()?,
                described.newest,
                echo,
            )?);
        }
        Ok(())
    };
    if let Err(error) = store.read(look_again) {
        report.preview.not_searched.push(format!("what was stored during the dialog ({error})"));
    }
    // A bulk erasure empties the index. If filling it fails here, the next search does it.
    let _ = store.catch_up();
    if let Some(whole) = &described.whole {
        notes::remove_owned(store.home(), &whole.owns);
        report.copies_remain |= described.leaves_transcripts();
        report.advice.extend(bulk::next_steps(context, request.grants.agents).map(str::to_owned));
    }
    if !report.running.is_empty() {
        let steps = STILL_RUNNING.iter().skip(described.copies.is_some().into());
        report.advice.extend(steps.map(|step| (*step).to_owned()));
    } else if matches!(described.guard, Guard::Echo(_)) {
        let advice = if request.grants.agents { OTHER_SESSIONS } else { OTHER_COPIES };
        report.advice.extend(described.whole.is_none().then(|| advice.to_owned()));
    } else if !described.is_no_match() {
        report.advice.push(ROTATE.to_owned());
    }
}

fn view(context: &Context) -> Result<Rc<StoreView>> {
    Ok(Rc::new(StoreView { store: context.store.clone(), scope: context.scope()? }))
}

fn or_no_match(report: Result<Report>) -> Result<Report> {
    report.or_else(|error| {
        if error.code.exit() == 1 { Ok(Report::stopped(error, Vec::new())) } else { Err(error) }
    })
}
