//! The entries that only Claude Code's `settings.json` takes: a status line, and permission rules.

use serde_json::json;

use super::Launch;
use super::entries::Entries;
use super::json::Json;
use crate::model::error::Result;

const STATUS_LINE: &str = "/statusLine";
/// Without it the line changes only with the chat, and `efface private stop` would leave it false.
const REFRESH_SECONDS: u32 = 5;

const ALLOWED: &str = "/permissions/allow";
/// Claude Code asks before any MCP tool, and `claude -p` denies it. Codex goes by the annotations.
const READING_RULES: [&str; 4] =
    ["mcp__efface__search", "mcp__efface__read", "mcp__efface__history", "mcp__efface__status"];

/// The status line, if it is efface's.
pub fn status_line(json: &Json, aliases: &[&str]) -> Option<Launch> {
    let command: String = json.get(&format!("{STATUS_LINE}/command"))?;
    Launch::of_command(&command, "statusline", aliases)
}

/// What `setup` would add.
pub fn missing(json: &Json) -> Vec<&'static str> {
    let lacks_rule = READING_RULES.iter().any(|rule| rule_at(json, rule).is_none());
    let status_line = json.raw(STATUS_LINE).is_none().then_some("the status line");
    status_line
        .into_iter()
        .chain(lacks_rule.then_some("permission for the reading tools"))
        .collect()
}

fn rule_at(json: &Json, rule: &str) -> Option<String> {
    let is_rule = |text: &str| serde_json::from_str::<String>(text).is_ok_and(|text| text == rule);
    let mut rules = json.find(&format!("{ALLOWED}/*")).into_iter();
    rules.rfind(|(_, text)| is_rule(text)).map(|(pointer, _)| pointer)
}

impl Entries<'_> {
    /// The owner's own status line stays.
    pub fn add_status_line(&mut self, launch: &Launch, aliases: &[&str]) -> Result<()> {
        if let Some(earlier) = status_line(&self.json, aliases) {
            let command = launch.command("statusline", &earlier.flags);
            self.json.set(&format!("{STATUS_LINE}/command"), &json!(command))?;
        } else if self.json.raw(STATUS_LINE).is_none() {
            let command = launch.command("statusline", &[]);
            let entry =
                json!({"type": "command", "command": command, "refreshInterval": REFRESH_SECONDS});
            self.json.set(STATUS_LINE, &entry)?;
        }
        Ok(())
    }

    pub fn remove_status_line(&mut self, aliases: &[&str]) {
        if status_line(&self.json, aliases).is_some() {
            self.remove(STATUS_LINE);
        }
    }

    /// A rule has no room for a mark of ours, so the notes say which ones the owner did not have.
    pub fn allow_reading(&mut self) -> Result<()> {
        self.note_blanks(ALLOWED);
        for rule in READING_RULES {
            if rule_at(&self.json, rule).is_none() {
                self.json.push(ALLOWED, &json!(rule))?;
                self.blanks.note(self.path, &format!("{ALLOWED}/{rule}"), "");
            }
        }
        Ok(())
    }

    pub fn remove_added_rules(&mut self) {
        for rule in READING_RULES {
            let was_added = self.blanks.spelling(self.path, &format!("{ALLOWED}/{rule}")).is_some();
            if let Some(pointer) = rule_at(&self.json, rule).filter(|_| was_added) {
                self.remove(&pointer);
            }
        }
    }
}
