//! What the store holds, and whether anything about it is unfinished.

use serde::Serialize;

use super::Context;
use super::private::window::{self, Privacy};
use super::project::doubts::{Doubt, doubtful_exclusion, doubts};
use crate::model::error::Result;
use crate::model::{State, Via, project_name};
use crate::store::{Cover, Exclusion, Forgets, Registry, Store};

#[derive(Serialize)]
pub struct Status {
    pub store: String,
    /// The project that writes go to.
    pub project: String,
    pub projects: usize,
    pub sources: u64,
    pub actions: u64,
    pub records: u64,
    pub active: u64,
    /// Sources and records that were erased, cuts, and forgets that took only names or files.
    pub forgotten: u64,
    pub forgets: Forgets,
    /// Whether all that was erased is gone from the bytes.
    pub cleared: bool,
    /// Whether `unfinished` has anything.
    pub sweep_unfinished: bool,
    pub unfinished: Vec<Unfinished>,
    pub excluded: Vec<Exclusion>,
    /// Stored projects that may be this one.
    pub doubts: Vec<Doubt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubtful_exclusion: Option<String>,
    #[serde(flatten)]
    pub privacy: Privacy,
}

/// Work on files that a forget did not get done.
#[derive(Serialize)]
pub struct Unfinished {
    pub detail: &'static str,
    pub next: &'static str,
}

const SWEEP: Unfinished = Unfinished {
    detail: "a sweep is unfinished: it was cut off, or a session that held the words was still running",
    next: "Rotate the credential, quit that session, and run efface forget --text again, with the \
           same words and places.",
};
const CLEAN: Unfinished = Unfinished {
    detail: "removing the agents' copies is unfinished: it was cut off, or a file could not be changed",
    next: "Run efface forget --agents again, with the same refs, --session, --older-than or --all.",
};

pub fn status(context: &Context) -> Result<Status> {
    let store = &context.store;
    store.read(|| {
        let (scope, is_owner) = (context.scope()?, context.via == Via::Cli);
        let excluded = match context.confined {
            true => {
                // One that covers it only in doubt may name another project.
                let covering = store.exclusions_of(&context.project)?.into_iter();
                let own = covering.filter(|(_, cover)| is_owner || *cover == Cover::Certain);
                own.map(|(own, _)| own).collect()
            }
            false => store.exclusions()?,
        };
        // An agent is not told of other projects.
        let registry = if is_owner { store.registry()? } else { Registry::default() };
        let forgets = store.count_forgets(scope)?;
        Ok(Status {
            store: store.path().display().to_string(),
            project: project_name(&context.project.identity).to_owned(),
            projects: store.projects()?.iter().filter(|(id, _)| scope.allows(*id)).count(),
            sources: store.count_sources(scope)?,
            actions: store.count_actions(scope)?,
            records: store.count_records(scope, None)?,
            active: store.count_records(scope, Some(State::Active))?,
            forgotten: forgets.erased + forgets.cuts + forgets.others,
            forgets,
            cleared: store.is_cleared()?,
            sweep_unfinished: store.are_files_unfinished()?,
            unfinished: unfinished(store)?,
            excluded,
            doubts: doubts(&registry, &context.project),
            doubtful_exclusion: doubtful_exclusion(store, &context.project)?.map(|doubt| {
                if is_owner {
                    doubt
                } else {
                    "It may belong to an excluded project, so nothing is stored.".to_owned()
                }
            }),
            privacy: window::status(context)?,
        })
    })
}

pub fn unfinished(store: &Store) -> Result<Vec<Unfinished>> {
    let unfinished = [
        store.is_sweep_unfinished()?.then_some(SWEEP),
        store.is_clean_unfinished()?.then_some(CLEAN),
    ];
    Ok(unfinished.into_iter().flatten().collect())
}
