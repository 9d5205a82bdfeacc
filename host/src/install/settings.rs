//! All of efface's files in one agent's folders, read and edited in memory and then saved together.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::edit::{self, Change, Edit, Part};
use super::entries::{self, Entries};
use super::json::Json;
use super::launch::{Launch, NAME};
use super::notes::{self, Notes};
use super::toml;
use crate::agents::Agent;
use crate::agents::setup::{Installation, Syntax};
use crate::model::error::Result;
use crate::os::folders::settings;

pub const SKILLS: [(&str, &str); 3] = [
    ("efface-record", include_str!("../../skills/efface-record/SKILL.md")),
    ("efface-recall", include_str!("../../skills/efface-recall/SKILL.md")),
    ("efface-forget", include_str!("../../skills/efface-forget/SKILL.md")),
];

/// Ends each skill, and tells it from a file of the owner's in the same place.
const SKILL_MARK: &str =
    "<!-- efface setup rewrites and removes this file. Delete this line to make it yours. -->";

pub struct Settings {
    pub(super) wanted: Installation,
    pub(super) server: Edit,
    /// efface's entry in that file as it was read, or null.
    pub(super) server_entry: Value,
    pub(super) hooks: Edit,
    /// [`SKILLS`], then the agent's commands.
    pub(super) skills: Vec<Edit>,
    pub(super) notes: Notes,
    notes_file: Edit,
}

impl Settings {
    pub fn read(agent: &dyn Agent) -> Result<Self> {
        let wanted = agent.installation()?;
        let skill = |(name, _): &(&str, &str)| {
            Edit::read(Part::Skill, &wanted.skills_folder.join(name).join("SKILL.md"))
        };
        let notes_file = Edit::read(Part::Notes, &wanted.folder.join(notes::FILE_NAME))?;
        let (server, key) = (Edit::read(Part::Server, &wanted.server.file)?, wanted.server.key);
        Ok(Self {
            server_entry: server.parse(|text| match wanted.server.syntax {
                Syntax::Json => Ok(Json::parse(text)?.value[key][NAME].clone()),
                Syntax::Toml => toml::entry(text, key),
            })?,
            server,
            hooks: Edit::read(Part::Hooks, &wanted.hooks.file)?,
            skills: SKILLS.iter().chain(wanted.commands).map(skill).collect::<Result<_>>()?,
            notes: Notes::parse(notes_file.before.as_deref()),
            notes_file,
            wanted,
        })
    }

    /// This program and `store`, as these settings should name them.
    pub fn launch(&self, store: &Path) -> Result<Launch> {
        Launch::this_program(store, self.server_entry["command"].as_str())
    }

    /// What looks like efface's but is the owner's, and so is neither rewritten nor removed.
    pub fn lookalikes(&self, launch: &Launch) -> Result<Vec<String>> {
        let (aliases, hooks) =
            (aliases(launch, &self.server_entry), self.hooks.parse(Json::parse)?);
        let mut found = Vec::new();
        for (event, _) in &self.wanted.hooks.events {
            let commands = entries::commands(&hooks, event);
            if commands.iter().any(|(_, command)| Launch::resembles_hook(command, &aliases)) {
                found.push(format!("a {event} hook in {}", self.hooks.path.display()));
            }
        }
        let skills = self.skills.iter().filter(|skill| is_owners(skill));
        found.extend(skills.map(|skill| skill.path.display().to_string()));
        Ok(found)
    }

    pub fn register(mut self, launch: &Launch) -> Result<Vec<Edit>> {
        let (wanted, aliases) = (&self.wanted, aliases(launch, &self.server_entry));
        Entries::edit(&mut self.hooks, &mut self.notes, |entries| {
            entries.add_hooks(&wanted.hooks, launch, &aliases)?;
            if let Some(line) = &wanted.status_line {
                entries.add_status_line(line, launch, &aliases)?;
            }
            wanted.permissions.iter().try_for_each(|permissions| entries.add_rules(permissions))
        })?;
        let (key, mut entry) = (wanted.server.key, wanted.server.entry.clone());
        entry["command"] = launch.program.as_str().into();
        entry["args"] = launch.args("mcp", &Launch::of_server(&self.server_entry).flags).into();
        match wanted.server.syntax {
            Syntax::Json => Entries::edit(&mut self.server, &mut self.notes, |entries| {
                entries.add_server(&format!("/{key}/{NAME}"), &entry)
            })?,
            Syntax::Toml => self.server.rewrite(|text| toml::add(text, key, &entry))?,
        }
        for (skill, (_, text)) in self.skills.iter_mut().zip(SKILLS.iter().chain(wanted.commands)) {
            if !is_owners(skill) {
                skill.after = Some(format!("{text}\n{SKILL_MARK}\n"));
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

    pub fn unregister(mut self, launch: &Launch) -> Result<Vec<Edit>> {
        let (wanted, aliases) = (&self.wanted, aliases(launch, &self.server_entry));
        Entries::edit(&mut self.hooks, &mut self.notes, |entries| {
            wanted
                .permissions
                .iter()
                .try_for_each(|permissions| entries.remove_rules(permissions))?;
            if let Some(line) = &wanted.status_line {
                entries.remove_status_line(line, &aliases)?;
            }
            entries.remove_hooks(&wanted.hooks, &aliases)
        })?;
        let key = wanted.server.key;
        match wanted.server.syntax {
            Syntax::Json => Entries::edit(&mut self.server, &mut self.notes, |entries| {
                entries.remove(&format!("/{key}/{NAME}"))
            })?,
            Syntax::Toml => self.server.rewrite(|text| toml::remove(text, key))?,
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
        let skills = self.skills.iter_mut().filter(|skill| !is_owners(skill));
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

    /// The folders that setup may have to make, the deepest first: each skill's own, the two around
    /// those, and the hooks'.
    fn folders(&self) -> Vec<PathBuf> {
        let own = self.skills.iter().filter_map(|skill| skill.path.parent());
        let around = own.clone().take(1).flat_map(|folder| folder.ancestors().skip(1).take(2));
        own.chain(around).chain(self.hooks.path.parent()).map(Path::to_owned).collect()
    }

    fn save(self) -> Result<Vec<Edit>> {
        let files =
            [self.server, self.hooks].into_iter().chain(self.skills).chain([self.notes_file]);
        let edits: Vec<Edit> = files.filter(|e| e.before.is_some() || e.after.is_some()).collect();
        edit::save(&edits)?;
        Ok(edits)
    }
}

fn is_owners(skill: &Edit) -> bool {
    skill.before.as_ref().is_some_and(|text| !text.contains(SKILL_MARK))
}

fn aliases<'a>(now: &'a Launch, server_entry: &'a Value) -> Vec<&'a str> {
    server_entry["command"].as_str().into_iter().chain([now.program.as_str()]).collect()
}
