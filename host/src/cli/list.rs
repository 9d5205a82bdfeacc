//! `efface list`.

use super::args::List;
use super::output::{self, Output};
use crate::model::SourceId;
use crate::model::error::Result;
use crate::ops::{Context, list};

pub fn run(context: &Context, args: &List, output: Output) -> Result<u8> {
    if context.confined && context.project_id()?.is_none() {
        output::warn(
            "warning: the store has no such project; `efface list --projects` shows those it has",
        );
    }
    let List { since, state, no_text, .. } = *args;
    let (session, kind) = (args.session.as_deref(), args.kind.as_deref());
    let filter = list::Filter { session, since, state, kind, no_text };
    match args {
        List { sources: true, .. } => sources(context, &filter, output),
        List { sessions: true, .. } => output.print(&list::sessions(context, &filter)?),
        List { projects: true, .. } => output.print(&list::projects(context, &filter)?),
        _ => output.print(&list::records(context, &filter)?),
    }
}

/// A part at a time, so that neither the memory nor a reader's pager holds the store.
fn sources(context: &Context, filter: &list::Filter<'_>, output: Output) -> Result<u8> {
    let mut part = list::sources(context, filter, SourceId(0))?;
    if part.next.is_none() {
        return output.print(&part);
    }
    let mut lead = "{\"sources\":[";
    loop {
        if output.json {
            let rows = part.sources.iter().map(|row| Ok(output::json(row)?.trim_end().to_owned()));
            let rows = rows.collect::<Result<Vec<_>>>()?.join(",");
            output::write(&format!("{}{rows}", if rows.is_empty() { "" } else { lead }))?;
            lead = ",";
        } else if !part.sources.is_empty() {
            output.print(&part)?;
        }
        match part.next {
            Some(after) => part = list::sources(context, filter, after)?,
            None => return output::write(if output.json { "]}\n" } else { "" }).map(|()| 0),
        }
    }
}
