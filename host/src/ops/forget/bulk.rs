//! Selecting in bulk: a whole project, or all that is older than some time.

use std::rc::Rc;

use super::kin::Kin;
use super::selected::{Selected, Whole};
use crate::erase;
use crate::model::error::{Code, Error, Result};
use crate::model::{RecordId, Scope, Time};
use crate::ops::Context;
use crate::ops::places::Grants;
use crate::store::{SourceFilter, Store};

pub(super) fn project(context: &Context, grants: &Grants) -> Result<Selected> {
    let (store, id) = (&context.store, context.project_id()?);
    if id.is_none() && !grants.agents {
        return Err(no_such_project());
    }
    let scope = id.map_or(Scope::EMPTY, Scope::Only);
    let places = grants.agents.then(|| grants.open(store.home())).transpose()?;
    let sessions = places.as_ref().map(erase::beginnings).unwrap_or_default();
    let kin = Kin::new(context, &sessions)?;
    let (left, leaves_copies) = kin.left(store, &sessions)?;
    let mut selected = Selected {
        whole: Some(Whole { id, owns: Rc::new(move |cwd| kin.owns(cwd)) }),
        left,
        leaves_copies,
        ..Selected::default()
    };
    selected.selection.sources =
        store.sources(scope, &SourceFilter::default())?.iter().map(|source| source.id).collect();
    selected.selection.records = store.record_ids(scope, RecordId(0))?;
    Ok(selected)
}

pub(super) fn no_such_project() -> Error {
    Error::new(
        Code::NotFound,
        "there is no such project",
        "`efface list --projects` shows the stored ones.",
    )
}

/// What is left to do about a project that was forgotten.
pub(super) fn next_steps(context: &Context, with_agents: bool) -> [&'static str; 2] {
    [
        match with_agents {
            true => "Turns of sessions that began in another project are that project's, and stay.",
            false => {
                "The agents keep their own copies of its sessions. To remove those, run this again with --agents, for each folder that it was in."
            }
        },
        match context.store.is_excluded(&context.project).unwrap_or(false) {
            true => "Its exclusion stays, and keeps its name and folder in the store.",
            false => {
                "Its next session will be captured again. To keep it out, run `efface exclude add` on its folder."
            }
        },
    ]
}

pub(super) fn older_than(store: &Store, scope: Scope, time: Time) -> Result<Selected> {
    let (mut selected, (due, spared)) = (Selected::default(), store.older_than(scope, time)?);
    if due.is_empty() {
        let message =
            format!("no source from before {} is left to forget ({spared} spared)", time.date());
        return Err(Error::new(
            Code::NotFound,
            message,
            "Pinned memories and what active records cite are spared.",
        ));
    }
    selected.selection.sources = due;
    selected.spared = spared;
    Ok(selected)
}
