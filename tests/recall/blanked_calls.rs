//! A forgotten turn's tool calls, in the agents' own files.

use std::fs;

use super::actions;
use super::actions::working;
use crate::support::decode::lines;
use crate::support::records::finding;
use crate::support::transcripts::{Claude, Codex, Shape, now, uuid};
use crate::support::{Value, World, json, marker};

const CALL: &str = "toolu_0123456789abcdef";

fn call(words: &str) -> Value {
    json!({"type": "tool_use", "id": CALL, "name": "Bash", "input": {"command": words}})
}

fn result(words: &str) -> Value {
    json!([{"type": "tool_result", "tool_use_id": CALL, "content": words}])
}

/// The numbers of the markers that the files hold.
fn markers_in(files: &[String]) -> Vec<usize> {
    let text = String::from_iter(files.iter().map(|file| fs::read_to_string(file).unwrap()));
    (0..9).filter(|number| text.contains(&marker(*number))).collect()
}

#[track_caller]
fn left_by_the_first_prompt(world: &World, files: &[String]) -> Vec<usize> {
    let before = markers_in(files);
    assert_eq!(before, Vec::from_iter(0..before.len()));
    world.json(&["import", &files[0]]);
    world.json(&["import", "--agents"]);
    world.forget(&["s1", "--agents"]);
    markers_in(files)
}

#[test]
fn a_named_one_is_blanked_in_the_transcript() {
    let world = World::new();
    let file = working(&world).save(&world);
    world.json(&["import", &file]);
    let (before, text) = (lines(&file).len(), fs::read_to_string(&file).unwrap());
    assert!(text.contains("42P05") && text.contains("pool.sql"));
    world.forget(&["s5", "--agents"]);
    let text = fs::read_to_string(&file).unwrap();
    assert!(!text.contains("42P05") && !text.contains("pool.sql") && text.contains("src/pool.rs"));
    assert!(text.contains("Mend the pool.") && lines(&file).len() == before);
}

#[test]
fn a_turns_calls_leave_the_transcript_with_it_also_after_the_store_has_lost_them() {
    let calls = ["42P05", "src/pool.rs", "the body"];
    for (named, left) in [("s1", &calls[2..]), ("s2", &[calls[0], calls[2]]), ("s1:0-4", &calls)] {
        for was_forgotten in [false, true].into_iter().take(if named.contains(':') { 1 } else { 2 })
        {
            let world = World::new();
            let file = working(&world).save(&world);
            world.json(&["import", &file]);
            was_forgotten.then(|| world.forget(&[named]));
            world.forget(&[named, "--agents"]);
            let text = fs::read_to_string(&file).unwrap();
            let kept = Vec::from_iter(calls.into_iter().filter(|call| text.contains(call)));
            assert_eq!(kept, left, "{named}, {was_forgotten}");
        }
    }
}

#[test]
fn so_do_the_calls_that_the_store_never_keeps() {
    let world = World::new();
    let running =
        json!({"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": marker(1)}});
    let session = Claude::new(&world).user("Look.");
    let session = session.tool("Bash", json!({"command": "grep efface src"}), &marker(0), false);
    let file = session.assistant_block(running).marked(now()).save(&world);
    world.json(&["import", &file]);
    let left = || [0, 1].map(|it| fs::read_to_string(&file).unwrap().contains(&marker(it)));
    assert_eq!((actions(&world).len(), left()), (0, [true; 2]));
    world.forget(&["s1", "--agents"]);
    assert_eq!(left(), [false; 2]);
}

#[test]
fn another_turns_call_with_the_same_id_stays() {
    let world = World::new();
    let turn = |session: Claude, number: usize| {
        let call = json!({"type": "tool_use", "id": "call_0", "name": "Bash", "input": {"command": marker(number)}});
        let result =
            json!({"type": "tool_result", "tool_use_id": "call_0", "content": marker(number)});
        session.user(format!("Step {number}.")).assistant_block(call).user(json!([result]))
    };
    let file = (0..3).fold(Claude::new(&world), turn).save(&world);
    world.json(&["import", &file]);
    world.forget(&["s2", "--agents"]);
    let text = fs::read_to_string(&file).unwrap();
    assert_eq!([0, 1, 2].map(|it| text.matches(&marker(it)).count()), [2, 0, 2]);
}

#[test]
fn one_that_the_store_spares_stays_in_the_transcript() {
    let world = World::new();
    let file = working(&world).save(&world);
    world.json(&["import", &file]);
    let said = crate::support::Said { reference: "s5".into(), text: "42P05".into() };
    world.record(&[finding("pool", &said)]);
    world.forget(&["--older-than", "1d", "--agents"]);
    let text = fs::read_to_string(&file).unwrap();
    assert!(text.contains("42P05") && !text.contains("src/pool.rs"));
}

#[test]
fn output_goes_that_comes_after_a_typed_prompt_or_from_the_background() {
    let world = World::new();
    let session = Claude::new(&world).user("Build.").assistant_block(call(&marker(0)));
    let output =
        format!("{}/tasks/b7k2m9x1q.output", session.save(&world).trim_end_matches(".jsonl"));
    let notice = format!("<task-notification><id>{CALL}</id>{}</task-notification>", marker(2));
    let session = session
        .user(format!("Meanwhile {}", marker(4)))
        .user(result(&format!("Running, see {output}")))
        .marked(json!({"toolUseResult": {"stdout": marker(1)}}))
        .assistant("It runs.")
        .user(notice);
    let files = [session.save(&world), world.write(&output, marker(3))];
    assert_eq!(left_by_the_first_prompt(&world, &files), [4]);
}

#[test]
fn a_title_and_a_queued_prompt_between_a_call_and_its_result_stay() {
    let world = World::new();
    let session = Claude::new(&world)
        .user("Build.")
        .assistant_block(call(&marker(0)))
        .line(json!({"type": "custom-title", "customTitle": marker(1)}))
        .line(json!({"type": "queue-operation", "operation": "enqueue", "content": marker(2)}))
        .line(json!({"type": "pr-link", "prUrl": marker(3)}))
        .user(result(&marker(4)));
    assert_eq!(left_by_the_first_prompt(&world, &[session.save(&world)]), [1, 2, 3]);
}

#[test]
fn a_subagent_goes_whole_only_with_the_call_that_started_it() {
    let world = World::new();
    let session =
        Claude::new(&world).user("Look.").assistant_block(call(&marker(0))).user(result("ok"));
    let file = session.clone().marked(json!({"toolUseResult": {"agentId": "a1"}})).save(&world);
    let own = || json!({"isSidechain": true, "agentId": "a1"});
    let task = Claude::with_id(&world, &session.session).user(marker(0)).marked(own());
    let task = task
        .runs(&marker(1))
        .marked(own())
        .runs(&marker(3))
        .marked(own())
        .assistant(&marker(2))
        .marked(own());
    let path = format!("{}/subagents/agent-a1.jsonl", file.trim_end_matches(".jsonl"));
    let files = [file, world.write(&path, task.text())];
    world.json(&["import", &files[0]]);
    world.json(&["import", "--agents"]);
    world.forget(&[&world.search(&marker(3))[0], "--agents"]);
    assert_eq!(markers_in(&files), [0, 1, 2]);
    assert_eq!(left_by_the_first_prompt(&world, &files), [0; 0]);
}

#[test]
fn codex_loses_late_output_and_a_forks_copy() {
    let world = World::new();
    let turn = |rollout: Codex| {
        let run =
            json!({"type": "CommandExecution", "command": "make", "aggregated_output": marker(1)});
        let call =
            json!({"type": "custom_tool_call", "name": "exec", "call_id": "c", "input": marker(0)});
        rollout
            .user("Build the pears, please.")
            .line("response_item", call)
            .line(
                "response_item",
                json!({"type": "custom_tool_call_output", "call_id": "c", "output": "runs"}),
            )
            .line("event_msg", json!({"type": "item_completed", "item": run}))
            .assistant(&marker(2))
    };
    let (parent, child) = (uuid(), uuid());
    let files =
        [&parent, &child].map(|id| turn(Codex::with_id(&world, Shape::Legacy, id)).save(&world));
    let mut fork = lines(&files[1]);
    fork[0]["payload"]["forked_from_id"] = json!(parent);
    fs::write(&files[1], crate::support::json_lines(&fork)).unwrap();
    assert_eq!(left_by_the_first_prompt(&world, &files), [2]);
}
