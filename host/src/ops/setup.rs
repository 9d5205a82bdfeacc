//! Adding efface to an agent, and taking it out again. Neither opens the store.

use std::path::Path;

use cap_std::fs::Metadata;
use serde::Serialize;

use super::capture::notes;
use super::guard;
use crate::agents::{self, Agent};
use crate::install::{Change, Edit, HookStatus, Launch, Part, Settings, quoted};
use crate::meaning::files;
use crate::model::error::Result;
use crate::os::folders::{self, Folder};
use crate::store::{FILE_NAME, KEY_FILE};

#[derive(Serialize)]
pub struct Setup {
    pub agent: &'static str,
    #[serde(skip)]
    pub title: &'static str,
    pub removed: bool,
    pub guard: bool,
    pub program: String,
    pub store: String,
    /// `None` where there is no store yet.
    pub store_bytes: Option<u64>,
    pub files: Vec<File>,
    /// Hooks and skills that look like efface's, but are not.
    pub left_alone: Vec<String>,
    pub next: Vec<Step>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Step {
    Prose(String),
    /// It ends in a command, so it is shown on one line, from which that can be copied.
    WithCommand(String),
}

#[derive(Serialize)]
pub struct File {
    pub path: String,
    pub part: Part,
    pub change: Change,
}

pub fn add(agent: &dyn Agent, home: &Path) -> Result<Setup> {
    let settings = Settings::read(agent)?;
    let launch = settings.launch(home)?;
    let left_alone = settings.lookalikes(&launch)?;
    let unreadable = settings.unreadable_file()?;
    let edits = settings.register(&launch, guard::state::is_on(home))?;
    let mut setup = Setup { left_alone, ..Setup::new(agent, launch, home, &edits) };
    setup.next.extend(unreadable.map(|file| Step::Prose(make_readable(agent, &file))));
    let advice = agent.advice();
    let contrast = advice.retention.map(|clause| format!(", while {clause}")).unwrap_or_default();
    let steps = [
        advice.after_setup.to_owned(),
        format!(
            "Run efface import --agents to bring in your earlier sessions. efface keeps what it has \
             captured until you forget it{contrast}."
        ),
        "After your next session, efface doctor shows whether it was captured.".to_owned(),
    ];
    setup.next.extend(steps.map(Step::Prose));
    Ok(setup)
}

pub(super) fn make_readable(agent: &dyn Agent, file: &Path) -> String {
    format!(
        "Take the comments and trailing commas out of {}. Until then {} cannot read it.",
        file.display(),
        agent.title()
    )
}

pub fn remove(agent: &dyn Agent, home: &Path) -> Result<Setup> {
    let settings = Settings::read(agent)?;
    let launch = settings.launch(home)?;
    // The store to tell of is the one that the agent wrote to.
    let registration = settings.registration(agent)?;
    let registered = registration.launches.into_iter().find_map(|launch| launch.store);
    let home = registered.as_ref().map_or(home, Path::new);
    let left_alone = settings.lookalikes(&launch)?;
    let edits = settings.unregister(&launch)?;
    let mut setup = Setup { removed: true, left_alone, ..Setup::new(agent, launch, home, &edits) };
    if registration.has_plugin {
        setup.next.push(Step::Prose(format!(
            "The plugin is still installed, and goes on capturing. Remove efface@efface in {}.",
            agent.title()
        )));
    }
    if setup.store_bytes.is_some() {
        // Not the whole folder: --home may name one that holds other things.
        let path = |name: &str| quoted(&home.join(name).to_string_lossy());
        let optional = [KEY_FILE, guard::state::FILE_NAME, files::FOLDER].into_iter();
        let optional = optional.filter(|name| !folders::is_missing(&home.join(name)));
        let others = Vec::from_iter([notes::FOLDER].into_iter().chain(optional).map(path));
        let (files, notes) = (path(FILE_NAME), others.join(" "));
        setup.next.extend([
            Step::WithCommand(format!("To delete the store, close your agents and run: rm -rf {files}* {notes}")),
            Step::Prose("The tombstones go with it, so a later import would bring back any forgotten message \
             that a transcript still holds."
                .to_owned()),
        ]);
    }
    Ok(setup)
}

impl Setup {
    fn new(agent: &dyn Agent, launch: Launch, home: &Path, edits: &[Edit]) -> Self {
        let file = |edit: &Edit| File {
            path: edit.path.display().to_string(),
            part: edit.part,
            change: edit.change(),
        };
        Self {
            agent: agent.name(),
            title: agent.title(),
            removed: false,
            guard: guard::state::is_on(home),
            program: launch.program,
            store: home.display().to_string(),
            store_bytes: store_files(home)
                .into_iter()
                .map(|(_, file)| file.len())
                .reduce(|a, b| a + b),
            files: edits.iter().map(file).collect(),
            left_alone: Vec::new(),
            next: Vec::new(),
        }
    }
}

/// The database and SQLite's files beside it, by name. None is opened.
pub(super) fn store_files(home: &Path) -> Vec<(String, Metadata)> {
    let Ok(folder) = Folder::grant(home) else { return Vec::new() };
    let names = ["", "-wal", "-shm"].map(|ending| format!("{FILE_NAME}{ending}"));
    let found = |name: String| folder.dir.symlink_metadata(&name).ok().map(|file| (name, file));
    names.into_iter().filter_map(found).collect()
}

/// Whether the agent of this name runs hooks that `setup` wrote.
pub fn has_hooks(name: &str) -> bool {
    let mut agent = agents::ALL.iter().filter(|agent| agent.name() == name);
    agent.any(|agent| HookStatus::read(*agent, &[]).is_ok_and(|hooks| hooks.stand_in_for_plugin()))
}

pub fn has_server(agent: &dyn Agent) -> bool {
    Settings::read(agent).is_ok_and(|settings| settings.has_server())
}
