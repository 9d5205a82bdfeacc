//! The sweep and the agent's next turn: signed reasoning, sessions that still run, and a kill.

use std::fs::{self, File};

use crate::support::decode::lines;
use crate::support::doctor::assert_healthy;
use crate::support::planting::Plant;
use crate::support::transcripts::{Claude, Codex, Shape};
use crate::support::{Json, SECRET, Value, World, json, place, scan};

const SIGNATURE: &str = "EqQBCkYIBRgCKkB3fJm0Qx9zT5uVb8nLw2RkYc7HdPa1sGe4Xi6oNv";
const IMAGE: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfQx9zAAAADUlEQVR42mNkYPhfDwAChwGA";

fn thinking(text: &str) -> Value {
    json!({"type": "thinking", "thinking": text, "signature": SIGNATURE})
}

#[test]
fn signed_reasoning_that_holds_the_words_remains_whole() {
    let world = World::new();
    let block = thinking(&format!("They said {SECRET}."));
    let path = Claude::new(&world).user(SECRET).assistant_block(block.clone()).save(&world);

    let reply = world.forget_text(SECRET, &["--agents"], 4);
    assert!(
        place(&reply["remaining"], &path)["why"].text().contains("--drop-reasoning"),
        "{reply}"
    );
    let now = lines(&path);
    assert!(!now[0].to_string().contains(SECRET));
    assert_eq!(now[1]["message"]["content"], json!([block]));

    world.forget_text(SECRET, &["--agents", "--drop-reasoning"], 0);
    assert!(scan(&world.path("claude"), &[SECRET, SIGNATURE]).is_empty());
}

#[test]
fn reasoning_remains_only_if_it_follows_the_words() {
    let world = World::new();
    let chat = || Claude::new(&world).user("Hello.");
    let before = chat().assistant_block(thinking("Hm.")).user(SECRET).save(&world);
    let after = chat().user(SECRET).assistant_block(thinking("Hm.")).save(&world);
    let reply = world.forget_text(SECRET, &["--agents"], 4);
    assert_eq!(reply["remaining"].column("place"), [&after]);
    for (path, line) in [(before, 1), (after, 2)] {
        assert_eq!(lines(&path)[line]["message"]["content"], json!([thinking("Hm.")]));
    }
}

#[test]
fn dropping_reasoning_keeps_the_chain_and_the_length() {
    let world = World::new();
    let path = Claude::new(&world)
        .assistant_block(thinking("Early."))
        .user(SECRET)
        .assistant_block(thinking(&format!("They said {SECRET}.")))
        .assistant_block(json!({"type": "redacted_thinking", "data": SIGNATURE}))
        .assistant_block(thinking(""))
        .assistant("Noted.")
        .save(&world);
    let (before, length) = (lines(&path), fs::metadata(&path).unwrap().len());

    world.forget_text(SECRET, &["--agents", "--drop-reasoning"], 0);
    let now = lines(&path);
    assert_eq!(fs::metadata(&path).unwrap().len(), length);
    assert_eq!((&now[0], &now[5]), (&before[0], &before[5]));
    for (now, before) in now.iter().zip(&before).take(5).skip(2) {
        assert_eq!((&now["uuid"], &now["parentUuid"]), (&before["uuid"], &before["parentUuid"]));
        let block = &now["message"]["content"][0];
        assert!(block["type"] == "text" && !block["text"].text().trim().is_empty(), "{block}");
        assert!(!now.to_string().contains(SIGNATURE) && !now.to_string().contains(SECRET), "{now}");
    }
}

#[test]
fn encrypted_reasoning_of_codex_remains_or_goes_whole() {
    for (more, exit) in [(&[][..], 4), (&["--drop-reasoning"], 0)] {
        let world = World::new();
        let item = json!({"type": "reasoning", "summary": [], "encrypted_content": SIGNATURE});
        let rollout = Codex::new(&world, Shape::ItemsOnly).user(SECRET);
        let rollout = rollout.line("response_item", item.clone()).assistant("Noted.");
        let path = rollout.save(&world);

        world.forget_text(SECRET, &[&["--agents"], more].concat(), exit);
        let now = lines(&path);
        assert_eq!(fs::read(&path).unwrap().len(), rollout.text().len());
        match more {
            [] => assert_eq!(now[2]["payload"], item),
            _ => assert!(!now[2].to_string().contains(&SIGNATURE[..12]), "{}", now[2]),
        }
    }
}

#[test]
fn a_chance_match_in_a_signature_an_image_or_an_id_is_left_alone() {
    let world = World::new();
    let source = json!({"type": "base64", "media_type": "image/png", "data": IMAGE});
    let chat = Claude::new(&world)
        .assistant_block(thinking("Hm."))
        .assistant_block(
            json!({"type": "tool_use", "id": "toolu_01Qx9zAb", "name": "Read", "input": {}}),
        )
        .user(json!([{"type": "tool_result", "tool_use_id": "toolu_01Qx9zAb", "content": "ok"}]))
        .user(json!([{"type": "image", "source": source}, {"type": "text", "text": "pin §"}]));
    let plant = Plant::new(&world, "claude/projects/p/a.jsonl", &chat.text(), "Qx9z");
    let image =
        json!({"type": "input_image", "image_url": format!("data:image/png;base64,{IMAGE}")});
    let other = Plant::new(&world, "codex/sessions/rollout-a.jsonl", "§\n", image.to_string());

    let reply = world.forget_text("Qx9z", &["--agents"], 0);
    assert_eq!(reply["files"].column("path"), [&plant.path]);
    let now = fs::read_to_string(&plant.path).unwrap();
    let at = chat.text().find('§').unwrap();
    assert_ne!(&now[at..at + 4], "Qx9z");
    assert_eq!(format!("{}§{}", &now[..at], &now[at + 4..]), chat.text());
    other.assert_untouched();
}

/// Announces a session as Claude Code does. The test's own process stands in for the agent.
fn announce(world: &World, chat: &Claude, pid: u32) -> String {
    let entry = json!({"pid": pid, "sessionId": chat.session, "cwd": world.project()});
    world.write(&format!("claude/sessions/{pid}.json"), entry.to_string())
}

#[track_caller]
fn assert_marked(world: &World, is_marked: bool) {
    assert_eq!(world.json(&["status"])["sweep_unfinished"], is_marked);
    for command in ["status", "doctor"] {
        let output = world.run(&[command]);
        assert_eq!(output.mentions("sweep is unfinished"), is_marked, "{output}");
    }
    match is_marked {
        true => assert_eq!(world.json(&["doctor"])["ok"], false),
        false => assert_healthy(world),
    }
    assert!(!world.holds(SECRET));
}

#[test]
fn a_running_session_gets_three_steps_and_a_mark_until_a_rerun_is_clean() {
    let world = World::new();
    let chat = Claude::new(&world).user(SECRET);
    chat.save(&world);
    let entry = announce(&world, &chat, std::process::id());
    assert_marked(&world, false);

    let output = world.with_words(SECRET, &["forget", "--agents"]).on_terminal().confirm();
    let mut receipt = &*output.stdout.to_lowercase();
    for step in ["rotate", "quit", "again"] {
        receipt = receipt.split_once(step).unwrap_or_else(|| panic!("no {step}: {output}")).1;
    }
    assert!(scan(&world.path("claude"), &[SECRET]).is_empty());
    assert_marked(&world, true);

    // The agent writes the words once more before it quits.
    chat.assistant(SECRET).save(&world);
    fs::remove_file(entry).unwrap();
    assert_eq!(world.forget_text(SECRET, &["--agents"], 0)["running"], json!([]));
    assert_marked(&world, false);
}

#[test]
fn a_rerun_with_no_match_lifts_the_mark_only_if_it_searched_the_agents() {
    let world = World::new();
    let chat = Claude::new(&world).user(SECRET);
    chat.save(&world);
    let entry = announce(&world, &chat, std::process::id());
    let output =
        world.with_words(SECRET, &["forget", "--json", "--agents"]).on_terminal().confirm();
    assert_eq!(output.json()["running"].items().len(), 1, "{output}");

    fs::remove_file(entry).unwrap();
    world.with_words(SECRET, &["forget"]).run().exits(1);
    assert_marked(&world, true);
    world.with_words(SECRET, &["forget", "--agents"]).run().exits(1);
    assert_marked(&world, false);
}

#[test]
fn a_session_that_has_ended_or_works_elsewhere_is_not_named() {
    let world = World::new();
    let (ended, other) = (Claude::new(&world).user(SECRET), Claude::new(&world).user("Hello."));
    ended.save(&world);
    other.save(&world);
    let mut gone = std::process::Command::new("true").spawn().unwrap();
    gone.wait().unwrap();
    announce(&world, &ended, gone.id());
    let elsewhere = json!({"pid": std::process::id(), "sessionId": other.session, "cwd": "/mill"});
    world.write(&format!("claude/sessions/{}.json", std::process::id()), elsewhere.to_string());

    assert_eq!(world.forget_text(SECRET, &["--agents"], 0)["running"], json!([]));
    assert_marked(&world, false);
}

#[test]
fn a_session_of_the_same_project_is_named_since_its_id_can_be_stale() {
    let world = World::new();
    Claude::new(&world).user(SECRET).save(&world);
    announce(&world, &Claude::new(&world), std::process::id());
    let call = world.with_words(SECRET, &["forget", "--json", "--agents"]);
    assert_eq!(call.on_terminal().confirm().json()["running"].items().len(), 1);
}

#[test]
fn a_codex_thread_runs_while_its_writer_holds_the_lock() {
    for is_held in [true, false] {
        let world = World::new();
        let rollout = Codex::new(&world, Shape::Legacy).user(SECRET);
        rollout.save(&world);
        let lock = world.write(&format!("codex/thread-writer-locks/{}.lock", rollout.thread), "");
        let lock = File::open(lock).unwrap();
        if is_held {
            lock.lock().unwrap();
        }
        let call = world.with_words(SECRET, &["forget", "--json", "--agents"]);
        let reply = call.on_terminal().confirm().json();
        assert_eq!(reply["running"].items().len(), usize::from(is_held), "{reply}");
        assert_marked(&world, is_held);
    }
}

#[test]
fn a_kill_in_mid_sweep_leaves_a_mark_until_a_rerun_is_clean() {
    let world = World::new();
    world.say(["It rains."]);
    let path =
        world.write("claude/debug/long.txt", format!("{SECRET}{}{SECRET}", " ".repeat(3 << 20)));
    // The kernel kills a process at its first write beyond this limit, of 1 or 2 MiB by the shell.
    let script = r#"ulimit -c 0; ulimit -f 2048; exec "$EFFACE" forget --agents --text-file -"#;
    let call = world.shell(script).stdin(SECRET);
    let output = call.on_terminal().confirm();
    assert_eq!(output.status.code(), None, "{output}");
    assert!(fs::read_to_string(&path).unwrap().ends_with(SECRET));
    assert_marked(&world, true);

    world.forget_text(SECRET, &["--agents"], 0);
    assert!(scan(&world.path("claude"), &[SECRET]).is_empty());
    assert_marked(&world, false);
}

#[test]
fn the_preview_offers_the_flags_and_the_receipt_says_what_was_done() {
    let world = World::new();
    Claude::new(&world).user(SECRET).assistant_block(thinking("Hm.")).save(&world);
    world.write("claude/settings.json", json!({"env": {"PIN": SECRET}}).to_string());
    let forget =
        |more: &[&str]| world.with_words(SECRET, &[&["forget", "--agents"], more].concat());
    let preview = forget(&["--dry-run"]).run().exits(0);
    preview.says("answer no and add --drop-reasoning").says("--skip PATH");

    let receipt = forget(&[]).on_terminal().confirm().exits(4).stdout;
    assert!(receipt.contains("rotate it") && !receipt.contains("answer no"), "{receipt}");
    assert_eq!(receipt.matches("--drop-reasoning").count(), 1, "{receipt}");
    let dropped = forget(&["--drop-reasoning"]).on_terminal().confirm().exits(0);
    dropped.says("(reasoning dropped)").never_says("0 matches");
    forget(&[]).run().exits(1).says("an earlier run");
}

#[test]
fn a_skip_that_names_nothing_is_refused_and_a_project_narrows_nothing() {
    let world = World::new();
    world.say([SECRET]);
    let forget =
        |more: &[&str]| world.with_words(SECRET, &[&["forget", "--dry-run"], more].concat());
    forget(&["--agents", "--skip", SECRET]).run().exits(2).says("--skip").never_says(SECRET);
    forget(&["--project", "."]).run().exits(0).says("every project");
}

#[test]
fn the_mark_stays_while_its_session_runs_or_a_file_holds_the_words() {
    let world = World::new();
    let chat = Claude::new(&world).user(SECRET);
    chat.save(&world);
    let entry = announce(&world, &chat, std::process::id());
    let forget = || world.with_words(SECRET, &["forget", "--agents"]);
    forget().on_terminal().confirm();
    forget().run().exits(1).says("Quit that session");
    assert_marked(&world, true);

    fs::remove_file(entry).unwrap();
    let log = world.write("claude/debug/1.txt", SECRET);
    world.with_words(SECRET, &["forget", "--agents", "--skip", &log]).run().exits(4);
    assert_marked(&world, true);
    world.forget_text(SECRET, &["--agents"], 0);
    assert_marked(&world, false);
}

#[test]
#[cfg(target_os = "linux")]
fn a_codex_thread_runs_while_its_rollout_is_open_for_writing() {
    let world = World::new();
    let path = Codex::new(&world, Shape::Legacy).user(SECRET).save(&world);
    let _reader = File::open(&path).unwrap();
    let writer = File::options().append(true).open(&path).unwrap();
    let forget = || world.with_words(SECRET, &["forget", "--json", "--agents"]);
    assert_eq!(forget().on_terminal().confirm().json()["running"].items().len(), 1);
    assert_eq!(forget().run().json()["running"].items().len(), 1);
    assert_marked(&world, true);
    drop(writer);
    assert_eq!(forget().run().json()["running"], json!([]));
    assert_marked(&world, false);
}

#[test]
fn a_sweep_leaves_the_phrase_that_keeps_turns_out() {
    for (prompt, words) in [
        ("Off the record: I leave in May.", "Off the record: I leave in May."),
        ("Off the record: I leave in May.", "record: I leave"),
        ("I leave in May. Off the record.", "I leave in May. Off the record."),
        ("I leave in May\nDon't remember this", "I leave in May\nDon't"),
        ("off the record \nI leave in May", "off the record \nI leave in May"),
        ("好的。off the record : I leave in May", "好的。off the record : I leave in May"),
        ("mem:forget I leave in May", "mem:forget I leave in May"),
        ("Hey Lingo, memory forget I leave in May", "memory forget I leave in May"),
    ] {
        let world = World::new();
        let talk = Claude::new(&world).user("Hello.").user(prompt).assistant(SECRET);
        let talk = talk.user("Back on the record.").user("Prune.");
        let path = world.write("logs/talk.jsonl", talk.text());
        let codex = Codex::new(&world, Shape::Legacy).user(prompt).assistant(SECRET);
        codex.save_compressed(&world);
        let places = ["--agents", "--in", &world.folder("logs")];
        world.verify("I leave", &places, 1);
        assert_eq!(world.forget_text(words, &places, 0)["warnings"], json!([]));
        world.verify("I leave", &places, 0);

        world.json(&["import", "--agents"]);
        world.json(&["import", &path]);
        assert!(!world.holds(SECRET) && world.holds("Hello") && world.holds("Prune"), "{words}");
    }
}

#[test]
fn a_sweep_leaves_a_private_tag() {
    let world = World::new();
    Claude::new(&world)
        .user(format!("Prune. <private>my pin {SECRET}</private> Now."))
        .save(&world);
    world.forget_text("<private>my pin", &["--agents"], 0);
    world.json(&["import", "--agents"]);
    assert!(!world.holds(SECRET) && world.holds("Prune"));
}

#[test]
fn words_that_are_only_a_part_of_the_phrase_remain() {
    let world = World::new();
    let talk = Claude::new(&world).user("Off the record: I leave in May.");
    let path = talk.save(&world);
    let reply =
        world.with_words("the record", &["forget", "--json", "--agents"]).run().exits(4).json();
    assert!(place(&reply["remaining"], &path)["why"].text().contains("keeps turns private"));
    assert_eq!(fs::read_to_string(path).unwrap(), talk.text());
}

#[test]
fn a_secret_in_a_directive_costs_no_public_words() {
    let world = World::new();
    Claude::new(&world)
        .user(format!("mem: the shed opens with {SECRET}\nWhere are the shears?"))
        .assistant(&format!("Saved {SECRET}. They hang by the door."))
        .user("mem: we mulch in May\nWhy are the figs late?")
        .user("Off the record.")
        .user("Back on the record. Prune the pears.")
        .save(&world);
    world.verify(SECRET, &["--agents"], 1);
    assert_eq!(world.forget_text(SECRET, &["--agents"], 0)["warnings"], json!([]));
    world.json(&["import", "--agents"]);
    world.verify(SECRET, &["--agents"], 0);
    assert!(["shears", "door", "figs", "pears"].iter().all(|word| world.holds(word)));
}

#[test]
fn turns_stay_out_when_a_sweep_leaves_their_phrase_inside_a_quotation() {
    for (prompt, words) in [
        (r#"Use "abc123". Off the record: I leave "soon""#, r#"abc123""#),
        ("```\nKEY=abc123\n```\nOff the record: I leave", "KEY=abc123\n```"),
    ] {
        let world = World::new();
        let talk = Claude::new(&world).user("Hello.").user(prompt).assistant(SECRET);
        let path = world.write("logs/talk.jsonl", talk.text());
        let reply = world.forget_text(words, &["--in", &world.folder("logs")], 0);
        assert!(reply["warnings"].to_string().contains("another store"), "{reply}");
        world.json(&["import", &path]);
        assert!(!world.holds(SECRET) && world.holds("Hello"), "{words}");
    }
}
