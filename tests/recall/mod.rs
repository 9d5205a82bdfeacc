//! The memory at work: ranking, actions, sessions, search by meaning and topics.

mod actions;
mod blanked_calls;
mod meaning;
mod ranking;
mod recording;
mod sessions;
mod simulation;
mod topic_history;
mod topics;

use crate::support::transcripts::{Claude, uuid};
use crate::support::{Json, Value, World, json};

impl Claude {
    /// A tool's call and its result.
    fn tool(self, name: &str, input: Value, output: &str, is_error: bool) -> Self {
        let id = format!("toolu_{}", uuid());
        let call = json!({"type": "tool_use", "id": id, "name": name, "input": input});
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error});
        self.assistant_block(call).user(json!([result])).marked(json!({"toolUseResult": output}))
    }

    pub fn runs(self, command: &str) -> Self {
        self.tool("Bash", json!({"command": command}), "fine", false)
    }

    fn edits(self, file: &str) -> Self {
        self.tool("Edit", json!({"file_path": file, "new_string": "the body"}), "Edited", false)
    }
}

/// The texts of the hits, best first.
fn found(world: &World, args: &[&str]) -> Vec<String> {
    let reply = world.run(&[&["search", "--json"], args].concat()).json();
    reply["hits"].column("text").into_iter().map(str::to_owned).collect()
}

fn actions(world: &World) -> Vec<String> {
    let listed = world.json(&["list", "--sources", "--kind", "action"]);
    let refs = listed["sources"].column("ref");
    refs.into_iter().map(|what| world.read(what)["text"].text().to_owned()).collect()
}
