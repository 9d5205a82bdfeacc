//! Showing, renaming and merging projects. Only the owner's command line does this.

pub mod doubts;

use std::path::PathBuf;

use serde::Serialize;

use self::doubts::{Doubt, doubts};
use super::Context;
use crate::model::error::{Code, Error, Result};
use crate::model::{GLOBAL, Operation, Project, ProjectId, Scope, limit, project_name};
use crate::store::{Entry, Exclusion, LogEntry, Store};
use crate::text::mask;
use crate::text::page::{is_hazard, some_of};

#[derive(Serialize)]
pub struct Shown {
    pub project: String,
    pub identity: String,
    pub stored: bool,
    pub former_identities: Vec<String>,
    pub remotes: Vec<String>,
    pub folders: Vec<PathBuf>,
    pub sources: u64,
    pub records: u64,
    pub excluded: bool,
    pub doubts: Vec<Doubt>,
}

#[derive(Serialize)]
pub struct Changed {
    pub operation: Operation,
    /// The identity that is now a former one.
    pub from: String,
    #[serde(flatten)]
    pub now: Shown,
}

pub fn show(store: &Store, project: Project) -> Result<Shown> {
    let mut registry = store.registry()?;
    let (id, project) = (registry.find(&project), registry.as_stored(project));
    if id.is_none() && (project.gone || project.folder.is_none()) {
        return Err(unknown(&project));
    }
    let (doubts, scope) = (doubts(&registry, &project), id.map_or(Scope::EMPTY, Scope::Only));
    let entry = id.and_then(|id| registry.projects.remove(&id)).unwrap_or_default();
    let distinct = |mut names: Vec<String>| {
        names.sort();
        names.dedup();
        names
    };
    let mut folders = Vec::from_iter(entry.folders().chain(&project.folder).cloned());
    folders.sort();
    folders.dedup();
    Ok(Shown {
        project: project_name(&project.identity).to_owned(),
        stored: id.is_some(),
        former_identities: distinct(entry.former_identities),
        remotes: distinct([entry.remotes, project.traces.remotes.clone()].concat()),
        folders,
        sources: store.count_sources(scope)?,
        records: store.count_records(scope, None)?,
        excluded: store.is_excluded(&project)?,
        doubts,
        identity: project.identity,
    })
}

/// `into` may be a folder that the store has not seen yet.
pub fn merge(context: &Context, from: &str, into: &str) -> Result<Changed> {
    let store = &context.store;
    let (from, into) = (Context::project_named(store, from)?, Context::project_named(store, into)?);
    let (former, into) = store.write(|| {
        let source = stored(store, &from)?;
        if into.gone || into.folder.is_none() {
            stored(store, &into)?;
        }
        // This also notes the checkout of `from`, which would otherwise not follow.
        let (source, target) = (store.ensure_project(&from).and(Ok(source))?, store.ensure_project(&into)?);
        if source == target {
            return Err(Error::usage("the two are one project already", "Nothing was changed."));
        }
        let keys = store.shared_keys(source, target)?;
        if !keys.is_empty() {
            return Err(Error::new(
                Code::Conflict,
                format!("both projects have a record with the key {}", some_of(&keys, 20)),
                "Nothing was changed. Forget one of each pair, with `efface forget KEY --project NAME`.",
            ));
        }
        let moved = Scope::Only(source);
        let (former, sources, records) = (store.identity(source)?, store.count_sources(moved)?, store.count_records(moved, None)?);
        let was_excluded = store.is_excluded(&Project::named(&former))?;
        store.merge_projects(source, target)?;
        let now = store.as_stored(into.clone())?;
        if was_excluded {
            store.add_exclusion(&Exclusion::of(&now, store.entry_of(&now)?.as_ref()))?;
        }
        let counts = [("sources", sources as usize), ("records", records as usize)];
        store.log(&LogEntry { counts: &counts, ..LogEntry::new(context.via, Operation::Merge, Some(target), &[]) })?;
        Ok((former, store.identity(target)?))
    })?;
    Ok(Changed {
        operation: Operation::Merge,
        from: former,
        now: show(store, Project::named(into))?,
    })
}

pub fn rename(context: &Context, project: Project, name: &str) -> Result<Changed> {
    let (store, name) = (&context.store, name.trim());
    let fault = match () {
        () if name.is_empty() => Some("is empty".to_owned()),
        () if !limit::KEY.allows(name) => Some(format!("is over {}", limit::KEY)),
        () if name.contains(|c: char| c.is_control() || is_hazard(c)) => {
            Some("has a control character".to_owned())
        }
        () if name.starts_with(['/', '=']) || name == GLOBAL => {
            Some("begins with / or =, or is reserved".to_owned())
        }
        () if mask::clean(name).text != name => Some("holds a secret".to_owned()),
        () => None,
    };
    if let Some(fault) = fault {
        return Err(Error::input(
            format!("the new name {fault}"),
            "Nothing was changed. Give another.",
        ));
    }
    let former = store.write(|| {
        let id = stored(store, &project).and_then(|_| store.ensure_project(&project))?;
        let registry = store.registry()?;
        let has_it =
            |entry: &Entry| entry.names().any(|own| own == name || project_name(own) == name);
        if name.split_once('/').is_some_and(|(host, _)| host.contains('.'))
            && !registry.projects.get(&id).is_some_and(has_it)
        {
            let hint =
                "Nothing was changed. A clone of it would join this project, so give another.";
            return Err(Error::input("the new name reads as another repository's remote", hint));
        }
        if registry.all().any(|(other, entry)| other != id && has_it(entry)) {
            let hint =
                "Nothing was changed. Give another, or join the two with `efface project merge`.";
            return Err(Error::new(Code::Conflict, "another project has or had that name", hint));
        }
        let former = store.identity(id)?;
        if former != name {
            store.rename_project(id, name)?;
            store.log(&LogEntry::new(context.via, Operation::Rename, Some(id), &[]))?;
        }
        Ok(former)
    })?;
    Ok(Changed {
        operation: Operation::Rename,
        from: former,
        now: show(store, Project::named(name))?,
    })
}

fn stored(store: &Store, project: &Project) -> Result<ProjectId> {
    if project.identity == GLOBAL {
        return Err(Error::usage("the global memories are no project", "Nothing was changed."));
    }
    store.find_project(project)?.ok_or_else(|| unknown(project))
}

fn unknown(project: &Project) -> Error {
    Error::new(
        Code::NotFound,
        format!("there is no such project: {}", project.identity),
        "`efface list --projects` shows the stored ones.",
    )
}
