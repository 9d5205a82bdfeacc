//! Forgetting. Every erasure takes this one path: plan, typed confirmation, commit, clearing.

mod bulk;
mod commit;
pub mod confirm;
mod describe;
mod elsewhere;
mod files;
mod finish;
mod kin;
mod notes;
pub mod preview;
mod private;
mod receipt;
mod redact;
mod repeats;
mod request;
mod rows;
mod select;
mod selected;
mod shown;
mod subagents;
mod tool_files;
mod turns;
mod withheld;

use std::cell::RefCell;
use std::rc::Rc;

use self::commit::{Progress, Session};
use self::confirm::{Addition, Dialog, Refusal};
pub use self::receipt::{Outcome, Receipt, Report};
pub use self::redact::Guard;
pub use self::request::{Picked, Request, Target};
use super::Context;
use super::leaks::Leaks;
use crate::model::error::{Code, Error, Result};
use crate::sandbox::{self, Ending};
use crate::store::StoreView;

const NOT_CLEARED: &str = "clearing is unfinished, so what was forgotten earlier is still in the \
    store's files. Close the program that is reading the store, and run this again.";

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
    let session = Rc::new(RefCell::new(Session::new(context, request, &selected, dialog.clone())));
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
        (_, Progress::Add(Addition::DropReasoning)) => {
            return forget(context, &Request { drop_reasoning: true, ..request.clone() }, dialog);
        }
        (_, Progress::Add(Addition::KeepOut)) => {
            return forget(context, &Request { keep_out: true, ..request.clone() }, dialog);
        }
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
    let shown_warnings = receipt.map(|_| report.preview.warnings.clone()).unwrap_or_default();
    let kept_out = session.kept_out.clone();
    let mut report =
        Report { outcome: Outcome::Forgotten, receipt, shown_warnings, kept_out, ..report };
    finish::finish(context, request, described, &mut report);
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
    let mut report = Report::stopped(error, leaks.not_searched.all());
    (report.cleared, report.preview.remaining) = (context.store.clear()?, leaks.unreadable.clone());
    report.preview.warnings.extend((!report.cleared).then(|| NOT_CLEARED.to_owned()));
    Ok(report)
}

fn view(context: &Context) -> Result<Rc<StoreView>> {
    Ok(Rc::new(StoreView { store: context.store.clone(), scope: context.scope()? }))
}

fn or_no_match(report: Result<Report>) -> Result<Report> {
    report.or_else(|error| {
        if error.code.exit() == 1 { Ok(Report::stopped(error, Vec::new())) } else { Err(error) }
    })
}
