//! The places outside the store that the owner grants.

use std::path::{Path, PathBuf};

use crate::agents;
use crate::erase::Places;
use crate::model::error::{Error, Result};
use crate::os::folders::{absolute, is_folder};
use crate::os::overlay;

#[derive(Clone, Default)]
pub struct Grants {
    pub folders: Vec<PathBuf>,
    /// The agents' known folders.
    pub agents: bool,
    pub skip: Vec<PathBuf>,
}

impl Grants {
    pub fn is_empty(&self) -> bool {
        self.folders.is_empty() && !self.agents
    }

    pub fn open(&self, store_home: &Path) -> Result<Places> {
        Places::grant(&self.folders, self.agents, &self.skip, store_home)
    }

    /// Refuses places where an erasure would itself be discarded.
    pub fn open_for_writing(&self, store_home: &Path) -> Result<Places> {
        if (self.agents && overlay::is_inside())
            || self.folders.iter().any(|path| overlay::touches(path))
        {
            return Err(Error::usage(
                "a private run covers these files, so erasing from them would not last",
                "Run this in a terminal outside `private run`.",
            ));
        }
        self.open(store_home)
    }

    pub fn covers(&self, path: &Path) -> bool {
        let agents = agent_homes().filter(|_| self.agents);
        agents
            .chain(self.folders.iter().cloned())
            .any(|granted| path.starts_with(absolute(&granted)))
    }

    /// The granted folders, with each agent's home for all of that agent's places.
    pub fn searched(&self) -> impl Iterator<Item = PathBuf> {
        let homes = agent_homes().filter(|home| self.agents && is_folder(home));
        homes.chain(self.folders.iter().map(|folder| absolute(folder)))
    }

    /// The agents' own folders, unless they were granted.
    pub fn not_searched(&self) -> Vec<String> {
        let homes = agent_homes().filter(|home| !self.covers(&absolute(home)));
        homes.map(|home| home.to_string_lossy().into_owned()).collect()
    }
}

fn agent_homes() -> impl Iterator<Item = PathBuf> {
    agents::ALL.iter().filter_map(|agent| agent.home().ok())
}
