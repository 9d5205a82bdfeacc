//! Which of the agents' sessions are a project's, and which may be and are left.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::preview::Place;
use crate::erase::Beginning;
use crate::model::error::Result;
use crate::model::{Project, ProjectId, ReaderVersion, Scope, may_be_worktree, project_name};
use crate::ops::Context;
use crate::ops::owners::Owners;
use crate::ops::project::doubts::{Doubt, argument, doubts};
use crate::os::folders;
use crate::store::Store;
use crate::text::page::some_of;

const MOST_SESSIONS: usize = 10;

/// It holds all that it goes by, so it answers alike after the project is erased.
pub(super) struct Kin {
    project: Project,
    id: Option<ProjectId>,
    owners: Owners,
    /// The repositories that the sessions recorded in each folder.
    recorded: HashMap<String, BTreeSet<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kinship {
    Own,
    Doubtful,
    Other,
}

impl Kin {
    pub fn new(context: &Context, sessions: &[Beginning]) -> Result<Self> {
        let mut recorded: HashMap<_, BTreeSet<_>> = HashMap::new();
        for Beginning { cwd, repository, .. } in sessions {
            recorded.entry(cwd.clone()).or_default().extend(repository.clone());
        }
        let (project, owners) =
            (context.project.clone(), Owners::of(&context.store, &context.project)?);
        Ok(Self { id: owners.registry.find(&project), project, owners, recorded })
    }

    /// In a folder that another project has used too, no session is.
    pub fn owns(&self, cwd: &str) -> bool {
        self.judge(cwd) == Kinship::Own
    }

    fn judge(&self, cwd: &str) -> Kinship {
        let recorded = self.recorded.get(cwd).into_iter().flatten();
        let mut found: Vec<Project> =
            recorded.clone().map(|url| self.owners.project(cwd, Some(url), None)).collect();
        if found.is_empty() {
            found.push(self.owners.project(cwd, None, None));
        }
        let is_own = |other: &Project| match self.id {
            Some(id) => self.owners.registry.find(other) == Some(id),
            None if self.project.folder.is_none() => {
                project_name(&other.identity) == self.project.identity
                    || other.is_same_as(&self.project)
            }
            None => other.is_same_as(&self.project),
        };
        let entry = self.id.and_then(|id| self.owners.registry.projects.get(&id));
        let roots = entry.into_iter().flat_map(|entry| entry.folders()).chain(&self.project.folder);
        let may_be_own = |other: &Project| {
            let is_stray = other.stray().is_some();
            other.folder.iter().any(|f| {
                roots.clone().any(|root| f == root || (is_stray && may_be_worktree(f, root)))
            })
        };
        let recorded = Vec::from_iter(recorded.map(|url| folders::recorded_repository(url)));
        let is_alone = |other: &Project| is_own(other) && !self.owners.is_contested(other);
        let is_foreign = |other: &Project| !other.traces.remotes.is_empty() && !is_own(other);
        match () {
            () if found.iter().all(is_alone) && !recorded.iter().any(is_foreign) => Kinship::Own,
            () if recorded.iter().any(is_own)
                || found.iter().any(|other| is_own(other) || may_be_own(other)) =>
            {
                Kinship::Doubtful
            }
            () => Kinship::Other,
        }
    }

    /// The sessions that may be the project's and stay, and whether no other project accounts for some.
    pub fn left(&self, store: &Store, sessions: &[Beginning]) -> Result<(Vec<Place>, bool)> {
        let registry = &self.owners.registry;
        let mut stored = doubts(registry, &self.project);
        for (_, other) in
            registry.all().filter(|(id, other)| Some(*id) != self.id && other.since.is_some())
        {
            let is_new = stored.iter().all(|doubt| doubt.identity != other.identity);
            if is_new
                && other
                    .folders()
                    .any(|f| !folders::is_folder(f) && self.owns(&f.to_string_lossy()))
            {
                let why = "its folder was a worktree of this one";
                stored.push(Doubt::new(other, why, &self.project, self.id.is_some(), true));
            }
        }
        let mut places = Vec::new();
        for Doubt { identity, why, .. } in &stored {
            let scope = registry.called(identity).map_or(Scope::EMPTY, Scope::Only);
            let names = store.session_names(scope, "")?;
            let sessions = if names.is_empty() {
                String::new()
            } else {
                format!(", with the sessions {}", some_of(names, MOST_SESSIONS))
            };
            let why = format!(
                "it may be the same, as {why}. If so: efface forget --all --project {}",
                argument(identity)
            );
            places.push(Place::new(format!("the project {identity}{sessions}"), why));
        }
        let mut by_folder: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        sessions.iter().for_each(|s| by_folder.entry(&s.cwd).or_default().push(&s.session));
        // The names of a project that was forgotten before are gone, and its former folders with them.
        let was_forgotten = |cwd: &str, ids: &[&str]| {
            let was_erased =
                |id: &&str| store.was_erased_before(ReaderVersion::ANY, id).unwrap_or(true);
            let other = self.owners.project(cwd, None, None);
            other.stray().is_some() && registry.find(&other).is_none() && ids.iter().any(was_erased)
        };
        by_folder.retain(|cwd, ids| match self.judge(cwd) {
            Kinship::Other => self.id.is_none() && was_forgotten(cwd, ids),
            kinship => kinship == Kinship::Doubtful,
        });
        for (cwd, ids) in &by_folder {
            let why = "they may be this project's. If so, forget each with --session ID --agents";
            places.push(Place::new(
                format!("the agents' sessions {} in {cwd}", some_of(ids, MOST_SESSIONS)),
                why,
            ));
        }
        Ok((places, !by_folder.is_empty() || stored.iter().any(|doubt| doubt.is_gone)))
    }
}
