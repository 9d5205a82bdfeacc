//! The tool calls on the lines of a rollout.

use std::borrow::Cow;

use crate::agents::calls::{Call, ToolEvent, exits_badly, output};
use crate::text::json::Object;

/// What precedes a command's exit code in the lines that Codex puts above its output.
const EXIT_LABELS: [&str; 2] = ["Exit code: ", "Process exited with code "];

/// `own` stands for the line, and `thread` for its session.
pub fn event<'a>(line: &Object<'a>, thread: &str, own: &str) -> Option<ToolEvent<'a>> {
    let payload = line.object("payload");
    let item = payload.as_ref().unwrap_or(line);
    let id = || item.string("call_id");
    match &*item.string("type")? {
        "function_call" | "custom_tool_call" | "local_shell_call" => {
            let tool = item.string("name").unwrap_or("shell".into());
            let tool = match item.string("namespace") {
                Some(server) => Cow::Owned(format!("{server}.{tool}")),
                None => tool,
            };
            let input = ["arguments", "input", "action"].iter().find_map(|name| item.get(name));
            let call = Call::new(thread, own, id()?, tool);
            Some(ToolEvent::Call(Call { at: line.time("timestamp"), input, ..call }))
        }
        "function_call_output" | "custom_tool_call_output" => {
            Some(ToolEvent::Outcome { id: Some(id()?), failure: failure(item) })
        }
        // A script's own output need not show that one of its commands failed.
        "item_completed" => {
            let run = item.object("item").filter(|run| exits_badly(run, "exit_code"))?;
            let failure = Some(output(run.get("aggregated_output")));
            Some(ToolEvent::Outcome { id: None, failure })
        }
        _ => None,
    }
}

fn failure(item: &Object) -> Option<String> {
    let text = output(item.get("output"));
    if let Some(wrapped) = Object::parse(text.trim()) {
        let failed = wrapped.object("metadata").is_some_and(|it| exits_badly(&it, "exit_code"));
        return failed.then(|| output(wrapped.get("output")));
    }
    let mut heading = text.lines().take(5).take_while(|line| *line != "Output:");
    let failed = heading.any(|line| {
        let code = EXIT_LABELS.iter().find_map(|label| line.strip_prefix(label));
        code.is_some_and(|code| code != "0") || line == "Script failed"
    });
    failed.then_some(text)
}
