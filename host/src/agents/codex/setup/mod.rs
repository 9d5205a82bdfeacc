//! efface in Codex's settings and hooks.

mod trust;

use std::path::PathBuf;

use rustix::process::getuid;
use serde_json::json;
use toml_edit::DocumentMut;

use super::Codex;
use crate::agents::files::Files;
use crate::agents::guarding::{self, AFTER_TOOL, BEFORE_TOOL, Guarding, SECONDS};
use crate::agents::hooks::{self, ContextChanges, Event, HookFormat, SessionHeader};
use crate::agents::setup::{
    Advice, HookForm, HookObstacle, Hooks, Installation, RegisteredHooks, Server, Setup, Syntax,
};
use crate::model::error::{Error, Result};
use crate::model::limit;
use crate::os::folders::{known, settings};
use crate::text::json::Object;

/// A call of `forget_apply` lasts until the owner has read the dialog and answered it.
const TOOL_SECONDS: u32 = 900;
/// Codex starts servers with few variables, and these say where the agents' files and `gh`'s are.
const FORWARDED: [&str; 5] =
    ["CODEX_HOME", "CODEX_SQLITE_HOME", "CLAUDE_CONFIG_DIR", "GH_CONFIG_DIR", "XDG_CONFIG_HOME"];

impl Codex {
    fn config(&self) -> Result<(PathBuf, DocumentMut)> {
        let file = self.installation()?.server.file;
        let text = settings::read(&file)?.unwrap_or_default();
        limit::TOML.check(&file.display().to_string(), text.len())?;
        let invalid = |_| Error::input("it is not valid TOML", "Correct it.").at(file.display());
        text.parse().map_err(invalid).map(|config| (file, config))
    }
}

impl Setup for Codex {
    fn installation(&self) -> Result<Installation> {
        let folder = self.home()?;
        Ok(Installation {
            server: Server {
                file: folder.join("config.toml"),
                syntax: Syntax::Toml,
                key: "mcp_servers",
                entry: json!({
                    "command": null,
                    "args": null,
                    "env_vars": FORWARDED,
                    "tool_timeout_sec": TOOL_SECONDS,
                }),
                switch: Some("enabled"),
            },
            hooks: Hooks {
                file: folder.join("hooks.json"),
                form: HookForm::Settings(&[]),
                events: hooks::events(trust::MOST_SESSION_END_SECONDS),
                guard_events: &[(BEFORE_TOOL, SECONDS), (AFTER_TOOL, SECONDS)],
                // Any change to the command would have Codex skip the hook until it is trusted again.
                flags: &[],
            },
            reads_jsonc: false,
            skills_folder: known::user_home()?.join(".agents/skills"),
            // It takes no new commands, and goes by a tool's annotations when it asks.
            commands: &[],
            status_line: None,
            permissions: None,
            folder,
        })
    }

    fn advice(&self) -> Advice {
        Advice {
            after_setup: "Restart Codex, open /hooks and trust efface's hooks. Until then Codex \
                skips them.",
            after_guard: "Restart Codex, open /hooks and trust the guard's hooks. Until then its \
                tools are unguarded.",
            before_capture: Some("In Codex, trust the hooks in /hooks first."),
            retention: None,
        }
    }

    fn documented_variables(&self) -> &'static [(&'static str, &'static str)] {
        &[("CODEX_HOME", "Codex's folder. The default is ~/.codex.")]
    }

    fn hook_obstacle(&self, hooks: &RegisteredHooks) -> Result<Option<HookObstacle>> {
        let (file, config) = self.config()?;
        let feature = |name| Some((name, config.get("features")?.get(name)?.as_bool()?));
        // `codex_hooks` is the feature's older name.
        Ok(match feature("hooks").or(feature("codex_hooks")) {
            Some((name, false)) => {
                Some(HookObstacle::all_off(&format!("features.{name} is off"), &file))
            }
            _ if hooks.are_plugins => {
                trust::plugin_obstacle(&config).or_else(|| trust::obstacle(&config, hooks))
            }
            _ => trust::obstacle(&config, hooks),
        })
    }

    fn has_marketplace_plugin(&self, _: &serde_json::Value) -> bool {
        let Ok((_, config)) = self.config() else { return false };
        let plugins = config.get("plugins").and_then(|plugins| plugins.as_table_like());
        plugins.iter().flat_map(|plugins| plugins.iter()).any(|(name, plugin)| {
            name.starts_with("efface@")
                && plugin.get("enabled").and_then(|it| it.as_bool()) != Some(false)
        })
    }

    fn is_always_checked(&self) -> bool {
        true
    }

    /// A key that it does not know fails the hook, and then everything is sent.
    fn hook_format(&self) -> HookFormat {
        let guarding = Guarding {
            block_prompt: guarding::block,
            replace_output: |output| guarding::block(&guarding::as_reason(&output)),
            saves_prompt: true,
            saves_output: |_| true,
            ..Guarding::default()
        };
        HookFormat { guarding, ..HookFormat::default() }
    }

    fn is_sender_of(&self, event: &Event) -> bool {
        let name = event.transcript().and_then(|path| path.file_name()?.to_str());
        event.has_turn_id || name.is_some_and(|name| name.starts_with("rollout-"))
    }

    fn context_changes(&self) -> ContextChanges {
        ContextChanges {
            resets: &[r#""type":"compacted""#, r#""type":"thread_rolled_back""#],
            added_by_hook: |line| {
                line.object("payload")
                    .filter(|item| item.is("role", &["developer"]))?
                    .get("content")
            },
        }
    }

    fn session_header(&self, line: &Object) -> Option<SessionHeader> {
        let header = line.object("payload").filter(|_| line.is("type", &["session_meta"]))?;
        let offset = || header.object("history_base")?.get("end_byte_offset")?.raw().parse().ok();
        Some(SessionHeader {
            forked_from: header.string("forked_from_id").map(String::from),
            inherited_bytes: offset(),
            is_interactive: !header.is("source", &["exec"]) && header.object("source").is_none(),
        })
    }

    /// Its server runs the sessions that its TUI only shows.
    fn background_server_folders(&self) -> Result<Vec<PathBuf>> {
        let home = self.installation()?.folder;
        // It names /tmp whatever TMPDIR says.
        let sockets = PathBuf::from(format!("/tmp/codex-daemon-{}", getuid().as_raw()));
        Ok(vec![home.join("app-server-control"), home.join("app-server-daemon"), sockets])
    }
}
