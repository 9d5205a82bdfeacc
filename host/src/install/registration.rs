//! Reading what an agent's settings say about efface.

use std::path::PathBuf;

use super::edit::{Edit, Part};
use super::entries::HookSet;
use super::json::Json;
use super::launch::Launch;
use super::program::{NAME, can_run};
use super::settings::{SKILLS, Settings, hook_settings, is_owners};
use super::{entries, plugin};
use crate::agents::Agent;
use crate::agents::setup::{HookForm, HookObstacle, Installation, RegisteredHooks, Syntax};
use crate::model::error::{Error, Result};
use crate::os::folders::settings;

/// Whether any of the agent's own folders exists.
pub fn is_installed(agent: &dyn Agent) -> bool {
    let own = [agent.home(), agent.installation().map(|wanted| wanted.folder)];
    let mut folders =
        own.into_iter().flatten().chain(agent.transcript_folders().unwrap_or_default());
    folders.any(|folder| settings::is_folder(&folder))
}

pub struct Registration {
    /// Each different command: of the server, the hooks and the status line.
    pub launches: Vec<Launch>,
    pub missing: Vec<String>,
    /// What is missing but not needed for capture. An earlier version did not write these.
    pub missing_extras: Vec<String>,
    pub hook_obstacle: Option<HookObstacle>,
    /// The marketplace's plugin is on.
    pub has_plugin: bool,
    /// So are skills that `setup` wrote, which the agent then lists twice.
    pub has_skills_twice: bool,
    /// The field that turns the server off, and its file.
    pub server_off: Option<(&'static str, PathBuf)>,
}

#[derive(Default)]
pub struct HookStatus {
    launches: Vec<Launch>,
    missing: Vec<String>,
    obstacle: Option<HookObstacle>,
    /// The agent cannot read their file.
    is_unreadable: bool,
}

impl HookStatus {
    /// Leaves the server's file unread, which can be megabytes long.
    pub fn read(agent: &dyn Agent, aliases: &[&str]) -> Result<Self> {
        Self::of(agent, aliases, false)
    }

    /// Fails with the reason why the agent would not run all that the guard needs.
    pub fn guard(agent: &dyn Agent, aliases: &[&str]) -> Result<()> {
        let status = Self::of(agent, aliases, true)?;
        let again = format!("Run efface setup {} again.", agent.name());
        match status.obstacle {
            _ if !status.missing.is_empty() => {
                Err(Error::input(format!("it lacks {}", status.missing.join(", ")), again))
            }
            Some(obstacle) => Err(Error::input(obstacle.detail, obstacle.next)),
            None if status.is_unreadable => Err(Error::input("it cannot read its settings", again)),
            None => Ok(()),
        }
    }

    fn of(agent: &dyn Agent, aliases: &[&str], with_guard: bool) -> Result<Self> {
        let Installation { hooks: wanted, reads_jsonc, .. } = agent.installation()?;
        let file = Edit::read(Part::Hooks, &wanted.file)?;
        let (json, mut status, mut positions) =
            (hook_settings(&file, wanted.form)?, Self::default(), Vec::new());
        match wanted.form {
            HookForm::Settings(members) => {
                let absent = members.iter().filter(|(name, _)| json.value[name].is_null());
                status.missing.extend(absent.map(|(name, _)| format!("the hooks' {name}")));
            }
            HookForm::Plugin(_) => match plugin::launch(&file) {
                Some(_) if with_guard && !plugin::guards(&file) => {
                    status.missing.push("the guard in its plugin".to_owned());
                }
                Some(launch) => status.launches.push(launch),
                None => status.missing.push("the plugin".to_owned()),
            },
        }
        let guard = with_guard.then(|| HookSet::guarding(&wanted, agent.name()));
        let capturing = HookSet::capturing(&wanted);
        let are_plugins =
            capturing.events.iter().all(|(it, _)| capturing.found(&json, it, aliases).is_empty())
                && agent.has_marketplace_plugin(&json.value);
        let sets = Vec::from_iter((!are_plugins).then_some(capturing).into_iter().chain(guard));
        for (set, event) in sets.iter().flat_map(|set| set.events.iter().map(move |e| (set, e.0))) {
            let found = set.found(&json, event, aliases);
            status.missing.extend(found.is_empty().then(|| format!("the {event} hook")));
            positions.extend(found.first().map(|(position, _)| *position));
            status.launches.extend(found.into_iter().map(|(_, launch)| launch));
        }
        if are_plugins && with_guard && !can_run(NAME) {
            status.missing.push("efface on PATH, for the plugin".to_owned());
        }
        let hooks = RegisteredHooks {
            file: &file.path,
            settings: &json.value,
            positions: &positions,
            are_plugins,
        };
        let is_unreadable = !reads_jsonc && !json.is_plain();
        Ok(Self { obstacle: agent.hook_obstacle(&hooks)?, is_unreadable, ..status })
    }

    /// Whether the hooks that `setup` wrote do all that the plugin's would.
    pub fn stand_in_for_plugin(&self) -> bool {
        self.all_run() && self.launches.first().is_some_and(|launch| can_run(&launch.program))
    }

    pub fn all_run(&self) -> bool {
        self.missing.is_empty() && self.obstacle.is_none() && !self.is_unreadable
    }
}

impl Settings {
    pub fn registration(&self, agent: &dyn Agent) -> Result<Registration> {
        let aliases = Vec::from_iter(self.server_entry["command"].as_str());
        let server = aliases.first().map(|_| Launch::of_server(&self.server_entry));
        let (hooks, json) = (HookStatus::read(agent, &aliases)?, self.hook_settings()?);
        let lacks_server = server.is_none() && !self.has_plugin;
        let mut missing = Vec::from_iter(lacks_server.then(|| "the server".to_owned()));
        missing.extend(hooks.missing);
        for (skill, (name, _)) in self.skills.iter().zip(SKILLS).take(self.needed_skills()) {
            missing.extend(skill.before.is_none().then(|| format!("the {name} skill")));
        }
        let mut launches: Vec<Launch> = server.into_iter().chain(hooks.launches).collect();
        // A status line alone does not make an agent set up.
        if let Some(line) = &self.wanted.status_line
            && self.notes.was_added(&self.hooks.path, line.pointer)
            && !launches.is_empty()
        {
            launches.extend(entries::status_line(&json, line, &aliases));
        }
        launches.sort();
        launches.dedup();
        let off = self.wanted.server.switch.filter(|switch| self.server_entry[switch] == false);
        Ok(Registration {
            launches,
            missing,
            missing_extras: self.missing_extras(&json),
            hook_obstacle: hooks.obstacle,
            has_plugin: self.has_plugin,
            has_skills_twice: self.has_plugin
                && self.skills.iter().any(|it| it.before.is_some() && !is_owners(it)),
            server_off: off.map(|switch| (switch, self.server.path.clone())),
        })
    }

    /// A file with a comment or a trailing comma, if the agent takes none.
    pub fn unreadable_file(&self) -> Result<Option<PathBuf>> {
        let server = matches!(self.wanted.server.syntax, Syntax::Json).then_some(&self.server);
        let hooks = matches!(self.wanted.hooks.form, HookForm::Settings(_)).then_some(&self.hooks);
        for file in hooks.into_iter().chain(server) {
            if !self.wanted.reads_jsonc && !file.parse(Json::parse)?.is_plain() {
                return Ok(Some(file.path.clone()));
            }
        }
        Ok(None)
    }

    /// The first release wrote three, and a plugin brings its own.
    fn needed_skills(&self) -> usize {
        if self.has_plugin { 0 } else { 3 }
    }

    /// Whether the agent has efface's server from `setup`.
    pub fn has_server(&self) -> bool {
        let is_off = self.wanted.server.switch.is_some_and(|it| self.server_entry[it] == false);
        self.server_entry["command"].as_str().is_some_and(can_run) && !is_off
    }

    fn missing_extras(&self, json: &Json) -> Vec<String> {
        let mut missing = Vec::new();
        if let HookForm::Plugin(source) = self.wanted.hooks.form
            && plugin::is_outdated(&self.hooks, source)
        {
            missing.push("this version's plugin".to_owned());
        }
        if self.wanted.status_line.iter().any(|line| json.get(line.pointer).is_none()) {
            missing.push("the status line".to_owned());
        }
        if self
            .wanted
            .permissions
            .iter()
            .any(|rules| !entries::missing_rules(json, rules).is_empty())
        {
            missing.push("permission for the reading tools".to_owned());
        }
        let skills = SKILLS.iter().map(|(name, _)| format!("the {name} skill"));
        let names = skills
            .chain(self.wanted.commands.iter().map(|(name, _)| format!("the /{name} command")));
        for (skill, name) in self.skills.iter().zip(names).skip(self.needed_skills()) {
            missing.extend((skill.before.is_none() && !self.has_plugin).then_some(name));
        }
        missing
    }
}
