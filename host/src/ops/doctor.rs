//! Checking the store and the agents' settings, with a next step for each fault.

use std::path::Path;
use std::time::Duration;

use cap_std::fs::MetadataExt;
use serde::Serialize;

use super::capture::notes::{Fault, Note, Trouble};
use super::setup::store_files;
use super::status::unfinished;
use crate::error::{Code, Result};
use crate::folders::{self, Folder, settings};
use crate::mask;
use crate::model::{Agent, Scope, Time};
use crate::page::{counted, some_of};
use crate::setup::{Launch, Row, Settings, quoted};
use crate::store::{Patience, Store};

/// A store that stays locked is a finding, not something to wait out.
const PATIENCE: Patience = Patience(Duration::from_secs(5));

/// A check that fails with an error is a fault, worded by that error.
type Examine = fn(&Patient<'_>) -> Result<Verdict>;

const CHECKS: &[(&str, Examine)] = &[
    ("store", store),
    ("permissions", permissions),
    ("clearing", clearing),
    ("sweep", sweep),
    ("private", private),
    ("claude", |patient| registration(patient, Agent::Claude)),
    ("codex", |patient| registration(patient, Agent::Codex)),
    ("capture", capture),
    ("hook", hook),
];

#[derive(Serialize)]
pub struct Diagnosis {
    pub ok: bool,
    pub checks: Vec<Check>,
}

#[derive(Serialize)]
pub struct Check {
    pub name: &'static str,
    #[serde(flatten)]
    pub verdict: Verdict,
}

#[derive(Serialize)]
pub struct Verdict {
    pub ok: bool,
    pub detail: String,
    /// Every fault has one. With `ok`, it is a suggestion.
    pub next: Option<String>,
}

fn fine(detail: impl Into<String>) -> Result<Verdict> {
    Ok(Verdict { ok: true, detail: detail.into(), next: None })
}

fn note(detail: impl Into<String>, next: impl Into<String>) -> Result<Verdict> {
    Ok(Verdict { ok: true, detail: detail.into(), next: Some(next.into()) })
}

fn fault(detail: impl Into<String>, next: impl Into<String>) -> Result<Verdict> {
    Ok(Verdict { ok: false, detail: detail.into(), next: Some(next.into()) })
}

struct Patient<'a> {
    home: &'a Path,
    store: Result<Store>,
}

impl Patient<'_> {
    /// Runs a check that needs the store. If that does not open, its own check has said why.
    fn with_store(&self, check: impl FnOnce(&Store) -> Result<Verdict>) -> Result<Verdict> {
        self.store.as_ref().map_or_else(|_| fine("not checked: the store does not open"), check)
    }
}

pub fn doctor(home: &Path) -> Diagnosis {
    let patient = Patient { home, store: Store::open(home, PATIENCE) };
    let run = |&(name, examine): &(&'static str, Examine)| {
        let verdict = examine(&patient).unwrap_or_else(|error| Verdict {
            ok: false,
            detail: error.message,
            next: Some(error.hint),
        });
        Check { name, verdict }
    };
    let checks: Vec<Check> = CHECKS.iter().map(run).collect();
    Diagnosis { ok: checks.iter().all(|check| check.verdict.ok), checks }
}

fn store(patient: &Patient<'_>) -> Result<Verdict> {
    let store = patient.store.clone()?;
    match store.is_sound()? {
        true => fine(format!("{} is sound", store.path().display())),
        false => fault(
            format!("{} is damaged", store.path().display()),
            "Restore it from a backup, or move it away and run efface import --agents.",
        ),
    }
}

fn permissions(patient: &Patient<'_>) -> Result<Verdict> {
    let Ok(folder) = Folder::grant(patient.home).and_then(|folder| folder.dir.dir_metadata())
    else {
        return fine("not checked: the store's folder does not open");
    };
    let files = store_files(patient.home).into_iter().filter(|(_, file)| file.is_file());
    let files = files.map(|(name, file)| (patient.home.join(name), file.mode(), 0o600));
    let (mut details, mut commands) = (Vec::new(), Vec::new());
    for (path, mode, wanted) in
        [(patient.home.into(), folder.mode(), 0o700)].into_iter().chain(files)
    {
        if mode & 0o777 != wanted {
            details.push(format!("{} has mode {:o}", path.display(), mode & 0o777));
            commands.push(format!("chmod {wanted:o} {}", quoted(&path.to_string_lossy())));
        }
    }
    match details.is_empty() {
        true => fine("only you can read the store"),
        false => fault(details.join(", "), format!("Run: {}", commands.join("; "))),
    }
}

fn clearing(patient: &Patient<'_>) -> Result<Verdict> {
    patient.with_store(|store| match store.is_cleared()? {
        true => fine("nothing that was forgotten is left in the store's files"),
        false => fault(
            "forgotten text is still in the store's files, because a program is reading them",
            "Close whatever has the store open, then run efface doctor again to finish clearing.",
        ),
    })
}

fn sweep(patient: &Patient<'_>) -> Result<Verdict> {
    patient.with_store(|store| {
        let (details, steps): (Vec<_>, Vec<_>) =
            unfinished(store)?.iter().map(|work| (work.detail, work.next)).unzip();
        match details.is_empty() {
            true => fine("no sweep is left to finish"),
            false => fault(details.join("; "), steps.join(" ")),
        }
    })
}

fn private(patient: &Patient<'_>) -> Result<Verdict> {
    patient.with_store(|store| match store.open_windows()?.len() {
        0 if crate::veil::is_inside() => fine("this runs inside efface private run"),
        0 => fine("no private window is open"),
        open => note(
            format!("{} open, in which nothing is stored", counted(open, "private window")),
            "See them with efface private status, and close one with efface private stop.",
        ),
    })
}

fn registration(patient: &Patient<'_>, agent: Agent) -> Result<Verdict> {
    let row = Row::of(agent);
    let found = Settings::read(row)?.registration()?;
    let again = format!("Run efface setup {agent} again.");
    if found.launches.is_empty() {
        return note("not set up", format!("If you use {}, run efface setup {agent}.", row.title));
    }
    for Launch { program, store, .. } in &found.launches {
        // A bare name is looked up in the agent's PATH, which need not be this one.
        if program.starts_with('/') && !settings::is_program(Path::new(program)) {
            return fault(format!("the registered program {program} no longer exists"), again);
        }
        let is_other = |store: &&String| {
            folders::absolute(Path::new(store)) != folders::absolute(patient.home)
        };
        if let Some(store) = store.as_ref().filter(is_other) {
            let next = format!(
                "Run efface setup {agent} to use this one, or pass --home to check that one."
            );
            return fault(format!("registered with another store, {store}"), next);
        }
    }
    if !found.missing.is_empty() {
        return fault(format!("partly set up, without {}", found.missing.join(", ")), again);
    }
    if found.hooks_disabled {
        let next = format!("Remove that setting from {}.", row.path(row.hooks)?.display());
        return fault("disableAllHooks is on, so nothing is captured", next);
    }
    if found.server_disabled {
        let next = format!("Remove that setting from {}.", row.path(row.server)?.display());
        return fault("the server has enabled = false, so the agent has no efface tools", next);
    }
    fine("the server, the hooks and the skills are registered")
}

fn capture(patient: &Patient<'_>) -> Result<Verdict> {
    patient.with_store(|store| match store.last_capture(Scope::All)? {
        Some(at) => fine(format!("last at {}", at.minute())),
        None => note(
            "no session has been captured yet",
            "After efface setup, start a new session. In Codex, trust the hooks in /hooks first.",
        ),
    })
}

fn hook(patient: &Patient<'_>) -> Result<Verdict> {
    let (details, steps): (Vec<_>, Vec<_>) =
        Trouble::ALL.into_iter().filter_map(|trouble| noted(patient.home, trouble)).unzip();
    if !details.is_empty() {
        return fault(details.join("; "), steps.join(" "));
    }
    let Some(Fault { code, at }) = Fault::last(patient.home) else { return fine("no failure") };
    let (cause, remedy) = explain(code);
    let detail = format!("failed at {}: {cause}", Time(at).minute());
    let captured = patient.store.as_ref().ok().and_then(|s| s.last_capture(Scope::All).ok()?);
    match captured.is_some_and(|captured| captured.0 > at) {
        true => fine(format!("{detail}; it has captured since")),
        false => fault(
            detail,
            format!(
                "{remedy} efface import --agents catches up, and the next capture clears this."
            ),
        ),
    }
}

/// The transcripts that have this trouble, and the next step.
fn noted(home: &Path, trouble: Trouble) -> Option<(String, String)> {
    let notes = Note::all(home, trouble);
    let (cause, remedy) = explain(notes.last()?.code);
    let path = |note: &Note| mask::clean(&note.transcript.to_string_lossy()).text.into_owned();
    let paths = some_of(notes.iter().map(path), 3);
    let count = counted(notes.len(), "transcript");
    Some(match trouble {
        Trouble::Unread => (
            format!("left {count} unread, because {cause}: {paths}"),
            format!("{remedy} The next hook or efface import --agents then catches up."),
        ),
        Trouble::Damaged => (
            format!("met damaged or unreadable lines in {count}: {paths}"),
            "efface import --agents, or an import of the file, lists them and clears this.".into(),
        ),
    })
}

fn explain(code: Code) -> (&'static str, &'static str) {
    match code {
        Code::Usage => ("it was given arguments that it does not take", "Run efface setup again."),
        Code::BadInput => ("its input was not a hook event", "Run efface setup again."),
        Code::TooLarge => ("its input was too large", "The transcript still has the turn."),
        Code::Io => ("a transcript or the store could not be read", "Check their permissions."),
        Code::StoreBusy => ("the store was busy", "Let the program that writes to it finish."),
        Code::StoreDamaged => ("the store was damaged", "Restore it, or move it away."),
        Code::StoreNewer => ("the store is from a newer efface", "Run efface setup with that one."),
        Code::StoreReadOnly => ("the store was read-only", "Make it writable."),
        Code::DiskFull => ("the disk was full", "Free some space."),
        _ => ("efface has a fault", "Please report it."),
    }
}
