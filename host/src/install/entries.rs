//! efface's entries in JSON settings: the hooks of both agents, and Claude Code's server.

use std::path::Path;

use serde_json::json;

use super::Launch;
use super::blanks::{Blanks, is_blank};
use super::json::{Json, split};
use crate::model::error::Result;

/// Each event, and the seconds that the agent waits for the hook. A first capture of a long
/// session takes some; every other takes milliseconds.
pub fn events(session_end_seconds: u32) -> [(&'static str, u32); 6] {
    [
        ("SessionStart", 30),
        ("UserPromptSubmit", 10),
        ("Stop", 30),
        ("SubagentStop", 30),
        ("PreCompact", 30),
        ("SessionEnd", session_end_seconds),
    ]
}

const SERVER: &str = "/mcpServers/efface";

pub struct Entries<'a> {
    pub json: Json,
    pub path: &'a Path,
    pub blanks: &'a mut Blanks,
}

/// The pointer and command of each hook for `event`.
pub fn commands(json: &Json, event: &str) -> Vec<(String, String)> {
    let found = json.find(&format!("/hooks/{event}/*/hooks/*/command"));
    let read = |(pointer, text): (String, &str)| {
        Some((split(&pointer).0.to_owned(), serde_json::from_str(text).ok()?))
    };
    found.into_iter().filter_map(read).collect()
}

/// Those that are efface's.
pub fn hooks(json: &Json, event: &str, aliases: &[&str]) -> Vec<(String, Launch)> {
    let ours =
        |(hook, command): (_, String)| Some((hook, Launch::of_command(&command, "hook", aliases)?));
    commands(json, event).into_iter().filter_map(ours).collect()
}

pub fn server(json: &Json) -> Option<Launch> {
    let program: String = json.get(&format!("{SERVER}/command"))?;
    Some(Launch::parse(&program, &server_args(json), "mcp").0)
}

fn server_args(json: &Json) -> Vec<String> {
    json.get(&format!("{SERVER}/args")).unwrap_or_default()
}

impl Entries<'_> {
    /// An earlier hook keeps its place and its other fields, and only gets the new command.
    pub fn add_hook(
        &mut self,
        (event, seconds): (&str, u32),
        launch: &Launch,
        aliases: &[&str],
    ) -> Result<()> {
        let earlier = hooks(&self.json, event, aliases);
        let command =
            launch.command("hook", earlier.first().map_or(&[], |(_, first)| &first.flags));
        if let Some(((first, _), doubles)) = earlier.split_first() {
            doubles.iter().rev().for_each(|(hook, _)| self.remove_hook(hook));
            return self.json.set(&format!("{first}/command"), &json!(command));
        }
        let list = format!("/hooks/{event}");
        self.note_blanks(&list);
        let hook = json!({"type": "command", "command": command, "timeout": seconds});
        self.json.push(&list, &json!({"hooks": [hook]}))
    }

    pub fn remove_hooks(&mut self, event: &str, aliases: &[&str]) {
        hooks(&self.json, event, aliases).iter().rev().for_each(|(hook, _)| self.remove_hook(hook));
    }

    fn remove_hook(&mut self, hook: &str) {
        let (siblings, _) = split(hook);
        let (group, _) = split(siblings);
        let has_others = self.json.find(&format!("{siblings}/*")).len() > 1;
        self.remove(if has_others { hook } else { group });
    }

    pub fn add_server(&mut self, launch: &Launch) -> Result<()> {
        self.note_blanks(split(SERVER).0);
        let args = launch.server_args(&server_args(&self.json));
        if self.json.raw(SERVER).is_none() {
            let entry = json!({"type": "stdio", "command": launch.program, "args": args});
            return self.json.set(SERVER, &entry);
        }
        self.json.set(&format!("{SERVER}/command"), &json!(launch.program))?;
        self.json.set(&format!("{SERVER}/args"), &json!(args))
    }

    pub fn remove_server(&mut self) {
        if self.json.raw(SERVER).is_some() {
            self.remove(SERVER);
        }
    }

    pub fn note_blanks(&mut self, mut pointer: &str) {
        while !pointer.is_empty() {
            if let Some(spelling) = self.json.raw(pointer) {
                self.blanks.note(self.path, pointer, spelling);
            }
            pointer = split(pointer).0;
        }
    }

    /// Also removes what was made only to hold it.
    pub fn remove(&mut self, pointer: &str) {
        self.json.remove(pointer);
        let (parent, _) = split(pointer);
        if !parent.is_empty() && self.json.raw(parent).is_some_and(is_blank) {
            match self.blanks.spelling(self.path, parent) {
                Some(spelling) => self.json.respell(parent, spelling),
                None => self.remove(parent),
            }
        }
    }
}
