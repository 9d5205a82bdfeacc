//! Masking a tool's output, and refusing to write a mask.

use super::{PASSWORD, guarded, key, tool_event};
use crate::support::{Json, Value, World, json};

const ERASE: &str = "efface forget --text --agents";

fn after(world: &World, agent: &str, output: Value) -> Value {
    let event = if agent == "gemini" { "AfterTool" } else { "PostToolUse" };
    let field = if agent == "copilot" { "tool_result" } else { "tool_response" };
    tool_event(world, agent, event, json!({"tool_name": "Bash", field: output}))
}

fn is_refused(world: &World, tool: &str, input: Value) -> bool {
    let fields = json!({"tool_name": tool, "tool_input": input});
    tool_event(world, "claude", "PreToolUse", fields)["hookSpecificOutput"]["permissionDecision"]
        == "deny"
}

#[test]
fn the_output_keeps_its_shape_and_all_but_the_secret() {
    let world = guarded();
    let image =
        format!("{}/{}/{}", "A".repeat(5000), ["AI", "za"].concat(), "q8Zt4LmW0x".repeat(4));
    let output = |password: &str, key: &str| {
        json!({
                   "stdout": format!("<private>é</private>\r\nA={password}\npassword = hunter22\n"),
                   "interrupted": false,
        password: 1,
                   "file": {"numLines": 3, "lines": [format!("+{key}")], "base64": image},
               })
    };
    let reply = after(&world, "claude", output(PASSWORD, &key()));
    assert_eq!(
        reply["hookSpecificOutput"]["updatedToolOutput"],
        output("[masked:watched]", "[masked:github-token]")
    );
    assert!(!reply["systemMessage"].text().contains(ERASE));
    assert_eq!(after(&world, "claude", output("none", "none")), json!(null));
}

#[test]
fn colours_escapes_and_a_lone_surrogate_hide_nothing() {
    let world = guarded();
    for written in
        [r"heron-\u001b[31mWalks\u001b[0m#4471", "heron-Walks%234471", r"\ud83d heron-Walks#4471"]
    {
        let event = format!(
            r#"{{"hook_event_name":"PostToolUse","tool_response":{{"stdout":"{written}"}}}}"#
        );
        world
            .call(&["hook", "--guard"])
            .stdin(event)
            .run()
            .says("[masked:watched]")
            .never_says("4471");
    }
}

#[test]
fn each_agent_gets_the_output_in_its_own_form() {
    let (world, text) = (guarded(), format!("a {PASSWORD} b"));
    for (agent, output, pointer) in [
        ("codex", json!(text), "/reason"),
        ("gemini", json!({"llmContent": text, "returnDisplay": text}), "/reason"),
        ("copilot", json!({"text_result_for_llm": text}), "/modifiedResult/textResultForLlm"),
    ] {
        let reply = after(&world, agent, output);
        assert!(
            reply.pointer(pointer).unwrap().text().ends_with("a [masked:watched] b"),
            "{reply}"
        );
    }
}

#[test]
fn the_owner_hears_once_in_a_session_that_the_original_is_on_disk() {
    let world = guarded();
    assert!(after(&world, "codex", json!(PASSWORD))["systemMessage"].text().contains(ERASE));
    let again = after(&world, "codex", json!(PASSWORD));
    assert_eq!((&again["decision"], &again["systemMessage"]), (&json!("block"), &json!(null)));

    let whole = world.write("tmp/long.txt", PASSWORD);
    let cut = after(&world, "claude", json!({"stdout": "1 2 3", "persistedOutputPath": whole}));
    assert!(cut["systemMessage"].text().contains(ERASE), "{cut}");
}

#[test]
fn what_cannot_be_masked_is_not_called_masked() {
    let world = guarded();
    let fields = json!({"tool_name": "Bash", "error": format!("Exit code 1\n{PASSWORD}")});
    let reply = tool_event(&world, "claude", "PostToolUseFailure", fields);
    let told = reply["systemMessage"].text();
    assert!(told.contains("could not mask") && told.contains(ERASE), "{told}");
    let status = world.json(&["guard", "status"]);
    assert_eq!((&status["outputs_masked"], &status["unguarded"]), (&json!(0), &json!(1)));
}

#[test]
fn a_write_of_a_mask_is_refused_and_nothing_else() {
    let (world, line) = (guarded(), "DB_PASSWORD=[masked:watched]");
    world.write("orchard/notes.md", "It shows [masked:watched].");
    let patch = |sign| json!({"command": format!("*** Begin Patch\n{sign}{line}\n*** End Patch")});
    for (tool, input) in [
        ("Write", json!({"file_path": ".env", "content": line})),
        ("Write", json!({"file_path": "new.env", "content": "[masked:github-token]"})),
        (
            "Edit",
            json!({"file_path": ".env", "old_string": line, "new_string": format!("{line}\n")}),
        ),
        ("MultiEdit", json!({"file_path": ".env", "edits": [{"new_string": line}]})),
        ("mcp__taskfs__write_file", json!({"path": ".env", "content": line})),
        ("apply_patch", patch('+')),
        ("Bash", json!({"command": format!("cat > .env <<EOF\n{line}\nEOF")})),
        ("Bash", json!({"command": format!("echo '{line}' | tee .env")})),
    ] {
        assert!(is_refused(&world, tool, input.clone()), "{input}");
    }
    for (tool, input) in [
        ("Write", json!({"file_path": "a.md", "content": "[masked:example] [forgotten]"})),
        ("Write", json!({"file_path": "notes.md", "content": "Now [masked:watched]."})),
        ("Edit", json!({"file_path": "a.md", "old_string": line, "new_string": ""})),
        ("apply_patch", patch('-')),
        ("Bash", json!({"command": "git grep -F '[masked:watched]' 2>/dev/null | head"})),
        ("TodoWrite", json!({"todos": [line]})),
        ("mcp__efface__record_save", json!({"quote": line})),
    ] {
        assert!(!is_refused(&world, tool, input.clone()), "{input}");
    }
    assert_eq!(world.json(&["guard", "status"])["writes_refused"], 8);
}
