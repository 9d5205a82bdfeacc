//! What a sweep cannot reach is named: the project's own files, and reasoning that was left.

use crate::support::transcripts::{Claude, Codex, Shape};
use crate::support::{Json, SECRET, Value, World, json};

fn call(id: &str, name: &str, input: Value) -> Value {
    json!({"type": "tool_use", "id": id, "name": name, "input": input})
}

fn result(id: &str, content: &str) -> Value {
    json!([{"type": "tool_result", "tool_use_id": id, "content": content}])
}

#[test]
fn the_receipt_names_the_files_that_the_words_were_read_from_or_written_to() {
    let world = World::new();
    let file = |name: &str| world.write(&format!("orchard/{name}"), SECRET);
    let [env, conf, written, deep] = [".env", "db.conf", "new.ini", "ops/keys.txt"].map(file);
    let innocent = world.write("orchard/README.md", "Figs.");
    Claude::new(&world)
        .assistant_block(call("t1", "Edit", json!({"file_path": env, "old_string": "a"})))
        .user(result("t1", "Updated."))
        .marked(json!({"toolUseResult": {"filePath": env, "originalFile": SECRET}}))
        .assistant_block(call("t2", "Bash", json!({"command": "/bin/cat db.conf 2>/dev/null"})))
        .user(result("t2", SECRET))
        .assistant_block(call("t3", "Read", json!({"file_path": innocent})))
        .user(result("t3", "Figs."))
        .assistant_block(call(
            "t4",
            "Write",
            json!({"file_path": written, "content": format!("{SECRET} README.md")}),
        ))
        .save(&world);
    let script = "text(await tools.exec_command({cmd: 'cd ops && cat keys.txt'}))";
    Codex::new(&world, Shape::Legacy)
        .line(
            "response_item",
            json!({"type": "custom_tool_call", "call_id": "c1", "input": script}),
        )
        .line(
            "response_item",
            json!({"type": "custom_tool_call_output", "call_id": "c1", "output": SECRET}),
        )
        .save(&world);

    let named = world.preview_text(SECRET, &["--agents"])["read_or_written"].take();
    assert_eq!(named, json!([env, conf, written, deep]));
    let granted = world.preview_text(SECRET, &["--agents", "--in", &env])["read_or_written"].take();
    assert_eq!(granted, json!([conf, written, deep]));
    let output = world.with_words(SECRET, &["forget", "--agents"]).on_terminal().confirm().exits(0);
    assert!(output.stdout.contains(&env) && !output.stdout.contains(&innocent), "{output}");
    assert_eq!(std::fs::read_to_string(env).unwrap(), SECRET);
}

#[test]
fn verify_names_the_reasoning_that_a_sweep_left() {
    let world = World::new();
    let block = json!({"type": "thinking", "thinking": "Hm.", "signature": "EqQBCkYIBRgCKkB3fJm0"});
    let path = Claude::new(&world).user(SECRET).assistant_block(block.clone()).save(&world);
    Claude::new(&world).user("Hello.").assistant_block(block).save(&world);
    world.forget_text(SECRET, &["--agents"], 4);

    assert_eq!(world.verify(SECRET, &["--agents"], 0)["reasoning"], json!([path]));
    world.with_words(SECRET, &["verify", "--agents"]).run().says(&path).says("--drop-reasoning");
    world.forget_text(SECRET, &["--agents", "--drop-reasoning"], 0);
    assert!(world.verify(SECRET, &["--agents"], 0)["reasoning"].items().is_empty());
}

#[test]
fn a_second_sweep_that_finds_nothing_is_not_called_an_error() {
    let world = World::new();
    Claude::new(&world).user(SECRET).save(&world);
    world.forget_text(SECRET, &["--agents"], 0);
    let again = world.with_words(SECRET, &["forget", "--agents"]).run();
    again.exits(1).says("Nothing to forget").never_says("error");
}
