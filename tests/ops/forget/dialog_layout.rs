//! The dialog can be read where it is shown: in a chat's three lines, and in a window of 80 by 24.

use crate::support::mcp::{ERAS, Era, Wire};
use crate::support::records::decision;
use crate::support::transcripts::{Claude, Codex, Shape};
use crate::support::{Json, SECRET, Value, World, json, scan};

const SIGNATURE: &str = "EqQBCkYIBRgCKkB3fJm0Qx9zT5uVb8nLw2RkYc7HdPa1sGe4Xi6oNv";

fn thinking() -> Value {
    json!({"type": "thinking", "thinking": "Hm.", "signature": SIGNATURE})
}

/// How many rows of 80 columns the text takes.
fn rows(text: &str) -> usize {
    text.lines().map(|line| line.chars().count().div_ceil(80).max(1)).sum()
}

/// Dated sources `s1` to `sN`, each of the first `decided` with an active decision.
fn dated_sources(count: usize, decided: usize) -> World {
    let world = World::new();
    let line = |n| json!({"id": n, "text": format!("Plant row {n}."), "at": "2026-03-04"});
    world.import_lines(&(1..=count).map(line).collect::<Vec<_>>());
    let decisions = world.stored().into_iter().take(decided).enumerate();
    let decisions = decisions.map(|(n, said)| decision(&format!("planting-of-row-{n}"), &said));
    world.record(&decisions.collect::<Vec<_>>());
    world
}

/// The form that `forget_apply` opens for all the sources.
fn form(world: &World, count: usize) -> Value {
    let sources: Vec<_> = (1..=count).map(|n| format!("s{n}")).collect();
    let mut wire = Wire::start(world.call(&["mcp"]), Era::Handshake);
    wire.request("tools/call", json!({"name": "forget_apply", "arguments": {"sources": sources}}));
    wire.receive()["params"].take()
}

#[test]
fn three_lines_and_the_title_of_a_form_are_enough_to_answer_by() {
    let cases = [
        (
            1,
            1,
            [
                "Type 1 to forget: 1 source, for good",
                "s1 2026-03-04 owner",
                "Leaving active: r1 planting-of-row-0",
            ],
        ),
        (
            40,
            12,
            [
                "Type 40 to forget: 40 sources, for good",
                "s1 2026-03-04 owner, s2 2026-03-04 owner, 38 more not shown",
                "Leaving active: r1 planting-of-row-0, 11 more not shown",
            ],
        ),
    ];
    for (count, decided, lines) in cases {
        let form = form(&dated_sources(count, decided), count);
        let (message, prompt) = (form["message"].text(), format!("Type {count} to forget"));
        assert_eq!(message.lines().take(3).collect::<Vec<_>>(), lines);
        assert_eq!(form["requestedSchema"]["properties"]["confirm"]["title"], prompt);
        assert!(message.ends_with(&prompt) && message.contains(&format!("s{count} ")), "{message}");
    }
}

#[test]
fn a_wide_key_does_not_push_a_forms_line_past_the_window() {
    let world = World::new();
    let [said] = world.say(["Prune in March."]);
    let keys = (0..3).map(|n| decision(&format!("{n}{}", "周".repeat(100)), &said));
    world.record(&keys.collect::<Vec<_>>());
    let form = form(&world, 1);
    let line = form["message"].text().lines().nth(2).unwrap();
    let columns: usize = line.chars().map(|c| if c == '周' { 2 } else { 1 }).sum();
    assert!(columns <= 76 && line.contains("r1 ") && line.ends_with("more not shown"), "{line}");
}

#[test]
fn a_declined_form_is_not_blamed_on_the_owner() {
    for era in ERAS {
        let world = dated_sources(1, 1);
        let (call, answer) = (json!({"sources": ["s1"]}), json!({"action": "decline"}));
        let reply = world.mcp(era).call_answering("forget_apply", call, answer).fails("declined");
        assert!(!reply.contains("owner declined") && reply.contains("full access"), "{reply}");
    }
}

/// A password in many sessions of both agents, with reasoning after it. Gives one transcript.
fn pasted_everywhere(world: &World) -> String {
    let mut path = String::new();
    for n in 0..12 {
        let chat = Claude::new(world).user(format!("Log in with {SECRET}, try {n}."));
        let chat = chat.assistant_block(thinking()).assistant(&format!("{SECRET} works."));
        world.write(&format!("claude/debug/{}.txt", chat.session), SECRET);
        world.write(&format!("claude/file-history/{}/a@v1", chat.session), SECRET);
        path = chat.save(world);
        Codex::new(world, Shape::Legacy).user(SECRET).save(world);
    }
    world.write("claude/history.jsonl", json!({"display": SECRET}).to_string());
    world.write("claude/settings.json", json!({"env": {"PIN": SECRET}}).to_string());
    world.json(&["import", "--agents"]);
    world.record(&[decision("login", &world.source_with("try 0"))]);
    path
}

#[test]
fn one_pass_with_the_reasoning_key_fits_the_window_and_leaves_nothing() {
    let world = World::new();
    pasted_everywhere(&world);
    assert!(!scan(&world.path("claude"), &[SIGNATURE]).is_empty());
    let call = world.call(&["forget", "--text", "--agents"]).printing_to_terminal();
    let mut dialog = call.on_terminal().type_words(SECRET);
    dialog.prompt();
    let first = dialog.screen();
    assert!(rows(&first) < 24 && first.contains("reasoning in 12 files"), "{first}");
    assert!(first.lines().nth(1).unwrap().starts_with("To be forgotten for good: "), "{first}");
    for fact in ["Claude Code, session ", "settings.json", "undo snapshots: 12 files"] {
        assert!(first.contains(fact), "{fact} is missing from:\n{first}");
    }

    let mut dialog = dialog.press("r\n");
    dialog.prompt();
    let both = dialog.screen();
    let second = &both[first.len()..];
    assert!(rows(second) < 24 && second.contains("reasoning dropped"), "{second}");
    assert!(!second.contains("r drops") && world.holds(SECRET), "{second}");

    let output = dialog.confirm().exits(0);
    let receipt = &output.screen[both.len()..];
    assert!(rows(receipt) < 10 && !receipt.contains("session"), "{receipt}");
    for folder in ["claude", "codex", "store"] {
        assert!(scan(&world.path(folder), &[SECRET, SIGNATURE]).is_empty());
    }
}

#[test]
fn a_key_lists_every_file_and_erases_nothing() {
    let world = World::new();
    let path = pasted_everywhere(&world);
    let mut dialog = world.with_words(SECRET, &["forget", "--agents"]).on_terminal();
    dialog.prompt();
    assert!(!dialog.screen().contains(&path));
    dialog.press("l\n").press("r\n").press("no\n").finish().exits(3).says(&path);
    assert!(world.holds(SECRET) && std::fs::read_to_string(path).unwrap().contains(SIGNATURE));
}

#[test]
fn the_reasoning_key_is_a_no_where_it_was_not_offered() {
    let world = dated_sources(1, 1);
    world.call(&["forget", "s1"]).on_terminal().press("r\n").finish().exits(3);
    assert_eq!(world.texts().len(), 1);
}

#[test]
fn the_reasoning_key_works_for_turns_too() {
    let world = World::new();
    Claude::new(&world).user(SECRET).assistant_block(thinking()).save(&world);
    world.json(&["import", "--agents"]);
    assert!(!scan(&world.path("claude"), &[SIGNATURE]).is_empty());
    world.call(&["forget", "s1", "--agents"]).on_terminal().press("r\n").confirm().exits(0);
    assert!(scan(&world.path("claude"), &[SECRET, SIGNATURE]).is_empty());
}

#[test]
fn a_long_list_of_sources_fits_the_window() {
    let world = dated_sources(40, 30);
    let refs: Vec<_> = (1..=40).map(|n| format!("s{n}")).collect();
    let mut dialog = world.call(&["forget", &refs.join(",")]).on_terminal();
    assert_eq!(dialog.prompt(), 40);
    let screen = dialog.screen();
    assert!(rows(&screen) < 24 && screen.contains("(30 leaving"), "{screen}");
}

#[test]
fn sessions_whose_ids_begin_alike_are_told_apart() {
    let world = World::new();
    for middle in ["45d4", "45d5"] {
        let id = format!("01a2b6fb-{middle}-76ce-ac7f-234a07ea8ed6");
        world.write(&format!("codex/sessions/rollout-2026-{id}.jsonl"), json!(SECRET).to_string());
    }
    let dialog = world.with_words(SECRET, &["forget", "--agents"]).on_terminal();
    dialog.press("no\n").finish().says("01a2b6fb-45d4: 1 file").says("01a2b6fb-45d5: 1 file");
}
