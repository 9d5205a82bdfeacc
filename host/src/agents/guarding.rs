//! How an agent lets a hook stop a prompt, refuse a tool's call and replace its output.
//!
//! `docs/guard.md` has what each agent was seen to send and to save.

use serde_json::{Value, json};

pub(super) const BEFORE_TOOL: &str = "PreToolUse";
pub(super) const AFTER_TOOL: &str = "PostToolUse";
pub(super) const TOOL_FAILED: &str = "PostToolUseFailure";
/// The seconds that an agent waits for the guard.
pub(super) const SECONDS: u32 = 30;

/// The default is Claude Code's, which efface's plugins speak too.
#[derive(Clone, Copy)]
pub struct Guarding {
    pub block_prompt: fn(reason: &str) -> Value,
    pub refuse_call: fn(reason: &str) -> Value,
    /// Takes the event's output, masked.
    pub replace_output: fn(Value) -> Value,
    /// It writes a blocked prompt to disk.
    pub saves_prompt: bool,
    /// Whether it writes this tool's output to disk as it was before the mask.
    pub saves_output: fn(tool: &str) -> bool,
    /// Where an output that was cut short names the file that has all of it.
    pub whole_output: fn(&Value) -> Option<&str>,
}

impl Default for Guarding {
    fn default() -> Self {
        Self {
            block_prompt: |reason| {
                // Otherwise a line of the transcript repeats the prompt.
                let own =
                    json!({"hookEventName": "UserPromptSubmit", "suppressOriginalPrompt": true});
                json!({"decision": "block", "reason": reason, "hookSpecificOutput": own})
            },
            refuse_call: |reason| {
                json!({"hookSpecificOutput": {
                    "hookEventName": BEFORE_TOOL,
                    "permissionDecision": "deny",
                    "permissionDecisionReason": reason,
                }})
            },
            replace_output: |output| json!({"hookSpecificOutput": {"hookEventName": AFTER_TOOL, "updatedToolOutput": output}}),
            saves_prompt: false,
            saves_output: |_| false,
            whole_output: |_| None,
        }
    }
}

pub(super) fn block(reason: &str) -> Value {
    json!({"decision": "block", "reason": reason})
}

/// For an agent that takes a new output only as the reason for refusing the old one.
pub(super) fn as_reason(output: &Value) -> String {
    let text = output.as_str().map_or_else(|| output.to_string(), str::to_owned);
    format!("The tool did run. This is its output, in which efface has masked the secrets:\n{text}")
}
