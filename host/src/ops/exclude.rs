//! Keeping projects out of the store.

use std::path::Path;

use serde::Serialize;

use super::Context;
use crate::model::error::{Code, Error, Result};
use crate::model::{GLOBAL, Project, Scope, project_name, remote_key};
use crate::os::folders;
use crate::store::{Exclusion, Holding, Looks, Store};

#[derive(Serialize)]
pub struct Excluded {
    pub excluded: Vec<Exclusion>,
    /// What the store already holds of them.
    pub stored: Vec<Holding>,
    /// The exclusions that this run lifted.
    pub removed: Vec<Exclusion>,
}

/// Stands at the start of every write to the caller's project.
pub fn guard(context: &Context) -> Result<()> {
    if context.store.is_excluded(&context.project)? { Err(refusal()) } else { Ok(()) }
}

pub(super) fn refusal() -> Error {
    let hint = "The owner lifts that with `efface exclude remove` and its folder.";
    Error::new(Code::Excluded, "that project is excluded, so nothing was stored", hint)
}

pub fn add(store: &Store, name: &str) -> Result<Excluded> {
    let project = resolve(store, name)?;
    if project.identity == GLOBAL
        || project.folder.is_none() && store.find_project(&project)?.is_none()
    {
        return Err(Error::usage(
            "that is neither a folder nor a stored project",
            "Give the project's folder.",
        ));
    }
    let exclusion = Exclusion::of(&project, store.entry_of(&project)?.as_ref());
    store.write(|| store.add_exclusion(&exclusion))?;
    report(store, vec![exclusion], Vec::new())
}

pub fn remove(store: &Store, name: &str) -> Result<Excluded> {
    let project = resolve(store, name)?;
    let entry = store.entry_of(&project)?;
    let names = entry.iter().flat_map(|entry| entry.identities()).chain(&project.traces.remotes);
    let keys = Vec::from_iter(
        names
            .chain([&project.identity])
            .chain(&project.traces.released)
            .map(|name| remote_key(name)),
    );
    let is_named = |exclusion: &Exclusion| {
        let folder = exclusion.folder.as_deref().map(Path::new);
        keys.contains(&remote_key(&exclusion.identity))
            || (exclusion.mark.is_some() && exclusion.mark == project.traces.mark)
            || (folder.is_some() && folder == project.folder.as_deref())
            || project_name(&exclusion.identity) == name
    };
    let removed = store.write(|| {
        let removed: Vec<Exclusion> = store.exclusions()?.into_iter().filter(is_named).collect();
        removed.iter().try_for_each(|exclusion| store.remove_exclusion(exclusion))?;
        Ok(removed)
    })?;
    if removed.is_empty() {
        return Err(Error::new(
            Code::NotFound,
            "no exclusion has that folder or name",
            "`efface exclude list` shows them.",
        ));
    }
    store.clear()?;
    report(store, store.exclusions()?, removed)
}

pub fn list(store: &Store) -> Result<Excluded> {
    report(store, store.exclusions()?, Vec::new())
}

/// A folder outranks a stored project of the same name, since the command asks for a folder.
fn resolve(store: &Store, name: &str) -> Result<Project> {
    match folders::is_folder(Path::new(name)) {
        true => store.as_stored(folders::project_of(Path::new(name))),
        false => store.as_stored(Context::project_named(store, name)?),
    }
}

fn report(store: &Store, excluded: Vec<Exclusion>, removed: Vec<Exclusion>) -> Result<Excluded> {
    Ok(Excluded { stored: held_of(store, &excluded)?, excluded, removed })
}

/// The stored projects that these exclusions cover, unless they are empty.
pub(super) fn held_of(store: &Store, exclusions: &[Exclusion]) -> Result<Vec<Holding>> {
    let mut held = Vec::new();
    let registry = store.registry()?;
    let mut projects = Vec::from_iter(registry.all());
    projects.sort_by_key(|(_, entry)| &entry.identity);
    for (id, entry) in projects {
        if exclusions.iter().any(|exclusion| exclusion.covers(&Looks::of_entry(entry)).is_some()) {
            held.extend(store.project_holdings(Scope::Only(id), None)?);
        }
    }
    held.retain(|holding| holding.sources > 0 || holding.records > Some(0));
    Ok(held)
}
