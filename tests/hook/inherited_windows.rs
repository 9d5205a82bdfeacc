//! A window that a transcript does not show: one that was inherited, or that a copy begins inside.

use std::fs;

use crate::support::rollouts::{Marks, Thread};
use crate::support::transcripts::{Claude, now};
use crate::support::{Json, SECRET, Value, World, json};

/// Gives what the owner is told.
fn hook(world: &World, session: &Claude, name: &str, fields: Value) -> String {
    session.save(world);
    let output = session.hook(world, name, fields);
    let reply = if output.mentions("{") { output.json() } else { Value::Null };
    reply["systemMessage"].as_str().unwrap_or_default().to_owned()
}

/// An agent dates a prompt before the hook runs, or after.
fn turn_dated(world: &World, session: &mut Claude, prompt: &str, is_early: bool) -> String {
    let early = now();
    let told = hook(world, session, "UserPromptSubmit", json!({"prompt": prompt}));
    let date = if is_early { early } else { now() };
    *session = session.clone().user(prompt).marked(date).assistant("Fine.").marked(now());
    hook(world, session, "Stop", json!({}));
    told
}

fn turn(world: &World, session: &mut Claude, prompt: &str) -> String {
    turn_dated(world, session, prompt, true)
}

fn cleared(world: &World) -> Claude {
    let next = Claude::new(world);
    assert!(hook(world, &next, "SessionStart", json!({"source": "clear"})).contains("off the"));
    next
}

/// A session that is off the record, and the one after `/clear`.
fn inherited(world: &World) -> (Claude, Claude) {
    let mut first = Claude::new(world);
    turn(world, &mut first, "Off the record.");
    (first, cleared(world))
}

fn prompts(world: &World) -> Vec<String> {
    world.texts().into_iter().filter(|text| text != "Fine.").collect()
}

#[test]
fn a_fork_inherits_the_window_and_its_copies_stay_out() {
    let world = World::new();
    let (_, mut session) = inherited(&world);
    turn(&world, &mut session, SECRET);
    let id = Claude::new(&world).session;
    let copy = world.write(&format!("{id}.jsonl"), session.text().replace(&session.session, &id));
    let start = json!({
        "hook_event_name": "SessionStart", "source": "fork", "session_id": id, "transcript_path": copy,
    });
    world.call(&["hook"]).stdin(start.to_string()).run().says("as the one before it was");
    assert_eq!(world.json(&["import", &copy])["added"], 0);
    let again = world.json(&["import", "--agents"]);
    assert!(again["private"] == 4 && again["forgotten"] == 0, "{again}");
    assert!(world.texts().is_empty());
}

#[test]
fn a_copy_that_begins_after_the_opening_phrase_stays_out() {
    let world = World::new();
    let parent = Thread::new(&world, Marks::Paginated).turn("Off the record.", "Fine.");
    let closing = format!("{SECRET}. Back on the record. Ship it.");
    let parent = parent.turn(SECRET, SECRET).turn(&closing, "Fine.");
    parent.import(&world);
    let copy = parent.subagent().save(&world);
    let text = fs::read_to_string(&copy).unwrap();
    assert!(text.contains(SECRET) && text.contains("Off the record."));
    fs::write(&copy, text.replace("Off the record.", "")).unwrap();
    world.json(&["import", &copy]);
    assert_eq!(world.texts(), ["Ship it."]);
}

#[test]
fn a_closed_window_keeps_nothing_out_of_the_file_after_a_revert() {
    let world = World::new();
    let thread = Thread::new(&world, Marks::Paginated).turn("Off the record.", SECRET);
    let thread = thread.turn("Back on the record.", "Fine.");
    thread.import(&world);
    thread.reverted_to(thread.next_ordinal()).turn("Ship it.", "Shipped.").import(&world);
    assert_eq!(prompts(&world), ["Ship it.", "Shipped."]);
}

#[test]
fn the_words_before_another_opening_phrase_are_private() {
    for (ending, is_early) in [
        ("Don't remember this.", true),
        (
            "\n<pasted_content id=\"1\">\nOff the record, we close.\n</pasted_content id=\"1\">",
            true,
        ),
        ("Off the record: more. Back on the record.", false),
    ] {
        let world = World::new();
        let (_, mut session) = inherited(&world);
        let prompt = format!("mem: {SECRET}\n{SECRET}. {ending}");
        assert!(
            !turn_dated(&world, &mut session, &prompt, is_early).contains("outside the window")
        );
        turn(&world, &mut session, "Back on the record.");
        turn(&world, &mut session, "Use tabs. Off the record.");
        assert!(world.holds("Use tabs.") && !world.holds(SECRET), "{ending}");
    }
}

#[test]
fn the_closing_prompt_is_public_and_every_session_of_the_window_is_named() {
    for is_early in [true, false] {
        let world = World::new();
        let (first, mut second) = inherited(&world);
        turn(&world, &mut second, SECRET);
        let mut third = cleared(&world);
        turn(&world, &mut third, SECRET);
        let told = turn_dated(&world, &mut third, "Back on the record. Use tabs.", is_early);
        assert_eq!(prompts(&world), ["Back on the record. Use tabs."]);
        assert!(told.contains("Still off the record: 2 sessions"), "{told}");
        for session in [&first, &second, &third] {
            assert!(told.contains(&format!("--session {} --private-only", session.session)));
        }
        let receipt = world.forget(&["--session", &third.session, "--private-only", "--agents"]);
        assert!(receipt["warnings"].to_string().contains(&second.session), "{receipt}");
        let left = fs::read_to_string(third.append(&world)).unwrap();
        assert!(left.contains("Use tabs.") && !left.contains(SECRET));
        turn(&world, &mut third, "Ship it. Off the record.");
        assert!(world.holds("Ship it."));
    }
}

#[test]
fn an_opening_phrase_counts_after_a_paste_and_after_what_looks_generated() {
    for prompt in [
        "<pasted_content id=\"1\">\nlog ```x\n</pasted_content id=\"1\"> Off the record: more",
        "Stop hook feedback: is noisy. Off the record.",
        "Stop hook feedback:\nIs noisy. Off the record.",
    ] {
        let world = World::new();
        let session = Claude::new(&world).user("Hello.").user(prompt).user(SECRET);
        world.json(&["import", &session.save(&world)]);
        assert!(world.holds("Hello.") && !world.holds(SECRET), "{prompt}");
    }
}

#[test]
fn private_only_says_that_it_leaves_tagged_parts() {
    let world = World::new();
    let mut session = Claude::new(&world);
    turn(&world, &mut session, &format!("Use <private>{SECRET}</private> here."));
    let args = ["forget", "--session", &session.session, "--private-only", "--agents", "--dry-run"];
    assert!(world.json(&args)["warnings"][0].text().contains("<private> parts"));
}
