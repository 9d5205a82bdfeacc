//! Registering efface in an agent's settings files. The agent's own program is never run.

mod agents;
mod blanks;
mod claude;
mod edit;
mod entries;
mod json;
mod launch;
mod program;
mod registration;
mod toml;
mod trust;

use std::path::{Path, PathBuf};

pub use self::agents::Row;
use self::agents::{Place, Syntax};
use self::blanks::Blanks;
pub use self::edit::{Change, Edit, Part};
use self::entries::Entries;
use self::json::Json;
pub use self::launch::{Launch, quoted};
pub use self::registration::Hooks;
pub use self::trust::Skipped;
use crate::model::error::{Error, Result};
use crate::os::folders::settings;

const BOM: char = '\u{feff}';

const SKILLS: [(&str, &str); 3] = [
    ("efface-record", include_str!("../../skills/efface-record/SKILL.md")),
    ("efface-recall", include_str!("../../skills/efface-recall/SKILL.md")),
    ("efface-forget", include_str!("../../skills/efface-forget/SKILL.md")),
];

/// Claude Code refuses `/forgetted` unless a skill has that name. Codex takes no new commands.
const FORGETTED: (&str, &str) = ("forgetted", include_str!("../../skills/forgetted/SKILL.md"));

/// Ends each skill, and tells it from a file of the owner's in the same place.
const SKILL_MARK: &str =
    "<!-- efface setup rewrites and removes this file. Delete this line to make it yours. -->";

/// All of efface's files in one agent's folders, read and edited in memory.
pub struct Settings {
    row: &'static Row,
    server: Edit,
    hooks: Edit,
    skills: Vec<Edit>,
    notes: Edit,
    blanks: Blanks,
}

impl Settings {
    pub fn read(row: &'static Row) -> Result<Self> {
        let folder = row.path(row.skills)?;
        let skill = |(name, _)| Edit::read(Part::Skill, folder.join(name).join("SKILL.md"));
        let notes = Edit::read(Part::Notes, row.path(Place::AgentHome(blanks::FILE_NAME))?)?;
        Ok(Self {
            row,
            server: Edit::read(Part::Server, row.path(row.server)?)?,
            hooks: Edit::read(Part::Hooks, row.path(row.hooks)?)?,
            skills: row.all_skills().map(skill).collect::<Result<_>>()?,
            blanks: Blanks::parse(notes.before.as_deref()),
            notes,
        })
    }

    /// This program and `store`, as these settings should name them.
    pub fn launch(&self, store: &Path) -> Result<Launch> {
        let registered = self.registered_server()?;
        Launch::this_program(store, registered.as_ref().map(|server| server.program.as_str()))
    }

    /// What looks like efface's but is the owner's, and so is neither rewritten nor removed.
    pub fn lookalikes(&self, launch: &Launch) -> Result<Vec<String>> {
        let (earlier, hooks) = (self.registered_server()?, self.hooks.parse(Json::parse)?);
        let (aliases, mut found) = (aliases(launch, earlier.as_ref()), Vec::new());
        for (event, _) in entries::events(self.row.session_end_seconds) {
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
        let earlier = self.registered_server()?;
        let aliases = aliases(launch, earlier.as_ref());
        let events = entries::events(self.row.session_end_seconds);
        edit_json(&mut self.hooks, &mut self.blanks, |entries| {
            events.into_iter().try_for_each(|event| entries.add_hook(event, launch, &aliases))
        })?;
        match self.row.server_syntax {
            Syntax::Json => {
                edit_json(&mut self.hooks, &mut self.blanks, |entries| {
                    entries.add_status_line(launch, &aliases)?;
                    entries.allow_reading()
                })?;
                edit_json(&mut self.server, &mut self.blanks, |e| e.add_server(launch))?
            }
            Syntax::Toml => self.server.rewrite(|text| toml::add_server(text, launch))?,
        }
        for (skill, (_, text)) in self.skills.iter_mut().zip(self.row.all_skills()) {
            if !is_owners(skill) {
                skill.after = Some(format!("{text}\n{SKILL_MARK}\n"));
            }
        }
        for file in [&self.hooks, &self.server] {
            file.before.iter().for_each(|text| self.blanks.note(&file.path, "", text));
        }
        for folder in self.row.folders()?.iter().filter(|path| settings::is_empty_folder(path)) {
            self.blanks.note(folder, "", "");
        }
        self.notes.after = self.blanks.text();
        self.save()
    }

    pub fn unregister(mut self, launch: &Launch) -> Result<Vec<Edit>> {
        let earlier = self.registered_server()?;
        let aliases = aliases(launch, earlier.as_ref());
        let events = entries::events(self.row.session_end_seconds);
        edit_json(&mut self.hooks, &mut self.blanks, |entries| {
            events.iter().for_each(|(event, _)| entries.remove_hooks(event, &aliases));
            entries.remove_status_line(&aliases);
            entries.remove_added_rules();
            Ok(())
        })?;
        match self.row.server_syntax {
            Syntax::Json => edit_json(&mut self.server, &mut self.blanks, |entries| {
                entries.remove_server();
                Ok(())
            })?,
            Syntax::Toml => self.server.rewrite(toml::remove_server)?,
        }
        for file in [&mut self.hooks, &mut self.server] {
            if file.change() != Change::Unchanged
                && file.after.as_deref().is_some_and(blanks::is_blank)
            {
                match self.blanks.spelling(&file.path, "") {
                    Some(spelling) => file.after = Some(spelling.to_owned()),
                    None if settings::is_link(&file.path) => {}
                    None => file.after = None,
                }
            }
        }
        let skills = self.skills.iter_mut().filter(|skill| !is_owners(skill));
        skills.chain([&mut self.notes]).for_each(|file| file.after = None);
        let mut made = self.row.folders()?;
        made.retain(|folder| self.blanks.spelling(folder, "").is_none());
        let edits = self.save()?;
        let emptied = |folder: &&PathBuf| {
            edits.iter().any(|e| e.change() == Change::Deleted && e.path.starts_with(folder))
        };
        made.iter().filter(emptied).for_each(|folder| settings::delete_if_empty(folder));
        Ok(edits)
    }

    fn registered_server(&self) -> Result<Option<Launch>> {
        match self.row.server_syntax {
            Syntax::Json => Ok(entries::server(&self.server.parse(Json::parse)?)),
            Syntax::Toml => self.server.parse(toml::server),
        }
    }

    fn save(self) -> Result<Vec<Edit>> {
        let files = [self.server, self.hooks].into_iter().chain(self.skills).chain([self.notes]);
        let edits: Vec<Edit> = files.filter(|e| e.before.is_some() || e.after.is_some()).collect();
        edit::save(&edits)?;
        Ok(edits)
    }
}

fn is_owners(skill: &Edit) -> bool {
    skill.before.as_ref().is_some_and(|text| !text.contains(SKILL_MARK))
}

fn aliases<'a>(now: &'a Launch, earlier: Option<&'a Launch>) -> Vec<&'a str> {
    earlier.into_iter().chain([now]).map(|launch| launch.program.as_str()).collect()
}

fn edit_json(
    file: &mut Edit,
    blanks: &mut Blanks,
    work: impl FnOnce(&mut Entries<'_>) -> Result<()>,
) -> Result<()> {
    let path: &Path = &file.path.clone();
    file.rewrite(|text| {
        let mut entries = Entries { json: Json::parse(text)?, path, blanks };
        work(&mut entries)?;
        let edited = entries.json.into_text();
        // A blank file is read as an empty object, which is no reason to write one.
        Ok(if blanks::is_blank(text) && blanks::is_blank(&edited) {
            text.to_owned()
        } else {
            edited
        })
    })
}

fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

fn unusable(why: impl Into<String>) -> Error {
    Error::input(why, "No file was changed. Correct it and run this again.")
}
