//! Which project each message of an import goes to, and under which origin.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use crate::model::error::Result;
use crate::model::{Item, Origin, Project, Time};
use crate::ops::Context;
use crate::ops::owners::Owners;
use crate::ops::project::doubts::doubtful_exclusion;
use crate::os::folders;

pub(super) struct Placed {
    pub project: Project,
    pub is_excluded: bool,
}

/// A recorded working folder, and a recorded repository.
type Recorded = (Option<String>, Option<String>);

pub(super) struct Placing<'a> {
    context: &'a Context,
    /// Each with whether the session began before the folder's checkout was made.
    known: HashMap<(Recorded, bool), Rc<Placed>>,
    on_disk: HashMap<String, Project>,
    /// What was recorded with each folder, for sessions there that record nothing.
    pub repositories: HashMap<String, String>,
    owners: Option<Owners>,
    origin_names: Option<Vec<String>>,
    /// On what is kept out in doubt.
    pub warnings: Vec<String>,
}

impl<'a> Placing<'a> {
    pub fn new(context: &'a Context) -> Self {
        let (known, on_disk, repositories) = Default::default();
        Self {
            context,
            known,
            on_disk,
            repositories,
            owners: None,
            origin_names: None,
            warnings: Vec::new(),
        }
    }

    /// The project of a recorded working folder, or else the caller's.
    pub fn place(
        &mut self,
        cwd: Option<&str>,
        repository: Option<&str>,
        at: Option<Time>,
    ) -> Result<Rc<Placed>> {
        let on_disk = cwd.map(|cwd| {
            &*self.on_disk.entry(cwd.to_owned()).or_insert_with(|| folders::recorded_project(cwd))
        });
        let is_earlier = on_disk.is_some_and(|now| at.is_some() && at < now.traces.born);
        let key = ((cwd.map(str::to_owned), repository.map(str::to_owned)), is_earlier);
        if let Some(placed) = self.known.get(&key) {
            return Ok(Rc::clone(placed));
        }
        let (Context { store, project: own, .. }, on_disk) = (self.context, on_disk.cloned());
        let recorded = repository.map(folders::recorded_repository);
        let project = match cwd.zip(on_disk) {
            None => own.clone(),
            Some((cwd, now))
                if folders::is_folder(Path::new(cwd))
                    && !is_earlier
                    && (now.traces.is_repository || repository.is_none()) =>
            {
                store.as_stored(now)?
            }
            Some((cwd, _)) => {
                let noted =
                    self.repositories.get(cwd).filter(|_| !folders::is_folder(cwd.as_ref()));
                let repository = repository.or(noted.map(String::as_str));
                let owners = self.owners.take().map_or_else(|| Owners::of(store, own), Ok)?;
                self.owners.insert(owners).project(cwd, repository, at)
            }
        };
        // What the transcript records may be excluded, although its folder no longer is.
        let is_excluded = store.is_excluded(&project)?
            || recorded.map_or(Ok(false), |recorded| store.is_excluded(&recorded))?;
        self.warnings.extend(
            doubtful_exclusion(store, &project)?.filter(|new| !self.warnings.contains(new)),
        );
        let placed = Rc::new(Placed { project, is_excluded });
        self.known.insert(key, Rc::clone(&placed));
        Ok(placed)
    }

    /// A source line keeps the origin that it got under an earlier name of its project.
    pub fn keep_origin(&mut self, line: &mut Item) -> Result<()> {
        let Context { store, project, .. } = self.context;
        let names = self.origin_names.take().map_or_else(|| store.origin_names(project), Ok)?;
        let names = self.origin_names.insert(names);
        if let Some(id) = line.id.as_deref().filter(|_| names.len() > 1) {
            let origins = Vec::from_iter(names.iter().map(|name| Origin::source_line(name, id)));
            line.origin = store.known_origin(project, &origins)?.unwrap_or(line.origin);
        }
        Ok(())
    }
}
