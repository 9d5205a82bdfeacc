//! efface in pi's settings, and its extension.

use serde_json::json;

use super::Pi;
use super::files::{HOME_VARIABLE, SESSIONS_VARIABLE};
use crate::agents::files::Files;
use crate::agents::guarding::Guarding;
use crate::agents::hooks::{ContextChanges, HookFormat};
use crate::agents::setup::{
    Advice, HookForm, HookObstacle, Hooks, Installation, RegisteredHooks, Server, Setup, Syntax,
};
use crate::model::error::Result;
use crate::os::folders::{known, settings};
use crate::text::json::{Object, Value};

const EXTENSION: &str = "extensions/efface.ts";

impl Setup for Pi {
    fn installation(&self) -> Result<Installation> {
        let folder = self.home()?;
        Ok(Installation {
            server: Server {
                file: folder.join("mcp.json"),
                syntax: Syntax::Json,
                key: "mcpServers",
                // By default the model is not told of a server's tools, and has to search for them.
                entry: json!({"command": null, "args": null, "exposure": "direct"}),
                switch: Some("enabled"),
            },
            hooks: Hooks {
                file: folder.join(EXTENSION),
                form: HookForm::Plugin(include_str!("extension.ts")),
                events: Vec::new(),
                guard_events: &[],
                flags: &["--agent", "pi"],
            },
            reads_jsonc: false,
            skills_folder: known::user_home()?.join(".agents/skills"),
            commands: &[],
            status_line: None,
            permissions: None,
            folder,
        })
    }

    fn advice(&self) -> Advice {
        Advice {
            after_setup: "Restart pi. Its /mcp should then list efface.",
            after_guard: "Restart pi, so that its tools are guarded too.",
            before_capture: None,
            retention: None,
        }
    }

    fn documented_variables(&self) -> &'static [(&'static str, &'static str)] {
        &[
            (HOME_VARIABLE, "pi's folder. The default is ~/.pi/agent."),
            (SESSIONS_VARIABLE, "A further folder of pi's sessions."),
        ]
    }

    /// `pi config` turns an extension off by listing its path after a minus sign.
    fn hook_obstacle(&self, _hooks: &RegisteredHooks) -> Result<Option<HookObstacle>> {
        let file = self.home()?.join("settings.json");
        let text = settings::read(&file)?.unwrap_or_default();
        let top = Object::parse(text.trim_start_matches('\u{feff}').trim());
        let listed = top.and_then(|top| top.get("extensions")?.array()).unwrap_or_default();
        let mut paths = listed.into_iter().filter_map(Value::string);
        let off = paths.find(|path| path.starts_with(['-', '!']) && path.ends_with(EXTENSION));
        Ok(off.map(|path| HookObstacle::all_off(&format!("extensions has {path}"), &file)))
    }

    fn hook_format(&self) -> HookFormat {
        let guarding = Guarding {
            whole_output: |output| output["details"]["fullOutputPath"].as_str(),
            ..Guarding::default()
        };
        HookFormat { guarding, ..HookFormat::default() }
    }

    fn context_changes(&self) -> ContextChanges {
        ContextChanges {
            resets: &[r#""firstKeptEntryId":"#],
            added_by_hook: |line| {
                line.get("content").filter(|_| line.is("customType", &["efface"]))
            },
        }
    }
}
