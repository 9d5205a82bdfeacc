//! The checks of the agents' settings, and of how the hook has fared.

use std::path::Path;

use super::check::{Finding, Target, fault, fine, note};
use crate::agents::{self, Agent};
use crate::install::{self, Launch, Settings};
use crate::model::error::{Code, Result};
use crate::model::{Scope, Time};
use crate::ops::capture::notes::{Fault, Note, Trouble};
use crate::ops::setup;
use crate::os::folders::{self, settings};
use crate::text::mask;
use crate::text::page::{counted, some_of};

pub(super) fn checked() -> impl Iterator<Item = &'static dyn Agent> {
    let all = agents::ALL.iter().copied();
    all.filter(|agent| agent.is_always_checked() || install::is_installed(*agent))
}

pub(super) fn registration(target: &Target<'_>, agent: &dyn Agent) -> Result<Finding> {
    let (name, settings) = (agent.name(), Settings::read(agent)?);
    let found = settings.registration(agent)?;
    let again = format!("Run efface setup {name} again.");
    if found.launches.is_empty() && !found.has_plugin {
        return note(
            "not set up",
            format!("If you use {}, run efface setup {name}.", agent.title()),
        );
    }
    for Launch { program, store, .. } in &found.launches {
        // A bare name is looked up in the agent's PATH, which need not be this one.
        if program.starts_with('/') && !settings::is_program(Path::new(program)) {
            return fault(format!("the registered program {program} no longer exists"), again);
        }
        let is_other =
            |store: &&String| folders::absolute(Path::new(store)) != folders::absolute(target.home);
        if let Some(store) = store.as_ref().filter(is_other) {
            let next = format!(
                "Run efface setup {name} to use this one, or pass --home to check that one."
            );
            return fault(format!("registered with another store, {store}"), next);
        }
    }
    if !found.missing.is_empty() {
        return fault(format!("partly set up, without {}", found.missing.join(", ")), again);
    }
    if let Some(file) = settings.unreadable_file()? {
        return fault("its settings are not plain JSON", setup::make_readable(agent, &file));
    }
    if let Some((switch, file)) = found.server_off {
        let detail = format!("the server has {switch} = false, so the agent has no efface tools");
        return fault(detail, format!("Remove that setting from {}.", file.display()));
    }
    if let Some(obstacle) = found.hook_obstacle {
        return fault(obstacle.detail, obstacle.next);
    }
    let stable = settings.launch(target.home)?.program;
    let is_behind_link = |launch: &&Launch| {
        launch.program != stable && Path::new(&launch.program) == folders::absolute(stable.as_ref())
    };
    if let Some(Launch { program, .. }) = found.launches.iter().find(is_behind_link) {
        let detail = format!("registered as {program}, which an upgrade of {stable} may remove");
        return note(detail, again);
    }
    if found.has_skills_twice {
        return note("the plugin and efface setup both give it the skills", again);
    }
    if found.has_plugin && found.launches.is_empty() {
        return match install::is_on_path() {
            true => fine("the plugin gives it the server, the hooks and the skills"),
            false => fault(
                "the plugin is installed, but efface is not on PATH",
                format!("Put it there, or run efface setup {name}."),
            ),
        };
    }
    if !found.missing_extras.is_empty() {
        return note(format!("set up, but without {}", found.missing_extras.join(" or ")), again);
    }
    fine("the server, the hooks and the skills are registered")
}

pub(super) fn capture(target: &Target<'_>) -> Result<Finding> {
    target.with_store(|store| match store.last_capture(Scope::All)? {
        Some(at) => fine(format!("last at {}", at.minute())),
        None => {
            let mut steps = vec!["After efface setup, start a new session."];
            steps.extend(checked().filter_map(|agent| agent.advice().before_capture));
            note("no session has been captured yet", steps.join(" "))
        }
    })
}

pub(super) fn hook(target: &Target<'_>) -> Result<Finding> {
    let (details, steps): (Vec<_>, Vec<_>) =
        Trouble::ALL.into_iter().filter_map(|trouble| noted(target.home, trouble)).unzip();
    if !details.is_empty() {
        return fault(details.join("; "), steps.join(" "));
    }
    let Some(Fault { code, at }) = Fault::last(target.home) else { return fine("no failure") };
    let (cause, remedy) = explain(code);
    let detail = format!("failed at {}: {cause}", Time(at).minute());
    let captured = target.store.as_ref().ok().and_then(|s| s.last_capture(Scope::All).ok()?);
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
