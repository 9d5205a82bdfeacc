//! efface in Claude Code's settings and hooks.

use serde_json::json;

use super::Claude;
use crate::agents::files::Files;
use crate::agents::guarding::{AFTER_TOOL, BEFORE_TOOL, Guarding, SECONDS, TOOL_FAILED};
use crate::agents::hooks::{self, ContextChanges, HookFormat};
use crate::agents::setup::{
    Advice, HookForm, HookObstacle, Hooks, Installation, Permissions, RegisteredHooks, Server,
    Setup, StatusLine, Syntax,
};
use crate::model::error::Result;
use crate::os::folders::known;

const HOME_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
const SESSION_END_SECONDS: u32 = 10;
/// Without it the line changes only with the chat, and `efface private stop` would leave it false.
const REFRESH_SECONDS: u32 = 5;
/// Claude Code refuses `/forgetted` unless a skill has that name.
const FORGETTED: (&str, &str) =
    ("forgetted", include_str!("../../../plugin/skills/forgetted/SKILL.md"));

impl Setup for Claude {
    fn installation(&self) -> Result<Installation> {
        let folder = self.home()?;
        let server_folder = known::variable(HOME_VARIABLE).map_or_else(known::user_home, Ok)?;
        Ok(Installation {
            server: Server {
                file: server_folder.join(".claude.json"),
                syntax: Syntax::Json,
                key: "mcpServers",
                entry: json!({"type": "stdio", "command": null, "args": null}),
                switch: None,
            },
            hooks: Hooks {
                file: folder.join("settings.json"),
                form: HookForm::Settings(&[]),
                events: hooks::events(SESSION_END_SECONDS),
                guard_events: &[
                    (BEFORE_TOOL, SECONDS),
                    (AFTER_TOOL, SECONDS),
                    (TOOL_FAILED, SECONDS),
                ],
                flags: &[],
            },
            reads_jsonc: false,
            skills_folder: folder.join("skills"),
            commands: &[FORGETTED],
            status_line: Some(StatusLine {
                pointer: "/statusLine",
                entry: json!({"type": "command", "command": null, "refreshInterval": REFRESH_SECONDS}),
            }),
            // It asks before any MCP tool, and `claude -p` denies it.
            permissions: Some(Permissions {
                pointer: "/permissions/allow",
                prefix: "mcp__efface__",
            }),
            folder,
        })
    }

    fn advice(&self) -> Advice {
        Advice {
            after_setup: "Restart Claude Code. Its /mcp and /hooks should then list efface.",
            after_guard: "Restart Claude Code, so that its tools are guarded too.",
            before_capture: None,
            retention: Some("Claude Code drops transcripts after 30 days by default"),
        }
    }

    fn documented_variables(&self) -> &'static [(&'static str, &'static str)] {
        &[(HOME_VARIABLE, "Claude Code's folder. The default is ~/.claude.")]
    }

    fn hook_obstacle(&self, hooks: &RegisteredHooks) -> Result<Option<HookObstacle>> {
        let is_off = hooks.settings["disableAllHooks"] == true;
        Ok(is_off.then(|| HookObstacle::all_off("disableAllHooks is on", hooks.file)))
    }

    fn has_marketplace_plugin(&self, settings: &serde_json::Value) -> bool {
        let mut plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
        plugins.any(|(name, is_on)| name.starts_with("efface@") && is_on == true)
    }

    fn is_always_checked(&self) -> bool {
        true
    }

    fn hook_format(&self) -> HookFormat {
        let guarding = Guarding {
            // `file-history` has each file as it was before a change.
            saves_output: |tool| tool.ends_with("Edit") || tool == "Write",
            whole_output: |output| output["persistedOutputPath"].as_str(),
            ..Guarding::default()
        };
        HookFormat { guarding, ..HookFormat::default() }
    }

    fn context_changes(&self) -> ContextChanges {
        ContextChanges {
            resets: &[r#""subtype":"compact_boundary""#],
            added_by_hook: |line| {
                let attachment = line.object("attachment")?;
                attachment
                    .get("content")
                    .filter(|_| attachment.is("type", &["hook_additional_context"]))
            },
        }
    }
}
