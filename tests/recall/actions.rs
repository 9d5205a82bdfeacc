//! Tool calls as sources.

use std::fs;

use super::{actions, found};
use crate::support::decode::lines;
use crate::support::records::{decision, finding};
use crate::support::transcripts::{Claude, Codex, Shape, now};
use crate::support::{Json, World, json, json_lines, marker};

pub(super) fn working(world: &World) -> Claude {
    let failure = "rows: 12\nERROR:  42P05: prepared statement already exists";
    Claude::new(world)
        .user("Mend the pool.")
        .tool("Bash", json!({"command": "psql -f pool.sql"}), failure, true)
        .assistant("It is the pooler.")
        .edits(&format!("{}/src/pool.rs", world.project().display()))
        .tool("mcp__efface__search", json!({"query": "pool"}), "Nothing", false)
        .user("Now the docs.")
        .runs("cat > docs.md <<EOF\nthe body\nEOF")
        .assistant("Done.")
}

#[test]
fn they_are_found_and_keep_no_contents() {
    let world = World::new();
    let session = working(&world);
    let imported = world.json(&["import", &session.save(&world)]);
    assert!(imported["added"] == 4 && imported["actions"] == 3, "{imported}");
    let failed = "Bash $ psql -f pool.sql\n! ERROR: 42P05: prepared statement already exists";
    assert_eq!(found(&world, &["42P05"]), [failed]);
    assert!(!world.holds("the body") && !world.holds("rows: 12") && !world.holds("fine"));
    for path in ["src/pool.rs", "./docs.md", world.path("orchard/src/pool.rs").to_str().unwrap()] {
        assert_eq!(
            world.json(&["search", "--file", path])["hits"].column("session"),
            [&session.session]
        );
    }
    world.run(&["search", "--file", "ool.rs"]).exits(1);
}

#[test]
fn lists_counts_and_contexts_leave_them_out_unless_asked() {
    let world = World::new();
    let session = working(&world);
    world.json(&["import", &session.save(&world)]);
    assert_eq!(world.sources().items().len(), 4);
    assert_eq!(world.json(&["status"])["sources"], 4);
    assert_eq!(world.json(&["list", "--sessions"])["sessions"][0]["sources"], 4);
    let read =
        |args: &[&str]| world.json(&[&["read"], args].concat())["items"].column("ref").join(" ");
    assert_eq!(read(&["s2", "--context", "1"]), "s1 s2 s3");
    assert_eq!(read(&["s1", "--context", "1", "--actions"]), "s1 s5 s2 s6");
    assert_eq!(read(&[&session.session[..30], "--actions"]), "s1 s5 s2 s6 s3 s7 s4");
    assert_eq!(read(&[&session.session]), "s1 s2 s3 s4");
}

#[test]
fn a_record_cites_one_and_adopts_nothing_from_it() {
    let world = World::new();
    world.json(&["import", &working(&world).save(&world)]);
    let said = crate::support::Said { reference: "s5".into(), text: "42P05".into() };
    world.record(&[finding("pool", &said), decision("ban", &said)]);
    assert_eq!(world.states(), json!({"pool": "active", "ban": "candidate"}));
}

#[test]
fn they_go_with_their_turn_and_stay_gone() {
    for (named, left) in [("s1", 1), ("s2", 2), ("s4", 3), ("s1:0-4", 3)] {
        let world = World::new();
        let file = working(&world).save(&world);
        world.json(&["import", &file]);
        world.forget(&[named]);
        world.json(&["import", &file]);
        assert_eq!(actions(&world).len(), left, "{named}");
        assert_eq!(world.holds("src/pool.rs"), left == 3);
    }
}

#[test]
fn the_dialog_tells_them_from_replies() {
    let world = World::new();
    world.json(&["import", &working(&world).save(&world)]);
    let shown = world.call(&["forget", "s1"]).on_terminal().confirm().exits(0).screen;
    assert_eq!(shown.matches(" tool call ").count(), 2, "{shown}");
}

#[test]
fn none_is_kept_off_the_record_for_a_directive_or_with_the_setting_off() {
    let world = World::new();
    let session = Claude::new(&world).user("Off the record.").runs(&marker(0));
    let session = session.user("Back on the record.").user("mem: a fact").runs(&marker(1));
    world.json(&["import", &session.user("Go on.").runs("make").save(&world)]);
    assert_eq!(actions(&world), ["Bash $ make"]);

    let world = World::new();
    let (settings, file) = (
        world.write("home/config/efface/settings.toml", "actions = false"),
        working(&world).save(&world),
    );
    world.json(&["import", &file]);
    assert!(actions(&world).is_empty());
    world.forget(&["s1"]);
    fs::remove_file(settings).unwrap();
    world.json(&["import", &file]);
    assert!(!world.holds("42P05"));
}

#[test]
fn a_key_is_masked_before_its_command_is_shortened() {
    let (world, key) = (World::new(), ["ghp", &"aB3xZ9".repeat(6)].join("_"));
    let session = Claude::new(&world).user("Push.").runs(&format!("{} {key}", "x ".repeat(188)));
    world.json(&["import", &session.save(&world)]);
    assert!(actions(&world)[0].contains("[masked:") && !world.holds(&key[..12]));
}

#[test]
fn the_hook_waits_for_a_calls_outcome() {
    let world = World::new();
    let call =
        json!({"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "make"}});
    let session = Claude::new(&world).user("Build.").assistant_block(call).marked(now());
    session.hook(&world, "Stop", json!({}));
    assert!(actions(&world).is_empty());
    let result = json!({"type": "tool_result", "tool_use_id": "t1", "content": "fatal: x", "is_error": true});
    session.user(json!([result])).hook(&world, "Stop", json!({}));
    assert_eq!(actions(&world), ["Bash $ make\n! fatal: x"]);
}

#[test]
fn every_agents_calls_are_read() {
    const ID: &str = "5e551011-0000-4000-8000-000000000000";
    const AT: &str = "2026-03-04T05:06:07Z";
    let (input, output) = (json!({"command": "make"}), "ok\nerror: no rule");
    let event = |kind: &str, data| json!({"type": kind, "data": data, "timestamp": AT});
    let entry =
        |message| json!({"type": "message", "id": "a", "timestamp": AT, "message": message});
    let copilot = vec![
        event("session.start", json!({"sessionId": ID})),
        event(
            "tool.execution_start",
            json!({"toolCallId": "c", "toolName": "sh", "arguments": input}),
        ),
        event(
            "tool.execution_complete",
            json!({"toolCallId": "c", "shellExecution": {"exitCode": 2}, "result": {"content": output}}),
        ),
    ];
    let call = json!({"id": "c", "name": "sh", "args": input, "status": "success",
        "result": [{"response": {"output": format!("{output}\nExit Code: 2")}}]});
    let gemini = vec![
        json!({"sessionId": ID, "projectHash": "h"}),
        json!({"id": ID, "type": "gemini", "content": "", "timestamp": AT, "toolCalls": [call]}),
    ];
    let pi = vec![
        json!({"type": "session", "id": ID, "cwd": "/gone"}),
        entry(
            json!({"role": "assistant", "content": [{"type": "toolCall", "id": "c", "name": "sh", "arguments": input}]}),
        ),
        entry(json!({"role": "toolResult", "toolCallId": "c", "isError": true, "content": output})),
    ];
    let state =
        json!({"status": "completed", "input": input, "output": output, "metadata": {"exit": 2}});
    let opencode = vec![
        json!({"opencode": "session", "session": "ses_1", "directory": "/gone"}),
        json!({"opencode": "message", "session": "ses_1", "id": "m",
            "info": {"role": "assistant", "time": {"created": 1772600767000_u64, "completed": 1}},
            "parts": [{"type": "tool", "tool": "sh", "callID": "c", "state": state}]}),
    ];
    let codex = |world: &World| {
        let call = json!({"type": "function_call", "name": "sh", "call_id": "c", "arguments": input.to_string()});
        let output = format!("Process exited with code 2\nOutput:\n{output}");
        let result = json!({"type": "function_call_output", "call_id": "c", "output": output});
        Codex::new(world, Shape::Legacy)
            .line("response_item", call)
            .line("response_item", result)
            .text()
    };
    for text in [copilot, gemini, pi, opencode]
        .map(|lines| json_lines(&lines))
        .into_iter()
        .chain([codex(&World::new())])
    {
        let world = World::new();
        world.json(&["import", &world.write("session.jsonl", &text)]);
        assert!(actions(&world).concat().starts_with("sh $ make\n! error: no rule"), "{text}");
    }
}

#[test]
fn a_phrase_that_was_shortened_goes_with_the_whole() {
    const PHRASE: &str = "correct horse battery staple walrus";
    let world = World::new();
    let session = Claude::new(&world).user("Go.").runs(&format!("{}{PHRASE}", "ab ".repeat(124)));
    world.json(&["import", &session.save(&world)]);
    assert!(world.holds("correct horse") && !world.holds(PHRASE));
    world.forget(&["--text-file", &world.write("words", PHRASE), "--agents"]);
    assert!(!world.holds("correct horse"));
}

#[test]
fn a_call_from_an_excluded_folder_is_not_kept() {
    let world = World::new();
    let client = world.folder("client");
    world.json(&["exclude", "add", &client]);
    let file = Claude::new(&world).user("Go.").runs("deploy").runs("make").save(&world);
    let moved = lines(&file).into_iter().map(|mut line| {
        if line.to_string().contains("deploy") {
            line["cwd"] = json!(client);
        }
        line
    });
    fs::write(&file, json_lines(&Vec::from_iter(moved))).unwrap();
    world.json(&["import", &file]);
    assert_eq!(actions(&world), ["Bash $ make"]);
}
