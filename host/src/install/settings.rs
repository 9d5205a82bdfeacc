//! All of efface's files in one agent's folders, read and edited in memory and then saved together.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::edit::{self, Change, Edit, Part};
use super::entries::{self, Entries, HookSet};
use super::json::Json;
use super::launch::Launch;
use super::notes::{self, Notes};
use super::program::NAME;
use super::{plugin, toml};
use crate::agents::setup::{HookForm, Installation, Syntax};
use crate::agents::{self, Agent};
use crate::model::error::Result;
use crate::os::folders::{self, known, settings};

pub const SKILLS: [(&str, &str); 4] = [
    ("efface-record", include_str!("../../plugin/skills/efface-record/SKILL.md")),
    ("efface-recall", include_str!("../../plugin/skills/efface-recall/SKILL.md")),
    ("efface-forget", include_str!("../../plugin/skills/efface-forget/SKILL.md")),
    ("efface-review", include_str!("../../plugin/skills/efface-review/SKILL.md")),
];

/// Ends each skill, and tells it from a file of the owner's in the same place.
const SKILL_MARK: &str =
    "<!-- efface setup rewrites and removes this file. Delete this line to make it yours. -->";

/// Whether its settings name efface's server or any of its hooks.
pub fn is_set_up(agent: &dyn Agent) -> Result<bool> {
    Settings::read(agent)?.is_registered()
}

pub struct Settings {
    agent: &'static str,
    pub(super) wanted: Installation,
    pub(super) server: Edit,
    /// efface's entry in that file as it was read, with a `command` and `args`, or null.
    pub(super) server_entry: Value,
    pub(super) hooks: Edit,
    /// [`SKILLS`], then the agent's commands.
    pub(super) skills: Vec<Edit>,
    pub(super) notes: Notes,
    notes_file: Edit,
    /// The marketplace's plugin is on, and brings the skills.
    pub(super) has_plugin: bool,
}

impl Settings {
    pub fn read(agent: &dyn Agent) -> Result<Self> {
        let wanted = agent.installation()?;
        let skill = |path: PathBuf| Edit::read(Part::Skill, &path);
        let notes_file = Edit::read(Part::Notes, &wanted.folder.join(notes::FILE_NAME))?;
        let (server, key) = (Edit::read(Part::Server, &wanted.server.file)?, wanted.server.key);
        let hooks = Edit::read(Part::Hooks, &wanted.hooks.file)?;
        Ok(Self {
            has_plugin: hook_settings(&hooks, wanted.hooks.form)
                .is_ok_and(|it| agent.has_marketplace_plugin(&it.value)),
            agent: agent.name(),
            server_entry: server.parse(|text| match wanted.server.syntax {
                Syntax::Json => Ok(with_args(Json::parse(text)?.value[key][NAME].clone())),
                Syntax::Toml => toml::entry(text, key),
            })?,
            server,
            hooks,
            skills: skill_files(&wanted).map(skill).collect::<Result<_>>()?,
            notes: Notes::parse(notes_file.before.as_deref()),
            notes_file,
            wanted,
        })
    }

    pub(super) fn hook_settings(&self) -> Result<Json> {
        hook_settings(&self.hooks, self.wanted.hooks.form)
    }

    fn is_registered(&self) -> Result<bool> {
        let (hooks, set) = (self.hook_settings()?, HookSet::capturing(&self.wanted.hooks));
        Ok(self.server_entry["command"].is_string()
            || self.has_plugin
            || plugin::launch(&self.hooks).is_some()
            || set.events.iter().any(|(event, _)| !set.found(&hooks, event, &[]).is_empty()))
    }

    /// This program and `store`, as these settings should name them.
    pub fn launch(&self, store: &Path) -> Result<Launch> {
        Launch::this_program(store, self.server_entry["command"].as_str())
    }

    /// What looks like efface's but is the owner's, and so is neither rewritten nor removed.
    pub fn lookalikes(&self, launch: &Launch) -> Result<Vec<String>> {
        let (aliases, hooks) = (aliases(launch, &self.server_entry), self.hook_settings()?);
        let mut found = Vec::new();
        for (event, _) in &self.wanted.hooks.events {
            let commands = entries::commands(&hooks, event);
            if commands.iter().any(|(_, command)| Launch::resembles_hook(command, &aliases)) {
                found.push(format!("a {event} hook in {}", self.hooks.path.display()));
            }
        }
        let is_plugin = matches!(self.wanted.hooks.form, HookForm::Plugin(_));
        let plugin = Some(&self.hooks).filter(|file| is_plugin && plugin::is_owners(file));
        let skills = self.skills.iter().filter(|skill| is_owners(skill));
        found.extend(plugin.into_iter().chain(skills).map(|file| file.path.display().to_string()));
        Ok(found)
    }

    pub fn register(mut self, launch: &Launch, guards: bool) -> Result<Vec<Edit>> {
        let (wanted, aliases) = (&self.wanted, aliases(launch, &self.server_entry));
        match wanted.hooks.form {
            HookForm::Settings(members) => {
                Entries::edit(&mut self.hooks, &mut self.notes, |entries| {
                    entries.add_members(members)?;
                    entries.add_hooks(&HookSet::capturing(&wanted.hooks), launch, &aliases)?;
                    entries.switch_hooks(
                        &HookSet::guarding(&wanted.hooks, self.agent),
                        guards,
                        launch,
                        &aliases,
                    )?;
                    if let Some(line) = &wanted.status_line {
                        entries.add_status_line(line, launch, &aliases)?;
                    }
                    wanted
                        .permissions
                        .iter()
                        .try_for_each(|permissions| entries.add_rules(permissions))
                })?
            }
            HookForm::Plugin(_) if plugin::is_owners(&self.hooks) => {}
            HookForm::Plugin(source) => {
                let flags =
                    HookSet::capturing(&wanted.hooks).flags(plugin::launch(&self.hooks).as_ref());
                self.hooks.after = Some(plugin::text(source, launch, &flags, guards));
            }
        }
        let (key, mut entry) = (wanted.server.key, wanted.server.entry.clone());
        let args = launch.args("mcp", &Launch::of_server(&self.server_entry).flags);
        if entry["command"].is_array() {
            entry["command"] = [launch.program.clone()].into_iter().chain(args).collect();
        } else {
            (entry["command"], entry["args"]) = (json!(launch.program), json!(args));
        }
        let server =
            if self.server.path == self.hooks.path { &mut self.hooks } else { &mut self.server };
        match wanted.server.syntax {
            Syntax::Json => Entries::edit(server, &mut self.notes, |entries| {
                entries.add_server(&format!("/{key}/{NAME}"), &entry)
            })?,
            Syntax::Toml => server.rewrite(|text| toml::add(text, key, &entry))?,
        }
        let shared = if self.has_plugin { self.others_skills() } else { Vec::new() };
        for (skill, (_, text)) in self.skills.iter_mut().zip(SKILLS.iter().chain(wanted.commands)) {
            if !is_owners(skill) {
                let is_wanted = !self.has_plugin || shared.contains(&skill.path);
                skill.after = is_wanted.then(|| format!("{text}\n{SKILL_MARK}\n"));
            }
        }
        for file in [&self.hooks, &self.server] {
            file.before.iter().for_each(|text| self.notes.note_blank(&file.path, "", text));
        }
        for folder in self.folders().iter().filter(|path| settings::is_empty_folder(path)) {
            self.notes.note_blank(folder, "", "");
        }
        self.notes_file.after = self.notes.text();
        self.save()
    }

    /// What its hooks run, if they write to `store`.
    pub fn launch_of(&self, store: &Path) -> Result<Option<Launch>> {
        let (now, json) = (self.launch(store)?, self.hook_settings()?);
        let (aliases, set) =
            (aliases(&now, &self.server_entry), HookSet::capturing(&self.wanted.hooks));
        let hooks = set.events.iter().flat_map(|(event, _)| set.found(&json, event, &aliases));
        let is_same =
            |other: &String| folders::absolute(Path::new(other)) == folders::absolute(store);
        let launches = hooks.map(|(_, launch)| launch).chain(plugin::launch(&self.hooks));
        // The marketplace's plugin names no store.
        let is_default =
            known::store_home(None).is_ok_and(|home| is_same(&home.display().to_string()));
        let mut launches = launches.chain((self.has_plugin && is_default).then(|| now.clone()));
        Ok(launches.find(|launch| launch.store.as_ref().is_none_or(is_same)))
    }

    /// Adds the guard's hooks beside those for `store`, or removes them. Whether that changed anything.
    pub fn guard(mut self, store: &Path, on: bool) -> Result<bool> {
        let Some(launch) = self.launch_of(store)? else { return Ok(false) };
        let set = HookSet::guarding(&self.wanted.hooks, self.agent);
        match self.wanted.hooks.form {
            HookForm::Settings(_) => Entries::edit(&mut self.hooks, &mut self.notes, |entries| {
                entries.switch_hooks(&set, on, &launch, &aliases(&launch, &self.server_entry))
            })?,
            HookForm::Plugin(_) if plugin::is_owners(&self.hooks) => {}
            HookForm::Plugin(source) => {
                self.hooks.after = Some(plugin::text(source, &launch, &launch.flags, on));
            }
        }
        self.notes_file.after = self.notes.text();
        Ok(self.save()?.iter().any(|edit| edit.change() != Change::Unchanged))
    }

    pub fn unregister(mut self, launch: &Launch) -> Result<Vec<Edit>> {
        let (wanted, aliases) = (&self.wanted, aliases(launch, &self.server_entry));
        match wanted.hooks.form {
            HookForm::Settings(members) => {
                Entries::edit(&mut self.hooks, &mut self.notes, |entries| {
                    wanted
                        .permissions
                        .iter()
                        .try_for_each(|permissions| entries.remove_rules(permissions))?;
                    if let Some(line) = &wanted.status_line {
                        entries.remove_status_line(line, &aliases)?;
                    }
                    entries
                        .remove_hooks(&HookSet::guarding(&wanted.hooks, self.agent), &aliases)?;
                    entries.remove_hooks(&HookSet::capturing(&wanted.hooks), &aliases)?;
                    entries.remove_members(members)
                })?
            }
            HookForm::Plugin(_) if plugin::is_owners(&self.hooks) => {}
            HookForm::Plugin(_) => self.hooks.after = None,
        }
        let server =
            if self.server.path == self.hooks.path { &mut self.hooks } else { &mut self.server };
        let key = wanted.server.key;
        match wanted.server.syntax {
            Syntax::Json => Entries::edit(server, &mut self.notes, |entries| {
                entries.remove(&format!("/{key}/{NAME}"))
            })?,
            Syntax::Toml => server.rewrite(|text| toml::remove(text, key))?,
        }
        for file in [&mut self.hooks, &mut self.server] {
            if file.change() != Change::Unchanged
                && file.after.as_deref().is_some_and(notes::is_blank)
            {
                match self.notes.spelling(&file.path, "") {
                    Some(spelling) => file.after = Some(spelling.to_owned()),
                    None if settings::is_link(&file.path) => {}
                    None => file.after = None,
                }
            }
        }
        let shared = self.others_skills();
        let skills = self
            .skills
            .iter_mut()
            .filter(|skill| !is_owners(skill) && !shared.contains(&skill.path));
        skills.chain([&mut self.notes_file]).for_each(|file| file.after = None);
        let mut made = self.folders();
        made.retain(|folder| self.notes.spelling(folder, "").is_none());
        let edits = self.save()?;
        let emptied = |folder: &&PathBuf| {
            edits.iter().any(|e| e.change() == Change::Deleted && e.path.starts_with(folder))
        };
        made.iter().filter(emptied).for_each(|folder| settings::delete_if_empty(folder));
        Ok(edits)
    }

    /// The skills of the other agents that are set up, which may load them from the same folder.
    /// Settings that cannot be read may well name efface.
    fn others_skills(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for &other in agents::ALL.iter().filter(|other| other.name() != self.agent) {
            let Ok(wanted) = other.installation() else { continue };
            if wanted.skills_folder == self.wanted.skills_folder && is_set_up(other).unwrap_or(true)
            {
                paths.extend(skill_files(&wanted));
            }
        }
        paths
    }

    /// The folders that setup may have to make, the deepest first: each skill's own, the two around
    /// those, the hooks', the agent's own, and all between that one and the user's home.
    fn folders(&self) -> Vec<PathBuf> {
        let own = self.skills.iter().filter_map(|skill| skill.path.parent());
        let around = own.clone().take(1).flat_map(|folder| folder.ancestors().skip(1).take(2));
        let (agents, home) = (self.notes_file.path.ancestors().skip(1), known::user_home().ok());
        let is_in_home = |folder: &&Path| {
            folder
                .parent()
                .zip(home.as_ref())
                .is_some_and(|(parent, home)| parent.starts_with(home))
        };
        let agents = agents.clone().take(1).chain(agents.take_while(is_in_home));
        let all = own.chain(around).chain(self.hooks.path.parent()).chain(agents);
        let mut folders: Vec<PathBuf> = all.map(Path::to_owned).collect();
        folders.sort_by(|a, b| b.cmp(a));
        folders
    }

    fn save(self) -> Result<Vec<Edit>> {
        // One file that has both was edited as the hooks'.
        let server = Some(self.server).filter(|server| server.path != self.hooks.path);
        let files =
            server.into_iter().chain([self.hooks]).chain(self.skills).chain([self.notes_file]);
        let edits: Vec<Edit> = files.filter(|e| e.before.is_some() || e.after.is_some()).collect();
        edit::save(&edits)?;
        Ok(edits)
    }
}

fn skill_files(wanted: &Installation) -> impl Iterator<Item = PathBuf> {
    let skills = SKILLS.iter().chain(wanted.commands);
    skills.map(|(name, _)| wanted.skills_folder.join(name).join("SKILL.md"))
}

/// A plugin has no settings in it.
pub(super) fn hook_settings(file: &Edit, form: HookForm) -> Result<Json> {
    match form {
        HookForm::Settings(_) => file.parse(Json::parse),
        HookForm::Plugin(_) => Json::parse(""),
    }
}

/// Splits a `command` that is a list into the program and its `args`.
fn with_args(mut entry: Value) -> Value {
    if let Some((program, args)) = entry["command"].as_array().and_then(|all| all.split_first()) {
        (entry["command"], entry["args"]) = (json!(program), json!(args));
    }
    entry
}

pub(super) fn is_owners(skill: &Edit) -> bool {
    skill.before.as_ref().is_some_and(|text| !text.contains(SKILL_MARK))
}

fn aliases<'a>(now: &'a Launch, server_entry: &'a Value) -> Vec<&'a str> {
    server_entry["command"].as_str().into_iter().chain([now.program.as_str()]).collect()
}
