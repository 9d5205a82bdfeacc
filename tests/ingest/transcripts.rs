//! Which words of a transcript are stored, whatever shape the agent wrote them in.

use crate::support::transcripts::{Claude, Codex, Shape};
use crate::support::{Json, SECRET, World, json};

#[test]
fn claude_code_yields_only_what_the_two_sides_said() {
    let world = World::new();
    let image = json!({"type": "image", "source": {"type": "base64", "data": SECRET}});
    let session = Claude::new(&world)
        .user(json!([{"type": "text", "text": "Water the ferns."}, image]))
        .assistant_block(json!({"type": "thinking", "thinking": SECRET, "signature": SECRET}))
        .assistant_block(json!({"type": "tool_use", "id": "t", "input": {"command": SECRET}}))
        .user(json!([{"type": "tool_result", "tool_use_id": "t", "content": SECRET}]))
        .assistant("Watered.")
        .user(SECRET)
        .marked(json!({"isMeta": true}))
        .user(SECRET)
        .marked(json!({"isCompactSummary": true}))
        .user(SECRET)
        .marked(json!({"isSidechain": true}))
        .user(format!("<local-command-stdout>{SECRET}</local-command-stdout>"))
        .user(format!("<system-reminder>{SECRET}</system-reminder>Thanks."))
        .line(json!({"type": "api-request-blob", "message": {"role": "user", "content": SECRET}}))
        .line(json!({"type": "last-prompt", "lastPrompt": SECRET}));
    assert_eq!(world.json(&["import", &session.save(&world)])["damaged"], 0);

    assert_eq!(world.texts(), ["Water the ferns.", "Watered.", "Thanks."]);
    assert!(world.holds("ferns") && !world.holds(SECRET));
    let sources = world.sources();
    let reply = sources.row("author", "assistant");
    assert!(reply["kind"] == "session_message" && reply["session"] == session.session, "{reply}");
    assert_eq!(reply["at"], "2026-03-04T05:06:07Z");
}

#[test]
fn a_fork_repeats_no_message_and_revives_none() {
    let world = World::new();
    let original = Claude::new(&world).user(SECRET).assistant("Noted.");
    world.json(&["import", &original.save(&world)]);
    world.forget(&[&world.source_with(SECRET).reference]);

    let fork = original.clone().user("Go on.").text().replace(&original.session, "another-session");
    let reply = world.json(&["import", &world.write("fork.jsonl", fork)]);
    assert!(reply["added"] == 1 && reply["unchanged"] == 1 && reply["forgotten"] == 1, "{reply}");
    assert_eq!(world.texts(), ["Noted.", "Go on."]);
}

#[test]
fn every_codex_shape_yields_each_turn_once() {
    for shape in [Shape::Old, Shape::Legacy, Shape::Paginated, Shape::ItemsOnly] {
        let world = World::new();
        let rollout = Codex::new(&world, shape)
            .item("developer", SECRET)
            .item("user", &format!("# AGENTS.md instructions for /x\n\n{SECRET}"))
            .item("user", &format!("<environment_context>{SECRET}</environment_context>"))
            .user("water the ferns")
            .line("response_item", json!({"type": "reasoning", "encrypted_content": SECRET}))
            .line("response_item", json!({"type": "function_call_output", "output": SECRET}))
            .assistant("Watered.")
            .user("water the ferns");
        assert_eq!(world.json(&["import", &rollout.save(&world)])["damaged"], 0, "{shape:?}");

        assert_eq!(world.texts(), ["water the ferns", "Watered.", "water the ferns"], "{shape:?}");
        assert_eq!(world.sources().row("author", "owner")["session"], rollout.thread);
        assert!(world.holds("ferns") && !world.holds(SECRET), "{shape:?}");
    }
}

#[test]
fn a_rollout_read_at_every_length_gives_the_same_messages() {
    for shape in [Shape::Legacy, Shape::Paginated] {
        let world = World::new();
        let rollout = Codex::new(&world, shape).user("One.").assistant("Two.").user("Three.");
        let text = rollout.text();
        for (end, _) in text.match_indices('\n') {
            world.json(&["import", &world.write("rollout.jsonl", &text[..=end])]);
        }
        assert_eq!(world.texts(), ["One.", "Two.", "Three."], "{shape:?}");
    }
}

#[test]
fn a_transcript_that_yields_nothing_raises_a_warning() {
    let world = World::new();
    let drifted = json!({"type": "owner_spoke", "words": "water the ferns"});
    let rollout = Codex::new(&world, Shape::Paginated).line("event_msg", drifted);
    let output = world.run(&["import", "--json", &rollout.save(&world)]).exits(0);
    assert_eq!(output.json()["added"], 0);
    assert!(output.stderr.contains(&rollout.thread), "{output}");
}

#[test]
fn half_an_emoji_becomes_a_replacement_character() {
    let world = World::new();
    let line = r#"{"type":"user","message":{"role":"user","content":"lantern K \ud83e"}}"#;
    let file = world.write("chat.jsonl", line.replace('K', SECRET) + "\n");
    assert_eq!(world.json(&["import", &file])["damaged"], 0);
    assert_eq!(world.texts(), [format!("lantern {SECRET} \u{fffd}")]);
    assert!(world.holds(SECRET));

    world.forget(&[&world.search(SECRET)[0]]);
    assert_eq!(world.json(&["import", &file])["forgotten"], 1);
    assert!(!world.holds(SECRET));
}

#[test]
fn a_cut_off_last_line_is_imported_once_it_is_complete() {
    let world = World::new();
    let start = Claude::new(&world).user("One.").assistant("Two.").user("Three.").text();
    let cut_off = format!(r#"{start}{{"type":"user","message":{{"content":"key {SECRET} and"#);
    let file = world.write("chat.jsonl", &cut_off);
    assert_eq!(world.run(&["import", "--json", &file]).never_says(SECRET).json()["added"], 3);

    world.write("chat.jsonl", cut_off + " the rest\"}}\n");
    let reply = world.json(&["import", &file]);
    assert!(reply["added"] == 1 && reply["unchanged"] == 3 && reply["damaged"] == 0, "{reply}");
    assert_eq!(world.json(&["import", &file])["added"], 0);
    assert_eq!(world.texts()[3], format!("key {SECRET} and the rest"));
}

#[test]
fn only_a_line_feed_ends_a_line() {
    let world = World::new();
    let text = "before\u{2028}between\u{85}after";
    world.json(&["import", &Claude::new(&world).user(text).save(&world)]);
    assert_eq!(world.texts(), [text]);
}

#[test]
fn blank_lines_do_not_bring_a_forgotten_codex_message_back() {
    let world = World::new();
    let text = Codex::new(&world, Shape::Legacy).user(SECRET).assistant("Noted.").text();
    world.json(&["import", &world.write("clean.jsonl", &text)]);
    world.forget(&[&world.source_with(SECRET).reference]);
    let reply = world.json(&["import", &world.write("spaced.jsonl", text.replace('\n', "\n \n"))]);
    assert!(reply["added"] == 0 && reply["forgotten"] == 1, "{reply}");
}
