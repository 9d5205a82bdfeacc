//! The tool calls on the lines of a Claude Code transcript.

use crate::agents::calls::{Call, ToolEvent, objects, output};
use crate::text::json::Object;

pub fn events<'a>(line: &Object<'a>, name: &str) -> Vec<ToolEvent<'a>> {
    let has_any = |message: &crate::text::json::Value| message.raw().contains("\"tool_");
    let message = line.get("message").filter(has_any).and_then(|message| message.object());
    let event = |block: Object<'a>| match &*block.string("type")? {
        "tool_use" => {
            let session = line.string("sessionId").unwrap_or(name.to_owned().into());
            let own = line.string("uuid").unwrap_or(session.clone());
            let call = Call::new(&session, &own, block.string("id")?, block.string("name")?);
            Some(ToolEvent::Call(Call {
                at: line.time("timestamp"),
                input: block.get("input"),
                ..call
            }))
        }
        "tool_result" => Some(ToolEvent::Outcome {
            id: Some(block.string("tool_use_id")?),
            failure: block.flag("is_error").then(|| output(block.get("content"))),
        }),
        _ => None,
    };
    objects(message.and_then(|message| message.get("content"))).filter_map(event).collect()
}
