//! Who is asking, what they may see, and where their writes go.

use std::path::{Path, PathBuf};

use crate::model::error::{Code, Error, Result};
use crate::model::{Project, ProjectId, RecordId, Ref, Scope, Via, limit};
use crate::os::folders;
use crate::store::Store;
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
        let project = store.as_stored(project)?;
        Ok(Self { store, via: Via::Cli, project, confined: named.is_some() })
    }

    /// An agent working in `project`, which sees no other.
    pub fn for_agent(store: Store, via: Via, project: Project) -> Self {
        Self { store, via, project, confined: true }
    }

    /// A stored project's identity or the end of one (`shop`, `acme/shop`), or a folder. Any other name is a new project.
    pub fn project_named(store: &Store, name: &str) -> Result<Project> {
        if name.trim().is_empty() {
            return Err(Error::usage("the project's name is empty", "Give a name or a folder."));
        }
        let is_whole_part = |before: &str| before.is_empty() || before.ends_with(['/', '\\']);
        let known = store.projects()?;
        let identities = || known.iter().map(|(_, identity)| identity.as_str());
        let mut found: Vec<&str> = identities().filter(|identity| *identity == name).collect();
        if found.is_empty() {
            found.extend(identities().filter(|i| {
                i.to_lowercase().strip_suffix(&name.to_lowercase()).is_some_and(is_whole_part)
            }));
        }
        let is_folder = folders::is_folder(Path::new(name));
        match found[..] {
            _ if is_folder && name.starts_with('/') => Ok(folders::project_of(Path::new(name))),
            [identity] => Ok(Project::named(identity)),
            [] if is_folder => Ok(folders::project_of(Path::new(name))),
            // A path that is gone, or mistyped, must not stand for the repository around it.
            [] if name.contains('/') => {
                let folder = folders::absolute(Path::new(name));
                Ok(Project {
                    identity: folder.to_string_lossy().into_owned(),
                    folder: Some(folder),
                    gone: true,
                })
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
        Ok(places
            .map(|place| folders::project_of(&place))
            .find(|found| !found.gone && found.identity == self.project.identity)
            .and_then(|found| found.folder))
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
        let mut refs = Vec::new();
        for list in lists {
            if let Some(id) = self.keyed(list)? {
                refs.push(Ref::Record(id));
                continue;
            }
            for word in Ref::split(list) {
                let found = match Ref::parse(word) {
                    Some(found) => Some(found),
                    None => self.keyed(word)?.map(Ref::Record),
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
