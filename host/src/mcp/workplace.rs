//! The store and the project that a call works in. Nothing stays open between calls, so a forget
//! in another process can clear the bytes, and the next call sees that it did.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::arguments::Arguments;
use super::dialects::Dialect;
use crate::agents::Agent;
use crate::model::error::{Code, Error, Result};
use crate::model::{Project, Via};
use crate::ops::Context;
use crate::os::folders::{self, known};
use crate::store::{Patience, Store};

/// Well within the minute after which some clients give a call up.
const PATIENCE: Patience = Patience(Duration::from_secs(30));

pub struct Options<'a> {
    pub home: Option<&'a Path>,
    pub project: Option<&'a str>,
    /// Whether a call's `cwd` may name another project.
    pub any_project: bool,
    /// Whose tools to offer in place of efface's own.
    pub dialect: Option<Dialect>,
    /// The agent whose plugin runs this.
    pub plugin: Option<&'static dyn Agent>,
}

pub struct Workplace {
    home: PathBuf,
    /// Whether the owner's terminal might find another store by itself.
    home_was_chosen: bool,
    named: String,
    /// Settled once. A name takes the store to resolve, so that waits for the first call.
    project: OnceLock<Project>,
    any_project: bool,
    /// Making the file closes a handle on it, which would drop another thread's locks.
    opening: Mutex<()>,
    last_call: Mutex<Instant>,
}

impl Workplace {
    pub fn new(options: &Options<'_>) -> Result<Self> {
        let project = match options.project {
            Some(_) => OnceLock::new(),
            None => folders::project_of(&folders::working_folder()?).into(),
        };
        Ok(Self {
            home: known::store_home(options.home)?,
            home_was_chosen: options.home.is_some() || known::variable("EFFACE_HOME").is_some(),
            named: options.project.unwrap_or_default().to_owned(),
            project,
            any_project: options.any_project,
            opening: Mutex::new(()),
            last_call: Mutex::new(Instant::now()),
        })
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn idle_for(&self) -> Duration {
        self.last_call.lock().unwrap_or_else(PoisonError::into_inner).elapsed()
    }

    /// The `--home` with which a terminal command reaches this store.
    pub fn chosen_home(&self) -> Option<&Path> {
        self.home_was_chosen.then_some(&self.home)
    }

    pub fn open(&self) -> Result<Store> {
        let _alone = self.opening.lock().unwrap_or_else(PoisonError::into_inner);
        Store::open(&self.home, PATIENCE)
    }

    pub fn enter(&self, arguments: &Arguments) -> Result<Context> {
        *self.last_call.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
        let store = self.open()?;
        let own = self.own_project(&store)?;
        let project = match arguments.optional_text("cwd")? {
            Some(folder) => self.admit(&store, own, folders::project_of(Path::new(&folder)))?,
            None => own.clone(),
        };
        Context::for_agent(store, Via::Mcp, project)
    }

    fn own_project(&self, store: &Store) -> Result<&Project> {
        if let Some(project) = self.project.get() {
            return Ok(project);
        }
        // The owner's version of this complaint lists the projects.
        let found =
            Context::project_named(store, &self.named).map_err(|error| match error.code {
                Code::Usage => Error::usage(
                    "the server's --project does not name exactly one project",
                    "The owner can start it with the project's folder instead.",
                ),
                _ => error,
            })?;
        Ok(self.project.get_or_init(|| found))
    }

    fn admit(&self, store: &Store, own: &Project, asked: Project) -> Result<Project> {
        let (registry, is_same) = (store.registry()?, asked.is_same_as(own));
        let ids = (registry.find(&asked), registry.find(own));
        match ids.0 == ids.1 && (ids.0.is_some() || is_same) || (asked.gone && is_same) {
            // A folder that is gone is looked up by its path, which another project may have had.
            true if asked.gone => Ok(own.clone()),
            true => Ok(asked),
            false if self.any_project => Ok(asked),
            false => Err(Error::usage(
                "`cwd` is outside the project that this server works in",
                "Nothing was done. Leave `cwd` out. Only the owner can open other projects to \
                 this server, by starting it with --any-project.",
            )),
        }
    }
}
