//! efface in Gemini CLI's settings and hooks.

use std::path::PathBuf;

use serde_json::json;

use super::{Gemini, files, speech, transcripts};
use crate::agents::files::Files;
use crate::agents::guarding::{self, Guarding};
use crate::agents::hooks::{self, ContextChanges, Event, HookFormat, Start};
use crate::agents::setup::{
    Advice, HookForm, HookObstacle, Hooks, Installation, RegisteredHooks, Server, Setup, Syntax,
};
use crate::agents::transcripts::Transcripts;
use crate::model::error::Result;

const PROMPT: &str = "BeforeAgent";
const BEFORE_TOOL: &str = "BeforeTool";
const AFTER_TOOL: &str = "AfterTool";
/// With the milliseconds that it waits. `PreCompress` fires before every call of the model, and a
/// compression takes nothing out of the file.
const EVENTS: [(&str, u32); 4] =
    [("SessionStart", 30_000), (PROMPT, 10_000), ("AfterAgent", 30_000), ("SessionEnd", 10_000)];

impl Setup for Gemini {
    fn installation(&self) -> Result<Installation> {
        let folder = self.home()?;
        let settings = folder.join("settings.json");
        Ok(Installation {
            server: Server {
                file: settings.clone(),
                syntax: Syntax::Json,
                key: "mcpServers",
                entry: json!({"command": null, "args": null}),
                switch: None,
            },
            hooks: Hooks {
                file: settings,
                form: HookForm::Settings(&[]),
                events: EVENTS.into(),
                guard_events: &[(BEFORE_TOOL, 30_000), (AFTER_TOOL, 30_000)],
                flags: &["--agent", "gemini"],
            },
            reads_jsonc: true,
            skills_folder: files::user_home()?.join(".agents/skills"),
            commands: &[],
            status_line: None,
            permissions: None,
            folder,
        })
    }

    fn advice(&self) -> Advice {
        Advice {
            after_setup: "Restart Gemini CLI in a folder that it trusts. Its /mcp and /hooks \
                should then list efface.",
            after_guard: "Restart Gemini CLI, so that its tools are guarded too.",
            before_capture: None,
            retention: Some("Gemini CLI drops chats after 30 days by default"),
        }
    }

    fn documented_variables(&self) -> &'static [(&'static str, &'static str)] {
        &[(files::HOME_VARIABLE, "The folder that holds Gemini CLI's .gemini. The default is ~.")]
    }

    fn hook_obstacle(&self, hooks: &RegisteredHooks) -> Result<Option<HookObstacle>> {
        let config = &hooks.settings["hooksConfig"];
        let is_disabled = |name: &serde_json::Value| {
            let mut ours =
                hooks.positions.iter().filter_map(|at| hooks.settings.pointer(&at.pointer()));
            ours.any(|hook| hook["command"] == *name)
        };
        let setting = match config["disabled"].as_array() {
            _ if config["enabled"] == false => "hooksConfig.enabled is false",
            Some(names) if names.iter().any(is_disabled) => "hooksConfig.disabled lists the hook",
            _ => return Ok(None),
        };
        Ok(Some(HookObstacle::all_off(setting, hooks.file)))
    }

    fn hook_format(&self) -> HookFormat {
        let guarding = Guarding {
            block_prompt: guarding::block,
            refuse_call: deny,
            replace_output: |output| deny(&guarding::as_reason(&output["llmContent"])),
            saves_prompt: true,
            ..Guarding::default()
        };
        HookFormat { event: read_event, guarding, ..HookFormat::default() }
    }

    /// A resumed session's start names a new, empty file. It goes on in its first one.
    fn event_transcript(&self, event: &Event) -> Option<PathBuf> {
        let named = event.transcript()?;
        let first = || {
            let session = event.session().filter(|_| event.start() == Start::Resume)?;
            let mut chats = transcripts::entries(named.parent()?).into_iter();
            chats.find(|chat| self.is_transcript_of(&chat.to_string_lossy(), session))
        };
        first().or_else(|| Some(named.to_owned()))
    }

    /// Resuming leaves out the message that has a brief, so none counts as given.
    fn context_changes(&self) -> ContextChanges {
        ContextChanges { resets: &[], added_by_hook: |_| None }
    }
}

fn deny(reason: &str) -> serde_json::Value {
    json!({"decision": "deny", "reason": reason})
}

/// A headless run puts the brief before the prompt.
fn read_event(text: &str) -> Option<Event> {
    let event = hooks::read_event_of(text, [PROMPT, BEFORE_TOOL, AFTER_TOOL])?;
    let prompt = event.prompt().map(|prompt| speech::typed(prompt).trim_start().to_owned());
    Some(Event { prompt, ..event })
}
