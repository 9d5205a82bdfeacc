//! efface in Copilot's settings and hooks.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Copilot, HOME_VARIABLE, events};
use crate::agents::files::Files;
use crate::agents::guarding::{self, AFTER_TOOL, BEFORE_TOOL, Guarding, SECONDS, TOOL_FAILED};
use crate::agents::hooks::{self, ContextChanges, Event, HookFormat, Kind, SessionHeader};
use crate::agents::setup::{
    Advice, HookForm, HookObstacle, Hooks, Installation, RegisteredHooks, Server, Setup, Syntax,
};
use crate::agents::words::ADVICE_TAG;
use crate::model::error::Result;
use crate::os::folders::{known, settings};
use crate::text::json::Object;

const SESSION_END_SECONDS: u32 = 10;

impl Setup for Copilot {
    fn installation(&self) -> Result<Installation> {
        let folder = self.home()?;
        Ok(Installation {
            server: Server {
                file: folder.join("mcp-config.json"),
                syntax: Syntax::Json,
                key: "mcpServers",
                entry: json!({"type": "local", "command": null, "args": null, "tools": ["*"]}),
                switch: None,
            },
            hooks: Hooks {
                file: folder.join("hooks/efface.json"),
                form: HookForm::Settings(&[("version", 1)]),
                events: hooks::events(SESSION_END_SECONDS),
                guard_events: &[
                    (BEFORE_TOOL, SECONDS),
                    (AFTER_TOOL, SECONDS),
                    (TOOL_FAILED, SECONDS),
                ],
                flags: &["--agent", "copilot"],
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
            after_setup: "Restart Copilot CLI. Its /mcp should then list efface.",
            after_guard: "Restart Copilot CLI, so that its tools are guarded too.",
            before_capture: None,
            retention: None,
        }
    }

    fn documented_variables(&self) -> &'static [(&'static str, &'static str)] {
        &[(HOME_VARIABLE, "Copilot CLI's folder. The default is ~/.copilot.")]
    }

    fn hook_obstacle(&self, hooks: &RegisteredHooks) -> Result<Option<HookObstacle>> {
        let file = self.home()?.join("settings.json");
        let text = settings::read(&file)?.unwrap_or_default();
        let own = Object::parse(text.trim_start_matches('\u{feff}').trim());
        let off_in = match () {
            () if hooks.settings["disableAllHooks"] == true => Some(hooks.file),
            () => own.is_some_and(|own| own.flag("disableAllHooks")).then_some(file.as_path()),
        };
        Ok(off_in.map(|file| HookObstacle::all_off("disableAllHooks is on", file)))
    }

    /// Only some events name it.
    fn event_transcript(&self, event: &Event) -> Option<PathBuf> {
        event.transcript.clone().or_else(|| events::transcript(event.session()?))
    }

    fn hook_format(&self) -> HookFormat {
        let guarding = Guarding {
            block_prompt: guarding::block,
            refuse_call: |reason| json!({"permissionDecision": "deny", "permissionDecisionReason": reason}),
            replace_output: |output| {
                let (kind, text) = (&output["result_type"], &output["text_result_for_llm"]);
                json!({"modifiedResult": {"resultType": kind, "textResultForLlm": text}})
            },
            saves_prompt: true,
            saves_output: |_| true,
            ..Guarding::default()
        };
        HookFormat { reply, guarding, ..HookFormat::default() }
    }

    /// A resumed session's model does not get an earlier brief again.
    fn context_changes(&self) -> ContextChanges {
        ContextChanges { resets: &[], added_by_hook: |_| None }
    }

    /// It does not tell a headless run from any other.
    fn session_header(&self, first_line: &Object) -> Option<SessionHeader> {
        let header =
            SessionHeader { forked_from: None, inherited_bytes: None, is_interactive: true };
        events::started(first_line).map(|_| header)
    }
}

/// Copilot shows a hook's message to nobody, so the model is asked to pass it on.
fn reply(_: Kind, owner: &str, model: &str) -> Value {
    let mut context = model.to_owned();
    if !owner.is_empty() {
        context += &format!("<{ADVICE_TAG}>\nTell the owner this: {owner}\n</{ADVICE_TAG}>\n");
    }
    json!({"additionalContext": context})
}
