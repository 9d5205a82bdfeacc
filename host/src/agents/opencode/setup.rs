//! efface in OpenCode's settings and plugins.

use std::path::PathBuf;

use serde_json::json;

use super::folders::{self, CONFIG, DATABASE_VARIABLE};
use super::{OpenCode, transcripts};
use crate::agents::guarding::Guarding;
use crate::agents::hooks::{ContextChanges, Event, HookFormat};
use crate::agents::setup::{Advice, HookForm, Hooks, Installation, Server, Setup, Syntax};
use crate::model::error::Result;
use crate::os::folders::{is_missing, known, settings};

impl Setup for OpenCode {
    fn installation(&self) -> Result<Installation> {
        let folder = folders::of(CONFIG)?;
        // It merges both, and makes the second by itself, perhaps after a setup.
        let [plain, commented] = ["opencode.json", "opencode.jsonc"].map(|name| folder.join(name));
        let has_entry = settings::read(&commented)
            .is_ok_and(|text| text.is_some_and(|text| text.contains("\"efface\"")));
        let is_only = is_missing(&plain) && !is_missing(&commented);
        Ok(Installation {
            server: Server {
                file: if has_entry || is_only { commented } else { plain },
                syntax: Syntax::Json,
                key: "mcp",
                entry: json!({"type": "local", "command": []}),
                switch: Some("enabled"),
            },
            hooks: Hooks {
                file: folder.join("plugins/efface.js"),
                form: HookForm::Plugin(include_str!("plugin.js")),
                events: Vec::new(),
                guard_events: &[],
                flags: &["--agent", "opencode"],
            },
            reads_jsonc: true,
            skills_folder: known::user_home()?.join(".agents/skills"),
            commands: &[],
            status_line: None,
            permissions: None,
            folder,
        })
    }

    fn advice(&self) -> Advice {
        Advice {
            after_setup: "Restart OpenCode. `opencode mcp list` should then show efface.",
            after_guard: "Restart OpenCode, so that the guard works there.",
            before_capture: None,
            retention: None,
        }
    }

    fn documented_variables(&self) -> &'static [(&'static str, &'static str)] {
        &[(
            DATABASE_VARIABLE,
            "OpenCode's database. The default is ~/.local/share/opencode/opencode.db.",
        )]
    }

    fn event_transcript(&self, event: &Event) -> Option<PathBuf> {
        transcripts::transcript(event.session()?)
    }

    fn hook_format(&self) -> HookFormat {
        let guarding = Guarding {
            saves_prompt: true,
            // It logs a command's output while that runs.
            saves_output: |tool| tool == "bash",
            whole_output: |output| output["metadata"]["outputPath"].as_str(),
            ..Guarding::default()
        };
        HookFormat { guarding, ..HookFormat::default() }
    }

    /// The brief is part of the system prompt, which is not saved.
    fn context_changes(&self) -> ContextChanges {
        ContextChanges { resets: &[], added_by_hook: |_| None }
    }
}
