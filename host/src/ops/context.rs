//! Who is asking, what they may see, and where their writes go.

use std::path::{Path, PathBuf};

use crate::model::error::{Code, Error, Result};
use crate::model::{Cut, GLOBAL, Project, ProjectId, RecordId, Ref, Scope, Via, limit};
use crate::os::folders;
use crate::store::{Entry, Store};
use crate::text::page::some_of;

#[derive(Clone)]
pub struct Context {
    pub store: Store,
    pub via: Via,
    /// Where writes go and keys are resolved.
    pub project: Project,
    /// Whether reading is limited to that project too.
    pub confined: bool,
}

impl Context {
    /// The owner at the command line, who reads all projects unless `--project` names one.
    pub fn for_owner(store: Store, named: Option<&str>) -> Result<Self> {
        let project = match named {
            Some(name) => Self::project_named(&store, name)?,
            None => folders::project_of(&folders::working_folder()?),
        };
        store.notice(&project)?;
        let project = store.as_stored(project)?;
        Ok(Self { store, via: Via::Cli, project, confined: named.is_some() })
    }

    /// An agent working in `project`, which sees no other.
    pub fn for_agent(store: Store, via: Via, project: Project) -> Result<Self> {
        Ok(Self { project: store.as_stored(project)?, store, via, confined: true })
    }

    /// The same caller among the global memories.
    pub fn global(&self) -> Self {
        Self { project: Project::named(GLOBAL), confined: true, ..self.clone() }
    }

    /// Whether this key or ref names a global memory, and none of the project's.
    pub fn is_global(&self, name: &str) -> Result<bool> {
        let global = self.global();
        Ok(match Ref::parse(name.trim()) {
            Some(Ref::Record(id)) => self.store.record(global.scope()?, id)?.is_some(),
            Some(Ref::Source(id) | Ref::Cut(Cut { source: id, .. })) => {
                self.store.source(global.scope()?, id)?.is_some()
            }
            None => self.keyed(name)?.is_none() && global.keyed(name)?.is_some(),
        })
    }

    /// The context in which a memory of this name is read and changed.
    pub fn around(&self, name: &str) -> Result<Self> {
        Ok(if self.is_global(name)? { self.global() } else { self.clone() })
    }

    /// A stored project's name or the end of one (`shop`, `acme/shop`), or a folder. Any other name is a
    /// new project. After `=` a path is an identity, whatever that folder holds now.
    pub fn project_named(store: &Store, name: &str) -> Result<Project> {
        if name.trim().is_empty() {
            return Err(Error::usage("the project's name is empty", "Give a name or a folder."));
        }
        let registry = store.registry()?;
        if let Some(identity) =
            name.strip_prefix('=').filter(|rest| registry.called(rest).is_some())
        {
            return Ok(registry.as_stored(Project::named(identity)));
        }
        let is_whole_part = |before: &str| before.is_empty() || before.ends_with(['/', '\\']);
        let ends = |own: &str| {
            own.to_lowercase().strip_suffix(&name.to_lowercase()).is_some_and(is_whole_part)
        };
        let having = |has: &dyn Fn(&Entry) -> bool| {
            let mut found =
                Vec::from_iter(registry.all().filter(|(_, e)| has(e)).map(|(_, e)| &*e.identity));
            found.sort_unstable();
            Some(found).filter(|found| !found.is_empty())
        };
        let found = having(&|entry| entry.identity == name)
            .or_else(|| having(&|entry| ends(&entry.identity)))
            .or_else(|| having(&|entry| entry.names().any(|own| ends(own))))
            .or_else(|| {
                having(&|entry| {
                    !name.contains('/') && entry.folders().any(|own| ends(&own.to_string_lossy()))
                })
            })
            .unwrap_or_default();
        let is_folder = folders::is_folder(Path::new(name));
        match found[..] {
            _ if is_folder && name.starts_with('/') => Ok(folders::project_of(Path::new(name))),
            [identity] => Ok(Project::named(identity)),
            [] if is_folder => Ok(folders::project_of(Path::new(name))),
            // A path that is gone, or mistyped, must not stand for the repository around it.
            [] if name.contains('/') => {
                let folder = folders::absolute(Path::new(name));
                Ok(Project::gone_from(folder.to_string_lossy().into_owned(), folder))
            }
            [] => Ok(Project::named(name)),
            _ => Err(Error::usage(
                format!("{} projects have that name: {}", found.len(), some_of(&found, 10)),
                "Pass one of those in full to --project.",
            )),
        }
    }

    pub fn scope(&self) -> Result<Scope> {
        match self.confined {
            true => Ok(self.project_id()?.map_or(Scope::EMPTY, Scope::Only)),
            false => Ok(Scope::All),
        }
    }

    pub fn project_id(&self) -> Result<Option<ProjectId>> {
        self.store.find_project(&self.project)
    }

    /// The project's folder. One that was given by name is looked for around the working folder,
    /// then where the store last saw it.
    pub fn checkout(&self) -> Result<Option<PathBuf>> {
        if self.project.folder.is_some() {
            return Ok(self.project.folder.clone().filter(|_| !self.project.gone));
        }
        let seen = self.project_id()?.map_or(Ok(Vec::new()), |id| self.store.checkouts(id))?;
        let places =
            folders::working_folder().into_iter().chain(seen.into_iter().map(PathBuf::from));
        for found in places.map(|place| folders::project_of(&place)).filter(|found| !found.gone) {
            if self.store.as_stored(found.clone())?.identity == self.project.identity {
                return Ok(found.folder);
            }
        }
        Ok(None)
    }

    pub fn keyed(&self, key: &str) -> Result<Option<RecordId>> {
        let key = crate::text::mask::clean(key.trim()).text;
        self.project_id()?.map_or(Ok(None), |project| self.store.keyed(project, &key))
    }

    /// Refs and keys, split by spaces or commas. A word that is neither is named by its position
    /// alone, since it may be a pasted secret.
    pub fn refs(&self, lists: &[String]) -> Result<Vec<Ref>> {
        let words = lists.iter().flat_map(|list| Ref::split(list));
        limit::REFS.check("the list of refs", words.count())?;
        let keyed = |key: &str| {
            self.keyed(key)?.map_or_else(|| self.global().keyed(key), |id| Ok(Some(id)))
        };
        let mut refs = Vec::new();
        for list in lists {
            if let Some(id) = keyed(list)? {
                refs.push(Ref::Record(id));
                continue;
            }
            for word in Ref::split(list) {
                let found = match Ref::parse(word) {
                    Some(found) => Some(found),
                    None => keyed(word)?.map(Ref::Record),
                };
                refs.push(found.ok_or_else(|| no_ref(word, refs.len() + 1))?);
            }
        }
        if refs.is_empty() {
            return Err(Error::usage("no ref was given", REF_HINT));
        }
        Ok(refs)
    }
}

const REF_HINT: &str = "A ref looks like s12, r7 or s12:40-71. A search shows them.";

fn no_ref(word: &str, position: usize) -> Error {
    match word.split_once(':').is_some_and(|(start, _)| Ref::parse(start).is_some()) {
        true => Error::usage(format!("item {position} of the list is not a valid cut"), REF_HINT),
        false => Error::new(
            Code::NotFound,
            format!("item {position} of the list is neither a ref nor a key in this project"),
            REF_HINT,
        ),
    }
}

/// Another project's ref gets this answer too.
pub fn unknown(refs: &[Ref]) -> Error {
    let message = format!("not found: {}", some_of(refs, 50));
    Error::new(Code::NotFound, message, "Check the refs with a search or a list.")
}
