//! The places outside the store that the owner grants.

use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use super::settings::settings;
use crate::agents;
use crate::agents::programs::{ROWS, Row};
use crate::agents::stores::{self, Located, Reach};
use crate::erase::Places;
use crate::model::error::{Error, Result};
use crate::os::folders::{absolute, is_folder, known};
use crate::os::overlay;
use crate::text::page::some_of;

#[derive(Clone, Default)]
pub struct Grants {
    pub folders: Vec<PathBuf>,
    /// The agents' known folders and, in a search for words, the other programs' stores.
    pub agents: bool,
    pub shells: bool,
    pub skip: Vec<PathBuf>,
    /// Every store that a search for words could reach, granted or not. `None` in any other search.
    pub stores: Option<Vec<Located>>,
}

/// What exists and was not searched. In JSON it is one list.
#[derive(Clone, Default)]
pub struct NotSearched {
    /// The agents' own folders, then the other programs' names.
    pub agents: Vec<String>,
    pub shells: Vec<String>,
    /// Those that were granted, but are out of bounds or cannot be seen whole, with the reason.
    pub stores: Vec<String>,
}

impl Grants {
    /// The same grants, for a search for words.
    pub fn for_words(self) -> Result<Self> {
        // Faulty settings stop only a search that was meant to reach the places in them.
        let added = match settings() {
            Ok(settings) => &settings.places[..],
            Err(error) if self.agents || self.shells => return Err(error),
            Err(_) => &[],
        };
        let stores = match stores::locate(ROWS.iter().chain(added)) {
            Err(error) if self.agents || self.shells => return Err(error),
            stores => stores.unwrap_or_default(),
        };
        Ok(Self { stores: Some(stores), ..self })
    }

    pub fn is_empty(&self) -> bool {
        self.folders.is_empty() && !self.agents && !self.shells
    }

    pub fn open(&self, store_home: &Path) -> Result<Places> {
        let mut places = Places::grant(&self.folders, self.agents, &self.skip, store_home)?;
        places.add_stores(self.granted());
        places.know_stores(self.stores.as_deref().unwrap_or_default());
        Ok(places)
    }

    /// Refuses places where an erasure would itself be discarded.
    pub fn open_for_writing(&self, store_home: &Path) -> Result<Places> {
        let mut paths = self.folders.iter().chain(self.reached().map(|store| &store.path));
        if (self.agents && overlay::is_inside()) || paths.any(|path| overlay::touches(path)) {
            return Err(Error::usage(
                "a private run covers these files, so erasing from them would not last",
                "Run this in a terminal outside `private run`.",
            ));
        }
        self.open(store_home)
    }

    pub fn covers(&self, path: &Path) -> bool {
        let agents = agent_homes().filter(|_| self.agents);
        agents.chain(self.folders.iter().cloned()).any(|home| path.starts_with(absolute(&home)))
            || self.reached().any(|store| path.starts_with(&store.path))
    }

    fn grants(&self, row: &Row) -> bool {
        self.stores.is_some() && if row.kind.is_shell() { self.shells } else { self.agents }
    }

    fn granted(&self) -> impl Iterator<Item = &Located> {
        self.stores.iter().flatten().filter(|store| self.grants(store.row))
    }

    fn reached(&self) -> impl Iterator<Item = &Located> {
        self.granted().filter(|store| matches!(store.reach, Reach::Below(_)))
    }

    /// The granted folders. An agent's home stands for all of its places, and so does another
    /// program's name.
    pub fn searched(&self) -> Vec<String> {
        let homes = agent_homes().filter(|home| self.agents && is_folder(home));
        let paths = homes.chain(self.folders.iter().map(|folder| absolute(folder)));
        paths.map(|path| path.display().to_string()).chain(titles(self.reached())).collect()
    }

    pub fn not_searched(&self) -> Vec<String> {
        self.left_out().all()
    }

    pub fn left_out(&self) -> NotSearched {
        let added = settings().map_or(&[][..], |settings| &settings.places);
        let located;
        let stores = match &self.stores {
            Some(stores) => stores,
            None => {
                // Only words are looked for in a shell's history.
                let rows = ROWS.iter().chain(added).filter(|row| !row.kind.is_shell());
                located = stores::locate(rows).unwrap_or_default();
                &located
            }
        };
        let folders: Vec<_> = self.folders.iter().map(|folder| absolute(folder)).collect();
        let is_named = |store: &Located| folders.iter().any(|f| store.path.starts_with(f));
        let ungranted = |is_shell: bool| {
            let of_kind = stores.iter().filter(|store| store.row.kind.is_shell() == is_shell);
            titles(of_kind.filter(|store| !self.grants(store.row) && !is_named(store)))
        };
        let homes = agent_homes().filter(|home| is_folder(home) && !self.covers(&absolute(home)));
        let homes = homes.map(|home| home.display().to_string());
        let touches = |store: &Located| folders.iter().any(|f| f.starts_with(&store.path));
        let hindered = stores.iter().filter(|store| match store.row.unseen {
            Some(_) if self.stores.is_some() && (is_named(store) || touches(store)) => true,
            _ => self.grants(store.row) && !is_named(store),
        });
        let is_absent =
            |row: &'static Row| stores::locate([row].into_iter()).is_ok_and(|it| it.is_empty());
        let absent = added.iter().filter(|&row| self.grants(row) && is_absent(row));
        let absent = absent.map(|row| format!("{} (none of its paths exists)", row.title));
        NotSearched {
            agents: homes.chain(ungranted(false)).collect(),
            shells: ungranted(true),
            stores: hindrances(hindered)
                .into_iter()
                .chain(absent)
                .chain(default_homes(self))
                .chain(protected_folders(self))
                .collect(),
        }
    }
}

impl NotSearched {
    pub fn all(&self) -> Vec<String> {
        let shells = (!self.shells.is_empty())
            .then(|| format!("the shells' histories ({})", self.shells.join(", ")));
        self.agents.iter().cloned().chain(shells).chain(self.stores.iter().cloned()).collect()
    }

    pub fn names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.agents.iter_mut().chain(&mut self.shells).chain(&mut self.stores)
    }
}

impl Serialize for NotSearched {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.all().serialize(to)
    }
}

/// One entry for each program and reason why its stores cannot be searched, or not whole.
pub(super) fn hindrances<'a>(stores: impl Iterator<Item = &'a Located>) -> Vec<String> {
    let mut groups: Vec<((&str, String), Vec<&Path>)> = Vec::new();
    for Located { row, path, reach } in stores {
        let why = match (reach, row.unseen) {
            (Reach::Refused(why), _) => format!("{why}; --in grants it"),
            (Reach::Everything, _) => "it is all of the home or the temporary folder".to_owned(),
            (_, Some(why)) => why.to_owned(),
            _ => continue,
        };
        let key = (row.title, why);
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, paths)) => paths.push(path),
            None => groups.push((key, vec![path])),
        }
    }
    let entry = |((title, why), paths): ((&str, String), Vec<&Path>)| {
        format!("{} ({title}: {why})", some_of(paths.iter().map(|path| path.display()), 3))
    };
    groups.into_iter().map(entry).collect()
}

/// Each program once, in the table's order.
pub(super) fn titles<'a>(stores: impl Iterator<Item = &'a Located>) -> Vec<String> {
    let mut titles = Vec::new();
    for store in stores {
        if !titles.iter().any(|title| title == store.row.title) {
            titles.push(store.row.title.to_owned());
        }
    }
    titles
}

/// Each agent's default folder that exists although a variable moves the agent. It is not granted
/// with the agent, since the variable may be meant to keep efface out of it.
pub(super) fn default_homes(grants: &Grants) -> impl Iterator<Item = String> {
    agents::ALL.iter().filter_map(|agent| {
        let (variable, name) = agent.home_folder();
        let default = absolute(&known::user_home().ok()?.join(name));
        let is_moved = default != absolute(&agent.home().ok()?);
        (is_moved && is_folder(&default) && !grants.covers(&default)).then(|| {
            let (folder, title) = (default.display(), agent.title());
            format!("{folder} ({title}: {variable} names another folder; --in grants this one)")
        })
    })
}

fn protected_folders(grants: &Grants) -> impl Iterator<Item = String> {
    agents::ALL.iter().filter_map(|agent| {
        let (folder, why) =
            agent.protected_folder().filter(|it| grants.agents && !grants.covers(&it.0))?;
        Some(format!(
            "{} ({}: {why}, and macOS protects it; --in grants it)",
            folder.display(),
            agent.title()
        ))
    })
}

fn agent_homes() -> impl Iterator<Item = PathBuf> {
    agents::ALL.iter().filter_map(|agent| agent.home().ok())
}
