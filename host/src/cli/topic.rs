//! `efface forget --about`: asking for the topic, and letting the owner tick what goes.

use std::path::Path;
use std::rc::Rc;

use super::output;
use crate::model::error::{Code, Error, Result};
use crate::ops::Context;
use crate::ops::forget::{Picked, Target};
use crate::ops::places::Grants;
use crate::ops::topic::{Candidate, Topic};
use crate::os::folders;
use crate::os::terminal::Tty;
use crate::render::topic::heading;
use crate::text::decode;
use crate::text::terms::Query;
use crate::ui::checklist::{Checklist, Choice};
use crate::ui::list::Row;

const MOST_FILE_BYTES: usize = 1 << 20;

pub fn read(file: Option<&Path>) -> Result<String> {
    let Some(path) = file else {
        let tty =
            terminal("the topic", "Run this in a terminal, or for a dry run, use --about-file.")?;
        let no_topic =
            || Error::new(Code::NotConfirmed, "no topic was given", "Nothing was changed.");
        return tty.ask_and_wipe("The topic: ").ok_or_else(no_topic);
    };
    // The topic itself may have been given in place of the path.
    let unreadable = |error: Error| match error.code {
        Code::Io => Error::new(
            Code::Io,
            "cannot read the file given to --about-file",
            "Check the path, or use --about.",
        ),
        _ => error,
    };
    decode::text(&folders::read_named(path, MOST_FILE_BYTES).map_err(unreadable)?)
}

fn terminal(what: &str, hint: &str) -> Result<Tty> {
    let message = format!("nothing was forgotten: there is no terminal to ask for {what} on");
    Tty::open().ok_or_else(|| Error::new(Code::NotConfirmed, message, hint))
}

pub fn pick(context: &Context, topic: Topic, grants: &Grants) -> Result<Target> {
    let tty = terminal("the owner's choice", "Run this in a terminal. --dry-run needs none.")?;
    output::warn("Searching…");
    let gathered = topic.gather(context, grants, &[])?;
    let (mut candidates, coverage) = (gathered.candidates, gathered.coverage);
    if candidates.is_empty() {
        return Err(Error::new(
            Code::NotFound,
            "nothing was found on that topic",
            coverage.caveat(),
        ));
    }
    let mut list = Checklist::new(
        format!("What may be about: {}", topic.text),
        candidates.iter().map(row).collect(),
    );
    (list.note, list.can_widen, list.list.query) =
        (coverage.caveat(), true, Some(Query::parse(&topic.text)));
    loop {
        match list.ask(&tty)? {
            Choice::Done => break,
            Choice::Whole(at) => {
                candidates[at].widen(context)?;
                list.list.rows[at] = Row { is_marked: true, ..row(&candidates[at]) };
            }
            Choice::More => {
                let ticked = Vec::from_iter(list.ticked().map(|at| &candidates[at]));
                let mut more = topic.gather(context, grants, &ticked)?.candidates;
                more.retain(|new| {
                    ticked.iter().all(|known| new.adds_to(known) && new.gist != known.gist)
                });
                // What was passed over stays in the list, behind what is new.
                let is_new = |new: &&Candidate| candidates.iter().all(|known| new.adds_to(known));
                list.note = format!(
                    "{} not in the list before. The closest follow the ticked ones.",
                    more.iter().filter(is_new).count()
                );
                let rest = candidates
                    .iter()
                    .filter(|old| ticked.iter().copied().chain(&more).all(|it| old.adds_to(it)));
                let count = ticked.len();
                candidates = ticked.iter().copied().chain(&more).chain(rest).cloned().collect();
                list.list.rows = candidates.iter().map(row).collect();
                list.list.rows.iter_mut().take(count).for_each(|row| row.is_marked = true);
                list.list.select(count);
            }
        }
    }
    let candidates = list.ticked().map(|at| candidates[at].clone()).collect();
    Ok(Target::About(Rc::new(Picked { topic, candidates, coverage })))
}

fn row(candidate: &Candidate) -> Row {
    Row::markable(heading(candidate), candidate.texts.join("\n"))
}
