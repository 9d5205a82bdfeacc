//! efface's entries in JSON settings: hooks, a status line, permission rules and the server.

use std::path::Path;

use serde_json::{Value, json};

use super::edit::Edit;
use super::json::{Json, ancestors, split};
use super::launch::{GUARD_FLAG, Launch};
use super::notes::{Notes, is_blank};
use crate::agents::setup::{HookPosition, Hooks, Permissions, StatusLine};
use crate::model::error::Result;

/// The tools that only read, and so need no permission each time.
const READING_TOOLS: [&str; 5] = ["search", "read", "history", "status", "recent"];

/// In the notes: the top object, since the empty pointer stands for the whole file.
const TOP: &str = "/";

/// The position and command of each hook for `event`.
pub fn commands<'a>(json: &'a Json, event: &'static str) -> Vec<(HookPosition, &'a str)> {
    let items = |list: &'a Value| list.as_array().into_iter().flatten().enumerate();
    let mut found = Vec::new();
    for (group, hooks) in items(&json.value["hooks"][event]) {
        for (index, hook) in items(&hooks["hooks"]) {
            found.extend(
                hook["command"].as_str().map(|c| (HookPosition { event, group, index }, c)),
            );
        }
    }
    found
}

/// The hooks that capture, or those of the guard.
pub struct HookSet<'a> {
    pub events: &'a [(&'static str, u32)],
    flags: Vec<&'static str>,
}

impl<'a> HookSet<'a> {
    pub fn capturing(wanted: &'a Hooks) -> Self {
        Self { events: &wanted.events, flags: wanted.flags.to_vec() }
    }

    pub fn guarding(wanted: &'a Hooks, agent: &'static str) -> Self {
        Self { events: wanted.guard_events, flags: vec!["--agent", agent, GUARD_FLAG] }
    }

    /// Those of this set that are registered for `event`.
    pub fn found(
        &self,
        json: &Json,
        event: &'static str,
        aliases: &[&str],
    ) -> Vec<(HookPosition, Launch)> {
        let ours = |(hook, command)| Some((hook, Launch::of_command(command, "hook", aliases)?));
        let ours = commands(json, event).into_iter().filter_map(ours);
        ours.filter(|(_, launch)| launch.only_guards() == self.flags.contains(&GUARD_FLAG))
            .collect()
    }

    /// Those of the earlier hook, and the agent's own unless it has them.
    pub fn flags(&self, earlier: Option<&Launch>) -> Vec<String> {
        let mut flags = earlier.map(|earlier| earlier.flags.clone()).unwrap_or_default();
        if !flags.iter().any(|flag| flag.starts_with("--agent")) {
            flags.retain(|flag| flag != GUARD_FLAG);
            flags.extend(self.flags.iter().map(|flag| (*flag).to_owned()));
        }
        flags
    }
}

/// The status line's command, if it runs efface's and nothing else.
pub fn status_line(json: &Json, line: &StatusLine, aliases: &[&str]) -> Option<Launch> {
    Launch::of_command(json.get(line.pointer)?["command"].as_str()?, "statusline", aliases)
}

/// The rules that `setup` would add. They are optional, so settings of another shape get none.
pub fn missing_rules(json: &Json, permissions: &Permissions) -> Vec<String> {
    let mut rules = Vec::from_iter(rules(permissions));
    rules.retain(|rule| {
        json.takes_list(permissions.pointer) && rule_at(json, permissions, rule).is_none()
    });
    rules
}

fn rules(permissions: &Permissions) -> [String; 5] {
    READING_TOOLS.map(|tool| format!("{}{tool}", permissions.prefix))
}

fn rule_at(json: &Json, permissions: &Permissions, rule: &str) -> Option<usize> {
    json.get(permissions.pointer)?.as_array()?.iter().rposition(|item| item == rule)
}

pub struct Entries<'a> {
    json: Json,
    path: &'a Path,
    notes: &'a mut Notes,
}

impl Entries<'_> {
    pub fn edit(
        file: &mut Edit,
        notes: &mut Notes,
        work: impl FnOnce(&mut Entries) -> Result<()>,
    ) -> Result<()> {
        let path: &Path = &file.path.clone();
        file.rewrite(|text| {
            let json = Json::parse(text)?;
            let (unedited, mut entries) = (json.text.clone(), Entries { json, path, notes });
            work(&mut entries)?;
            // A blank file is read as an empty object, which is no reason to write one.
            Ok(if entries.json.text == unedited { text.to_owned() } else { entries.json.text })
        })
    }

    /// An earlier hook keeps its place and its other fields, and only gets the new command.
    pub fn add_hooks(&mut self, wanted: &HookSet, launch: &Launch, aliases: &[&str]) -> Result<()> {
        for &(event, timeout) in wanted.events {
            if let Some(((first, earlier), doubles)) =
                wanted.found(&self.json, event, aliases).split_first()
            {
                doubles.iter().rev().try_for_each(|(hook, _)| self.remove_hook(hook))?;
                let command = launch.command("hook", &wanted.flags(Some(earlier)));
                self.json.set(&format!("{}/command", first.pointer()), &json!(command))?;
            } else {
                let (list, command) =
                    (format!("/hooks/{event}"), launch.command("hook", &wanted.flags(None)));
                let hook = json!({"type": "command", "command": command, "timeout": timeout});
                self.note_blanks(&list);
                self.json.push(&list, &json!({"hooks": [hook]}))?;
            }
        }
        Ok(())
    }

    pub fn remove_hooks(&mut self, wanted: &HookSet, aliases: &[&str]) -> Result<()> {
        for (event, _) in wanted.events {
            let found = wanted.found(&self.json, event, aliases);
            found.iter().rev().try_for_each(|(hook, _)| self.remove_hook(hook))?;
        }
        Ok(())
    }

    pub fn switch_hooks(
        &mut self,
        set: &HookSet,
        on: bool,
        launch: &Launch,
        aliases: &[&str],
    ) -> Result<()> {
        if on { self.add_hooks(set, launch, aliases) } else { self.remove_hooks(set, aliases) }
    }

    fn remove_hook(&mut self, hook: &HookPosition) -> Result<()> {
        let group = hook.group_pointer();
        let has_others = self.json.get(&format!("{group}/hooks/1")).is_some();
        self.remove(&if has_others { hook.pointer() } else { group })
    }

    pub fn add_members(&mut self, members: &[(&str, u32)]) -> Result<()> {
        for (name, value) in members {
            let pointer = format!("/{name}");
            if self.json.get(&pointer).is_none() {
                self.note_blanks(&pointer);
                self.json.set(&pointer, &json!(value))?;
                self.notes.note_added(self.path, &pointer);
            }
        }
        Ok(())
    }

    /// They stay while the file has hooks of the owner's, which need them too.
    pub fn remove_members(&mut self, members: &[(&str, u32)]) -> Result<()> {
        let has_hooks = self.json.value["hooks"].as_object().is_some_and(|all| !all.is_empty());
        for pointer in members.iter().rev().map(|(name, _)| format!("/{name}")) {
            if !has_hooks && self.notes.was_added(self.path, &pointer) {
                self.remove(&pointer)?;
            }
        }
        Ok(())
    }

    /// A status line that the owner wrote stays, even one that runs efface.
    pub fn add_status_line(
        &mut self,
        line: &StatusLine,
        launch: &Launch,
        aliases: &[&str],
    ) -> Result<()> {
        if let Some(earlier) = self.added_status_line(line, aliases) {
            let command = launch.command("statusline", &earlier.flags);
            self.json.set(&format!("{}/command", line.pointer), &json!(command))?;
        } else if self.json.get(line.pointer).is_none() {
            let mut entry = line.entry.clone();
            entry["command"] = launch.command("statusline", &[]).into();
            self.json.set(line.pointer, &entry)?;
            self.notes.note_added(self.path, line.pointer);
        }
        Ok(())
    }

    pub fn remove_status_line(&mut self, line: &StatusLine, aliases: &[&str]) -> Result<()> {
        self.added_status_line(line, aliases).map_or(Ok(()), |_| self.remove(line.pointer))
    }

    fn added_status_line(&self, line: &StatusLine, aliases: &[&str]) -> Option<Launch> {
        status_line(&self.json, line, aliases)
            .filter(|_| self.notes.was_added(self.path, line.pointer))
    }

    pub fn add_rules(&mut self, permissions: &Permissions) -> Result<()> {
        for rule in missing_rules(&self.json, permissions) {
            self.note_blanks(permissions.pointer);
            self.json.push(permissions.pointer, &json!(rule))?;
            self.notes.note_added(self.path, &format!("{}/{rule}", permissions.pointer));
        }
        Ok(())
    }

    pub fn remove_rules(&mut self, permissions: &Permissions) -> Result<()> {
        let list = permissions.pointer;
        for rule in rules(permissions).iter().rev() {
            if let Some(index) = rule_at(&self.json, permissions, rule)
                && self.notes.was_added(self.path, &format!("{list}/{rule}"))
            {
                self.remove(&format!("{list}/{index}"))?;
            }
        }
        Ok(())
    }

    /// An earlier entry keeps its other fields.
    pub fn add_server(&mut self, pointer: &str, entry: &Value) -> Result<()> {
        if self.json.get(pointer).is_none() {
            self.note_blanks(pointer);
            return self.json.set(pointer, entry);
        }
        let mut fields = ["command", "args"].into_iter().filter(|field| !entry[field].is_null());
        fields.try_for_each(|field| self.json.set(&format!("{pointer}/{field}"), &entry[field]))
    }

    /// Also removes what was made only to hold it.
    pub fn remove(&mut self, pointer: &str) -> Result<()> {
        if self.json.get(pointer).is_none() {
            return Ok(());
        }
        self.json.remove(pointer)?;
        let (parent, _) = split(pointer);
        if !self.json.empty_spelling(parent).is_some_and(is_blank) {
            return Ok(());
        }
        match self.notes.spelling(self.path, parent) {
            _ if parent.is_empty() => {
                self.json.respell("", self.notes.spelling(self.path, TOP).unwrap_or("{}"))
            }
            Some(spelling) => self.json.respell(parent, spelling),
            None => self.remove(parent),
        }
    }

    fn note_blanks(&mut self, pointer: &str) {
        if let Some(spelling) = self.json.empty_spelling("").filter(|spelling| *spelling != "{}") {
            self.notes.note_blank(self.path, TOP, spelling);
        }
        for pointer in ancestors(pointer) {
            if let Some(spelling) = self.json.empty_spelling(pointer) {
                self.notes.note_blank(self.path, pointer, spelling);
            }
        }
    }
}
