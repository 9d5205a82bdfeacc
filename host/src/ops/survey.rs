//! What is installed on this machine, how much each holds, and what efface does for it.

use serde::Serialize;

use super::places::{Grants, default_homes, hindrances, titles};
use super::settings::settings;
use crate::agents::programs::ROWS;
use crate::agents::{self, Agent, stores};
use crate::erase::Places;
use crate::install;
use crate::model::error::Result;
use crate::os::folders::{Found, known};

#[derive(Serialize)]
pub struct Survey {
    pub installed: Vec<Installed>,
    /// The titles of the agents and programs of which nothing was found.
    pub not_found: Vec<&'static str>,
    pub not_searched: Vec<String>,
    /// The file in which the owner can add places.
    pub settings: String,
}

#[derive(Serialize)]
pub struct Installed {
    pub title: String,
    /// What `setup` takes. Null for a program that is only swept.
    pub name: Option<&'static str>,
    pub support: Support,
    /// Null where there is nothing to set up, or the agent's settings cannot be read.
    pub set_up: Option<bool>,
    /// The flag that grants its files.
    pub flag: &'static str,
    pub files: u64,
    pub bytes: u64,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Support {
    /// Import, capture, the brief, and every way of forgetting.
    Full,
    /// Words are found and overwritten.
    Sweep,
    /// The same, but in some of its stores they are only found.
    PartialSweep,
    Search,
}

/// Opens no file but the agents' settings, and not the store.
pub fn survey() -> Result<Survey> {
    let (found, missing): (Vec<&'static dyn Agent>, Vec<_>) =
        agents::ALL.iter().copied().partition(|agent| install::is_installed(*agent));
    let mut installed = Vec::new();
    for agent in found {
        let mut places = Places::default();
        places.add_agent(agent)?;
        installed.push(Installed {
            name: Some(agent.name()),
            set_up: install::is_set_up(agent).ok(),
            ..Installed::new(agent.title().to_owned(), Support::Full, &places)
        });
    }
    let rows = ROWS.iter().chain(&settings()?.places);
    let stores = stores::locate(rows.clone())?;
    for title in titles(stores.iter()) {
        let own: Vec<_> = stores.iter().filter(|store| store.row.title == title).collect();
        let support = match own.iter().filter(|store| store.row.remedy.is_some()).count() {
            0 => Support::Sweep,
            listed if listed < own.len() => Support::PartialSweep,
            _ => Support::Search,
        };
        let mut places = Places::default();
        places.add_stores(own.iter().copied());
        let mut program = Installed::new(title, support, &places);
        if own.iter().all(|store| store.row.kind.is_shell()) {
            program.flag = "--shells";
        }
        installed.push(program);
    }
    let mut not_found: Vec<_> = missing.iter().map(|agent| agent.title()).collect();
    for row in rows {
        if !not_found.contains(&row.title) && installed.iter().all(|one| one.title != row.title) {
            not_found.push(row.title);
        }
    }
    let settings = known::settings_file()?.display().to_string();
    let mut not_searched = hindrances(stores.iter());
    not_searched.extend(default_homes(&Grants::default()));
    Ok(Survey { installed, not_found, not_searched, settings })
}

impl Installed {
    fn new(title: String, support: Support, places: &Places) -> Self {
        let (mut files, mut bytes) = (0, 0);
        for (_, found) in places.list().into_values() {
            if let Found::File { bytes: size } = found {
                (files, bytes) = (files + 1, bytes + size);
            }
        }
        Self { title, name: None, support, set_up: None, flag: "--agents", files, bytes }
    }
}
