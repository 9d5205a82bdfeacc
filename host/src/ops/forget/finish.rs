//! What follows the commit. The erasure has happened, so a failure here is reported and not returned.

use std::collections::BTreeSet;

use super::describe::Described;
use super::redact::Guard;
use super::{Report, Request, Target, bulk, notes, private, repeats, select};
use crate::erase::Selection;
use crate::model::error::Result;
use crate::ops::Context;
use crate::os::fail_point;
use crate::store::Store;

const OTHER_COPIES: &str = "The open conversation and the agents' own files may still hold these words, \
    also where a search or a brief repeated them. To reach those, run `efface forget --text --agents` \
    in a separate terminal, and never type the words into a chat.";
const ROTATE: &str = "If this was a credential, rotate it: backups and the model provider's copies \
    are out of reach.";
const OTHER_SESSIONS: &str = "Only the selected turns were looked for. If other turns repeat a secret, \
    `efface forget --text --agents` finds it there.";

/// Clears the bytes, changes the files and looks at what is left.
pub(super) fn finish(
    context: &Context,
    request: &Request,
    described: &Described,
    report: &mut Report,
) {
    let store = &context.store;
    fail_point::reach("forget-committed");
    match store.clear() {
        Ok(cleared) => report.cleared = cleared,
        Err(error) => report.preview.warnings.push(format!("clearing failed: {error}")),
    }
    fail_point::reach("forget-cleared");
    let changed = change_files(store, request, described, report);
    // This stops an import that read the old bytes. What it has stored by then is found below.
    let counted = match report.preview.files.is_empty() {
        true => Ok(()),
        false => store.write(|| store.count_rewrite()),
    };
    if let Err(error) = changed.and(counted) {
        let warning = format!("the store could not note how the work on files ended: {error}");
        report.preview.warnings.push(warning);
    }
    if let Err(error) = store.read(|| look_again(context, request, described, report)) {
        report.preview.not_searched.push(format!("what was stored during the dialog ({error})"));
    }
    // A bulk erasure empties the index. If filling it fails here, the next search does it.
    let _ = store.catch_up();
    report.copies_remain |= described.leaves_copies();
    report.advice =
        advice(context, request, described, report).into_iter().map(str::to_owned).collect();
    if let Target::About(picked) = &request.target {
        report.advice.push(picked.coverage.caveat());
        let refs = picked.candidates.iter().flat_map(|it| &it.refs).map(ToString::to_string);
        let again = format!("efface forget {} --agents", Vec::from_iter(refs).join(" "));
        match &described.files {
            Some(files) => {
                report.preview.remaining.extend(files.mentioning(&picked.topic, &described.guard));
                let advice = format!("To run this again, with any further flag: {again}");
                report.advice.extend(report.copies_remain.then_some(advice));
            }
            None => report.advice.push(format!(
                "The agents' own files keep their copies. This blanks them: {again}"
            )),
        }
    }
}

fn change_files(
    store: &Store,
    request: &Request,
    described: &Described,
    report: &mut Report,
) -> Result<()> {
    let Described { guard, files, whole, session, .. } = described;
    if let Guard::Words(sought) = guard {
        let left = notes::remove_shown(store.home(), sought, &described.notes);
        report.copies_remain |= !left.is_empty();
        report.preview.remaining.extend(left);
    }
    if let Some(whole) = whole {
        notes::remove_owned(store.home(), &whole.owns);
    }
    if let Some(files) = files {
        // A window that is still open gains turns while the dialog is.
        let session = session.as_deref().filter(|_| request.private_only);
        let now = session.and_then(|id| private::turns(store, &files.erasure.places, id).ok());
        files.carry_out(store, guard, now.map(Selection::Turns), report)?;
    }
    Ok(())
}

/// The conversation goes on during the dialog.
fn look_again(
    context: &Context,
    request: &Request,
    described: &Described,
    report: &mut Report,
) -> Result<()> {
    let late = select::arrived_since(context, request, described.session.as_deref())?;
    report.copies_remain |= !late.is_empty();
    report.preview.remaining.extend(late);
    if let Guard::Echo(echo) = &described.guard {
        let repeats = repeats::since(&context.store, context.scope()?, described.newest, echo)?;
        report.preview.remaining.extend(repeats);
    }
    Ok(())
}

fn advice(
    context: &Context,
    request: &Request,
    described: &Described,
    report: &Report,
) -> Vec<&'static str> {
    let (with_agents, is_project) = (request.grants.agents, described.whole.is_some());
    let by_text = matches!(described.guard, Guard::Words(_));
    // Only words are taken for a credential.
    let rotate = Vec::from_iter(by_text.then_some("Rotate the credential."));
    let endings: BTreeSet<_> = report.running.iter().map(|session| session.ending).collect();
    let steps = [rotate, Vec::from_iter(endings), vec!["Run this again."]].concat();
    let last: &[&str] = match () {
        () if !report.running.is_empty() => &steps,
        () if is_project || described.is_no_match() => &[],
        () if by_text => &[ROTATE],
        () if with_agents => &[OTHER_SESSIONS],
        () if matches!(request.target, Target::About(_)) => &[],
        () => &[OTHER_COPIES],
    };
    let first = is_project.then(|| bulk::next_steps(context, with_agents));
    first.into_iter().flatten().chain(last.iter().copied()).collect()
}
